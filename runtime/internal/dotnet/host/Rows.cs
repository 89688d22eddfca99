// Rows as operators see them: views of a batch's columns, and an output whose values are copied when it is yielded.

using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Microsoft.Analytics.Interfaces;

namespace Usql;

sealed class Schema : ISchema
{
    readonly Dictionary<string, int> indexes = new();

    public readonly Column[] Columns;

    public Schema(Reader from)
    {
        Columns = new Column[from.Int()];
        for (int i = 0; i < Columns.Length; i++)
        {
            string name = from.String();
            Columns[i] = (Column)Codec.Make(typeof(Column<>), Assemblies.FindType(from.String()));
            Columns[i].Describe(name, readOnly: from.Bool(), copiedFrom: from.Int());
            indexes.TryAdd(name, i);
        }
    }

    public override int Count => Columns.Length;
    public override IRow Defaults => new Output(this).AsReadOnly();
    public override IColumn this[int index] => At(index);
    public override int IndexOf(string name) => indexes.TryGetValue(name, out int index) ? index : -1;

    public Column At(int index) => (uint)index < Columns.Length ? Columns[index] : throw Missing(index);
}

// A column's values are an array of its type.
abstract class Column : IColumn
{
    string name;
    bool readOnly;

    public override string Name => name;
    public override bool IsReadOnly => readOnly;

    // CopiedFrom is the input column that a READONLY one repeats, or -1.
    public int CopiedFrom { get; private set; }

    public void Describe(string name, bool readOnly, int copiedFrom) => (this.name, this.readOnly, CopiedFrom) = (name, readOnly, copiedFrom);

    public abstract Array Read(Reader from, int count);
    public abstract object Box(Array values, int row);
    public abstract Cell NewCell();

    // Cast gives a value another type that it has, as object or int?.
    public T Cast<T>(object value, string action) => value switch
    {
        T typed => typed,
        null when default(T) is null => default,
        _ => throw new InvalidCastException($"The column {name} has the type {Spell(Type)}, and cannot be {action}."),
    };

    public static string Spell(Type type) => Nullable.GetUnderlyingType(type) is { } plain ? plain + "?" : type.ToString();
}

sealed class Column<T> : Column
{
    public override Type Type => typeof(T);
    public override object DefaultValue => default(T);
    public override Array Read(Reader from, int count) => Codec<T>.Instance.Read(from, count);
    public override object Box(Array values, int row) => Unsafe.As<T[]>(values)[row];
    public override Cell NewCell() => new Cell<T>();
}

sealed class Batch
{
    public readonly Schema Schema;
    public readonly int Count;
    public readonly Array[] Values;

    public Batch(Schema schema, Reader from)
    {
        (Schema, Count, Values) = (schema, from.Int(), new Array[schema.Count]);
        for (int i = 0; i < Values.Length; i++) Values[i] = schema.Columns[i].Read(from, Count);
    }
}

// A batch is never reused, so users may keep its rows.
sealed class InputRow(Batch batch, int row) : IRow
{
    public override ISchema Schema => batch.Schema;

    public override T Get<T>(int index)
    {
        Column column = batch.Schema.At(index);
        return column is Column<T> ? Unsafe.As<T[]>(batch.Values[index])[row] : Output.ReadAs<T>(column, column.Box(batch.Values[index], row));
    }

    public override IUpdatableRow AsUpdatable()
    {
        var copy = new Output(batch.Schema);
        copy.CopyFrom(this);
        return copy;
    }
}

// A cell is a column of an output: its current value, and the values of the rows yielded so far.
abstract class Cell
{
    public abstract object Boxed { get; }
    public abstract void Set(Column column, object value);
    public abstract void Load(Array values, int row);

    // Swap sets the value aside, or brings it back.
    public abstract void Swap();

    // Keep returns about how many bytes the value takes.
    public abstract int Keep(int row);
    public abstract void Write(Writer to, int count);
}

sealed class Cell<T> : Cell
{
    // Copying also tells the size of an array or a map.
    readonly bool copied = !typeof(T).IsValueType ? typeof(T) != typeof(string) : RuntimeHelpers.IsReferenceOrContainsReferences<T>();
    T[] kept = [];
    T aside;

    public T Value;
    public override object Boxed => Value;
    public override void Swap() => (Value, aside) = (aside, Value);

