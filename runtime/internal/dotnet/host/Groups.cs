// The rowsets of reducers and combiners.

using System;
using System.Collections.Generic;
using Microsoft.Analytics.Interfaces;

namespace Usql;

// Groups is one side of a reducer's or combiner's work: whole groups in a batch, or the start of one long group.
sealed class Groups
{
    sealed class Rowset(Groups groups, int start, int end) : IRowset
    {
        public override ISchema Schema => groups.first.Schema;
        public override IEnumerable<IRow> Rows => Enumerate();

        IEnumerable<IRow> Enumerate()
        {
            for (int row = start; row < end; row++) yield return new InputRow(groups.first, row);
            for (int next = 0; groups.isLong && groups.Later(next) is { } batch; next++)
            {
                for (int row = 0; row < batch.Count; row++) yield return new InputRow(batch, row);
            }
        }
    }

    // A long group's later batches are kept up to this size, so that it can be enumerated again.
    const int MaxKeptBytes = 16 << 20;

    readonly int side;
    readonly bool isLong;
    readonly int[] ends;
    readonly Batch first;
    readonly Writer kept;
    readonly List<int> keptStarts = new();
    int pulled;
    bool ended;

    // Kept is a buffer that it may use.
    public Groups(int side, Schema schema, Reader from, Writer kept)
    {
        (this.side, isLong, ends, first) = (side, from.Bool(), from.Ints(from.Int()).ToArray(), new Batch(schema, from));
        (this.kept, kept.Length) = (kept, 0);
    }

    public int Count => ends.Length;
    public IRowset this[int group] => new Rowset(this, Start(group), ends[group]);

    public void LoadReadOnly(Output output, int group)
    {
        if (Start(group) < ends[group]) output.LoadReadOnly(first, Start(group));
    }

    int Start(int group) => group == 0 ? 0 : ends[group - 1];

    // Later returns one of the batches after the first, or null at their end.
    Batch Later(int index)
    {
        if (index < keptStarts.Count)
        {
            Reader again = kept.Reread();
            again.Take(keptStarts[index]);
            return new Batch(first.Schema, again);
        }
        if (index < pulled)
        {
            throw new InvalidOperationException($"The rows of a group of over {MaxKeptBytes >> 20} MiB can be enumerated only once. Keep them with Rows.ToList().");
        }
        return ended ? null : Pull();
    }

    Batch Pull()
    {
        Channel.Begin(Frame.More).Int(side);
        Channel.Send();
        Reader from = Channel.Receive(out _);
        if (ended = from.Left == 0) return null;
        if (keptStarts.Count < pulled++ || kept.Length + from.Left > MaxKeptBytes) return new Batch(first.Schema, from);
        keptStarts.Add(kept.Length);
        kept.Bytes(from.Take(from.Left));
        return Later(pulled - 1);
    }
}
