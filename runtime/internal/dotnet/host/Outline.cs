// Reads from an assembly's metadata and IL what State.cs asks of it. None of its code runs.

using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;

namespace Usql;

sealed class Outline : ISignatureTypeProvider<Outline.Shape, object>
{
    // A Shape is a type as a signature names it. One with no name is a pointer or a type parameter.
    public sealed record Shape(string Name, bool IsValue, params Shape[] Args);
    public sealed record Class(string Name, string Base, Field[] Fields, Method[] Methods);
    public sealed record Field(string Name, Shape Type, bool IsStatic, bool IsReadOnly, bool IsPublic);
    public sealed record Method(string Name, bool IsVirtual, Instruction[] Code)
    {
        public IEnumerable<Use> Uses => Code.SelectMany(at => at.Uses);
    }
    // A Use is an instruction's mention of a type, and maybe of its member. Changes is set if it may assign that after construction.
    public sealed record Use(string Type, string Member = null, bool Changes = false);

    public const string ArrayName = "[]";

    static readonly Dictionary<short, OpCode> opCodes = typeof(OpCodes).GetFields().Select(field => (OpCode)field.GetValue(null)).ToDictionary(op => op.Value);

    readonly PEReader file;
    readonly MetadataReader metadata;

    Outline(PEReader file) => (this.file, metadata) = (file, file.GetMetadataReader());

    public static Class[] Of(byte[] image)
    {
        using var file = new PEReader(ImmutableArray.Create(image));
        var outline = new Outline(file);
        return [.. outline.metadata.TypeDefinitions.Select(outline.ReadClass)];
    }

    Class ReadClass(TypeDefinitionHandle handle)
    {
        TypeDefinition type = metadata.GetTypeDefinition(handle);
        string name = ShapeOf(handle).Name;
        var fields = type.GetFields().Select(metadata.GetFieldDefinition).Select(field => new Field(
            metadata.GetString(field.Name), field.DecodeSignature(this, null),
            field.Attributes.HasFlag(FieldAttributes.Static), field.Attributes.HasFlag(FieldAttributes.InitOnly),
            (field.Attributes & FieldAttributes.FieldAccessMask) == FieldAttributes.Public));
        var methods = type.GetMethods().Select(metadata.GetMethodDefinition).Select(method => ReadMethod(method, name));
        return new(name, type.BaseType.IsNil ? "" : ShapeOf(type.BaseType).Name, [.. fields], [.. methods]);
    }

    Method ReadMethod(MethodDefinition method, string owner)
    {
        string name = metadata.GetString(method.Name);
        bool hasIL = method.RelativeVirtualAddress != 0 && (method.ImplAttributes & MethodImplAttributes.CodeTypeMask) == MethodImplAttributes.IL;
        Instruction[] code = hasIL ? ReadBody(file.GetMethodBody(method.RelativeVirtualAddress)) : [];
        foreach (Instruction at in code)
        {
            bool changes = at.Op == OpCodes.Stfld || at.Op == OpCodes.Ldflda ? name != ".ctor"
                : (at.Op == OpCodes.Stsfld || at.Op == OpCodes.Ldsflda) && (name != ".cctor" || at.Member.Type != owner);
            if (changes) at.Uses = Array.ConvertAll(at.Uses, use => use with { Changes = true });
        }
        return new(name, method.Attributes.HasFlag(MethodAttributes.Virtual), code);
    }

