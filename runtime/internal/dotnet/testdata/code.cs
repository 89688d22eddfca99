// The code-behind of the cases in this folder.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Web.Script.Serialization; // .NET no longer has it, and nothing here uses it
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;
using Newtonsoft.Json.Linq;

namespace Lab
{
    public enum Mode { Plain, Loud }

    public static class F
    {
        public const int Limit = 2;
        public static readonly string Greeting = "hello";
        static int calls;

        public static int Calls { get { return ++calls; } }
        public static T Same<T>(T value) { return value; }
        public static string Kind(int n) { return "int"; }
        public static string Kind(long n) { return "long"; }
        public static string Kind(byte n, string also) { return "byte"; }
        public static string Say(string s, Mode mode = Mode.Plain, string end = ".") { return (mode == Mode.Loud ? s.ToUpper() : s) + end; }
        public static int Sum(params int[] numbers) { return numbers.Sum(); }
        public static int Tenth(int n) { return 10 / n; }
        public static string Twice(this string s) { return s + s; }
        public static List<string> Letters(string s) { return s == null ? null : s.Select(c => c.ToString()).ToList(); }
        public static string Map(string s, Func<string, string> f) { return f(s); }
        public static bool TryHalf(int n, out int half) { half = n / 2; return n % 2 == 0; }
        public static int Fill(int[] numbers) { numbers[0] = 7; return 0; }
        public static int Size(string s, Encoding encoding) { return encoding.GetByteCount(s); }
        public static string Field(string json, string name) { return (string)JObject.Parse(json)[name]; }
        public static string Show(object value) { return string.Format("{0}", value); }
        public static void Nothing() { }
        public static string Fail(string s) { return Deeper(s); }
        public static int Exit(int code) { Environment.Exit(code); return 0; }
        public static int Endless(int n) { return Endless(n + 1) + 1; }

        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        static string Deeper(string s) { throw new InvalidOperationException("no " + s, new FormatException("the cause")); }

        static readonly byte[] buffer = new byte[1];
        static readonly Point point = new Point(0, 0);
        public static byte[] InBuffer(int n) { buffer[0] = (byte)n; return buffer; }
        public static Point Moved(int n) { point.X = n; return point; }
    }

    [SqlUserDefinedType(typeof(PointFormatter))]
    public class Point
    {
        public int X, Y;
        public Point(int x, int y) { X = x; Y = y; }
        public static Point operator +(Point a, Point b) { return new Point(a.X + b.X, a.Y + b.Y); }
        public override string ToString() { return X + ":" + Y; }
    }

    public class PointFormatter : IFormatter<Point>
    {
        public void Serialize(Point p, IColumnWriter writer, ISerializationContext context)
        {
            using (var to = new BinaryWriter(writer.BaseStream)) { to.Write(p.X); to.Write(p.Y); }
        }

        public Point Deserialize(IColumnReader reader, ISerializationContext context)
        {
            using (var from = new BinaryReader(reader.BaseStream)) return new Point(from.ReadInt32(), from.ReadInt32());
        }
    }

    [SqlUserDefinedType(typeof(Tag.Formatter))]
    public struct Tag
    {
        public string Text;

        class Formatter : IFormatter<Tag>
        {
            public void Serialize(Tag tag, IColumnWriter writer, ISerializationContext context) { new BinaryWriter(writer.BaseStream).Write(tag.Text); }
            public Tag Deserialize(IColumnReader reader, ISerializationContext context) { return new Tag { Text = new BinaryReader(reader.BaseStream).ReadString() }; }
        }
    }

    // It yields one buffer and one Point again and again, and changes them in between.
    public class Records : IExtractor
    {
        readonly byte[] delimiter;
        public Records(string delimiter, Encoding encoding = null) { this.delimiter = (encoding ?? Encoding.UTF8).GetBytes(delimiter); }
        public static IExtractor Lines() { return new Records("\n"); }

        public override IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output)
        {
            var first = new byte[1];
            var size = new Point(0, (int)input.Length);
            foreach (Stream record in input.Split(delimiter))
            {
                size.X = (int)record.Length;
                record.Read(first, 0, 1);
                output.Set("first", first);
                output.Set("size", size);
                yield return output.AsReadOnly();
            }
        }
    }

    public class Lines : IOutputter
    {
        int rows;
        Stream file;

        public override void Output(IRow row, IUnstructuredWriter output)
        {
            using (var writer = new StreamWriter(file = output.BaseStream)) writer.Write(++rows + "=" + row.Get<object>(0) + "\n");
        }

        public override void Close() { if (file != null) file.Write(Encoding.ASCII.GetBytes("end\n"), 0, 4); }
    }

    public class Describe : IProcessor
    {
        public override IRow Process(IRow input, IUpdatableRow output)
        {
            if (input.Get<int>("n") == 0) return null;
            output.Set("text", string.Join(" ", output.Schema.Select(c => c.Name + (c.IsReadOnly ? "=" + output.Get<object>(c.Name) : ""))));
            return output.AsReadOnly();
        }
    }

    public class Pass : IProcessor
    {
        public override IRow Process(IRow input, IUpdatableRow output) { return input; }
    }

    public class Misread : IProcessor
    {
        readonly string column;
        public Misread(string column) { this.column = column; }
        public override IRow Process(IRow input, IUpdatableRow output) { input.Get<string>(column); return null; }
    }

    public class Count : IApplier
    {
        public override IEnumerable<IRow> Apply(IRow input, IUpdatableRow output)
        {
            for (int i = 0; i < input.Get<int>("n"); i++)
            {
                output.Set("i", i);
                yield return output.AsReadOnly();
            }
        }
    }

    // It keeps its rows, which must outlive the batch that they came in.
    public class Span : IReducer
    {
        public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
        {
            var rows = input.Rows.ToList();
            output.Set("span", rows[0].Get<int>("i") + ".." + rows.Last().Get<int>("i") + "/" + rows.Count);
            yield return output.AsReadOnly();
        }
    }

    [SqlUserDefinedCombiner(Mode = CombinerMode.Left)]
    public class Sizes : ICombiner
    {
        public override IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output)
        {
            output.Set("sizes", right.Rows.Count() + "<" + left.Rows.Count());
            yield return output.AsReadOnly();
        }
    }

    public class Join : IAggregate<string, string>
    {
        List<string> parts;
        public override void Init() { parts = new List<string>(); }
        public override void Accumulate(string s) { parts.Add(s ?? "-"); }
        public override string Terminate() { return "[" + string.Join("", parts) + "]"; }
    }

    public class Total : IAggregate<Point, long, Point>
    {
        Point total;
        public override void Init() { total = new Point(0, 0); }
        public override void Accumulate(Point p, long times) { for (; times > 0; times--) total += p; }
        public override Point Terminate() { return total; }
    }
}

namespace Lab
{
    public class Rereader : IReducer
    {
        public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
        {
            output.Set("total", input.Rows.Count() + " " + input.Rows.Sum(row => (long)row.Get<int>("i")));
            yield return output.AsReadOnly();
        }
    }

    public class Pairs : ICombiner
    {
        public override IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output)
        {
            output.Set("total", (from a in left.Rows from b in right.Rows select a.Get<int>("n") * b.Get<int>("i")).Sum());
            yield return output.AsReadOnly();
        }
    }
}

namespace Extractors
{
    public class Length : IExtractor
    {
        public override IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output)
        {
            output.Set(0, input.Length);
            yield return output.AsReadOnly();
        }
    }
}
