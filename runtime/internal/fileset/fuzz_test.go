package fileset

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
)

// fuzzedPath has a part for each byte of shape. Those that name no pattern stand for literal.
func fuzzedPath(shape, literal string) (path plan.Path) {
	formats := []string{"yyyy", "y", "MM", "M", "dd", "d", "HH", "H", "mm", "m", "ss", "s"}
	for _, c := range []byte(shape) {
		switch column := columns[string(rune(c))]; {
		case c >= 'A' && int(c-'A') < len(formats):
			path.Parts = append(path.Parts, plan.PathPart{Column: columns["d"], Format: formats[c-'A']})
		case column != nil && c != 'd':
			path.Parts = append(path.Parts, plan.PathPart{Column: column})
		case c == '/':
			path.Parts = append(path.Parts, plan.PathPart{Literal: "/"})
		default:
			path.Parts = append(path.Parts, plan.PathPart{Literal: literal})
		}
	}
	return path
}

// matchPath matches a whole path, as a listing would one folder at a time.
func matchPath(t *testing.T, path plan.Path, name string) (map[*plan.Column]binding, bool) {
	m := matcher{index: map[*plan.Column]int{}, compiled: map[string]*regexp.Regexp{}}
	for _, column := range columns {
		m.index[column] = len(m.index)
	}
	segments, names, known := segmentsOf(path), strings.Split(name, "/"), make(bindings, len(columns))
	if len(names) != len(segments) {
		return nil, false
	}
	for i, s := range segments {
		compiled, err := m.compile(s, known)
		if err != nil {
			t.Fatal(err)
		}
		var ok bool
		if known, ok = m.match(s, compiled, names[i], known); !ok {
			return nil, false
		}
		if !strings.HasPrefix(names[i], s.prefix()) {
			t.Fatalf("%q matches, but a listing by the prefix %q would miss it", names[i], s.prefix())
		}
	}
	found := map[*plan.Column]binding{}
	for column, i := range m.index {
		found[column] = known[i]
	}
	return found, true
}

// FuzzPatterns checks that no value moves an output to another folder, and that a
// pattern with one column in each name reads back what it wrote.
func FuzzPatterns(f *testing.F) {
	f.Add("_/A/C/E/s_", ".csv", "east", int32(7), 1.5, int64(638e15), ".csv/2024/02/30/a.csv")
	f.Add("n_s/x/c", "_", "a_b", int32(-1), 1e300, int64(0), "1_a_b/NaN/é")
	f.Add("DF/t/s/s", "\xff(", "..", int32(0), 0.0, int64(1), "131/x/y/y")
	f.Fuzz(func(t *testing.T, shape, literal, text string, n int32, x float64, ticks int64, other string) {
		if len(shape) > 12 || len(literal) > 20 || len(text) > 40 || len(other) > 255 || !utf8.ValidString(text) {
			return
		}
		path := fuzzedPath(shape, literal)
		matchPath(t, path, other)
		values := map[*plan.Column]any{
			columns["s"]: text, columns["t"]: literal + text, columns["n"]: n, columns["b"]: uint8(n), columns["x"]: x,
			columns["c"]: uint16(n) % 0xD800, columns["d"]: value.DateTime(uint64(ticks) % 3e18),
		}
		name, err := Name(path, func(column *plan.Column) any { return values[column] })
		if err != nil {
			return
		}
		segments, names := segmentsOf(path), strings.Split(name, "/")
		if len(names) != len(segments) || slices.ContainsFunc(names, isDots) {
			t.Fatalf("the values lead to %q", name)
		}
		ambiguous := slices.ContainsFunc(segments, func(s segment) bool {
			return len(slices.DeleteFunc(slices.Clone(s), func(part plan.PathPart) bool { return !part.IsPattern() })) > 1
		})
		found, ok := matchPath(t, path, name)
		if ambiguous || !utf8.ValidString(literal) {
			return
		}
		if !ok {
			t.Fatalf("%q does not match its own pattern", name)
		}
		for _, part := range path.Parts {
			if part.Column == nil || part.Format != "" {
				continue
			}
			kind := part.Column.Type.Kind
			if got, want := value.TextOf(kind, found[part.Column].value), value.TextOf(kind, values[part.Column]); got != want {
				t.Fatalf("%q gives %s the value %q, want %q", name, part.Column.Name, got, want)
			}
		}
	})
}
