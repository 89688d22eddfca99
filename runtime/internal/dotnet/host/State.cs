// Judges whether an expression's code can carry something from one row to the next: in a static
// field that it reaches, or in a field or the output row of an operator that it makes. In doubt, it can.

using System.Collections.Generic;
using System.Linq;
using static Usql.Outline;

namespace Usql;

sealed class State
{
    public const string Interfaces = "Microsoft.Analytics.Interfaces.";
    static readonly string[] operators = [Interfaces + "IProcessor", Interfaces + "IApplier", Interfaces + "IReducer", Interfaces + "ICombiner"];
    static readonly string[] immutableClasses =
    [
        "System.String", "System.Type", "System.Uri", "System.TimeZoneInfo", "System.StringComparer", "System.Globalization.CultureInfo",
        "System.Text.Encoding", "System.Text.RegularExpressions.Regex", "Microsoft.Analytics.Types.Sql.SqlArray`1", "Microsoft.Analytics.Types.Sql.SqlMap`2",
    ];

    // Members and classes go by name alone, so overloads and namesakes count as one.
    readonly ILookup<string, Class> classes;
    readonly HashSet<Use> changed, reached = new();
    readonly Stack<Use> pending = new();
    readonly HashSet<Method> running = new();
    readonly Lookups lookups;

    State(Class[] all)
    {
        (classes, lookups) = (all.ToLookup(type => type.Name), new(all));
        changed = [.. all.SelectMany(type => type.Methods).SelectMany(method => method.Uses).Where(use => use.Changes)];
    }

    public static bool IsKept(Class[] expression, IEnumerable<Class> libraries)
    {
        var state = new State([.. expression, .. libraries]);
        state.Reach(expression.SelectMany(type => type.Methods));
        while (state.pending.TryPop(out Use use))
        {
            if (state.classes[use.Type].Any(type => state.Visit(type, use.Member))) return true;
        }
        return state.UsesLastOutput();
    }

    // The output row holds what the row before has left in it.
    bool UsesLastOutput() => reached.Contains(new(Columns.Row, "Get")) || reached.Contains(new(Columns.Row, "Set")) && new Columns(
        use => classes[use.Type].SelectMany(type => type.Methods).Where(method => method.Name == use.Member),
        name => classes[name].Any(type => IsOperator(type, new()))).FillDown(running);

    void Reach(IEnumerable<Method> methods)
    {
        foreach (Use use in methods.Where(running.Add).SelectMany(method => method.Uses)) Reach(use.Type, use.Member);
    }

    void Reach(string type, string member)
    {
        var use = new Use(type, member);
        if (reached.Add(use)) pending.Push(use);
    }

    // Visit reaches what a member of a class can run, or with no member what an instance can. It is true if it finds state.
    bool Visit(Class type, string member)
    {
        Reach(type.Base, member);
        if (member == null)
        {
            Reach(type.Methods.Where(method => method.IsVirtual || method.Name == ".ctor"));
            return IsOperator(type, new()) && type.Fields.Any(field => !field.IsStatic && Varies(type, field));
        }
        Reach(type.Name, null);
        Reach(type.Methods.Where(method => method.Name == member));
        return type.Fields.Any(field => field.IsStatic && field.Name == member && !IsCompilerCache(type, field) && Varies(type, field));
    }

    bool IsOperator(Class type, HashSet<string> seen) =>
        operators.Contains(type.Base) || seen.Add(type.Base) && classes[type.Base].Any(parent => IsOperator(parent, seen));

    // Compilers keep lambdas, switch tables and arrays' first values in static fields.
    static bool IsCompilerCache(Class type, Field field) => type.Name.Contains(".<") || field.Name.Contains("<>");

    bool Varies(Class type, Field field) => !field.IsReadOnly && changed.Contains(new(type.Name, field.Name, Changes: true)) ||
        !IsImmutable(field.Type) && !(field.Type.Args.All(IsImmutable) && lookups.IsOnlyRead(type, field));

    bool IsImmutable(Shape type) => classes.Contains(type.Name)
        ? classes[type.Name].All(own => own.Base == "System.Enum")
        : (type.IsValue || immutableClasses.Contains(type.Name)) && type.Args.All(IsImmutable);
}
