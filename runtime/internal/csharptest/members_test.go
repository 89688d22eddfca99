package csharptest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/internal/builtin"
)

const listName = "System.Collections.Generic.List"

// samples has expressions of the types that have no literals.
var samples = map[string]string{
	"TimeSpan":        "(datetime0 - datetime1) | datetime0.TimeOfDay | new TimeSpan(int0 * 100000L) | new TimeSpan(2, 30, 0)",
	"DateTimeOffset":  "new DateTimeOffset(datetime0, new TimeSpan(5, 30, 0)) | new DateTimeOffset(datetime1, TimeSpan.FromHours(sbyte0 % 12))",
	"IFormatProvider": `CultureInfo.InvariantCulture | new CultureInfo("en-US")`,
	"CultureInfo":     `CultureInfo.InvariantCulture | new CultureInfo("en-US")`,
	"Encoding":        "Encoding.UTF8 | Encoding.Unicode | Encoding.ASCII | Encoding.UTF32",
	"StringBuilder":   "new StringBuilder(string0)",
	"Regex":           `new Regex(@"(\w)(?<rest>\w*)") | new Regex("a|B", RegexOptions.IgnoreCase)`,
	"Match":           `Regex.Match(string0, @"(\w)(?<rest>\w*)") | Regex.Match(string1, @"\d+")`,
	"Group":           `Regex.Match(string0, @"(\w)(\d)?").Groups[2]`,
	"Uri":             `new Uri("https://me@example.com:8080/a/b.txt?q=1#top") | new Uri("http://Example.org/x/../" + byte0)`,
}

// The members that are left out, and why.
var (
	// Their results depend on the moment, the process or the operating system.
	unrepeatable = regexp.MustCompile(`\.(Now|UtcNow|Today|NewGuid|GetHashCode|GetType|Capacity|EnsureCapacity|AppendLine)\b|\bPath\.|StringBuilder\.Equals|Encoding\.Default|Random|Environment\.|Patterns\.`)
	// A float or double with no format has round-trip digits here, and fewer on the Framework.
	plainReal = regexp.MustCompile(`(Double|Single)\.ToString\((\)|IFormat)|(ToString|Append|Insert)\(.*\b(double|float) `)
	// Mono's HtmlEncode escapes more than the Framework's, its invariant language is IVL rather than ivl, and our Clone keeps the array's type.
	unlikeMono = regexp.MustCompile(`HtmlEncode|ThreeLetterISOLanguageName|Array.*\.Clone`)
	// Their last two binary digits may differ, which another operation would magnify.
	transcendental = regexp.MustCompile(`Math\.(A?(sin|cos|tan)|Sin|Cos|Tan|Exp|Log|Pow)`)
)

// catalog has the library's members whose arguments the generator can make.
type catalog struct {
	families [][]*types.Member // by owner and name
	giving   map[*types.Type][]*types.Member
}

func newCatalog() *catalog {
	c, library := &catalog{giving: map[*types.Type][]*types.Member{}}, builtin.Library()
	for _, typeName := range library.TypeNames() {
		for _, name := range library.MemberNames(typeName) {
			var family []*types.Member
			for _, m := range library.Members(typeName, name) {
				family = append(family, slices.DeleteFunc(instances(m), func(m *types.Member) bool { return !isUsable(m) })...)
			}
			for _, m := range family {
				if !transcendental.MatchString(m.Signature) {
					c.giving[m.Result] = append(c.giving[m.Result], m)
				}
			}
			// Many overloads get more turns, though fewer than one each.
			for range (len(family) + 7) / 8 {
				c.families = append(c.families, family)
			}
		}
	}
	return c
}

// instances fills in a member's type parameters in a few ways.
func instances(m *types.Member) (filled []*types.Member) {
	params := slices.Concat(m.Owner.Args, m.TypeParams)
	if len(params) == 0 {
		return []*types.Member{m}
	}
	choices := []*types.Type{types.Int, types.String, types.Decimal, types.Char, types.Int}
	for first := range choices {
		args := make([]*types.Type, len(params))
		for i := range args {
			args[i] = choices[(first+i)%len(choices)]
		}
		filled = append(filled, m.Instantiate(params, args))
	}
	return filled
}

func isUsable(m *types.Member) bool {
	switch {
	case m.Setter || m.Name == "implicit" || m.Name == "explicit" || m.Result == types.Void || strings.HasPrefix(m.Owner.Name, "Microsoft."),
		unrepeatable.MatchString(m.Signature) || plainReal.MatchString(m.Signature) || unlikeMono.MatchString(m.Signature),
		m.HasReceiver() && !canMake(m.Owner):
		return false
	}
	return !slices.ContainsFunc(m.Params, func(p types.Param) bool { return !canMake(p.Type) })
}

func canMake(t *types.Type) bool {
	switch {
	case t.Kind == types.KindFunc, t.Name == "System.Array", t.Name == listName, len(t.Args) == 1 && t == types.Enumerable(t.Args[0]):
		return !slices.ContainsFunc(t.Args, func(arg *types.Type) bool { return !canMake(arg) })
	}
	return slices.Contains(columnTypes, t.Plain()) || t == types.Object || t.Kind == types.KindEnum || samples[t.Plain().String()] != ""
}

