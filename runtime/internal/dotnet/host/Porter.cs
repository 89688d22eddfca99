// Points source at Framework.cs where today's .NET would give other results than Azure did. Lines keep their numbers.

using System.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using static Microsoft.CodeAnalysis.CSharp.SyntaxFactory;

namespace Usql;

sealed class Porter(SemanticModel model) : CSharpSyntaxRewriter
{
    static readonly string[] printingTypes =
        ["string", "System.Convert", "System.Text.StringBuilder", "System.IO.TextWriter", "System.IO.StreamWriter", "System.IO.StringWriter"];
    static readonly string[] printingMethods = ["Format", "Concat", "Join", "ToString", "Append", "AppendFormat", "Insert", "Write", "WriteLine"];

    public static Compilation Port(Compilation compilation) => compilation.RemoveAllSyntaxTrees().AddSyntaxTrees(compilation.SyntaxTrees.Select(
        tree => tree.WithRootAndOptions(new Porter(compilation.GetSemanticModel(tree)).Visit(tree.GetRoot()), tree.Options)));

    public override SyntaxNode Visit(SyntaxNode node)
    {
        SyntaxNode visited = base.Visit(node);
        if (visited is not ExpressionSyntax ported) return visited;
        if (node is IdentifierNameSyntax name && IsReplacedMethod(name)) return IdentifierName("Framework" + name.Identifier.Text).WithTriviaFrom(node);
        if (node is MemberAccessExpressionSyntax access && IsReplacedProperty(access)) return Member(access.Name.Identifier.Text).WithTriviaFrom(node);
        if (IsNewWriter(node)) ported = Call("WithNewLine", ported);
        if (!IsPrinted(node) || model.GetTypeInfo(node).Type is not { } type) return ported;
        if (MayBeReal(type)) return Call("Printed", ported);
        bool spread = node.Parent is ArgumentSyntax && ElementOf(type) is { } element && MayBeReal(element) && model.GetTypeInfo(node).ConvertedType?.SpecialType != SpecialType.System_Object;
        return spread ? Call("AllPrinted", ported) : ported;
    }

    static ExpressionSyntax Member(string name) => ParseExpression($"global::{nameof(UsqlFramework)}.{name}");

    static ExpressionSyntax Call(string name, ExpressionSyntax argument) =>
        InvocationExpression(Member(name), ArgumentList(SingletonSeparatedList(Argument(argument))));

    static bool MayBeReal(ITypeSymbol type) => type.TypeKind == TypeKind.TypeParameter || type.ToDisplayString().TrimEnd('?') is "double" or "float" or "object";

    static ITypeSymbol ElementOf(ITypeSymbol type) => type.AllInterfaces.Append(type as INamedTypeSymbol)
        .FirstOrDefault(some => some?.OriginalDefinition.SpecialType == SpecialType.System_Collections_Generic_IEnumerable_T)?.TypeArguments[0];

    string OwnerOf(SyntaxNode member) => model.GetSymbolInfo(member).Symbol?.ContainingType?.ToDisplayString();

    bool IsReplacedMethod(IdentifierNameSyntax name)
    {
        if (name.Identifier.Text is not ("ToString" or "GetHashCode" or "AppendLine") || name.Parent.Parent is not InvocationExpressionSyntax call || call.Expression != name.Parent) return false;
        ExpressionSyntax receiver = (name.Parent as MemberAccessExpressionSyntax)?.Expression ?? name.Ancestors().OfType<ConditionalAccessExpressionSyntax>()
            .FirstOrDefault(access => access.WhenNotNull.SpanStart == name.Parent.SpanStart)?.Expression;
        if (receiver is null or BaseExpressionSyntax || model.GetTypeInfo(receiver).Type is not { } type) return false;
        return name.Identifier.Text switch
        {
            "ToString" => MayBeReal(type) && (type.TypeKind != TypeKind.TypeParameter || call.ArgumentList.Arguments.Count == 0),
            "GetHashCode" => type.SpecialType is SpecialType.System_String or SpecialType.System_Object && call.ArgumentList.Arguments.Count == 0,
            _ => OwnerOf(name) == "System.Text.StringBuilder" && call.ArgumentList.Arguments.Count < 2,
        };
    }

    bool IsReplacedProperty(MemberAccessExpressionSyntax access) => access.Name.Identifier.Text is "NewLine" or "Default" &&
        (OwnerOf(access), access.Name.Identifier.Text) is ("System.Environment", "NewLine") or ("System.Text.Encoding", "Default");

    bool IsNewWriter(SyntaxNode node) => node is ObjectCreationExpressionSyntax made && OwnerOf(made) is "System.IO.StreamWriter" or "System.IO.StringWriter" &&
        made.Initializer?.Expressions.Any(set => set.GetFirstToken().Text == "NewLine") != true;

    bool IsPrinted(SyntaxNode node) => node.Parent switch
    {
        InterpolationSyntax => true,
        BinaryExpressionSyntax sum => sum.IsKind(SyntaxKind.AddExpression) && OwnerOf(sum) == "string",
        AssignmentExpressionSyntax sum => sum.IsKind(SyntaxKind.AddAssignmentExpression) && sum.Right == node && OwnerOf(sum) == "string",
        ArgumentSyntax { Parent.Parent: InvocationExpressionSyntax call } =>
            printingMethods.Contains(call.Expression.GetLastToken().Text) && printingTypes.Contains(OwnerOf(call)),
        _ => false,
    };
}
