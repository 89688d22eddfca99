// The code-behind of state_test.go.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using Microsoft.Analytics.Interfaces;

public enum Mode { Plain, Loud }

public static class F
{
    static int calls;
    static int limit = 3;
    static string last;
    static readonly HashSet<int> seen = new HashSet<int>();
    static readonly Regex digits = new Regex("[0-9]");

    public static int Total { get; set; }
    public static int Next() { return ++calls; }
    public static int Indirect(int n) { return new[] { n }.Sum(i => Next()); }
    public static bool IsNew(int n) { return seen.Add(n); }
    public static int Add(int n) { return Total += n; }
    public static string Remember(string s) { return last = s; }
    public static string Recall() { return last; }
    public static bool Pure(string s) { return digits.IsMatch(s) && s.Count(c => c == 'a') < limit + new[] { 1, 2, 3, 4 }[s.Length]; }
    public static IProcessor Hidden() { return new Number(); }
}

public abstract class Numbered : IProcessor
{
    protected abstract int Next();

    public override IRow Process(IRow input, IUpdatableRow output)
    {
        output.Set("number", Next());
        return output.AsReadOnly();
    }
}

public class Number : Numbered
{
    int count;
    protected override int Next() { return ++count; }
}

public class Inherited : Number { }

public class ByStatic : Numbered
{
    protected override int Next() { return F.Next(); }
}

public class ByArray : Numbered
{
    readonly int[] count = { 0 };
    protected override int Next() { return ++count[0]; }
}

public class ByReference<T> : Numbered
{
    int count;
    protected override int Next() { return System.Threading.Interlocked.Increment(ref count); }
}

public class ByOutput : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        output.Set("number", output.Get<int>("number") + 1);
        return output.AsReadOnly();
    }
}

public class ByOmission : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        if (input.Get<int>("i") % 15000 == 1) output.Set("number", input.Get<int>("i"));
        return output.AsReadOnly();
    }
}

public class ByOmissionInLoop : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        foreach (IColumn column in input.Schema)
        {
            if (input.Get<object>(column.Name) != null) output.Set(column.Name, input.Get<object>(column.Name));
        }
        return output.AsReadOnly();
    }
}

public class SetsAll : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        if (input.Get<int>("i") < 0) return null;
        if (input.Get<int>("i") > 5) output.Set("number", 1); else output.Set("number", 2);
        for (int i = 1; i < output.Schema.Count; i++) output.Set(i, input.Get<object>(i) ?? "none");
        return output.AsReadOnly();
    }
}

public class Ranges : IReducer
{
    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        output.Set("kind", "range");
        foreach (IRow row in input.Rows)
        {
            if (row.Get<int>("i") % 2 == 0)
            {
                output.Set("number", row.Get<int>("i"));
                yield return output.AsReadOnly();
            }
        }
        output.Set("number", 0);
        yield return output.AsReadOnly();
    }
}

public class Settings : Numbered
{
    string name;
    int? size;
    readonly Mode mode = Mode.Loud;
    readonly DateTime day = new DateTime(2020, 1, 2);
    readonly Encoding encoding = Encoding.UTF8;

    public Settings(string name) { this.name = name; size = 1; }
    protected override int Next() { return encoding.GetByteCount(name + size + mode) + day.Day; }
}

public class FillDown : IApplier
{
    int? last;

    public override IEnumerable<IRow> Apply(IRow input, IUpdatableRow output)
    {
        output.Set("filled", last = input.Get<int?>("sparse") ?? last);
        yield return output.AsReadOnly();
    }
}

public class NumberGroups : IReducer
{
    int count;

    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        output.Set("number", ++count);
        output.Set("first", input.Rows.First().Get<int>("i"));
        yield return output.AsReadOnly();
    }
}

public class NumberPairs : ICombiner
{
    int count;

    public override IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output)
    {
        output.Set("number", count += left.Rows.Count() * right.Rows.Count());
        yield return output.AsReadOnly();
    }
}

public class Sum : IAggregate<int, int>
{
    int total;
    public override void Init() { total = 0; }
    public override void Accumulate(int n) { total += n; }
    public override int Terminate() { return total; }
}

public abstract class Setter : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output) { return Fill(input.Get<string>("s"), output); }
    protected abstract IRow Fill(string s, IUpdatableRow output);
    protected static void Put(IUpdatableRow output, int n) { output.Set("number", n); }
}

public class ByCatch : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        try { output.Set("number", int.Parse(s)); } catch (FormatException) { }
        return output.AsReadOnly();
    }
}

public class ByHelper : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        if (s != "") Put(output, 1);
        return output.AsReadOnly();
    }
}

public class ByOtherColumn : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        if (s != "") output.Set("number", 1); else output.Set("other", 2);
        return output.AsReadOnly();
    }
}

public class ByRaggedLoop : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        for (int i = 0; i < s.Length; i++) output.Set(i, (int)s[i]);
        return output.AsReadOnly();
    }
}

public class ByBreak : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        for (int i = 0; i < output.Schema.Count; i++)
        {
            output.Set(i, (int)s[i]);
            if (s[i] == '.') break;
        }
        return output.AsReadOnly();
    }
}

public class ByName : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        output.Set(s, 1);
        return output.AsReadOnly();
    }
}

public class BySecondYield : IReducer
{
    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        output.Set("kind", "head");
        yield return output.AsReadOnly();
        output.Set("number", input.Rows.Count());
        yield return output.AsReadOnly();
    }
}

public class SetsByHelper : Setter
{
    readonly string column;

    public SetsByHelper(string column) { this.column = column; }

    protected override IRow Fill(string s, IUpdatableRow output)
    {
        int at = output.Schema.IndexOf("number");
        try { Put(output, int.Parse(s)); } catch (FormatException) { output.Set(at, 0); }
        output.Set(column, s == "" ? 1 : 2);
        return output.AsReadOnly();
    }
}

public class SetsEach : Setter
{
    protected override IRow Fill(string s, IUpdatableRow output)
    {
        foreach (IColumn column in output.Schema)
        {
            if (s == "") output.Set(column.Name, 0); else output.Set(column.Name, s.Length);
        }
        return output.AsReadOnly();
    }
}

public class LooksUp : Numbered
{
    readonly List<int> sizes = new List<int>();

    public LooksUp() { sizes.Add(3); }
    protected override int Next() { return sizes[0] + sizes.Sum(); }
}

public static class Tables
{
    static IDictionary<string, int> codes = new Dictionary<string, int> { { "a", 1 } }, counts = new Dictionary<string, int>();
    static readonly char[] marks = { ',', ';' };
    static readonly int[] leaked = { 0 }, chosen = { 0 };
    public static readonly HashSet<string> shared = new HashSet<string>();

    static Tables() { codes["b"] = 2; }

    public static int Find(string s)
    {
        int code;
        foreach (char mark in marks) s = s.TrimEnd(mark);
        return codes.TryGetValue(s == null ? "" : s.Split(marks)[0], out code) ? code : -codes.Count;
    }

    public static int Count(string s) { return counts[s] = counts.ContainsKey(s) ? counts[s] + 1 : 1; }
    public static int Leak(int n) { Array.Fill(leaked, leaked[0] + n); return leaked[0]; }
    public static int Choose(int n) { return (n > 0 ? chosen : new int[1])[0] = chosen[0] + n; }
    public static bool Shared(string s) { return shared.Contains(s); }
}
