// A method's instructions, each linked to those that give it its operands and to those that take its result.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using static Usql.Outline;

namespace Usql;

sealed class Instruction
{
    public int Index;
    public OpCode Op;
    public int Pops, Pushes;
    public Use[] Uses = [];
    // Literal is a string or an int, or for an instruction on a local variable its number.
    public object Literal;
    // Targets are the indexes that it branches to, and Handlers those of the handlers of a try block that starts with it.
    public int[] Targets = [], Handlers = [];

    // An operand is null if it depends on the path. Each of its sources is then Merged.
    public Instruction[] Operands;
    public readonly List<Instruction> Takers = new();
    public bool Merged;

    // Member is the field or method that it names, if any.
    public Use Member => Array.Find(Uses, use => use.Member != null) ?? new("");
    public bool FallsThrough => Op.FlowControl is not (FlowControl.Branch or FlowControl.Return or FlowControl.Throw);

    public bool Is(string prefix) => Op.Name.StartsWith(prefix, StringComparison.Ordinal);
    public bool Calls(string type, string member) => Is("call") && Member == new Use(type, member);
    public bool LoadsLocal => Is("ldloc") && !Is("ldloca");

    // Link follows the stack in one pass, which is enough since it is empty where only a later branch leads (ECMA-335, III.1.7.5).
    public static void Link(Instruction[] code)
    {
        var (stack, brought) = (new List<Instruction>(), new Dictionary<int, List<Instruction>>());
        foreach (Instruction next in code)
        {
            if (brought.Remove(next.Index, out var other)) stack = Merge(stack, other);
            stack ??= new();
            next.Operands = new Instruction[next.Op == OpCodes.Ret ? stack.Count : next.Pops];
            for (int i = next.Operands.Length - 1; i >= 0 && stack.Count > 0; i--)
            {
                (next.Operands[i] = stack[^1])?.Takers.Add(next);
                stack.RemoveAt(stack.Count - 1);
            }
            stack.AddRange(Enumerable.Repeat(next, next.Pushes));
            foreach (int target in next.Targets.Where(target => target > next.Index)) brought[target] = Merge(brought.GetValueOrDefault(target), stack);
            if (!next.FallsThrough) stack = null;
        }
    }

    static List<Instruction> Merge(List<Instruction> one, List<Instruction> other)
    {
        one ??= other;
        foreach (Instruction source in one.Except(other).Concat(other.Except(one)).Where(source => source != null)) source.Merged = true;
        return [.. one.Zip(other, (a, b) => a == b ? a : null)];
    }
}
