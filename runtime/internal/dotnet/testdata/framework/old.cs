using System.IO;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

namespace Old
{
    public static class Text
    {
        public static SqlArray<string> Words(string s) { return new SqlArray<string>(s.Split(' ')); }
    }

    public class Greeter : IProcessor
    {
        public override IRow Process(IRow input, IUpdatableRow output)
        {
            output.Set("word", File.ReadAllText("greeting.txt") + input.Get<string>("word"));
            return output.AsReadOnly();
        }
    }
}
