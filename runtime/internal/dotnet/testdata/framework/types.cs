// With interfaces.cs, a stand-in for Azure's assemblies to compile against: their names, another version and a key.
[assembly: System.Reflection.AssemblyVersion("2.0.0.0")]

namespace Microsoft.Analytics.Types.Sql
{
    public class SqlArray<T>
    {
        public SqlArray(System.Collections.Generic.IEnumerable<T> items) { }
    }
}
