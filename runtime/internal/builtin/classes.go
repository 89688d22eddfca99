package builtin

// classes lists the library's types, one a line. Signatures refer to them by
// their simple names, which therefore differ.
func classes() []class {
	return []class{
		// Objects, arrays and collections.
		{"System.Object", nil},
		{"System.Array<T> : IList<T>", nil},
		{"System.Collections.Generic.IEnumerable<T>", nil},
		{"System.Collections.Generic.ICollection<T> : IEnumerable<T>", nil},
		{"System.Collections.Generic.IList<T> : ICollection<T>", nil},
		{"System.Collections.Generic.KeyValuePair<K,V>", nil},
		{"System.Tuple", nil},
		{"Microsoft.Analytics.Types.Sql.SqlArray<T> : IEnumerable<T>", nil},
		{"Microsoft.Analytics.Types.Sql.SqlMap<K,V> : IEnumerable<KeyValuePair<K,V>>", nil},

		// Numbers, dates and cultures.
		{"System.Boolean", nil},
		{"System.SByte", nil},
		{"System.Byte", nil},
		{"System.Int16", nil},
		{"System.UInt16", nil},
		{"System.Int32", nil},
		{"System.UInt32", nil},
		{"System.Int64", nil},
		{"System.UInt64", nil},
		{"System.Single", nil},
		{"System.Double", nil},
		{"System.Decimal", nil},
		{"System.Guid", nil},
		{"System.DateTime", nil},
		{"System.DateTimeOffset", nil},
		{"System.TimeSpan", nil},
		{"enum System.DayOfWeek { Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday }", nil},

		// Text.
		{"System.Char", nil},
		{"System.String : IEnumerable<char>", nil},
		{"System.Text.Encoding", nil},
	}
}
