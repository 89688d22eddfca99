// Tells a collection that is filled during construction, and then only read, from one that may change.

using System.Collections.Generic;
using System.Linq;
using System.Reflection.Emit;
using static Usql.Outline;

namespace Usql;

sealed class Lookups(Class[] all)
{
    const string Generic = "System.Collections.Generic.";
    static readonly string[] collections = [ArrayName, Generic + "Dictionary`2", Generic + "SortedDictionary`2", Generic + "HashSet`1", Generic + "List`1"];
    static readonly string[] readingMembers =
        ["get_Item", "get_Count", "get_Keys", "get_Values", "TryGetValue", "Contains", "ContainsKey", "ContainsValue", "IndexOf", "BinarySearch", "GetEnumerator"];
    static readonly string[] readingFunctions = ["Split", "Trim", "TrimStart", "TrimEnd", "Join", "IndexOfAny", "IndexOf", "BinarySearch"];

    readonly ILookup<Use, (Class Owner, Method Method, Instruction At)> mentions = (
        from type in all from method in type.Methods from at in method.Code
        where at.Op.OperandType == OperandType.InlineField
        select (type, method, at)).ToLookup(found => found.at.Member with { Changes = false });

    // A public static field is within reach of the script's other expressions, which are not seen here.
    public bool IsOnlyRead(Class type, Field field)
    {
        bool concrete = collections.Contains(field.Type.Name);
        if (field.IsStatic && field.IsPublic || !concrete && !field.Type.Name.StartsWith(Generic + "I")) return false;
        return mentions[new(type.Name, field.Name)].All(found => found.At.Op.Name switch
        {
            "ldfld" or "ldsfld" => Stays(found.At, found.Method.Code, filling: found.Owner == type && found.Method.Name == (field.IsStatic ? ".cctor" : ".ctor"), new()),
            "stfld" or "stsfld" => concrete || IsNew(found.At.Operands[^1]), // an interface could hide any class
            _ => false,
        });
    }

    static bool IsNew(Instruction value) =>
        value != null && (value.Op == OpCodes.Dup ? IsNew(value.Operands[0]) : value.Op == OpCodes.Newobj && collections.Contains(value.Member.Type));

    // Stays reports whether a collection is neither handed on nor, unless it is being filled, changed.
    static bool Stays(Instruction value, Instruction[] code, bool filling, HashSet<object> locals) => !value.Merged && value.Takers.All(taker => taker switch
    {
        _ when taker.Is("stloc") => !locals.Add(taker.Literal) ||
            code.Where(at => at.Is("ldloc") && at.Literal.Equals(taker.Literal)).All(at => at.LoadsLocal && Stays(at, code, filling, locals)),
        _ when taker.Is("stelem") => filling && taker.Operands[0] == value,
        _ when taker.Op == OpCodes.Callvirt =>
            taker.Member.Type.StartsWith(Generic) && taker.Operands[0] == value && (filling || readingMembers.Contains(taker.Member.Member)) || IsReading(taker.Member),
        _ when taker.Op == OpCodes.Call => IsReading(taker.Member),
        _ => taker.Is("ldelem") && taker.Op != OpCodes.Ldelema || taker.Op == OpCodes.Ldlen || taker.Op.FlowControl == FlowControl.Cond_Branch,
    });

    static bool IsReading(Use function) =>
        function.Type == "System.Linq.Enumerable" || function.Type is "System.String" or "System.Array" && readingFunctions.Contains(function.Member);
}
