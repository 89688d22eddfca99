// The code-behind of framework.txt.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Text;

public class Box { public double Size; public double? Maybe; public override string ToString() { return base.ToString(); } }

public static class Old
{
    static string Generic<T>(T value) { return value.ToString() + " " + value; }

    public static string Ways(double d)
    {
        object boxed = d;
        var box = new Box { Size = d, Maybe = d };
        string sum = "";
        sum += d;
        var writer = new StringWriter();
        writer.Write(d);
        var ways = new[]
        {
            d.ToString(), d.ToString(CultureInfo.InvariantCulture), d.ToString("G"), boxed.ToString(), box?.Size.ToString(), box.Maybe?.ToString(), box.Maybe.ToString(),
            "" + d, boxed + "", sum, $"{d}", string.Format("{0}", d), string.Concat(d), Convert.ToString(d), writer.ToString(), new StringBuilder().Append(d).ToString(),
            string.Join(" ", new[] { d }), string.Join(" ", new List<double> { d }), string.Format("{0}", new object[] { d }), Generic(d),
        };
        return string.Join(" ", new HashSet<string>(string.Join(" ", ways).Split(' ')));
    }

    public static string Single(float f) { return f.ToString() + " " + f; }
    public static string Format(double d, string format) { return d.ToString(format) + " " + string.Format("{0:" + format + "}", d); }
    public static string Others() { return new Box().Maybe.ToString() + new Box() + (object)null + (object)1.50m + string.Join("-", new object[] { 1, "a" }); }

    public static string Lines()
    {
        StringWriter usual = new StringWriter(), own = new StringWriter { NewLine = "\n" };
        usual.WriteLine("a");
        own.WriteLine("b");
        return (usual + own.ToString() + new StringBuilder().AppendLine("c").AppendLine() + Environment.NewLine).Replace('\r', 'R').Replace('\n', 'N');
    }

    public static int Hash(string s) { return s.GetHashCode(); }
    public static int CodePage() { return Encoding.Default.CodePage; }
}
