package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// The errors of names: each suggests the name that was most likely meant.

func (x *exprBinder) unknownName(e *syntax.Name) *diag.Diagnostic {
	failure := x.scope.unknown(e)
	if spelling := csharpSpelling(e.Name); strings.HasPrefix(spelling, "DateTime.") && strings.Contains(e.Name, "_") {
		return failure.WithFix("in U-SQL, write %s", spelling) // as CURRENT_DATE
	}
	if lower := strings.ToLower(e.Name); lower == "true" || lower == "false" || lower == "null" {
		return failure.WithFix("write %s, in lower case", lower)
	}
	var locals []string
	for s := x.locals; s != nil; s = s.parent {
		locals = append(locals, slices.Sorted(maps.Keys(s.names))...)
	}
	failure = failure.Suggest(e.Name, locals)
	if full := x.fullTypeName(e.Name); full != "" {
		return failure.WithFix("%s (for the type, write %s)", failure.Fix, full)
	}
	return failure
}

// fullTypeName finds the library type with this simple name, in any letter case, or gives "".
func (x *exprBinder) fullTypeName(simple string) string {
	for _, full := range x.env.Library.TypeNames() {
		if strings.EqualFold(types.SimpleName(full), simple) {
			return full
		}
	}
	return ""
}

func (x *exprBinder) unknownType(name string, args int, at diag.Span) error {
	failure, simple := diag.Errorf(at, "there is no type %s", name), types.SimpleName(name)
	if t := x.findType(name, nil, false); t != nil && args > 0 {
		return diag.Errorf(at, "%s does not take %d type arguments", name, args).WithFix("it is written %s", t)
	}
	if spelling := csharpTypeSpelling(name); spelling != "" {
		return failure.WithFix("in U-SQL, write %s", spelling)
	}
	if full := x.fullTypeName(simple); full != "" {
		return failure.WithFix("write %s", full)
	}
	names := strings.Fields(typeKeywords + " Func SQL.ARRAY SQL.MAP")
	for _, full := range x.env.Library.TypeNames() {
		names = append(names, types.SimpleName(full), full)
	}
	return failure.WithFix("the built-in types are listed in docs/functions.md").Suggest(name, names)
}

func (x *exprBinder) unknownMember(owner exprEntity, name syntax.Ident) error {
	t, other := owner.class, exprEntity{}
	if t == nil {
		t = owner.Type()
		other.class = t.Plain()
	} else {
		other.operand = defaultOf(t, name.At)
	}
	failure := diag.Errorf(name.At, "%s has no member %s", t, name.Name)
	switch plain := (exprEntity{operand: defaultOf(t.Plain(), name.At)}); {
	case t.IsNullable() && x.hasMember(plain, name.Name):
		return failure.WithFix("the value can be null: write ?.%s, or .Value.%s if it never is", name.Name, name.Name)
	case x.memberLevels(owner, name.Name, types.Property) != nil:
		return diag.Errorf(name.At, "%s is a property of %s, not a method", name.Name, t).WithFix("remove the ( )")
	case owner.class == nil && x.hasMember(other, name.Name):
		return diag.Errorf(name.At, "%s belongs to the type %s, not to a value", name.Name, other.class).WithFix("write %s.%s", other.class, name.Name)
	case owner.class != nil && x.hasMember(other, name.Name):
		return diag.Errorf(name.At, "%s belongs to a value of type %s", name.Name, t).WithFix("write the value before the dot")
	}
	names := x.memberNames(owner)
	if synonym := map[string]string{"Length": "Count", "Size": "Count"}[name.Name]; slices.Contains(names, synonym) {
		return failure.WithFix("did you mean %s?", synonym)
	}
	return failure.WithFix("its members are listed in docs/functions.md").Suggest(name.Name, names)
}

func (x *exprBinder) memberNames(owner exprEntity) []string {
	var names []string
	for _, t := range x.declaringTypes(owner) {
		names = append(names, x.env.Library.MemberNames(t.Name)...)
	}
	names = append(names, x.env.Library.MemberNames(enumerableClass)...)
	names = slices.DeleteFunc(names, func(name string) bool { return !x.hasMember(owner, name) })
	return append(names, x.languageMembers(owner)...)
}

func (x *exprBinder) unknownFunction(name *syntax.Name) error {
	failure := diag.Errorf(name.At, "there is no function %s", name.Name)
	if spelling := csharpSpelling(name.Name); spelling != "" {
		return failure.WithFix("U-SQL's expressions are C#: write %s", spelling)
	}
	for _, method := range x.env.Library.MemberNames("System.Math") {
		if strings.EqualFold(method, name.Name) && !slices.Contains([]string{"Min", "Max"}, method) {
			return failure.WithFix("U-SQL's expressions are C#: write Math.%s(...)", method)
		}
	}
	if x.findType(name.Name, nil, false) != nil {
		return failure.WithFix("make a value with new %s(...), or convert one with a cast or Convert", name.Name)
	}
	return failure.WithFix("a C# method follows its value or type, as in s.Trim() or Math.Abs(n)").Suggest(name.Name, strings.Fields(aggregateNames))
}

