// What the .NET Framework on Windows did otherwise. Porter.cs makes users' source call these.
// Libraries that "usql build" has made call them too, so none may be renamed or removed.

using System;
using System.Collections;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

// It is outside any namespace so that its extension methods need no using.
public static class UsqlFramework
{
    public static string NewLine => "\r\n";
    public static Encoding Default => Encoding.GetEncoding(1252);

    public static StringBuilder FrameworkAppendLine(this StringBuilder text) => text.Append(NewLine);
    public static StringBuilder FrameworkAppendLine(this StringBuilder text, string value) => text.Append(value).Append(NewLine);

    public static T WithNewLine<T>(T writer) where T : TextWriter
    {
        writer.NewLine = NewLine;
        return writer;
    }

    // The 64-bit Framework hashed even and odd characters apart, up to the first NUL.
    public static int FrameworkGetHashCode(this string text)
    {
        Span<int> hashes = [5381, 5381];
        for (int i = 0; i < text.Length && text[i] != 0; i++) hashes[i & 1] = hashes[i & 1] * 33 ^ text[i];
        return hashes[0] + hashes[1] * 1566083941;
    }

    public static int FrameworkGetHashCode(this object value) => value is string text ? text.FrameworkGetHashCode() : value.GetHashCode();

    public static string FrameworkToString(this object value) => Printed(value).ToString();
    public static string FrameworkToString(this double? value) => Printed(value)?.ToString() ?? "";
    public static string FrameworkToString(this float? value) => Printed(value)?.ToString() ?? "";
    public static string FrameworkToString(this IFormattable value, string format) => value.FrameworkToString(format, null);
    public static string FrameworkToString(this IFormattable value, IFormatProvider provider) => value.FrameworkToString(null, provider);
    public static string FrameworkToString(this IFormattable value, string format, IFormatProvider provider) => ((IFormattable)Printed(value)).ToString(format, provider);

    // Printed gives a stand-in for a double or a float, and anything else as it is.
    public static object Printed(object value) => value switch
    {
        double number when double.IsFinite(number) => new Real(number == 0 ? 0.0 : number, "G15"),
        float number when float.IsFinite(number) => new Real(number == 0 ? 0f : number, "G7"),
        _ => value,
    };

    public static object[] AllPrinted(IEnumerable values) => values?.Cast<object>().Select(Printed).ToArray();

    // The Framework took a number's first 15 or 7 digits, and rounded those as a decimal does.
    sealed class Real(IFormattable number, string general) : IFormattable
    {
        public override string ToString() => number.ToString(general, null);

        public string ToString(string format, IFormatProvider provider)
        {
            if (format is null or "" or "G" or "g") return number.ToString(format == "g" ? general.ToLowerInvariant() : general, provider);
            bool positional = format[0] is not ('G' or 'g' or 'R' or 'r') && format.AsSpan().IndexOfAny('E', 'e') < 0;
            return positional && decimal.TryParse(number.ToString(general, CultureInfo.InvariantCulture), NumberStyles.Float, CultureInfo.InvariantCulture, out decimal digits)
                ? digits.ToString(format, provider)
                : number.ToString(format, provider);
        }
    }
}
