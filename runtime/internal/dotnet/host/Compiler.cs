// Compiles code-behind and scripts' expressions with the SDK's Roslyn. One process
// answers all the questions of a script, since Roslyn takes a second to start.

using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text;
using System.Text.Json;
using Microsoft.Analytics.Interfaces;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;

namespace Usql;

sealed class Compiler(string sdk, string frameworkFolder)
{
    // These are the request and the answer of compiler.go. Offsets count bytes of UTF-8.
    sealed record Request(string Assembly, string File, string Source, string[] References, int Expression, SourceFile[] Others);
    sealed record SourceFile(string File, string Source);
    sealed record Answer(Problem Problem = null, TypeName Type = null, string Spelling = null, string Base = null, string Code = null, byte[] Image = null, bool Stateful = false);
    sealed record Problem(string Code, string Message, int Start, int End, string Reference = null, string File = null);
    sealed record TypeName(string Name, TypeName[] Args, bool UserDefined = false, bool Struct = false);

    // Later versions change what old code means, as in array.Reverse().
    static readonly CSharpParseOptions language = new(LanguageVersion.CSharp12);
    static readonly CSharpCompilationOptions options = new(
        OutputKind.DynamicallyLinkedLibrary, optimizationLevel: OptimizationLevel.Release, allowUnsafe: true, deterministic: true,
        assemblyIdentityComparer: DesktopAssemblyIdentityComparer.Default);

    readonly Dictionary<string, MetadataReference> framework = Directory.GetFiles(frameworkFolder, "*.dll").Append(Assemblies.Host.Location)
        .ToDictionary(Path.GetFileNameWithoutExtension, path => (MetadataReference)MetadataReference.CreateFromFile(path));
    readonly Dictionary<string, (string Name, MetadataReference Reference)> opened = new();
    readonly Dictionary<string, Outline.Class[]> outlines = new();

    public void Serve()
    {
        while (true)
        {
            Reader from = Channel.Receive(out _);
            Answer answer = Compile(JsonSerializer.Deserialize<Request>(from.Take(from.Left)));
            Channel.Begin(Frame.Done).Bytes(JsonSerializer.SerializeToUtf8Bytes(answer));
            Channel.Send();
        }
    }

    Answer Compile(Request request)
    {
        var references = new Dictionary<string, MetadataReference>();
        foreach (string path in (request.References ?? []).Append(Path.Combine(sdk, "Newtonsoft.Json.dll")).Where(File.Exists))
        {
            try
            {
                var (name, reference) = opened[path] = opened.TryGetValue(path, out var known) ? known : Open(path);
                if (!framework.ContainsKey(name)) references.TryAdd(name, reference);
            }
            catch (Exception e) when (e is BadImageFormatException or InvalidOperationException)
            {
                return new(new Problem("", e.Message, 0, 0, Reference: path));
            }
        }
        SourceFile[] files = [new(request.File, request.Source), .. request.Others ?? []];
        // A library of several files may have a version such as 1.0.*, which comes from the clock.
        var written = CSharpCompilation.Create(request.Assembly, files.Select(file => Parse(file.Source, file.File)),
            framework.Values.Concat(references.Values), options.WithDeterministic(request.Others == null));
        if (written.SyntaxTrees.Select(Undecoded).FirstOrDefault(problem => problem != null) is { } undecoded) return new(undecoded);
        SyntaxTree[] trees = [.. written.SyntaxTrees.Select(tree => WithoutMissingUsings(written, tree))];
        var compilation = written.RemoveAllSyntaxTrees().AddSyntaxTrees(trees);

        var (image, emitting) = (new MemoryStream(), new EmitOptions(debugInformationFormat: DebugInformationFormat.Embedded));
        EmitResult result = Porter.Port(compilation).Emit(image, options: emitting);
        if (!result.Success) result = compilation.Emit(image = new(), options: emitting); // a mistake is told as it was written
        if (!result.Success)
        {
            Diagnostic first = result.Diagnostics.Where(d => d.Severity == DiagnosticSeverity.Error).MinBy(d => d.Location.SourceSpan.Start);
            var span = first.Location.SourceSpan;
            SourceFile file = files[Math.Max(0, Array.IndexOf(trees, first.Location.SourceTree))];
            return new(new Problem(first.Id, first.GetMessage(CultureInfo.InvariantCulture), Offset(span.Start), Offset(span.End), File: file.File));

            int Offset(int chars) => Encoding.UTF8.GetByteCount(file.Source.AsSpan(0, chars));
        }
        byte[] bytes = image.ToArray();
        return request.Expression == 0 ? new(Image: bytes) : Describe(compilation, trees[0], request) with { Image = bytes, Stateful = KeepsState(bytes, request) };
    }

    // Json.NET counts as a part of .NET, whose static fields are only caches.
    bool KeepsState(byte[] expression, Request request)
    {
        try
        {
            var own = (request.References ?? []).Where(path => opened.TryGetValue(path, out var known) && known.Name != "Newtonsoft.Json" && !framework.ContainsKey(known.Name));
            return State.IsKept(Outline.Of(expression), own.SelectMany(path => outlines[path] = outlines.GetValueOrDefault(path) ?? Outline.Of(File.ReadAllBytes(path))));
        }
        catch (Exception e) when (e is BadImageFormatException or ArgumentException)
        {
            return true;
        }
    }

