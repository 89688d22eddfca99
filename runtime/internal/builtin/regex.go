package builtin

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/regex"
)

// A Regex is a *regex.Regex.
func regexEntries() []Entry {
	return []Entry{
		{Signature: "new Regex(string pattern)", Throws: true, Kernel: kernel(newRegex),
			Example: Example{`new Regex("a+").IsMatch("baa")`, `true`}},
		{Signature: "new Regex(string pattern, RegexOptions options)", Throws: true, Kernel: kernel(newRegex),
			Example: Example{`new Regex("^b", RegexOptions.Multiline).IsMatch("a\nb")`, `true`}},
		{Signature: "new Regex(string pattern, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(newRegex),
			Example: Example{`new Regex("a", RegexOptions.None, TimeSpan.FromSeconds(1)).IsMatch("A")`, `false`}},
		{Signature: "static bool Regex.IsMatch(string input, string pattern)", Throws: true, Kernel: kernel(regexIsMatch),
			Example: Example{`Regex.IsMatch("Error 42", @"^error \d+$")`, `false`}},
		{Signature: "static bool Regex.IsMatch(string input, string pattern, RegexOptions options)", Throws: true, Kernel: kernel(regexIsMatch),
			Example: Example{`Regex.IsMatch("Error 42", @"^error \d+$", RegexOptions.IgnoreCase)`, `true`}},
		{Signature: "static bool Regex.IsMatch(string input, string pattern, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexIsMatch),
			Example: Example{`Regex.IsMatch("Error 42", @"^error \d+$", RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1))`, `true`}},
		{Signature: "static Match Regex.Match(string input, string pattern)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`Regex.Match("A1 b22", @"[a-z](\d+)").Groups[1].Value`, `"22"`}},
		{Signature: "static Match Regex.Match(string input, string pattern, RegexOptions options)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`Regex.Match("A1 b22", @"[a-z](\d+)", RegexOptions.IgnoreCase).Groups[1].Value`, `"1"`}},
		{Signature: "static Match Regex.Match(string input, string pattern, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`Regex.Match("A1 b22", @"[a-z](\d+)", RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1)).Groups[1].Value`, `"1"`}},
		{Signature: "static MatchCollection Regex.Matches(string input, string pattern)", Throws: true, Kernel: kernel(regexMatches),
			Example: Example{`Regex.Matches("A1 b22", @"[a-z]\d").Count`, `1`}},
		{Signature: "static MatchCollection Regex.Matches(string input, string pattern, RegexOptions options)", Throws: true, Kernel: kernel(regexMatches),
			Example: Example{`Regex.Matches("A1 b22", @"[a-z]\d", RegexOptions.IgnoreCase).Count`, `2`}},
		{Signature: "static MatchCollection Regex.Matches(string input, string pattern, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexMatches),
			Example: Example{`Regex.Matches("A1 b22", @"[a-z]\d", RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1)).Count`, `2`}},
		{Signature: "static string Regex.Replace(string input, string pattern, string replacement)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`Regex.Replace("A1 b22", @"([a-z])(\d+)", "$2$1")`, `"A1 22b"`}},
		{Signature: "static string Regex.Replace(string input, string pattern, string replacement, RegexOptions options)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`Regex.Replace("A1 b22", @"([a-z])(\d+)", "$2$1", RegexOptions.IgnoreCase)`, `"1A 22b"`}},
		{Signature: "static string Regex.Replace(string input, string pattern, string replacement, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`Regex.Replace("A1 b22", @"([a-z])(\d+)", "$2$1", RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1))`, `"1A 22b"`}},
		{Signature: "static string Regex.Replace(string input, string pattern, MatchEvaluator evaluator)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`Regex.Replace("A1 b22", @"[a-z]\d+", m => m.Length.ToString())`, `"A1 3"`}},
		{Signature: "static string Regex.Replace(string input, string pattern, MatchEvaluator evaluator, RegexOptions options)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`Regex.Replace("A1 b22", @"[a-z]\d+", m => m.Length.ToString(), RegexOptions.IgnoreCase)`, `"2 3"`}},
		{Signature: "static string Regex.Replace(string input, string pattern, MatchEvaluator evaluator, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`Regex.Replace("A1 b22", @"[a-z]\d+", m => m.Length.ToString(), RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1))`, `"2 3"`}},
		{Signature: "static string[] Regex.Split(string input, string pattern)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`Regex.Split("1X2x3", "x")[0]`, `"1X2"`}},
		{Signature: "static string[] Regex.Split(string input, string pattern, RegexOptions options)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`Regex.Split("1X2x3", "x", RegexOptions.IgnoreCase)[0]`, `"1"`}},
		{Signature: "static string[] Regex.Split(string input, string pattern, RegexOptions options, TimeSpan matchTimeout)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`Regex.Split("1X2x3", "x", RegexOptions.IgnoreCase, TimeSpan.FromSeconds(1))[0]`, `"1"`}},
		{Signature: "bool Regex.IsMatch(string input)", Throws: true, Kernel: kernel(regexIsMatch),
			Example: Example{`new Regex(@"\d").IsMatch("a1")`, `true`}},
		{Signature: "bool Regex.IsMatch(string input, int startat)", Throws: true, Kernel: kernel(regexIsMatch),
			Example: Example{`new Regex(@"\d").IsMatch("1a", 1)`, `false`}},
		{Signature: "Match Regex.Match(string input)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`new Regex(@"\d+").Match("a12b3").Value`, `"12"`}},
		{Signature: "Match Regex.Match(string input, int startat)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`new Regex(@"\d+").Match("a12b3", 3).Value`, `"3"`}},
		{Signature: "Match Regex.Match(string input, int beginning, int length)", Throws: true, Kernel: kernel(regexMatch),
			Example: Example{`new Regex(@"^\d$").Match("a12b3", 2, 1).Index`, `2`}},
		{Signature: "MatchCollection Regex.Matches(string input)", Throws: true, Kernel: kernel(regexMatches),
			Example: Example{`new Regex(@"\d").Matches("a12b3").Count`, `3`}},
		{Signature: "MatchCollection Regex.Matches(string input, int startat)", Throws: true, Kernel: kernel(regexMatches),
			Example: Example{`new Regex(@"\d").Matches("a12b3", 2).Count`, `2`}},
		{Signature: "string Regex.Replace(string input, string replacement)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`new Regex("a").Replace("banana", "[$&]")`, `"b[a]n[a]n[a]"`}},
		{Signature: "string Regex.Replace(string input, string replacement, int count)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`new Regex("a").Replace("banana", "o", 2)`, `"bonona"`}},
		{Signature: "string Regex.Replace(string input, string replacement, int count, int startat)", Throws: true, Kernel: kernel(regexReplace),
			Example: Example{`new Regex("a").Replace("banana", "o", 1, 2)`, `"banona"`}},
		{Signature: "string Regex.Replace(string input, MatchEvaluator evaluator)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`new Regex("a").Replace("banana", m => m.Index.ToString())`, `"b1n3n5"`}},
		{Signature: "string Regex.Replace(string input, MatchEvaluator evaluator, int count)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`new Regex("a").Replace("banana", m => m.Value.ToUpper(), 2)`, `"bAnAna"`}},
		{Signature: "string Regex.Replace(string input, MatchEvaluator evaluator, int count, int startat)", Throws: true, Kernel: kernel(regexReplaceBy),
			Example: Example{`new Regex("a").Replace("banana", m => m.Value.ToUpper(), 1, 2)`, `"banAna"`}},
		{Signature: "string[] Regex.Split(string input)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`new Regex("(-)").Split("a-b")[1]`, `"-"`}},
		{Signature: "string[] Regex.Split(string input, int count)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`new Regex("-").Split("a-b-c", 2)[1]`, `"b-c"`}},
		{Signature: "string[] Regex.Split(string input, int count, int startat)", Throws: true, Kernel: kernel(regexSplit),
			Example: Example{`new Regex("-").Split("a-b-c", 2, 2)[0]`, `"a-b"`}},
		{Signature: "static string Regex.Escape(string str)", Throws: true, Kernel: recode(regex.AppendEscaped),
			Example: Example{`Regex.Escape("1+1 (2)")`, `"1\\+1\\ \\(2\\)"`}},
		{Signature: "static string Regex.Unescape(string str)", Throws: true, Kernel: kernel(regexUnescape),
			Example: Example{`Regex.Unescape(@"a\.\u00e9")`, `"a.é"`}},
		{Signature: "static TimeSpan Regex.InfiniteMatchTimeout", Kernel: constant(infiniteTimeout),
			Example: Example{`Regex.InfiniteMatchTimeout.Ticks`, `-10000L`}},
		{Signature: "RegexOptions Regex.Options", Kernel: map1(func(re *regex.Regex) regex.Options { return re.Options }),
			Example: Example{`(int)new Regex("a", RegexOptions.IgnoreCase).Options`, `1`}},
		{Signature: "bool Regex.RightToLeft", Kernel: map1(func(re *regex.Regex) bool { return re.Options&regex.RightToLeft != 0 }),
			Example: Example{`new Regex("a").RightToLeft`, `false`}},
		{Signature: "string Regex.ToString()", Kernel: map1((*regex.Regex).String),
			Example: Example{`new Regex("a+").ToString()`, `"a+"`}},
		{Signature: "string[] Regex.GetGroupNames()", Kernel: map1(func(re *regex.Regex) list[string] { return re.GroupNames() }),
			Example: Example{`new Regex("(?<x>a)(b)").GetGroupNames()[2]`, `"x"`}},
		{Signature: "int[] Regex.GetGroupNumbers()", Kernel: map1(groupNumbers),
			Example: Example{`new Regex("(?<7>a)(b)").GetGroupNumbers()[2]`, `7`}},
		{Signature: "string Regex.GroupNameFromNumber(int i)", Kernel: map2(func(re *regex.Regex, i int32) string { return re.Name(re.Slot(int(i))) }),
			Example: Example{`new Regex("(?<x>a)").GroupNameFromNumber(1)`, `"x"`}},
		{Signature: "int Regex.GroupNumberFromName(string name)", Throws: true, Kernel: map2(groupNumberFromName),
			Example: Example{`new Regex("(?<x>a)(b)").GroupNumberFromName("x")`, `2`}},
	}
}

const (
	infiniteTimeout value.TimeSpan = -10_000
	longestTimeout  value.TimeSpan = (math.MaxInt32 - 1) * value.TicksPerMillisecond
	tickDuration                   = 100 * time.Nanosecond
)

// compileRegex takes a pattern, and perhaps options and a timeout.
func compileRegex(args []any) (*regex.Regex, error) {
	pattern, ok := args[0].(string)
	if !ok {
		return nil, nullArgument("pattern")
	}
	source := regex.Source{Pattern: pattern}
	if len(args) > 1 {
		source.Options = regex.Options(args[1].(int32))
	}
	if len(args) > 2 {
		ticks := args[2].(value.TimeSpan)
		if ticks <= 0 && ticks != infiniteTimeout || ticks > longestTimeout {
			return nil, throw("ArgumentOutOfRangeException", "give a time such as TimeSpan.FromSeconds(1)",
				"matchTimeout is %v, but must be above zero and at most %v", ticks, longestTimeout)
		}
		source.Timeout = min(time.Duration(ticks), regex.TimeLimit/tickDuration) * tickDuration
	}
	re, err := regex.Compile(source)
	if err != nil {
		return nil, throw("ArgumentException", "to match text as it is, pass it through Regex.Escape",
			"%s is not a valid regular expression: %v", diag.Quote(pattern), err)
	}
	return re, nil
}

// preparedRegex compiles the pattern at a position with the options and timeout that follow.
func preparedRegex(c *call, pattern int) []*regex.Regex {
	positions := append(make([]int, 0, 3), pattern)
	for i := argumentOfKind(c, types.KindEnum, pattern); 0 <= i && i < len(c.args); i++ {
		positions = append(positions, i)
	}
	return prepared(c, compileRegex, positions...)
}

func newRegex(c *call) error {
	compiled := preparedRegex(c, 0)
	return eachResult(c, func(row int32) (*regex.Regex, error) { return compiled[row], nil })
}

// search is the input and the pattern of a static or an instance call. In
// both, they are the first two arguments.
type search struct {
	*regex.Matcher
	expected      bool // the matcher has been told of all the rows
	patterns      []*regex.Regex
	inputs        []string
	ascii         bool
	count         optional[int32]
	start, length optional[int32]
}

// readSearch reads the arguments; if counted, the first int is a count of matches.
func readSearch(c *call, counted bool) *search {
	s, input := state[search](c), 0
	if c.Args[0].Kind == types.KindString {
		s.patterns = preparedRegex(c, 1)
	} else {
		s.patterns, input = read[*regex.Regex](c, 0), 1
	}
	s.Matcher, s.inputs, s.ascii = state[regex.Matcher](c), read[string](c, input), c.args[input].ASCII
	if s.start, s.length = readRange(c, 2); counted {
		s.count, s.start, s.length = s.start, s.length, nil
	}
	s.Context = c.Run.Context
	s.Recycle()
	s.expect(c.rows)
	return s
}

// expect prepares for searching rows in order, if all have one pattern and no range.
func (s *search) expect(rows []int32) {
	s.expected = len(rows) > 0 && s.start == nil && !slices.ContainsFunc(rows, func(row int32) bool { return s.patterns[row] != s.patterns[rows[0]] })
	if s.expected {
		s.Expect(s.patterns[rows[0]], s.inputs, s.ascii, rows)
	}
}

// begin readies the matcher for the next row.
func (s *search) begin(row int32) error {
	if s.expected {
		s.ResetTo(row)
		return nil
	}
	s.Reset(s.patterns[row], s.inputs[row], s.ascii)
	switch {
	case s.length != nil && !s.Confine(int(s.start[row]), int(s.length[row])):
		_, err := sliceString(s.inputs[row], false, int(s.start[row]), int(s.length[row]))
		return err
	case s.length == nil && s.start != nil && !s.StartAt(int(s.start[row])):
		return indexOutside("ArgumentOutOfRangeException", s.inputs[row], int(s.start[row]))
	}
	return nil
}

// explain names the pattern and the input in the error of a search that took too long.
func (s *search) explain(row int32, err error) error {
	if err == nil || !errors.Is(err, regex.ErrTooCostly) {
		return err
	}
	return throw("RegexMatchTimeoutException", "avoid repeating what itself repeats, as (a+)+ does",
		"%v: pattern %s on %s", err, diag.Quote(s.patterns[row].Pattern), diag.Quote(s.inputs[row]))
}

// eachSearch sets every row's result to what f returns once the matcher is ready.
func eachSearch[R any](c *call, s *search, f func(row int32) (R, error)) (err error) {
	out := results[R](c)
	for _, row := range c.rows {
		if err = s.begin(row); err == nil {
			out[row], err = f(row)
		}
		if err != nil {
			return fail(row, s.explain(row, err))
		}
	}
	return nil
}

func regexIsMatch(c *call) (err error) {
	s := readSearch(c, false)
	if !s.expected {
		return eachSearch(c, s, func(int32) (bool, error) { return s.IsMatch() })
	}
	out := results[bool](c)
	for _, row := range c.rows {
		if out[row], err = s.Test(row); err != nil {
			return fail(row, s.explain(row, err))
		}
	}
	return nil
}

func regexMatch(c *call) error {
	s, groups := readSearch(c, false), slab[group](c)
	return eachSearch(c, s, func(row int32) (_ *group, err error) {
		groups[row].match, err = s.First()
		return &groups[row], err
	})
}

// slab returns an object for each row, which the next batch reuses.
func slab[T any](c *call) []T {
	objects := state[[]T](c)
	*objects = sized(*objects, c.out.Len())
	return *objects
}

func regexMatches(c *call) error {
	s, collections, all := readSearch(c, false), slab[matchCollection](c), state[[]*regex.Match](c)
	*all = (*all)[:0]
	return eachSearch(c, s, func(row int32) (*matchCollection, error) {
		first := len(*all)
		err := s.Each(func(m *regex.Match) bool {
			*all = append(*all, s.Keep(m))
			return len(*all) <= maxItems
		})
		collections[row] = matchCollection{matches: (*all)[first:]}
		return &collections[row], cmp.Or(err, checkBoxed(row, len(*all)))
	})
}

func regexSplit(c *call) error {
	s, pieces := readSearch(c, true), state[[]string](c)
	*pieces = (*pieces)[:0]
	return eachSearch(c, s, func(row int32) (_ list[string], err error) {
		count, first := s.count.or(row, 0), len(*pieces)
		if count < 0 {
			return nil, negativeCount("count", count)
		}
		*pieces, err = s.Split(*pieces, int(count), maxElements)
		return (*pieces)[first:], cmp.Or(err, CheckCount(row, len(*pieces)))
	})
}

func regexUnescape(c *call) error {
	s := read[string](c, 0)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		dst, err := regex.AppendUnescaped(dst, s[row])
		if err != nil {
			return nil, throw("ArgumentException", "", "%s cannot be unescaped: %v", diag.Quote(s[row]), err)
		}
		return dst, nil
	})
}

func groupNumbers(re *regex.Regex) (numbers list[int32]) {
	for _, number := range re.GroupNumbers() {
		numbers = append(numbers, int32(number))
	}
	return numbers
}

func groupNumberFromName(re *regex.Regex, name string) int32 {
	// Where the groups are just 0, 1, 2 and so on, .NET reads the name as a number.
	isNamed := func(name string) bool { return name[0] > '9' }
	if names := re.GroupNames(); !slices.ContainsFunc(names, isNamed) && re.Slot(len(names)-1) == len(names)-1 {
		name = cmp.Or(strings.TrimLeft(name, "0"), "0")
	}
	if slot := re.NamedSlot(name); slot >= 0 {
		return int32(re.GroupNumbers()[slot])
	}
	return -1
}
