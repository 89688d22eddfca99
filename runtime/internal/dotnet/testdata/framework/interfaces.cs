[assembly: System.Reflection.AssemblyVersion("2.0.0.0")]

namespace Microsoft.Analytics.Interfaces
{
    public abstract class IRow { public abstract T Get<T>(string name); }

    public abstract class IUpdatableRow
    {
        public abstract void Set<T>(string name, T value);
        public abstract IRow AsReadOnly();
    }

    public abstract class IProcessor { public abstract IRow Process(IRow input, IUpdatableRow output); }
}
