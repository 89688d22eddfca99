using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

namespace Web
{
    public static class Urls
    {
        public static string Section(string url) { return url.Split('/').ElementAtOrDefault(1) ?? "home"; }
    }

    public class PairExtractor : IExtractor
    {
        readonly char separator;

        public PairExtractor(char separator) { this.separator = separator; }

        public override IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output)
        {
            var reader = new StreamReader(input.BaseStream);
            for (string line; (line = reader.ReadLine()) != null;)
            {
                var pairs = line.Split(separator).Select(pair => pair.Split('=')).ToDictionary(pair => pair[0], pair => pair[1]);
                foreach (IColumn column in output.Schema)
                {
                    bool given = pairs.ContainsKey(column.Name);
                    output.Set(column.Name, given ? Convert.ChangeType(pairs[column.Name], column.Type) : column.DefaultValue);
                }
                yield return output.AsReadOnly();
            }
        }
    }

    public class Sessions : IReducer
    {
        readonly int gap;

        public Sessions(int gap) { this.gap = gap; }

        public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
        {
            var sections = new List<string>();
            int last = 0;
            foreach (IRow hit in input.Rows)
            {
                int minute = hit.Get<int>("Minute");
                if (sections.Count > 0 && minute - last > gap)
                {
                    yield return output.AsReadOnly();
                    sections.Clear();
                }
                if (sections.Count == 0) output.Set("Start", minute);
                sections.Add(hit.Get<string>("Section"));
                output.Set("Sections", new SqlArray<string>(sections));
                last = minute;
            }
            yield return output.AsReadOnly();
        }
    }

    public class Trails : IOutputter
    {
        public override void Output(IRow row, IUnstructuredWriter output)
        {
            string trail = string.Join(" > ", row.Get<SqlArray<string>>("Sections"));
            byte[] line = Encoding.UTF8.GetBytes(row.Get<string>(0) + " at " + row.Get<int>(1) + ": " + trail + "\n");
            output.BaseStream.Write(line, 0, line.Length);
        }
    }
}