    // A READONLY column may be wider than its source.
    public override void Load(Array values, int row) =>
        Value = values.GetType() == typeof(T[]) ? Unsafe.As<T[]>(values)[row] : values.GetValue(row) switch
        {
            null => default,
            T same => same,
            var number => (T)Convert.ChangeType(number is char c ? (int)c : number, Nullable.GetUnderlyingType(typeof(T)) ?? typeof(T)),
        };

    public override void Set(Column column, object value) =>
        Value = value is T typed ? typed : column.Cast<T>(value, value is null ? "set to null" : "set to a " + value.GetType());

    public override int Keep(int row)
    {
        if (row == kept.Length) Array.Resize(ref kept, Math.Max(16, 2 * row));
        if (!copied)
        {
            kept[row] = Value;
            return Value is string text ? 4 + text.Length : 8;
        }
        kept[row] = Codec<T>.Instance.Copy(Value, out int size);
        return size;
    }

    public override void Write(Writer to, int count) => Codec<T>.Instance.Write(to, kept, count);
}

sealed class Output : IUpdatableRow
{
    const int MaxRows = 2048, MaxBytes = 1 << 20;

    sealed class View(Output output) : IRow
    {
        public override ISchema Schema => output.Schema;
        public override T Get<T>(int index) => output.Get<T>(index);
        public override IUpdatableRow AsUpdatable() => output;
    }

    readonly Schema schema;
    readonly Cell[] cells;
    readonly View view;
    readonly List<int> parents = new();
    long bytes;

    public Output(Schema schema) => (this.schema, cells, view) = (schema, Array.ConvertAll(schema.Columns, c => c.NewCell()), new View(this));

    public override ISchema Schema => schema;
    public override IRow AsReadOnly() => view;

    public override T Get<T>(int index)
    {
        Column column = schema.At(index);
        return cells[index] is Cell<T> cell ? cell.Value : ReadAs<T>(column, cells[index].Boxed);
    }

    public static T ReadAs<T>(Column column, object value) => value is T typed ? typed : column.Cast<T>(value, "read as " + Column.Spell(typeof(T)));

    public override void Set<T>(int index, T value)
    {
        Column column = schema.At(index);
        if (cells[index] is Cell<T> cell) cell.Value = value;
        else cells[index].Set(column, value);
    }

    // LoadReadOnly shows the values that the engine will give the READONLY columns.
    public void LoadReadOnly(Batch input, int row)
    {
        for (int i = 0; i < cells.Length; i++)
        {
            int source = schema.Columns[i].CopiedFrom;
            if (source >= 0) cells[i].Load(input.Values[source], row);
        }
    }

    // CopyFrom takes the columns of a row that have the same names, as when an operator yields its input.
    public void CopyFrom(IRow row)
    {
        for (int i = 0; i < cells.Length; i++)
        {
            if (!schema.Columns[i].IsReadOnly) cells[i].Set(schema.Columns[i], row.Get<object>(schema.Columns[i].Name));
        }
    }

    // Yield keeps a row that was made from the given row or group of the input. Null is no row.
    public void Yield(IRow row, int parent)
    {
        if (row is null) return;
        if (row == view) Keep(parent);
        else KeepOther(row, parent);
    }

    // Another row leaves nothing in this one for the next to inherit.
    void KeepOther(IRow row, int parent)
    {
        foreach (Cell cell in cells) cell.Swap();
        CopyFrom(row);
        Keep(parent);
        foreach (Cell cell in cells) cell.Swap();
    }

    void Keep(int parent)
    {
        for (int i = 0; i < cells.Length; i++)
        {
            if (!schema.Columns[i].IsReadOnly) bytes += cells[i].Keep(parents.Count);
        }
        parents.Add(parent);
        if (parents.Count == MaxRows || bytes >= MaxBytes) Flush();
    }

    public void YieldAll(IEnumerable<IRow> rows, int parent)
    {
        foreach (IRow row in rows ?? []) Yield(row, parent);
    }

    public void Flush()
    {
        if (parents.Count == 0) return;
        Writer to = Channel.Begin(Frame.Rows);
        to.Int(parents.Count);
        for (int i = 0; i < cells.Length; i++)
        {
            if (!schema.Columns[i].IsReadOnly) cells[i].Write(to, parents.Count);
        }
        foreach (int parent in parents) to.Int(parent);
        Channel.Send();
        parents.Clear();
        bytes = 0;
    }
}
