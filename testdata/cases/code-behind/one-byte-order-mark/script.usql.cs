using System.IO;
using System.Text;
using Microsoft.Analytics.Interfaces;

public class Lines : IOutputter
{
    readonly Encoding encoding;

    public Lines(Encoding encoding) { this.encoding = encoding; }

    public override void Output(IRow row, IUnstructuredWriter output)
    {
        using (var writer = new StreamWriter(output.BaseStream, encoding)) writer.Write(row.Get<string>(0) + "\n");
    }
}
