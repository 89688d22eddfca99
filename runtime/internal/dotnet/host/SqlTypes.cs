// SQL.ARRAY and SQL.MAP. Their Add methods are for collection initializers.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Microsoft.Analytics.Types.Sql;

public static class SqlArray
{
    public static SqlArray<T> Create<T>(IEnumerable<T> items) => new(items);
    public static SqlArray<T> Append<T>(SqlArray<T> array, IEnumerable<T> items) => new(array.Concat(items));
}

public class SqlArray<T>(IEnumerable<T> items) : IReadOnlyList<T>
{
    readonly List<T> items = new(items);

    public SqlArray() : this([]) { }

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
    public static SqlMap<K, V> Create<K, V>(IEnumerable<KeyValuePair<K, V>> pairs) => new(pairs);
    public static SqlMap<K, V> Update<K, V>(SqlMap<K, V> map, IEnumerable<KeyValuePair<K, V>> changes) => new(map.Concat(changes));
}

// Keys are in the order of ORDER BY, and the last value for a key wins.
public class SqlMap<K, V> : IReadOnlyDictionary<K, V>
{
    static readonly IComparer<K> order =
        typeof(K) == typeof(string) ? (IComparer<K>)Comparer<string>.Create(ByCodePoint) :
        typeof(K) == typeof(byte[]) ? (IComparer<K>)Comparer<byte[]>.Create((a, b) => a.AsSpan().SequenceCompareTo(b)) :
        Comparer<K>.Default;

    readonly SortedDictionary<K, V> pairs = new(order);

    public SqlMap() { }

    public SqlMap(IEnumerable<KeyValuePair<K, V>> pairs)
    {
        foreach (var pair in pairs) Add(pair);
    }

    public int Count => pairs.Count;
    public V this[K key] => TryGetValue(key, out V value) ? value : default;
    public SqlArray<K> Keys => new(pairs.Keys);
    public SqlArray<V> Values => new(pairs.Values);
    IEnumerable<K> IReadOnlyDictionary<K, V>.Keys => pairs.Keys;
    IEnumerable<V> IReadOnlyDictionary<K, V>.Values => pairs.Values;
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
