// Columns to and from bytes, in the form of the engine's vector.AppendColumns.

using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Unicode;
using Microsoft.Analytics.Interfaces;
using Microsoft.Analytics.Types.Sql;

namespace Usql;

static class Codec
{
    public static object For(Type type)
    {
        if (type == typeof(string)) return new StringCodec();
        if (type == typeof(byte[])) return new BytesCodec();
        if (type.IsPrimitive || type == typeof(DateTime) || type == typeof(TimeSpan)) return Make(typeof(PlainCodec<>), type);
        if (type == typeof(decimal)) return new DecimalCodec();
        if (type == typeof(Guid)) return new GuidCodec();
        if (type == typeof(DateTimeOffset)) return new DateTimeOffsetCodec();
        if (type.IsArray) return Make(typeof(ArrayCodec<>), type.GetElementType());
        Type generic = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
        if (generic == typeof(Nullable<>)) return Make(typeof(NullableCodec<>), type.GenericTypeArguments);
        if (generic == typeof(SqlArray<>)) return Make(typeof(SqlArrayCodec<>), type.GenericTypeArguments);
        if (generic == typeof(SqlMap<,>)) return Make(typeof(SqlMapCodec<,>), type.GenericTypeArguments);
        if (generic == typeof(KeyValuePair<,>)) return Make(typeof(PairCodec<,>), type.GenericTypeArguments);
        return Make(typeof(UserTypeCodec<>), type);
    }

    // CanChange is false for SQL.ARRAY and SQL.MAP themselves, which Azure's code could not change.
    public static bool CanChange(Type type) =>
        type.IsGenericType ? type.GenericTypeArguments.Any(CanChange) : type.IsArray || type.IsDefined(typeof(SqlUserDefinedTypeAttribute));

    public static object Make(Type generic, params Type[] arguments) => Activator.CreateInstance(generic.MakeGenericType(arguments));
}

abstract class Codec<T>
{
    static Codec<T> instance;
    public static Codec<T> Instance => instance ??= (Codec<T>)Codec.For(typeof(T));

    // Users change and reuse buffers and objects after they have returned or yielded them, so those are copied at once.
    public readonly bool Mutable = Codec.CanChange(typeof(T));
    Writer scratch;

    public T Copy(T value, out int size)
    {
        (scratch ??= new()).Length = 0;
        Write(scratch, [value], 1);
        size = scratch.Length;
        return Read(scratch.Reread(), 1)[0];
    }

    // These two deal with the rows that are not null.
    public abstract void ReadValues(Reader from, T[] values);
    public abstract void WriteValues(Writer to, T[] values, int count);

    public T[] Read(Reader from, int count)
    {
        var all = new T[count];
        if (!from.Bool())
        {
            ReadValues(from, all);
            return all;
        }
        ReadOnlySpan<byte> nulls = from.Take(count);
        var present = new T[nulls.Count((byte)0)];
        ReadValues(from, present);
        for (int i = 0, next = 0; i < count; i++)
        {
            if (nulls[i] == 0) all[i] = present[next++];
        }
        return all;
    }

    public void Write(Writer to, T[] values, int count)
    {
        int present = 0;
        while (present < count && values[present] is not null) present++;
        to.Bool(present < count);
        if (present == count)
        {
            WriteValues(to, values, count);
            return;
        }
        Span<byte> nulls = to.Take(count);
        var kept = new T[count];
        present = 0;
        for (int i = 0; i < count; i++)
        {
            nulls[i] = values[i] is null ? (byte)1 : (byte)0;
            if (nulls[i] == 0) kept[present++] = values[i];
        }
        WriteValues(to, kept, present);
    }
}

// For the types that lie in the engine's memory as they do in .NET's.
sealed class PlainCodec<T> : Codec<T> where T : struct
{
    public override void ReadValues(Reader from, T[] values) =>
        from.Take(values.Length * Unsafe.SizeOf<T>()).CopyTo(MemoryMarshal.AsBytes(values.AsSpan()));

    public override void WriteValues(Writer to, T[] values, int count) => to.Bytes(MemoryMarshal.AsBytes(values.AsSpan(0, count)));
}

// For the other types of a fixed size.
abstract class ValueCodec<T> : Codec<T>
{
    protected abstract T ReadValue(Reader from);
    protected abstract void WriteValue(Writer to, T value);