    static SyntaxTree Parse(string source, string file) => CSharpSyntaxTree.ParseText(source, language, file, Encoding.UTF8);

    // Undecoded finds the first byte outside comments that was not UTF-8, which compiler.go has marked.
    static Problem Undecoded(SyntaxTree tree)
    {
        string text = tree.ToString();
        for (int at = -1; (at = text.IndexOf('\uFDD0', at + 1)) >= 0;)
        {
            if (!tree.GetRoot().FindToken(at).Span.Contains(at)) continue;
            int start = Encoding.UTF8.GetByteCount(text.AsSpan(0, at));
            return new("", "this is not valid UTF-8; save the file as UTF-8", start, start + 3, File: tree.FilePath);
        }
        return null;
    }

    // Old files import namespaces that only the .NET Framework or Azure had, and mostly use nothing from them.
    static SyntaxTree WithoutMissingUsings(Compilation compilation, SyntaxTree tree)
    {
        SemanticModel model = compilation.GetSemanticModel(tree);
        char[] text = tree.ToString().ToCharArray();
        foreach (UsingDirectiveSyntax directive in tree.GetRoot().DescendantNodes().OfType<UsingDirectiveSyntax>())
        {
            if (directive.ContainsDiagnostics || model.GetSymbolInfo(directive.NamespaceOrType).Symbol is { } symbol && (directive.Alias != null || directive.StaticKeyword != default || symbol is INamespaceSymbol)) continue;
            for (int i = directive.Span.Start; i < directive.Span.End; i++) text[i] = char.IsWhiteSpace(text[i]) ? text[i] : ' ';
        }
        return Parse(new string(text), tree.FilePath);
    }

    // Describe tells of the expression in the parentheses that open at request.Expression.
    static Answer Describe(Compilation compilation, SyntaxTree tree, Request request)
    {
        int start = Encoding.UTF8.GetCharCount(Encoding.UTF8.GetBytes(request.Source), 0, request.Expression);
        var expression = (ParenthesizedExpressionSyntax)tree.GetRoot().FindToken(start).Parent;
        ITypeSymbol type = compilation.GetSemanticModel(tree).GetTypeInfo(expression).ConvertedType, root = type;
        while (root != null && root.BaseType?.Name != nameof(IUserDefinedOperator)) root = root.BaseType;
        return new(Type: Name(type), Spelling: type.ToDisplayString(), Base: root?.Name, Code: expression.Expression.NormalizeWhitespace(eol: " ", indentation: "").ToString());
    }

    static TypeName Name(ITypeSymbol type) => type switch
    {
        IArrayTypeSymbol { Rank: 1 } array => new("System.Array", [Name(array.ElementType)]),
        INamedTypeSymbol named => new(FullName(named), [.. named.TypeArguments.Select(Name)], IsUserDefined(named), named.IsValueType),
        _ => new("", []),
    };

    static string FullName(INamedTypeSymbol type) =>
        (type.ContainingType is { } outer ? FullName(outer) + "+" : type.ContainingNamespace is { IsGlobalNamespace: false } space ? space + "." : "") + type.Name;

    static bool IsUserDefined(INamedTypeSymbol type) =>
        !type.IsGenericType && type.GetAttributes().Any(a => a.AttributeClass?.Name == nameof(SqlUserDefinedTypeAttribute));

    // Open reads an assembly. One that was built against Azure's own names them by
    // version and key, which the compiler insists on, so those are erased in its copy.
    (string, MetadataReference) Open(string path)
    {
        byte[] image = File.ReadAllBytes(path);
        using var file = new PEReader(ImmutableArray.Create(image));
        MetadataReader metadata = file.GetMetadataReader();
        int table = file.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(TableIndex.AssemblyRef);
        foreach (AssemblyReferenceHandle handle in metadata.AssemblyReferences)
        {
            string name = metadata.GetString(metadata.GetAssemblyReference(handle).Name);
            if (Assemblies.Aliases.Contains(name)) framework[name] = framework.GetValueOrDefault(name) ?? Forwarder(name);
            else if (name != Assemblies.Host.GetName().Name) continue;
            const int versionAndFlags = 12;
            int keyIndex = metadata.GetHeapSize(HeapIndex.Blob) < 1 << 16 ? 2 : 4;
            Array.Clear(image, table + (MetadataTokens.GetRowNumber(handle) - 1) * metadata.GetTableRowSize(TableIndex.AssemblyRef), versionAndFlags + keyIndex);
        }
        return (metadata.GetString(metadata.GetAssemblyDefinition().Name), MetadataReference.CreateFromImage(image));
    }

    // Forwarder makes an assembly that says that its types are in ours.
    MetadataReference Forwarder(string name)
    {
        var lines = Assemblies.Host.GetExportedTypes().Select(type =>
            type.IsGenericType ? $"{type.FullName.Split('`')[0]}<{new string(',', type.GetGenericArguments().Length - 1)}>" : type.FullName);
        string source = string.Concat(lines.Select(type => $"[assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof({type}))]"));
        var image = new MemoryStream();
        CSharpCompilation.Create(name, [Parse(source, "")], framework.Values, options).Emit(image);
        return MetadataReference.CreateFromImage(image.ToArray());
    }
}
