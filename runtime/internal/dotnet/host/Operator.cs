// Runs a user's operator on the batches that the engine sends.

using System;
using System.Reflection;
using Microsoft.Analytics.Interfaces;

namespace Usql;

sealed class Operator
{
    readonly Schema input, right, produced;
    readonly Func<object> create;
    readonly OutputFile file = new();
    readonly Writer leftKept = new(), rightKept = new();
    object instance;
    Output output;

    public Operator(Action<Call> unit, Reader from)
    {
        (input, right, produced) = (new Schema(from), new Schema(from), new Schema(from));
        create = Call.Factory(unit, from);
        Restart();
    }

    public CombinerMode Mode =>
        instance is ICombiner ? instance.GetType().GetCustomAttribute<SqlUserDefinedCombinerAttribute>()?.Mode ?? default : default;

    public void Restart()
    {
        instance = create() ?? throw new NullReferenceException("The operator after USING is null.");
        output = new Output(produced);
    }

    public void Work(Reader from)
    {
        switch (instance)
        {
            case IExtractor extractor:
                output.YieldAll(extractor.Extract(new InputFile(from.Long()), output), 0);
                break;
            case IReducer reducer:
                Reduce(reducer, new Groups(0, input, from, leftKept));
                break;
            case ICombiner combiner:
                Combine(combiner, new Groups(0, input, from, leftKept), new Groups(1, right, from, rightKept));
                break;
            default:
                EachRow(new Batch(input, from));
                break;
        }
        output.Flush();
    }

    public void Close()
    {
        ((IOutputter)instance).Close();
        file.Stream.Send();
    }

    void EachRow(Batch batch)
    {
        for (int i = 0; i < batch.Count; i++)
        {
            Failure.Row = i;
            var row = new InputRow(batch, i);
            output.LoadReadOnly(batch, i);
            if (instance is IProcessor processor) output.Yield(processor.Process(row, output), i);
            else if (instance is IApplier applier) output.YieldAll(applier.Apply(row, output), i);
            else ((IOutputter)instance).Output(row, file);
        }
    }

    void Reduce(IReducer reducer, Groups groups)
    {
        for (int i = 0; i < groups.Count; i++)
        {
            groups.LoadReadOnly(output, i);
            output.YieldAll(reducer.Reduce(groups[i], output), i);
        }
    }

    void Combine(ICombiner combiner, Groups left, Groups right)
    {
        for (int i = 0; i < left.Count; i++) output.YieldAll(combiner.Combine(left[i], right[i], output), i);
    }
}
