// The fixed half of the program that Mono runs. The test writes the other half:
// a field for each column, and a method for each row and each expression.
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

static partial class Oracle
{
    static readonly TextWriter Results = new StreamWriter(Console.OpenStandardOutput());

    static void Main()
    {
        CultureInfo.CurrentCulture = CultureInfo.CurrentUICulture = new CultureInfo("en-US");
        Run();
        Results.Flush();
    }

    // Ask writes a line for each row: the expression's static type and its value.
    static void Ask<T>(Func<T> expression)
    {
        foreach (Action setRow in Rows)
        {
            setRow();
            try { Results.WriteLine(Name(typeof(T)) + " " + Show(expression())); }
            catch (Exception e) { Results.WriteLine("throws " + e.GetType().Name); }
        }
    }

    static readonly string[] Keywords =
        ",object,,bool,char,sbyte,byte,short,ushort,int,uint,long,ulong,float,double,decimal,DateTime,,string".Split(',');

    static string Name(Type t) =>
        Nullable.GetUnderlyingType(t) is Type plain ? Name(plain) + "?"
        : t.IsArray ? Name(t.GetElementType()) + "[]"
        : t.IsEnum || Type.GetTypeCode(t) == TypeCode.Object ? t.Name
        : Keywords[(int)Type.GetTypeCode(t)];

    static string Show(object value)
    {
        switch (value)
        {
            case null: return "null";
            case bool b: return b ? "true" : "false";
            case char c: return ((int)c).ToString();
            case float f: return Show((double)f);
            case double d: return "bits " + BitConverter.DoubleToInt64Bits(d);
            case DateTime t: return t.Ticks + "/" + (int)t.Kind;
            case Guid g: return g.ToString("N");
            case byte[] bytes: return "0x" + string.Concat(bytes.Select(b => b.ToString("x2")));
            case string s: return "\"" + string.Concat(s.Select(Escape)) + "\"";
        }
        return value.ToString();
    }

    static string Escape(char c) =>
        c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\u" + ((int)c).ToString("x4") : c.ToString();
}
