using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

public class Blanker : IProcessor
{
    public override IRow Process(IRow input, IUpdatableRow output)
    {
        IRow defaults = input.Schema.Defaults;
        output.Set(column: "shown", value: defaults.Get<int>("n") + "/" + (defaults.Get<string>("s") ?? "null"));
        output.Set("n", input.Get<int>("n"));
        return output.AsReadOnly();
    }
}

[SqlUserDefinedAggregate]
public class Nine : IAggregate<int, int, int, int, int, int, int, int, int, int>
{
    int total;

    public override void Init() { total = 0; }
    public override void Accumulate(int a, int b, int c, int d, int e, int f, int g, int h, int i) { total += a + b + c + d + e + f + g + h + i; }
    public override int Terminate() { return total; }
}

public static class Shapes
{
    public static string Json() { return Newtonsoft.Json.JsonConvert.SerializeObject(new SqlMap<string, int?> { { "k", 1 } }); }

    // A DLL that was built against Azure's types has new SqlMap<K, V>(null) for new SqlMap<K, V>().
    public static int FromNull() { return new SqlMap<int, string>(null).Count + new SqlArray<int>(null, new[] { 7 }).Count; }
}
