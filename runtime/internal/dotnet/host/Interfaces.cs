// The types that users' operators derive from and are given.

using System;
using System.Collections;
using System.Collections.Generic;
using System.IO;

// Higher than any version that an old DLL asks for, so .NET takes this assembly in its place.
[assembly: System.Reflection.AssemblyVersion("99.0.0.0")]

namespace Microsoft.Analytics.Interfaces
{
    public abstract class IColumn
    {
        public abstract string Name { get; }
        public abstract Type Type { get; }
        public abstract object DefaultValue { get; }
        public virtual bool IsReadOnly => false;
    }

    public abstract class ISchema : IReadOnlyList<IColumn>
    {
        public abstract int Count { get; }
        public abstract IColumn this[int index] { get; }
        public abstract int IndexOf(string column);
        public abstract IRow Defaults { get; }

        public virtual IEnumerator<IColumn> GetEnumerator()
        {
            for (int i = 0; i < Count; i++) yield return this[i];
        }

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        internal int Require(string name)
        {
            int index = IndexOf(name);
            return index >= 0 ? index : throw Missing(name);
        }

        internal ArgumentException Missing(object column) =>
            new($"The row has no column {column}. Its columns are: {string.Join(", ", System.Linq.Enumerable.Select(this, c => c.Name))}.");
    }

    public abstract class IRow
    {
        public abstract ISchema Schema { get; }
        public abstract T Get<T>(int index);
        public virtual T Get<T>(string name) => Get<T>(Schema.Require(name));
        public abstract IUpdatableRow AsUpdatable();
    }

    public abstract class IUpdatableRow
    {
        public abstract ISchema Schema { get; }
        public abstract T Get<T>(int index);
        public virtual T Get<T>(string name) => Get<T>(Schema.Require(name));
        public abstract void Set<T>(int index, T value);
        public virtual void Set<T>(string column, T value) => Set(Schema.Require(column), value);
        public abstract IRow AsReadOnly();
    }

    public abstract class IRowset
    {
        public abstract ISchema Schema { get; }
        public abstract IEnumerable<IRow> Rows { get; }
    }

    public abstract class IUnstructuredReader
    {
        public abstract Stream BaseStream { get; }
        public virtual long Start => 0;
        public virtual long Length => BaseStream.Length;
        public virtual IEnumerable<Stream> Split(params byte[] rowdelimiter) => Usql.Records.Split(BaseStream, rowdelimiter);
    }

    public abstract class IUnstructuredWriter
    {
        public abstract Stream BaseStream { get; }
        public virtual long Start => 0;
        public virtual long Length => BaseStream.Length;
    }

    public abstract class IUserDefinedOperator { }

    public abstract class IExtractor : IUserDefinedOperator
    {
        public abstract IEnumerable<IRow> Extract(IUnstructuredReader input, IUpdatableRow output);
    }

    public abstract class IOutputter : IUserDefinedOperator
    {
        public abstract void Output(IRow input, IUnstructuredWriter output);
        public virtual void Close() { }
    }

    public abstract class IProcessor : IUserDefinedOperator
    {
        public abstract IRow Process(IRow input, IUpdatableRow output);
    }

    public abstract class IApplier : IUserDefinedOperator
    {
        public abstract IEnumerable<IRow> Apply(IRow input, IUpdatableRow output);
    }

    public abstract class IReducer : IUserDefinedOperator
    {
        public abstract IEnumerable<IRow> Reduce(IRowset input, IUpdatableRow output);
    }

    public abstract class ICombiner : IUserDefinedOperator
    {
        public abstract IEnumerable<IRow> Combine(IRowset left, IRowset right, IUpdatableRow output);
        public virtual IEnumerable<IRow> Combine(List<IRowset> inputs, IUpdatableRow output) => Combine(inputs[0], inputs[1], output);
    }

    public enum CombinerMode { Full, Left, Right, Inner }

    public abstract class SqlUserDefinedEntityAttribute : Attribute { }
    public abstract class SqlUserDefinedOperatorAttribute : SqlUserDefinedEntityAttribute { }
    public sealed class SqlUserDefinedAggregateAttribute : SqlUserDefinedEntityAttribute { }
    public sealed class SqlUserDefinedExtractorAttribute : SqlUserDefinedOperatorAttribute { public bool AtomicFileProcessing { get; set; } }
    public sealed class SqlUserDefinedOutputterAttribute : SqlUserDefinedOperatorAttribute { public bool AtomicFileProcessing { get; set; } }
    public sealed class SqlUserDefinedProcessorAttribute : SqlUserDefinedOperatorAttribute { }
    public sealed class SqlUserDefinedApplierAttribute : SqlUserDefinedOperatorAttribute { }
    public sealed class SqlUserDefinedReducerAttribute : SqlUserDefinedOperatorAttribute { public bool IsRecursive { get; set; } }
    public sealed class SqlUserDefinedCombinerAttribute : SqlUserDefinedOperatorAttribute { public CombinerMode Mode { get; set; } }

    public sealed class SqlUserDefinedTypeAttribute(Type formatter) : SqlUserDefinedEntityAttribute
    {
        public Type Formatter => formatter;
    }

    public interface IFormatter<T>
    {
        void Serialize(T instance, IColumnWriter writer, ISerializationContext context);
        T Deserialize(IColumnReader reader, ISerializationContext context);
    }

    public abstract class IColumnWriter { public abstract Stream BaseStream { get; } }
    public abstract class IColumnReader { public abstract Stream BaseStream { get; } }

    public enum SerializationContextState { Intermediate, Persistence }

    public abstract class ISerializationContext
    {
        public abstract SerializationContextState State { get; }
        public abstract IColumn Column { get; }
        public bool IsIntermediate => State == SerializationContextState.Intermediate;
    }
}

namespace Microsoft.Analytics.Diagnostics
{
    public static class DiagnosticStream
    {
        static readonly bool on = Environment.GetEnvironmentVariable("USQL_DIAGNOSTICS") == "true";

        public static void WriteLine(string message)
        {
            if (on) Console.Error.WriteLine(message);
        }
    }
}
