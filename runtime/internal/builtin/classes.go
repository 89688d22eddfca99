package builtin

// classes lists the library's types, one a line. Signatures refer to them by
// their simple names, which therefore differ.
func classes() []class {
	return append(hashClasses(), []class{
		// Objects, arrays and collections.
		{"System.Object", objectEntries},
		{"System.Type", typeEntries},
		{"enum System.TypeCode { Empty, Object, DBNull, Boolean, Char, SByte, Byte, Int16, UInt16, Int32, UInt32, Int64, UInt64, " +
			"Single, Double, Decimal, DateTime, String = 18 }", nil},
		{"System.Array<T> : IList<T>, IReadOnlyList<T>", arrayEntries},
		{"System.Collections.Generic.IEnumerable<T>", nil},
		{"System.Collections.Generic.ICollection<T> : IEnumerable<T>", collectionEntries},
		{"System.Collections.Generic.IList<T> : ICollection<T>", listInterfaceEntries},
		{"System.Collections.Generic.IReadOnlyList<T> : IEnumerable<T>", readOnlyListEntries},
		{"System.Collections.Generic.IDictionary<K,V> : ICollection<KeyValuePair<K,V>>", dictionaryInterfaceEntries},
		{"System.Collections.Generic.IComparer<T>", comparerInterfaceEntries},
		{"System.Collections.Generic.Comparer<T> : IComparer<T>", comparerEntries},
		{"System.Collections.Generic.IEqualityComparer<T>", equalityComparerInterfaceEntries},
		{"System.Collections.Generic.EqualityComparer<T> : IEqualityComparer<T>", equalityComparerEntries},
		{"System.Collections.Generic.List<T> : IList<T>, IReadOnlyList<T>", listEntries},
		{"System.Collections.ObjectModel.ReadOnlyCollection<T> : IList<T>, IReadOnlyList<T>", nil},
		{"System.Collections.Generic.Dictionary<K,V> : IDictionary<K,V>", dictionaryEntries},
		{"System.Collections.Generic.HashSet<T> : ICollection<T>", hashSetEntries},
		{"System.Collections.Generic.KeyValuePair<K,V>", nil},
		{"System.Tuple", nil},
		{"System.Enum", enumEntries},
		{"static System.Linq.Enumerable", enumerableEntries},
		{"System.Linq.IOrderedEnumerable<T> : IEnumerable<T>", nil},
		{"System.Linq.IGrouping<K,T> : IEnumerable<T>", groupingEntries},
		{"System.Linq.ILookup<K,T> : IEnumerable<IGrouping<K,T>>", lookupEntries},
		{"Microsoft.Analytics.Types.Sql.SqlArray<T> : IReadOnlyList<T>", sqlArrayEntries},
		{"Microsoft.Analytics.Types.Sql.SqlMap<K,V> : IEnumerable<KeyValuePair<K,V>>", sqlMapEntries},
		{"System.Random", randomEntries},
		{"static " + WindowClass, windowEntries},

		// Exceptions.
		{"System.Exception", exceptionEntries},
		{"System.SystemException : Exception", exceptionConstructors("SystemException")},
		{"System.ApplicationException : Exception", exceptionConstructors("ApplicationException")},
		{"System.ArgumentException : SystemException", argumentExceptionEntries},
		{"System.ArgumentNullException : ArgumentException", parameterExceptionConstructors("ArgumentNullException", "Value cannot be null.")},
		{"System.ArgumentOutOfRangeException : ArgumentException", parameterExceptionConstructors("ArgumentOutOfRangeException", "Specified argument was out of the range of valid values.")},
		{"System.ArithmeticException : SystemException", exceptionConstructors("ArithmeticException")},
		{"System.DivideByZeroException : ArithmeticException", exceptionConstructors("DivideByZeroException")},
		{"System.OverflowException : ArithmeticException", exceptionConstructors("OverflowException")},
		{"System.FormatException : SystemException", exceptionConstructors("FormatException")},
		{"System.UriFormatException : FormatException", exceptionConstructors("UriFormatException")},
		{"System.IndexOutOfRangeException : SystemException", exceptionConstructors("IndexOutOfRangeException")},
		{"System.InvalidCastException : SystemException", exceptionConstructors("InvalidCastException")},
		{"System.InvalidOperationException : SystemException", exceptionConstructors("InvalidOperationException")},
		{"System.NotImplementedException : SystemException", exceptionConstructors("NotImplementedException")},
		{"System.NotSupportedException : SystemException", exceptionConstructors("NotSupportedException")},
		{"System.NullReferenceException : SystemException", exceptionConstructors("NullReferenceException")},
		{"System.OutOfMemoryException : SystemException", exceptionConstructors("OutOfMemoryException")},
		{"System.TimeoutException : SystemException", exceptionConstructors("TimeoutException")},
		{"System.TimeZoneNotFoundException : Exception", exceptionConstructors("TimeZoneNotFoundException")},
		{"System.Globalization.CultureNotFoundException : ArgumentException", exceptionConstructors("CultureNotFoundException")},
		{"System.Text.RegularExpressions.RegexMatchTimeoutException : TimeoutException", exceptionConstructors("RegexMatchTimeoutException")},
		{"System.Collections.Generic.KeyNotFoundException : SystemException", exceptionConstructors("KeyNotFoundException")},

		// Numbers, dates and cultures.
		{"System.Boolean", booleanEntries},
		{"System.SByte", integerEntries(sbytes)},
		{"System.Byte", integerEntries(octets)},
		{"System.Int16", integerEntries(shorts)},
		{"System.UInt16", integerEntries(ushorts)},
		{"System.Int32", integerEntries(ints)},
		{"System.UInt32", integerEntries(uints)},
		{"System.Int64", integerEntries(longs)},
		{"System.UInt64", integerEntries(ulongs)},
		{"System.Single", singleEntries},
		{"System.Double", doubleEntries},
		{"System.Decimal", decimalEntries},
		{"static System.Math", mathEntries},
		{"static System.Convert", convertEntries},
		{"System.Guid", guidEntries},
		{"System.DateTime", dateTimeEntries},
		{"System.DateTimeOffset", dateTimeOffsetEntries},
		{"System.TimeSpan", timeSpanEntries},
		{"System.TimeZoneInfo", timeZoneEntries},
		{"System.IFormatProvider", nil},
		{"System.Globalization.CultureInfo : IFormatProvider", cultureEntries},
		{"System.Globalization.NumberFormatInfo : IFormatProvider", numberFormatInfoEntries},
		{"System.Globalization.DateTimeFormatInfo : IFormatProvider", dateTimeFormatInfoEntries},
		{"System.Globalization.Calendar", calendarEntries},
		{"System.Globalization.GregorianCalendar : Calendar", gregorianCalendarEntries},
		{"enum System.DayOfWeek { Sunday, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday }", nil},
		{"enum System.DateTimeKind { Unspecified, Utc, Local }", nil},
		{"enum System.MidpointRounding { ToEven, AwayFromZero }", nil},
		{"flags enum System.Base64FormattingOptions { None, InsertLineBreaks }", nil},
		{"enum System.Globalization.CalendarWeekRule { FirstDay, FirstFullWeek, FirstFourDayWeek }", nil},
		{"flags enum System.Globalization.TimeSpanStyles { None, AssumeNegative }", nil},
		{"flags enum System.Globalization.DateTimeStyles { None, AllowLeadingWhite, AllowTrailingWhite, AllowInnerWhite = 4, AllowWhiteSpaces = 7, " +
			"NoCurrentDateDefault = 8, AdjustToUniversal = 16, AssumeLocal = 32, AssumeUniversal = 64, RoundtripKind = 128 }", nil},
		{"flags enum System.Globalization.NumberStyles { None, AllowLeadingWhite, AllowTrailingWhite, AllowLeadingSign = 4, Integer = 7, " +
			"AllowTrailingSign = 8, AllowParentheses = 16, AllowDecimalPoint = 32, AllowThousands = 64, Number = 111, AllowExponent = 128, " +
			"Float = 167, AllowCurrencySymbol = 256, Currency = 383, Any = 511, AllowHexSpecifier = 512, HexNumber = 515 }", nil},

		// Text.
		{"System.Char", charEntries},
		{"System.String : IEnumerable<char>", stringEntries},
		{"System.StringComparer : IComparer<string>, IEqualityComparer<string>", stringComparerEntries},
		{"System.Text.StringBuilder", stringBuilderEntries},
		{"System.Globalization.TextInfo", textInfoEntries},
		{"static System.Globalization.CharUnicodeInfo", charUnicodeInfoEntries},
		{"static Microsoft.Analytics.Operators.Patterns", likeEntries},
		{"enum System.StringComparison { CurrentCulture, CurrentCultureIgnoreCase, InvariantCulture, InvariantCultureIgnoreCase, Ordinal, OrdinalIgnoreCase }", nil},
		{"flags enum System.StringSplitOptions { None, RemoveEmptyEntries }", nil},
		{"enum System.Text.NormalizationForm { FormC = 1, FormD, FormKC = 5, FormKD }", nil},
		{"flags enum System.Globalization.CompareOptions { None, IgnoreCase, IgnoreNonSpace, IgnoreSymbols = 4, IgnoreKanaType = 8, IgnoreWidth = 16, " +
			"OrdinalIgnoreCase = 268435456, StringSort = 536870912, Ordinal = 1073741824 }", nil},
		{"enum System.Globalization.UnicodeCategory { UppercaseLetter, LowercaseLetter, TitlecaseLetter, ModifierLetter, OtherLetter, " +
			"NonSpacingMark, SpacingCombiningMark, EnclosingMark, DecimalDigitNumber, LetterNumber, OtherNumber, " +
			"SpaceSeparator, LineSeparator, ParagraphSeparator, Control, Format, Surrogate, PrivateUse, " +
			"ConnectorPunctuation, DashPunctuation, OpenPunctuation, ClosePunctuation, InitialQuotePunctuation, FinalQuotePunctuation, OtherPunctuation, " +
			"MathSymbol, CurrencySymbol, ModifierSymbol, OtherSymbol, OtherNotAssigned }", nil},
		{"System.Text.Encoding", encodingEntries},
		{"System.Text.UTF8Encoding : Encoding", utf8EncodingEntries},
		{"System.Text.ASCIIEncoding : Encoding", asciiEncodingEntries},
		{"System.Text.UnicodeEncoding : Encoding", unicodeEncodingEntries},
		{"static System.BitConverter", bitConverterEntries},

		// Regular expressions.
		{"System.Text.RegularExpressions.Regex", regexEntries},
		{"System.Text.RegularExpressions.Capture", captureEntries},
		{"System.Text.RegularExpressions.Group : Capture", groupEntries},
		{"System.Text.RegularExpressions.Match : Group", matchEntries},
		{"System.Text.RegularExpressions.CaptureCollection : IEnumerable<Capture>", captureCollectionEntries},
		{"System.Text.RegularExpressions.GroupCollection : IEnumerable<Group>", groupCollectionEntries},
		{"System.Text.RegularExpressions.MatchCollection : IEnumerable<Match>", matchCollectionEntries},
		{"flags enum System.Text.RegularExpressions.RegexOptions { None, IgnoreCase, Multiline, ExplicitCapture = 4, Compiled = 8, " +
			"Singleline = 16, IgnorePatternWhitespace = 32, RightToLeft = 64, ECMAScript = 256, CultureInvariant = 512 }", nil},

		// Paths and the web.
		{"static System.IO.Path", pathEntries},
		{"System.Uri", uriEntries},
		{"System.UriBuilder", uriBuilderEntries},
		{"System.Collections.Specialized.NameValueCollection : IEnumerable<string>", nameValueEntries},
		{"enum System.UriFormat { UriEscaped = 1, Unescaped, SafeUnescaped }", nil},
		{"flags enum System.UriComponents { Scheme = 1, UserInfo, Host = 4, Port = 8, SchemeAndServer = 13, Path = 16, Query = 32, PathAndQuery = 48, " +
			"HttpRequestUrl = 61, Fragment = 64, AbsoluteUri = 127, StrongPort, HostAndPort = 132, StrongAuthority = 134, NormalizedHost = 256, " +
			"KeepDelimiter = 1073741824, SerializationInfoString = -2147483648 }", nil},
		{"enum System.UriKind { RelativeOrAbsolute, Absolute, Relative }", nil},
		{"enum System.UriPartial { Scheme, Authority, Path, Query }", nil},
		{"enum System.UriHostNameType { Unknown, Basic, Dns, IPv4, IPv6 }", nil},
		{"static System.Net.WebUtility", webUtilityEntries},
		{"static System.Web.HttpUtility", httpUtilityEntries},

		// The sample formats library.
		{"static " + sampleFormats + ".Json.JsonFunctions", jsonFunctionsEntries},
		{"static " + sampleFormats + ".Xml.XPath", xpathEntries},
		{"static " + sampleFormats + ".Xml.XmlApplier", xmlApplierEntries},
	}...)
}