    public override void ReadValues(Reader from, T[] values)
    {
        for (int i = 0; i < values.Length; i++) values[i] = ReadValue(from);
    }

    public override void WriteValues(Writer to, T[] values, int count)
    {
        for (int i = 0; i < count; i++) WriteValue(to, values[i]);
    }
}

// The engine's decimal is a two's-complement coefficient, with the scale in the low byte of its high word.
sealed class DecimalCodec : ValueCodec<decimal>
{
    protected override decimal ReadValue(Reader from)
    {
        long low = from.Long(), high = from.Long();
        byte scale = (byte)high;
        bool negative = (high >>= 8) < 0;
        if (negative) Negate(ref low, ref high);
        return new decimal((int)low, (int)(low >> 32), (int)high, negative, scale);
    }

    protected override void WriteValue(Writer to, decimal value)
    {
        Span<int> bits = stackalloc int[4];
        decimal.GetBits(value, bits);
        long low = (long)bits[1] << 32 | (uint)bits[0], high = (uint)bits[2];
        if (bits[3] < 0) Negate(ref low, ref high);
        to.Long(low);
        to.Long(high << 8 | value.Scale);
    }

    static void Negate(ref long low, ref long high) => (low, high) = (-low, low == 0 ? -high : ~high);
}

sealed class GuidCodec : ValueCodec<Guid>
{
    protected override Guid ReadValue(Reader from) => new(from.Take(16), bigEndian: true);
    protected override void WriteValue(Writer to, Guid value) => value.TryWriteBytes(to.Take(16), bigEndian: true, out _);
}

sealed class DateTimeOffsetCodec : ValueCodec<DateTimeOffset>
{
    protected override DateTimeOffset ReadValue(Reader from) =>
        new DateTimeOffset(from.Long(), TimeSpan.Zero).ToOffset(TimeSpan.FromMinutes(from.Long()));

    protected override void WriteValue(Writer to, DateTimeOffset value)
    {
        to.Long(value.UtcTicks);
        to.Long(value.TotalOffsetMinutes);
    }
}

sealed class NullableCodec<T> : Codec<T?> where T : struct
{
    public override void ReadValues(Reader from, T?[] values)
    {
        var plain = new T[values.Length];
        Codec<T>.Instance.ReadValues(from, plain);
        for (int i = 0; i < values.Length; i++) values[i] = plain[i];
    }

    public override void WriteValues(Writer to, T?[] values, int count)
    {
        var plain = new T[count];
        for (int i = 0; i < count; i++) plain[i] = values[i].Value;
        Codec<T>.Instance.WriteValues(to, plain, count);
    }
}

// For the types whose values are runs of bytes.
abstract class TextCodec<T> : Codec<T>
{
    protected abstract T Decode(ReadOnlySpan<byte> bytes);
    protected abstract void Encode(Writer to, T value);

    public override void ReadValues(Reader from, T[] values)
    {
        ReadOnlySpan<int> lengths = from.Ints(values.Length);
        for (int i = 0; i < values.Length; i++) values[i] = Decode(from.Take(lengths[i]));
    }

    public override void WriteValues(Writer to, T[] values, int count)
    {
        int lengths = to.Length;
        to.Take(4 * count);
        for (int i = 0; i < count; i++)
        {
            int start = to.Length;
            Encode(to, values[i]);
            to.Patch(lengths + 4 * i, to.Length - start);
        }
    }
}

sealed class BytesCodec : TextCodec<byte[]>
{
    protected override byte[] Decode(ReadOnlySpan<byte> bytes) => bytes.ToArray();
    protected override void Encode(Writer to, byte[] value) => to.Bytes(value);
}

// Strings are WTF-8: UTF-8 in which half a surrogate pair takes three bytes.
sealed class StringCodec : TextCodec<string>
{
    protected override string Decode(ReadOnlySpan<byte> bytes)
    {
        if (Ascii.IsValid(bytes)) return Encoding.Latin1.GetString(bytes);
        var text = new StringBuilder();
        for (int at; (at = bytes.IndexOf((byte)0xED)) >= 0 && at + 3 <= bytes.Length; bytes = bytes[(at + 3)..])
        {
            text.Append(Encoding.UTF8.GetString(bytes[..at])).Append((char)(0xD000 | (bytes[at + 1] & 0x3F) << 6 | bytes[at + 2] & 0x3F));
        }
        return text.Length == 0 ? Encoding.UTF8.GetString(bytes) : text.Append(Encoding.UTF8.GetString(bytes)).ToString();
    }