func (g *generator) call(m *types.Member, depth int) string {
	owner, args, out := types.SimpleName(m.Owner.Name), make([]string, len(m.Params)), ""
	for i, param := range m.Params {
		if param.Out {
			out = g.newName()
			args[i] = "out var " + out
		} else {
			args[i] = g.argument(m, param, depth-1)
		}
	}
	switch {
	case m.Extension:
		owner, args = args[0], args[1:]
	case m.HasReceiver():
		owner = g.expr(m.Owner, depth-1)
	}
	if m.Extension && m.Result == types.String && (m.Name == "Max" || m.Name == "Min") {
		for _, selector := range args {
			owner += ".Select(" + selector + ")"
		}
		owner, args = owner+".Select(each => "+withoutEmoji("each")+")", nil
	}
	if m.Owner == types.String && (m.Name == "Compare" || m.Name == "CompareTo") {
		for i, param := range m.Params {
			if param.Type == types.String {
				args[i] = withoutEmoji(args[i])
			}
		}
		if m.HasReceiver() {
			owner = withoutEmoji(owner)
		}
	}
	list := strings.Join(args, ", ")
	switch {
	case m.Kind == types.Constructor && m.Owner.Name == "System.Array": // for a negative length, Mono can throw OutOfMemoryException
		return fmt.Sprintf("(new %s[Math.Abs(%s)])", m.Owner.Args[0], list)
	case m.Kind == types.Constructor:
		return fmt.Sprintf("new %s(%s)", m.Owner, list)
	case m.Kind == types.Property:
		return owner + "." + m.Name
	case m.Kind == types.Indexer:
		return owner + "[" + list + "]"
	case m.Kind == types.Operator:
		return "(" + strings.Join(args[:len(args)-1], "") + " " + m.Name + " " + args[len(args)-1] + ")"
	case out != "" && m.Result == types.Bool:
		return fmt.Sprintf("(%s.%s(%s) ^ object.Equals(%s, default(%s)))", owner, m.Name, list, out, m.Params[len(m.Params)-1].Type)
	}
	return fmt.Sprintf("%s.%s(%s)", owner, m.Name, list)
}

// withoutEmoji is for comparing by culture, in which Mono takes all characters beyond U+FFFF for one.
func withoutEmoji(code string) string { return "(" + code + `?.Replace("\U0001F600", "x"))` }

// argument makes a value that a parameter is likely to take.
func (g *generator) argument(m *types.Member, param types.Param, depth int) string {
	t, owner := param.Type, types.SimpleName(m.Owner.Name)
	takesAnyNumber := m.Owner.IsNumeric() || owner == "Math" || owner == "Convert" || owner == "BitConverter"
	switch {
	case t == types.String && param.Name == "format" && strings.Contains(m.Name, "Format"):
		return quote(g.oneOf("{0}|<{0,6}>|{0,-4}{0}|{{{0}}}|{1}{0}|{0:D3}|{0"))
	case t == types.String && param.Name == "format":
		return quote(g.format(m.Owner))
	case t == types.String && param.Name == "pattern":
		return quote(pick(g.dice, `\d+`, `(\w)(\w)`, `^a.*b$`, `\s*,\s*`, `(?i)the|cat`, `\b`, `(?<=a)b`, `[^a-z]`, `(.)\1`, `(?<n>\p{L})+?`))
	case t == types.String && param.Name == "replacement":
		return quote(g.oneOf("-|$1|<$0>|$$|${n}|"))
	case t == types.Int && param.Name == "toBase" || param.Name == "fromBase":
		return g.oneOf("2|8|10|16")
	case owner == "CultureInfo" && t == types.String: // other cultures are refused
		return quote(g.oneOf("en-US|en-us||no such"))
	case owner == "TimeZoneInfo" && t == types.String: // Mono on Linux opens an id as a file
		return g.oneOf(`"UTC"|"no such"|((string)null)`)
	case strings.HasSuffix(m.Name, "Join") && m.Extension && t.Kind != types.KindFunc: // Mono starts with the other side, and stops if one is empty
		return g.expr(t, depth) + ".DefaultIfEmpty().ToList()"
	case strings.HasPrefix(m.Name, "Last") && m.Extension && t.Kind != types.KindFunc: // Mono searches a list from its end
		return g.expr(t, depth) + ".Where(" + g.newName() + " => true)"
	case param.Name == "codepage": // 0 is the machine's own, which is refused
		return g.oneOf("65001|1200|20127|28591")
	case owner == "CultureInfo" && t == types.Int:
		return g.oneOf("1033|127")
	case owner == "Uri" && t == types.String: // Mono on Linux takes /path for a file's URI
		return "(" + g.expr(t, depth) + "?.TrimStart('/', ' ', '\\t'))"
	case strings.Contains(m.Signature, "int beginning") && t == types.String: // a range past the end is refused, where .NET may stop short of it
		return g.expr(t, depth) + ".PadRight(24)"
	case (owner == "BitConverter" || m.Name == "Atan2") && isFloating(t): // reals are compared by value, and a decimal has no negative zero here
		return "(" + g.expr(t, depth) + " + 0f)"
	case t == types.Int && param.Name == "year":
		return "(1900 + byte0)"
	case t == types.Int && (!takesAnyNumber || !strings.HasPrefix(param.Name, "val")):
		return g.oneOf("0|1|2|3|(byte0 % 4)|(byte1 % 3)|(ushort0 % 13)|(int0 % 5)")
	case param.Params && g.oneIn(2):
		return g.expr(t.Element(), depth) + ", " + g.expr(t.Element(), depth)
	case t.IsNumeric() && g.oneIn(4): // leave the overload to the compiler
		if narrower := pick(g.dice, numberTypes...); types.Widens(narrower, t) && !isFloating(narrower) {
			t = narrower
		}
	}
	return g.expr(t, depth)
}
