// Follows a method's instructions in order, to find two paths that meet having set different numbers of
// an output row's columns. On one of them, a column then keeps its value from the row before.

using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;

namespace Usql;

sealed class SetCounter
{
    public const string Row = "Microsoft.Analytics.Interfaces.IUpdatableRow";

    // Sets are counted since an offset: that of a row's start, or of a block that no forward branch reaches, such as a loop's body.
    record struct Count(int Since, int Sets);

    readonly Dictionary<int, List<Count>> targets = new(); // what the branches to each bring
    Count? current;
    int offset;

    public bool Uneven { get; private set; }

    public void Enter(int instruction)
    {
        offset = instruction;
        if (targets.Remove(offset, out List<Count> paths))
        {
            if (current != null) paths.Add(current.Value);
            Uneven |= paths.Distinct().Count() > paths.DistinctBy(path => path.Since).Count();
            current = paths[0];
        }
        current ??= new(offset, 0);
    }

    public void Use(Outline.Use use)
    {
        if (use is { Type: Row, Member: "Set" }) current = current.Value with { Sets = current.Value.Sets + 1 };
        else if (use is { Type: Row, Member: "AsReadOnly" } or { Member: "<>1__state", Changes: true }) current = new(offset, 0); // an iterator resumes there
    }

    public void Branch(int target)
    {
        if (target > offset) (targets[target] = targets.GetValueOrDefault(target) ?? []).Add(current.Value);
    }

    public void Leave(OpCode op)
    {
        if (op.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw) current = null;
    }
}
