// Proves that an operator sets each column that it ever sets before each row that it yields.
// If that fails, a column may keep its value from the row before.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using static Usql.Outline;
using Keys = System.Collections.Immutable.ImmutableHashSet<object>;

namespace Usql;

// A column's key is its name, its index, a field that holds one of those, or a loop over all the columns of a schema.
sealed class Columns(Func<Use, IEnumerable<Method>> find, Func<string, bool> isOperator)
{
    public const string Row = State.Interfaces + "IUpdatableRow";
    const string Schema = State.Interfaces + "ISchema";

    // A Loop goes through a schema, so its body runs. Entry jumps to its condition, and Back from there to its body.
    sealed record Loop(Instruction Entry, Instruction Back);

    readonly Dictionary<Method, Keys> setOnReturn = new();
    readonly HashSet<object> everSet = new();
    readonly List<Keys> yielded = new();

    public bool FillDown(IEnumerable<Method> reached)
    {
        foreach (Method method in reached) Follow(method);
        return yielded.Any(set => !set.IsSupersetOf(everSet));
    }

    // Follow returns what a method sets on every path to its return.
    Keys Follow(Method method)
    {
        if (!setOnReturn.TryAdd(method, Keys.Empty) || method.Code.Length == 0) return setOnReturn[method];
        var (code, loops, resumptions) = (method.Code, SchemaLoops(method.Code), Resumptions(method.Code));
        var (before, pending) = (new Keys[code.Length], new Stack<int>());
        for (Arrive(0, Keys.Empty); pending.TryPop(out int index);)
        {
            var (at, after) = (code[index], before[index].Union(SetBy(code[index], code, loops)));
            foreach (int handler in at.Handlers) Arrive(handler, before[index]);
            if (resumptions.TryGetValue(at, out Instruction resumed)) Arrive(resumed.Index + 1, after);
            else if (loops.Exists(loop => loop.Entry == at)) Arrive(index + 1, after);
            else if (!resumptions.ContainsValue(at))
            {
                foreach (int target in at.Targets) Arrive(target, after);
                if (at.FallsThrough) Arrive(index + 1, loops.Find(loop => loop.Back == at && after.Contains(loop.Entry)) is { } whole ? after.Add(whole) : after);
            }
        }
        yielded.AddRange(Before(at => at.Member == new Use(Row, "AsReadOnly")));
        return setOnReturn[method] = Common(Before(at => at.Op == OpCodes.Ret));

        IEnumerable<Keys> Before(Func<Instruction, bool> chosen) => code.Where(chosen).Select(at => before[at.Index]).Where(set => set != null);

        void Arrive(int index, Keys set)
        {
            if (index >= code.Length || before[index]?.IsSubsetOf(set) == true) return;
            before[index] = before[index]?.Intersect(set) ?? set;
            pending.Push(index);
        }
    }

    static Keys Common(IEnumerable<Keys> sets) => sets.DefaultIfEmpty(Keys.Empty).Aggregate((a, b) => a.Intersect(b));

    Keys SetBy(Instruction at, Instruction[] code, List<Loop> loops)
    {
        if (at.Member != new Use(Row, "Set"))
        {
            return at.Is("call") ? Common(find(at.Member).Select(callee => callee.IsVirtual ? Keys.Empty : Follow(callee))) : Keys.Empty;
        }
        Instruction column = at.Is("call") ? Source(at.Operands.ElementAtOrDefault(1), code) : null;
        Loop loop = loops.Find(loop => loop.Entry.Index < at.Index && at.Index < loop.Back.Index);
        object key = column switch
        {
            null => null,
            _ when column.Is("ldstr") || column.Is("ldc.i4") => column.Literal,
            _ when column.Op == OpCodes.Ldsfld || column.Op == OpCodes.Ldfld && isOperator(column.Member.Type) => column.Member,
            _ when loop != null && column.Calls(State.Interfaces + "IColumn", "get_Name") => loop,
            _ when loop != null && column.LoadsLocal && column.Literal.Equals(code[loop.Entry.Targets[0]].Literal) => loop, // its counter
            _ => null,
        };
        everSet.Add(key ?? at); // one that is unknown is never sure to be set
        return key == null ? Keys.Empty : Keys.Empty.Add(key is Loop ? loop.Entry : key); // a loop counts when it has run to its end
    }

    // Source looks through Schema.IndexOf, and through variables that are assigned once.
    static Instruction Source(Instruction value, Instruction[] code)
    {
        if (value == null) return null;
        if (value.Calls(Schema, "IndexOf")) return Source(value.Operands[^1], code);
        Instruction[] stores = value.LoadsLocal ? Array.FindAll(code, at => (at.Is("stloc") || at.Is("ldloca")) && at.Literal.Equals(value.Literal)) : [];
        return stores is [{ Operands: [var stored] } store] && store.Index < value.Index ? Source(stored, code) : value;
    }

    // SchemaLoops finds "foreach (... in schema)" and "for (...; i < schema.Count; ...)", inner ones first.
    static List<Loop> SchemaLoops(Instruction[] code) =>
    [
        .. from back in code
           where back.Targets is [var body] && body > 0 && body <= back.Index
           let entry = code[back.Targets[0] - 1]
           where !entry.FallsThrough && entry.Targets is [var start] && start > entry.Index && start <= back.Index
           let condition = code[entry.Targets[0]..back.Index]
           let last = condition.LastOrDefault(at => at.Is("call"))
           where last != null && condition.All(at => at.Targets.Length == 0)
           where last.Calls(Schema, "get_Count") && (code[last.Index + 1].Is("blt") || code[last.Index + 1].Is("clt"))
              || last.Member.Member == "MoveNext" && code[..entry.Index].LastOrDefault(at => at.Is("call"))?.Calls(Schema, "GetEnumerator") == true
           select new Loop(entry, back),
    ];

    // Resumptions pairs each yield of an iterator, which stores a positive state, with the next store, where it goes on.
    static Dictionary<Instruction, Instruction> Resumptions(Instruction[] code)
    {
        Instruction[] stores = Array.FindAll(code, at => at.Op == OpCodes.Stfld && at.Member.Member == "<>1__state");
        return stores.Zip(stores.Skip(1)).Where(pair => pair.First.Operands[1]?.Literal is > 0).ToDictionary();
    }
}
