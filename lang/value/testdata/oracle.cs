// Answers the questions of dotnet_test.go with .NET's own library: one
// tab-separated question a line on standard input, one answer a line out.
using System;
using System.Globalization;
using System.IO;
using System.Text;

static class Oracle
{
    static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
    static readonly CultureInfo EnUS = Framework();

    // Mono takes en-US from newer locale data than the .NET Framework does.
    static CultureInfo Framework()
    {
        var c = new CultureInfo("en-US");
        c.NumberFormat.CurrencyNegativePattern = 0;
        c.NumberFormat.PercentPositivePattern = c.NumberFormat.PercentNegativePattern = 0;
        c.NumberFormat.NumberDecimalDigits = c.NumberFormat.PercentDecimalDigits = 2;
        return c;
    }

    static CultureInfo Culture(string name) => name == "" ? Invariant : EnUS;
    static decimal Dec(string s) => decimal.Parse(s, Invariant);
    static double Real(string bits) => BitConverter.Int64BitsToDouble(Convert.ToInt64(bits, 16));
    static string Bits(double d) => BitConverter.DoubleToInt64Bits(d + 0.0).ToString("x");
    static DateTime Date(string s) => DateTime.ParseExact(s, "O", Invariant, DateTimeStyles.RoundtripKind);
    static NumberStyles Number(string s) => (NumberStyles)int.Parse(s);
    static DateTimeStyles Styles(string s) => (DateTimeStyles)int.Parse(s);

    static object Answer(string op, string a, string b, string c, string d)
    {
        switch (op)
        {
            case "+": return Dec(a) + Dec(b);
            case "-": return Dec(a) - Dec(b);
            case "*": return Dec(a) * Dec(b);
            case "/": return Dec(a) / Dec(b);
            case "%": return Dec(a) % Dec(b);
            case "compare": return Dec(a).CompareTo(Dec(b));
            case "round": return decimal.Round(Dec(a), int.Parse(b), (MidpointRounding)int.Parse(c));
            case "floor": return decimal.Floor(Dec(a));
            case "ceiling": return decimal.Ceiling(Dec(a));
            case "decimal to double": return Bits((double)Dec(a));
            case "double to decimal": return (decimal)Real(a);
            case "float to decimal": return (decimal)(float)Real(a);
            case "format long": return long.Parse(a).ToString(b, Culture(c));
            case "format decimal": return Dec(a).ToString(b, Culture(c));
            case "format double": return Real(a).ToString(b, Culture(c));
            case "format float": return ((float)Real(a)).ToString(b, Culture(c));
            case "format date": return Date(a).ToString(b, Culture(c));
            case "format offset": return DateTimeOffset.ParseExact(a, "O", Invariant).ToString(b, Culture(c));
            case "format span": return new TimeSpan(long.Parse(a)).ToString(b, Invariant);
            case "format guid": return Guid.Parse(a).ToString(b);
            case "parse int": return int.Parse(a, Number(b), EnUS);
            case "parse ulong": return ulong.Parse(a, Number(b), EnUS);
            case "parse decimal": return decimal.Parse(a, Number(b), EnUS);
            case "parse double": return Bits(double.Parse(a, Number(b), EnUS));
            case "parse date": return DateTime.Parse(a, Culture(c), Styles(b)).ToString("O");
            case "parse offset": return DateTimeOffset.Parse(a, Culture(c), Styles(b)).ToString("O");
            case "parse exact": return DateTime.ParseExact(a, d, Culture(c), Styles(b)).ToString("O");
            case "parse span": return TimeSpan.Parse(a, Invariant);
            case "parse exact span": return TimeSpan.ParseExact(a, b, Invariant);
            case "add days": return Date(a).AddDays(Real(b)).ToString("O");
            case "add months": return Date(a).AddMonths(int.Parse(b)).ToString("O");
            case "week": return EnUS.Calendar.GetWeekOfYear(Date(a), (CalendarWeekRule)int.Parse(b), (DayOfWeek)int.Parse(c));
            case "to OLE": return Bits(Date(a).ToOADate());
            case "from OLE": return DateTime.FromOADate(Real(a)).ToString("O");
        }
        return "unknown question";
    }

    static void Main()
    {
        var utf8 = new UTF8Encoding(false);
        var input = new StreamReader(Console.OpenStandardInput(), utf8);
        using (var output = new StreamWriter(Console.OpenStandardOutput(), utf8, 1 << 16))
            for (string line; (line = input.ReadLine()) != null;)
            {
                var f = (line + "\t\t\t\t").Split('\t');
                try { output.WriteLine(Convert.ToString(Answer(f[0], f[1], f[2], f[3], f[4]), Invariant)); }
                catch (Exception) { output.WriteLine("error"); }
            }
    }
}
