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

namespace Usql;

sealed class Outline : ISignatureTypeProvider<Outline.Shape, object>
{
    // A Shape is a type as a signature names it. One with no name is an array, a pointer or a type parameter.
    public sealed record Shape(string Name, bool IsValue, params Shape[] Args);
    public sealed record Class(string Name, string Base, Field[] Fields, Method[] Methods);
    public sealed record Field(string Name, Shape Type, bool IsStatic, bool IsReadOnly);
    public sealed record Method(string Name, bool IsVirtual, Use[] Uses, bool SetsUnevenly);
    // A Use is an instruction's mention of a type, and maybe of its member. Changes is set if it may assign that after construction.
    public sealed record Use(string Type, string Member = null, bool Changes = false);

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
            field.Attributes.HasFlag(FieldAttributes.Static), field.Attributes.HasFlag(FieldAttributes.InitOnly)));
        var methods = type.GetMethods().Select(metadata.GetMethodDefinition).Select(method => ReadMethod(method, name));
        return new(name, type.BaseType.IsNil ? "" : ShapeOf(type.BaseType).Name, [.. fields], [.. methods]);
    }

    Method ReadMethod(MethodDefinition method, string owner)
    {
        var (name, uses, sets) = (metadata.GetString(method.Name), new HashSet<Use>(), new SetCounter());
        bool hasIL = method.RelativeVirtualAddress != 0 && (method.ImplAttributes & MethodImplAttributes.CodeTypeMask) == MethodImplAttributes.IL;
        for (BlobReader il = hasIL ? file.GetMethodBody(method.RelativeVirtualAddress).GetILReader() : default; il.RemainingBytes > 0;)
        {
            sets.Enter(il.Offset);
            int first = il.ReadByte();
            if (!opCodes.TryGetValue((short)(first == 0xFE ? first << 8 | il.ReadByte() : first), out OpCode op)) throw new BadImageFormatException();
            foreach (Use mention in ReadOperand(ref il, op.OperandType, sets))
            {
                Use use = mention with
                {
                    Changes = op == OpCodes.Stfld || op == OpCodes.Ldflda ? name != ".ctor"
                        : (op == OpCodes.Stsfld || op == OpCodes.Ldsflda) && (name != ".cctor" || mention.Type != owner),
                };
                uses.Add(use);
                sets.Use(use);
            }
            sets.Leave(op);
        }
        return new(name, method.Attributes.HasFlag(MethodAttributes.Virtual), [.. uses], sets.Uneven);
    }

    IEnumerable<Use> ReadOperand(ref BlobReader il, OperandType operand, SetCounter sets)
    {
        switch (operand)
        {
            case OperandType.InlineField or OperandType.InlineMethod or OperandType.InlineType or OperandType.InlineTok:
                return UsesOf(MetadataTokens.EntityHandle(il.ReadInt32()));
            case OperandType.ShortInlineBrTarget:
                sets.Branch(il.ReadSByte() + il.Offset);
                break;
            case OperandType.InlineBrTarget:
                sets.Branch(il.ReadInt32() + il.Offset);
                break;
            case OperandType.InlineSwitch:
                for (int end = 4 * il.ReadInt32() + il.Offset; il.Offset < end;) sets.Branch(end + il.ReadInt32());
                break;
            default:
                il.Offset += SizeOf(operand);
                break;
        }
        return [];
    }

    static int SizeOf(OperandType operand) => operand switch
    {
        OperandType.InlineNone => 0,
        OperandType.ShortInlineI or OperandType.ShortInlineVar => 1,
        OperandType.InlineVar => 2,
        OperandType.InlineI8 or OperandType.InlineR => 8,
        _ => 4,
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
    public Shape GetSZArrayType(Shape element) => Unnamed(element);
    public Shape GetArrayType(Shape element, ArrayShape shape) => Unnamed(element);
    public Shape GetByReferenceType(Shape element) => Unnamed(element);
    public Shape GetPointerType(Shape element) => Unnamed(element);
    public Shape GetFunctionPointerType(MethodSignature<Shape> signature) => Unnamed();
    public Shape GetGenericMethodParameter(object context, int index) => Unnamed();
    public Shape GetGenericTypeParameter(object context, int index) => Unnamed();
}