    protected override void Encode(Writer to, string value)
    {
        for (ReadOnlySpan<char> rest = value; ;)
        {
            var status = Utf8.FromUtf16(rest, to.Room(checked(3 * rest.Length)), out int read, out int written, replaceInvalidSequences: false);
            to.Length += written;
            if (status == OperationStatus.Done) return;
            Span<byte> half = to.Take(3);
            (half[0], half[1], half[2]) = (0xED, (byte)(0x80 | rest[read] >> 6 & 0x3F), (byte)(0x80 | rest[read] & 0x3F));
            rest = rest[(read + 1)..];
        }
    }
}

// A value of a user's type travels as the bytes that its formatter writes.
sealed class UserTypeCodec<T> : TextCodec<T>
{
    sealed class Source(Stream stream) : IColumnReader { public override Stream BaseStream => stream; }
    sealed class Target(Stream stream) : IColumnWriter { public override Stream BaseStream => stream; }

    // Values of users' types never outlive a run, and need not be a column's, so theirs has no name.
    sealed class Context : ISerializationContext
    {
        public override SerializationContextState State => SerializationContextState.Intermediate;
        public override IColumn Column { get; } = new Column<T>();
    }

    readonly Context context = new();
    IFormatter<T> formatter;

    IFormatter<T> Formatter => formatter ??=
        Activator.CreateInstance(typeof(T).GetCustomAttribute<SqlUserDefinedTypeAttribute>().Formatter, nonPublic: true) as IFormatter<T>
        ?? throw new InvalidOperationException($"The formatter of {typeof(T)} does not implement IFormatter<{typeof(T).Name}>.");

    protected override T Decode(ReadOnlySpan<byte> bytes) => Formatter.Deserialize(new Source(new MemoryStream(bytes.ToArray())), context);

    protected override void Encode(Writer to, T value)
    {
        var stream = new MemoryStream();
        Formatter.Serialize(value, new Target(stream), context);
        to.Bytes(stream.ToArray());
    }
}

abstract class ListCodec<T, E> : Codec<T> where T : IEnumerable<E>
{
    protected abstract T Create(ArraySegment<E> elements);

    public override void ReadValues(Reader from, T[] values)
    {
        int[] lengths = from.Ints(values.Length).ToArray();
        E[] elements = Codec<E>.Instance.Read(from, lengths.Sum());
        for (int i = 0, at = 0; i < values.Length; at += lengths[i++]) values[i] = Create(new(elements, at, lengths[i]));
    }

    public override void WriteValues(Writer to, T[] values, int count)
    {
        var elements = new List<E>();
        for (int i = 0; i < count; i++)
        {
            int start = elements.Count;
            elements.AddRange(values[i]);
            to.Int(elements.Count - start);
        }
        Codec<E>.Instance.Write(to, elements.ToArray(), elements.Count);
    }
}

sealed class ArrayCodec<E> : ListCodec<E[], E>
{
    protected override E[] Create(ArraySegment<E> elements) => elements.ToArray();
}

sealed class SqlArrayCodec<E> : ListCodec<SqlArray<E>, E>
{
    protected override SqlArray<E> Create(ArraySegment<E> elements) => new(elements);
}

sealed class SqlMapCodec<K, V> : ListCodec<SqlMap<K, V>, KeyValuePair<K, V>>
{
    protected override SqlMap<K, V> Create(ArraySegment<KeyValuePair<K, V>> elements) => new(elements);
}

sealed class PairCodec<K, V> : Codec<KeyValuePair<K, V>>
{
    public override void ReadValues(Reader from, KeyValuePair<K, V>[] pairs)
    {
        K[] keys = Codec<K>.Instance.Read(from, pairs.Length);
        V[] values = Codec<V>.Instance.Read(from, pairs.Length);
        for (int i = 0; i < pairs.Length; i++) pairs[i] = new(keys[i], values[i]);
    }

    public override void WriteValues(Writer to, KeyValuePair<K, V>[] pairs, int count)
    {
        Codec<K>.Instance.Write(to, Array.ConvertAll(pairs, pair => pair.Key), count);
        Codec<V>.Instance.Write(to, Array.ConvertAll(pairs, pair => pair.Value), count);
    }
}