const (
	typeKeywords   = "bool byte sbyte short ushort int uint long ulong float double decimal char string"
	aggregateNames = `COUNT SUM AVG MIN MAX ANY_VALUE ARRAY_AGG MAP_AGG VAR VARP STDEV STDEVP ROW_NUMBER RANK
		DENSE_RANK NTILE CUME_DIST PERCENT_RANK LAG LEAD FIRST_VALUE LAST_VALUE PERCENTILE_CONT PERCENTILE_DISC`
)

// sqlFunctions has on each line the names of SQL functions, and their C# spelling.
const sqlFunctions = `
UPPER UCASE: s.ToUpper()
LOWER LCASE: s.ToLower()
LEN LENGTH CHAR_LENGTH DATALENGTH: s.Length
TRIM: s.Trim()
LTRIM: s.TrimStart()
RTRIM: s.TrimEnd()
SUBSTRING SUBSTR MID: s.Substring(start, length), where start counts from 0
LEFT: s.Substring(0, n)
RIGHT: s.Substring(s.Length - n)
CHARINDEX INSTR POSITION LOCATE: s.IndexOf(part), which counts from 0
PATINDEX REGEXP_LIKE: Regex.IsMatch(s, pattern)
REPLACE: s.Replace(old, new)
REGEXP_REPLACE: Regex.Replace(s, pattern, replacement)
STUFF: s.Remove(start, length).Insert(start, text)
CONCAT: a + b, or String.Concat(a, b)
CONCAT_WS: String.Join(separator, a, b)
STRING_AGG GROUP_CONCAT LISTAGG: String.Join(separator, ARRAY_AGG(s))
SPLIT STRING_SPLIT SPLIT_PART: s.Split(',')
REVERSE: new string(s.Reverse().ToArray())
REPLICATE REPEAT SPACE: String.Concat(Enumerable.Repeat(s, n))
LPAD: s.PadLeft(width)
RPAD: s.PadRight(width)
ISNULL COALESCE NVL IFNULL: value ?? fallback
NULLIF: a == b ? null : a
IIF IF: condition ? a : b
CAST CONVERT: (int)n, int.Parse(s) or Convert.ToInt32(value)
TRY_CAST TRY_CONVERT TRY_PARSE ISNUMERIC: int.TryParse(s, out var n) ? n : (int?)null
FORMAT STR TO_CHAR: value.ToString(format)
GETDATE NOW SYSDATETIME CURRENT_TIMESTAMP: DateTime.Now
GETUTCDATE SYSUTCDATETIME: DateTime.UtcNow
CURRENT_DATE TODAY: DateTime.Today
YEAR: date.Year
MONTH: date.Month
DAY: date.Day
DATEPART DATENAME: date.Year, date.Month, date.DayOfWeek and so on
DATEADD: date.AddDays(n), date.AddMonths(n) and so on
DATEDIFF: (end - start).Days, (end - start).TotalHours and so on
DATEFROMPARTS: new DateTime(year, month, day)
TO_DATE: DateTime.Parse(s)
EOMONTH: DateTime.DaysInMonth(year, month)
NEWID UUID: Guid.NewGuid()
POWER: Math.Pow(x, y)
CEIL: Math.Ceiling(x)
LN: Math.Log(x)
MOD: a % b
GREATEST: Math.Max(a, b)
LEAST: Math.Min(a, b)
RAND RANDOM: new Random(seed).NextDouble()`

// sqlTypes has on each line the names of SQL types, and their C# spelling.
const sqlTypes = `
VARCHAR NVARCHAR NCHAR TEXT NTEXT STR STRING: string
INTEGER INT: int
BIGINT LONG: long
SMALLINT: short
TINYINT: byte
BIT BOOLEAN BOOL: bool
REAL: float
NUMERIC MONEY NUMBER DECIMAL: decimal
DATE DATETIME DATETIME2 TIMESTAMP: DateTime
UNIQUEIDENTIFIER UUID: Guid
BINARY VARBINARY BLOB: byte[]
ARRAY: SQL.ARRAY<T>
MAP: SQL.MAP<K,V>`

func csharpSpelling(function string) string { return spellingIn(sqlFunctions, function) }

func csharpTypeSpelling(name string) string { return spellingIn(sqlTypes, name) }

func spellingIn(table, name string) string {
	for line := range strings.SplitSeq(table, "\n") {
		names, spelling, _ := strings.Cut(line, ": ")
		if slices.Contains(strings.Fields(names), strings.ToUpper(name)) {
			return spelling
		}
	}
	return ""
}