    Instruction[] ReadBody(MethodBodyBlock body)
    {
        var (offsets, read) = (new List<int>(), new List<Instruction>());
        for (BlobReader il = body.GetILReader(); il.RemainingBytes > 0;)
        {
            offsets.Add(il.Offset);
            int first = il.ReadByte();
            if (!opCodes.TryGetValue((short)(first == 0xFE ? first << 8 | il.ReadByte() : first), out OpCode op)) throw new BadImageFormatException();
            read.Add(new() { Index = read.Count, Op = op, Pops = Count(op.StackBehaviourPop), Pushes = Count(op.StackBehaviourPush) });
            ReadOperand(ref il, read[^1]);
        }
        Instruction[] code = [.. read];
        foreach (Instruction at in code) at.Targets = Array.ConvertAll(at.Targets, IndexOf);
        foreach (var regions in body.ExceptionRegions.GroupBy(region => region.TryOffset)) code[IndexOf(regions.Key)].Handlers = [.. regions.Select(region => IndexOf(region.HandlerOffset))];
        Instruction.Link(code);
        return code;

        int IndexOf(int offset) => offsets.BinarySearch(offset) is >= 0 and var index ? index : throw new BadImageFormatException();
    }

    // A behaviour's name lists its values, as Popref_popi does.
    static int Count(StackBehaviour behaviour) =>
        behaviour is StackBehaviour.Pop0 or StackBehaviour.Push0 or StackBehaviour.Varpop ? 0 : 1 + behaviour.ToString().Count(c => c == '_');

    void ReadOperand(ref BlobReader il, Instruction at)
    {
        switch (at.Op.OperandType)
        {
            case OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineType or OperandType.InlineTok or OperandType.InlineSig:
                EntityHandle token = MetadataTokens.EntityHandle(il.ReadInt32());
                at.Uses = [.. UsesOf(token)];
                if (at.Op.StackBehaviourPop != StackBehaviour.Varpop) break;
                MethodSignature<Shape> called = SignatureOf(token);
                bool makes = at.Op == OpCodes.Newobj;
                at.Pops = called.ParameterTypes.Length + (called.Header.IsInstance && !makes ? 1 : 0) + (at.Op == OpCodes.Calli ? 1 : 0);
                at.Pushes = makes || called.ReturnType.Name != "System.Void" ? 1 : 0;
                break;
            case OperandType.ShortInlineBrTarget:
                at.Targets = [il.ReadSByte() + il.Offset];
                break;
            case OperandType.InlineBrTarget:
                at.Targets = [il.ReadInt32() + il.Offset];
                break;
            case OperandType.InlineSwitch:
                int[] jumps = MemoryMarshal.Cast<byte, int>(il.ReadBytes(4 * il.ReadInt32()).AsSpan()).ToArray();
                int end = il.Offset;
                at.Targets = Array.ConvertAll(jumps, jump => end + jump);
                break;
            case OperandType.InlineI8 or OperandType.InlineR:
                il.Offset += 8;
                break;
            default:
                at.Literal = ReadLiteral(ref il, at.Op);
                break;
        }
    }

    object ReadLiteral(ref BlobReader il, OpCode op) => op.OperandType switch
    {
        OperandType.InlineNone => op.Name[^2] == '.' && char.IsAsciiDigit(op.Name[^1]) ? op.Name[^1] - '0' : null, // as in ldloc.2
        OperandType.InlineString => metadata.GetUserString(MetadataTokens.UserStringHandle(il.ReadInt32())),
        OperandType.ShortInlineI => (int)il.ReadSByte(),
        OperandType.ShortInlineVar => (int)il.ReadByte(),
        OperandType.InlineVar => (int)il.ReadUInt16(),
        _ => il.ReadInt32(),
    };

    MethodSignature<Shape> SignatureOf(EntityHandle token) => token.Kind switch
    {
        HandleKind.MethodDefinition => metadata.GetMethodDefinition((MethodDefinitionHandle)token).DecodeSignature(this, null),
        HandleKind.MemberReference => metadata.GetMemberReference((MemberReferenceHandle)token).DecodeMethodSignature(this, null),
        HandleKind.MethodSpecification => SignatureOf(metadata.GetMethodSpecification((MethodSpecificationHandle)token).Method),
        HandleKind.StandaloneSignature => metadata.GetStandaloneSignature((StandaloneSignatureHandle)token).DecodeMethodSignature(this, null),
        _ => throw new BadImageFormatException(),
    };

