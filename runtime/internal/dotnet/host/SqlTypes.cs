// SQL.ARRAY and SQL.MAP. Their Add methods are for collection initializers. A null sequence counts as an empty one.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Microsoft.Analytics.Types.Sql;

public static class SqlArray
{
    public static SqlArray<T> Create<T>(IEnumerable<T> values) => new(values);
    public static SqlArray<T> Append<T>(SqlArray<T> input, IEnumerable<T> append) => new(input, append);
}

public class SqlArray<T>(IEnumerable<T> values) : IReadOnlyList<T>
{
    readonly List<T> items = new(values ?? []);

    public SqlArray() : this([]) { }
    public SqlArray(SqlArray<T> input, IEnumerable<T> append) : this(input) => items.AddRange(append ?? []);

    public int Count => items.Count;
    public T this[int index] => items[index];
    public bool Contains(T item) => items.Contains(item);
    public int IndexOf(T item) => items.IndexOf(item);
    public void CopyTo(T[] array, int arrayIndex) => items.CopyTo(array, arrayIndex);
    public void Add(T item) => items.Add(item);
    public IEnumerator<T> GetEnumerator() => items.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

public static class SqlMap
{
    public static SqlMap<K, V> Create<K, V>(IEnumerable<KeyValuePair<K, V>> values) => new(values);
    public static SqlMap<K, V> Update<K, V>(SqlMap<K, V> input, IEnumerable<KeyValuePair<K, V>> update) => new(input, update);
}

// Keys are in the order of ORDER BY, and the last value for a key wins.
// It is no dictionary, since serializers wrote Azure's as a list of pairs.
public class SqlMap<K, V> : IReadOnlyCollection<KeyValuePair<K, V>>
{
    static readonly IComparer<K> order =
        typeof(K) == typeof(string) ? (IComparer<K>)Comparer<string>.Create(ByCodePoint) :
        typeof(K) == typeof(byte[]) ? (IComparer<K>)Comparer<byte[]>.Create((a, b) => a.AsSpan().SequenceCompareTo(b)) :
        Comparer<K>.Default;

    readonly SortedDictionary<K, V> pairs = new(order);

    public SqlMap() { }

    public SqlMap(IEnumerable<KeyValuePair<K, V>> values) : this(null, values) { }

    public SqlMap(SqlMap<K, V> input, IEnumerable<KeyValuePair<K, V>> update)
    {
        foreach (var pair in (input?.AsEnumerable() ?? []).Concat(update ?? [])) Add(pair);
    }

    public int Count => pairs.Count;
    public V this[K key] => TryGetValue(key, out V value) ? value : default;
    public SqlArray<K> Keys => new(pairs.Keys);
    public SqlArray<V> Values => new(pairs.Values);
    public bool ContainsKey(K key) => TryGetValue(key, out _);

    public bool TryGetValue(K key, out V value)
    {
        value = default;
        return key is not null && pairs.TryGetValue(key, out value);
    }

    public void Add(K key, V value) => pairs[key] = value;
    public void Add(KeyValuePair<K, V> pair) => Add(pair.Key, pair.Value);
    public IEnumerator<KeyValuePair<K, V>> GetEnumerator() => pairs.GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    // This is the order of UTF-8, in which a surrogate pair follows every single unit.
    static int ByCodePoint(string a, string b)
    {
        int same = a.AsSpan().CommonPrefixLength(b);
        return Rank(a) - Rank(b);

        int Rank(string s) => same == s.Length ? -1 : s[same] + (char.IsSurrogatePair(s, same - (same > 0 && char.IsLowSurrogate(s[same]) ? 1 : 0)) ? 0x10000 : 0);
    }
}
