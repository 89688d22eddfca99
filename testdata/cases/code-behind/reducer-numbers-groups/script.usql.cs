using System.Collections.Generic;
using System.Linq;
using Microsoft.Analytics.Interfaces;

public class RunningTotal : IReducer
{
    int total;

    public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
    {
        total += input.Rows.Sum(row => row.Get<int>("amount"));
        output.Set("running", total);
        yield return output.AsReadOnly();
    }
}