    IEnumerable<Use> UsesOf(EntityHandle token)
    {
        switch (token.Kind)
        {
            case HandleKind.FieldDefinition:
                FieldDefinition field = metadata.GetFieldDefinition((FieldDefinitionHandle)token);
                return UsesOf(ShapeOf(field.GetDeclaringType()), metadata.GetString(field.Name));
            case HandleKind.MethodDefinition:
                MethodDefinition method = metadata.GetMethodDefinition((MethodDefinitionHandle)token);
                return UsesOf(ShapeOf(method.GetDeclaringType()), metadata.GetString(method.Name));
            case HandleKind.MemberReference:
                MemberReference member = metadata.GetMemberReference((MemberReferenceHandle)token);
                return member.Parent.Kind == HandleKind.MethodDefinition ? UsesOf(member.Parent) : UsesOf(ShapeOf(member.Parent), metadata.GetString(member.Name));
            case HandleKind.MethodSpecification:
                MethodSpecification generic = metadata.GetMethodSpecification((MethodSpecificationHandle)token);
                return UsesOf(generic.Method).Concat(generic.DecodeSignature(this, null).SelectMany(arg => UsesOf(arg, null)));
            default:
                return UsesOf(ShapeOf(token), null);
        }
    }

    static IEnumerable<Use> UsesOf(Shape type, string member) => type.Args.SelectMany(arg => UsesOf(arg, null)).Append(new(type.Name, member));

    Shape ShapeOf(EntityHandle type) => type.Kind switch
    {
        HandleKind.TypeDefinition => GetTypeFromDefinition(metadata, (TypeDefinitionHandle)type, 0),
        HandleKind.TypeReference => GetTypeFromReference(metadata, (TypeReferenceHandle)type, 0),
        HandleKind.TypeSpecification => GetTypeFromSpecification(metadata, null, (TypeSpecificationHandle)type, 0),
        _ => Unnamed(),
    };

    Shape Named(EntityHandle outer, StringHandle space, StringHandle name, byte kind) => new(
        (outer.IsNil ? metadata.GetString(space) : ShapeOf(outer).Name) + "." + metadata.GetString(name), kind == (byte)SignatureTypeKind.ValueType);

    static Shape Unnamed(params Shape[] args) => new("", false, args);

    public Shape GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte kind)
    {
        TypeDefinition type = reader.GetTypeDefinition(handle);
        return Named(type.GetDeclaringType(), type.Namespace, type.Name, kind);
    }

    public Shape GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte kind)
    {
        TypeReference type = reader.GetTypeReference(handle);
        return Named(type.ResolutionScope.Kind == HandleKind.TypeReference ? type.ResolutionScope : default, type.Namespace, type.Name, kind);
    }

    public Shape GetTypeFromSpecification(MetadataReader reader, object context, TypeSpecificationHandle handle, byte kind) =>
        reader.GetTypeSpecification(handle).DecodeSignature(this, context);
    public Shape GetPrimitiveType(PrimitiveTypeCode code) => new("System." + code, code is not (PrimitiveTypeCode.Object or PrimitiveTypeCode.String));
    public Shape GetGenericInstantiation(Shape type, ImmutableArray<Shape> args) => type with { Args = [.. args] };
    public Shape GetModifiedType(Shape modifier, Shape type, bool required) => type;
    public Shape GetPinnedType(Shape type) => type;
    public Shape GetSZArrayType(Shape element) => new(ArrayName, false, element);
    public Shape GetArrayType(Shape element, ArrayShape shape) => Unnamed(element);
    public Shape GetByReferenceType(Shape element) => Unnamed(element);
    public Shape GetPointerType(Shape element) => Unnamed(element);
    public Shape GetFunctionPointerType(MethodSignature<Shape> signature) => Unnamed();
    public Shape GetGenericMethodParameter(object context, int index) => Unnamed();
    public Shape GetGenericTypeParameter(object context, int index) => Unnamed();
}
