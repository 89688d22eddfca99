package builtin

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/vector"
)

// edgeArguments returns values of a type that are at or beyond what members take.
func edgeArguments(t *types.Type) []any {
	var edges []any
	for _, text := range []string{
		"", "0", "1", "-1", "2", "13", "16", "127", "-128", "255", "2021", "65535", "2147483647", "-2147483648", "0.5", "1e300", "NaN", "-Infinity",
		"9223372036854775807", "-9223372036854775808", "79228162514264337593543950335", "true", "X", "yyyy", "UTC", "en-US",
		"0001-01-01", "2021-03-14 02:30", "2021-03-04T05:06:07Z", "9999-12-31T23:59:59.9999999", "0f8fad5bd9cb469fa16570867728950e",
	} {
		if v, ok := value.ReadAs(t.Kind, text, 0); ok {
			edges = append(edges, v)
		}
	}
	switch zone, _ := findZone("Pacific Standard Time"); {
	case t.Kind == types.KindEnum:
		return []any{int32(0), int32(1), int32(2), int32(-1), int32(1000)}
	case t == types.TimeSpan:
		return []any{value.TimeSpan(0), value.TimeSpan(value.TicksPerHour), value.TimeSpan(math.MinInt64), value.TimeSpan(math.MaxInt64)}
	case t == types.DateTimeOffset:
		return []any{inUTC(0), inUTC(value.MaxTicks), value.DateTimeOffset{UTC: value.UnixEpochTicks, Minutes: -480}}
	case t == types.Object:
		return []any{nil, NewObject(types.String, "x"), NewObject(types.Double, 1e300), NewObject(types.Guid, value.Guid{})}
	case t.Kind == types.KindArray:
		return []any{nil, []any{}, edgeArguments(t.Element())}
	case t.Name == "System.TimeZoneInfo":
		return []any{zone, utcZone}
	case t.Name == "System.Type":
		return []any{nil, types.Int, types.String, types.Guid, types.DateTime}
	case t.Name == "System.IFormatProvider":
		return []any{nil, value.Invariant}
	case t.Kind == types.KindClass:
		return []any{value.EnUS}
	case t.CanBeNull():
		return append(edges, nil)
	}
	return edges
}

// The optimizer moves calls that are not marked Throws ahead of their guards.
func TestValueMembersFailOnlyIfMarked(t *testing.T) {
	random, names := rand.New(rand.NewPCG(1, 0)), Library().TypeNames()
	for _, owner := range names[slices.Index(names, "System.Boolean"):slices.Index(names, "System.DayOfWeek")] {
		for _, name := range Library().MemberNames(owner) {
			for _, m := range Library().Members(owner, name) {
				checkEdges(t, random, m)
			}
		}
	}
}

func checkEdges(t *testing.T, random *rand.Rand, m *types.Member) {
	site := &Site{Run: &Run{Context: t.Context(), Now: value.UnixEpochTicks}, Args: argumentTypes(m), Result: m.Result}
	k, args, edges := Library().Entry(m).Kernel(site), make([]*vector.Vector, len(site.Args)), make([][]any, len(site.Args))
	for i, argType := range site.Args {
		edges[i] = edgeArguments(argType)
	}
	for range 1 + 20*len(args) {
		for i := range args {
			args[i] = renew(args[i], site.Args[i], 1)
			args[i].Set(0, edges[i][random.IntN(len(edges[i]))])
		}
		if err := k(renew(nil, m.Result, 1), args, vector.All(1)); err != nil && !m.Throws {
			t.Errorf("%s is not marked Throws, but fails: %v", m.Signature, err)
			return
		}
	}
}

