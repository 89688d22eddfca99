// What the engine's C# for AGG<Class>(...) calls. An aggregator runs as a reducer.

using System;
using System.Collections.Generic;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

namespace Usql;

public static class Aggregator
{
    sealed class Adapter<T>(Func<T, object> terminate, Action<T, IRow> accumulate) : IReducer where T : IAggregate, new()
    {
        public override IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output)
        {
            T aggregator = Start<T>();
            foreach (IRow row in input.Rows) accumulate(aggregator, row);
            output.Set(0, terminate(aggregator));
            yield return output.AsReadOnly();
        }
    }

    public static T Start<T>() where T : IAggregate, new()
    {
        var aggregator = new T();
        aggregator.Init();
        return aggregator;
    }

    public static IReducer Reducer<T>(Func<T, object> terminate, Action<T, IRow> accumulate) where T : IAggregate, new() =>
        new Adapter<T>(terminate, accumulate);

    // The last argument only tells the column's type.
    public static T Get<T>(IRow row, int column, SqlArray<T> _) => row.Get<T>(column);
}