// BenchmarkValueKernels times members of the numeric and date types, per
// row. An argument is a constant, or a function that gives each row's value.
func BenchmarkValueKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 0))
	date := func() any { return value.DateTime(value.UnixEpochTicks + random.Int64N(2e9)*value.TicksPerSecond) }
	dateText := func() any { return date().(value.DateTime).Time().Format("2006-01-02 15:04:05") }
	count := func() any { return random.Int32N(100_000) }
	countText := func() any { return strconv.Itoa(random.IntN(100_000)) }
	double := func() any { return random.Float64() * 1000 }
	price := func() any { return value.NewDecimal(random.Int64N(1e8), 4) }
	zone, _ := findZone("Pacific Standard Time")
	for _, c := range []struct {
		owner, signature string
		args             []any
	}{
		{"DateTime", "Year", []any{date}},
		{"DateTime", "Month", []any{date}},
		{"DateTime", "DayOfWeek", []any{date}},
		{"DateTime", "Date", []any{date}},
		{"DateTime", "AddDays(double value)", []any{date, 30.0}},
		{"DateTime", "AddMonths(int months)", []any{date, int32(1)}},
		{"DateTime", "Parse(string s)", []any{dateText}},
		{"DateTime", "ParseExact(string s, string format, IFormatProvider provider)", []any{dateText, "yyyy-MM-dd HH:mm:ss", value.Invariant}},
		{"DateTime", "ToString(string format)", []any{date, "yyyy-MM-dd"}},
		{"TimeSpan", "Days", []any{func() any { return value.TimeSpan(random.Int64N(1e15)) }}},
		{"TimeZoneInfo", "ConvertTimeFromUtc(DateTime dateTime, TimeZoneInfo destinationTimeZone)", []any{date, zone}},
		{"Int32", "Parse(string s)", []any{countText}},
		{"Int32", "ToString()", []any{count}},
		{"Double", "Parse(string s)", []any{countText}},
		{"Double", "ToString(string format)", []any{double, "F2"}},
		{"Decimal", "ToString(string format)", []any{price, "#,##0.00"}},
		{"Convert", "ToInt32(double value)", []any{double}},
		{"Math", "Round(double value, int digits)", []any{double, int32(2)}},
		{"Math", "Round(decimal d, int decimals)", []any{price, int32(2)}},
		{"Math", "Sqrt(double d)", []any{double}},
		{"Math", "Log(double d)", []any{double}},
	} {
		m := overload("System."+c.owner, c.signature)
		b.Run(c.owner+"."+m.Name, func(b *testing.B) { timeMember(b, m, c.args) })
	}
}

// overload returns the member of a type whose signature ends as given.
func overload(owner, signature string) *types.Member {
	name, _, _ := strings.Cut(signature, "(")
	overloads := Library().Members(owner, name)
	return overloads[slices.IndexFunc(overloads, func(m *types.Member) bool { return strings.HasSuffix(m.Signature, signature) })]
}

func timeMember(b *testing.B, m *types.Member, sources []any) {
	const n = vector.MaxRows
	site := &Site{Run: &Run{Context: b.Context()}, Args: argumentTypes(m), Result: m.Result}
	args := make([]*vector.Vector, len(sources))
	for i, source := range sources {
		args[i] = vector.New(site.Args[i])
		next, varies := source.(func() any)
		if !varies {
			args[i].SetConstant(n, source)
			continue
		}
		args[i].Reset(n)
		for _, row := range vector.All(n) {
			args[i].Set(row, next())
		}
		args[i].ASCII = site.Args[i] == types.String && wtf8.IsASCII(args[i].Bytes)
	}
	k, out := Library().Entry(m).Kernel(site), vector.New(m.Result)
	b.ResetTimer()
	for done := 0; done < b.N; done += n {
		out.Reset(n)
		if err := k(out, args, vector.All(min(n, b.N-done))); err != nil {
			b.Fatal(err)
		}
	}
}

func TestEveryWindowsZoneLoads(t *testing.T) {
	for line := range strings.Lines(windowsZones) {
		if id, _, ok := strings.Cut(line, "="); ok {
			if _, err := findZone(id); err != nil {
				t.Error(err)
			}
		}
	}
}
