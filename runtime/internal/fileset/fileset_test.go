package fileset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/storage"
)

// The columns that the test patterns can name.
var columns = map[string]*plan.Column{
	"s": {Name: "s", Type: types.String}, "t": {Name: "t", Type: types.String},
	"n": {Name: "n", Type: types.Int}, "b": {Name: "b", Type: types.Byte.OrNull()},
	"x": {Name: "x", Type: types.Double}, "c": {Name: "c", Type: types.Char},
	"d": {Name: "d", Type: types.DateTime},
}

func parsePath(text string) (path plan.Path) {
	for _, part := range regexp.MustCompile(`\{(\*|\w)(?::(\w+))?\}|[^{]+`).FindAllStringSubmatch(text, -1) {
		parsed := plan.PathPart{Any: part[1] == "*", Column: columns[part[1]], Format: part[2]}
		if part[1] == "" {
			parsed.Literal = part[0]
		}
		path.Parts = append(path.Parts, parsed)
	}
	path.Text = text
	return path
}

func newExtract(pattern string, filters ...plan.Expr) *plan.Extract {
	extract := &plan.Extract{Paths: []plan.Path{parsePath(pattern)}, FileFilters: filters}
	for _, part := range extract.Paths[0].Parts {
		if virtual := (plan.Virtual{Column: part.Column}); part.Column != nil && !slices.Contains(extract.Virtuals, virtual) {
			extract.Virtuals = append(extract.Virtuals, virtual)
		}
	}
	return extract
}

func newRoot(t testing.TB, files ...string) (*storage.Root, string) {
	t.Helper()
	folder := t.TempDir()
	for _, file := range files {
		name := filepath.Join(folder, file)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	root, err := storage.Open(t.Context(), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root, folder
}

// listed spells each file as path=values, or gives the error.
func listed(t testing.TB, root *storage.Root, extract *plan.Extract) string {
	files, err := List(t.Context(), root, extract, &builtin.Run{Context: t.Context()})
	if err != nil {
		return err.Error()
	}
	var spelled []string
	for _, file := range files {
		spelled = append(spelled, fmt.Sprint(file.Path, "=", file.Virtuals))
	}
	return strings.ReplaceAll(strings.Join(spelled, " "), "T00:00:00.0000000", "")
}

func TestPatterns(t *testing.T) {
	for _, test := range []struct{ pattern, files, want string }{
		{"a.csv", "a.csv b.csv", "a.csv=[]"},
		{"{*}.csv", ".csv a.csv a.CSV a.csv.gz f.csv/x.csv", ".csv=[] a.csv=[]"},
		{"*.{*}", "a.csv", ""},
		{"no/{*}", "a.csv", ""},
		{"a.csv/{*}", "a.csv", ""},
		{"{*}/x", "a/x a-b/x b/y c/x/y x", "a-b/x=[] a/x=[]"},
		{"{s}_{t}.csv", "a_b_c.csv _.csv a.csv", "_.csv=[ ] a_b_c.csv=[a_b c]"},
		{"{n}_{s}", "1_a_b -2_ x_a 3000000000_a", "-2_=[-2 ] 1_a_b=[1 a_b]"},
		{"v{b}", "v255 v256 v", "v255=[255]"},
		{"{x}.{c}{*}", "1.5.csv 1e3.é", "1.5.csv=[1.5 99] 1e3.é=[1000 233]"},
		{"{s}/{s}_{*}", "a/a_1_2 a/b_1", "a/a_1_2=[a]"},
		{"{n}/{n}", "1/01 1/2", "1/01=[1]"},
		{"(a+)/[{s}]", "(a+)/[%20] aa/b", "(a+)/[%20]=[%20]"},
		{"{d:yyyy}/{d:MM}/{d:dd}", "2023/02/29 2024/02/29 2024/2/01 2024/13/01 0000/01/01", "2024/02/29=[2024-02-29]"},
		{"{d:yyyy}/x{d:yyyy}{d:MM}", "2020/x202003 2020/x202103", "2020/x202003=[2020-03-01]"},
		{"{d:M}{d:d}", "131 77 0101 1332", "0101=[0001-01-01] 131=[0001-01-31] 77=[0001-07-07]"},
		{"{d:H}-{d:mm}-{d:s}", "7-05-9 24-00-0", "7-05-9=[0001-01-01T07:05:09.0000000]"},
		{"{d}.csv", "2021-03-04.csv soon.csv", "2021-03-04.csv=[2021-03-04]"},
		{strings.Repeat("{*}a", 40) + "b", strings.Repeat("a", 200), ""},
	} {
		root, _ := newRoot(t, strings.Fields(test.files)...)
		if got := listed(t, root, newExtract(test.pattern)); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.pattern, got, test.want)
		}
	}
}

func TestAPlainPathMustBeAFile(t *testing.T) {
	root, _ := newRoot(t, "in/a.csv")
	for path, want := range map[string]string{"in": "is a folder", "in/b.csv": "does not exist"} {
		if got := listed(t, root, newExtract(path)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func binary(result *types.Type, left plan.Expr, op plan.Op, right plan.Expr) plan.Expr {
	return &plan.Binary{Typed: plan.Typed{Of: result}, Op: op, Left: left, Right: right}
}

func constant(t *types.Type, v any) plan.Expr { return &plan.Const{Typed: plan.Typed{Of: t}, Value: v} }

func ref(name string) plan.Expr { return columns[name].Ref(diag.Span{}) }

func newDate(year, month, day int) value.DateTime {
	t, _ := value.NewDateTime(year, month, day, 0, 0, 0)
	return t
}

func TestFiltersKeepFoldersFromBeingEntered(t *testing.T) {
	root, folder := newRoot(t, "2020/11/30/a", "2020/12/30/a", "2020/12/31/a", "2020/12/31/b", "2021/01/01/a", "2021/01/02/a")
	for _, trap := range []string{"2019", "2020/10", "2021/02"} { // entering one is an error
		if err := os.Symlink(t.TempDir(), filepath.Join(folder, trap)); err != nil {
			t.Skip("needs symbolic links:", err)
		}
	}
	const pattern = "{d:yyyy}/{d:MM}/{d:dd}/{s}"
	if got := listed(t, root, newExtract(pattern)); !strings.Contains(got, "outside the data root") {
		t.Fatalf("without filters: got %s", got)
	}
	got := listed(t, root, newExtract(pattern,
		binary(types.Bool, ref("d"), plan.GreaterEqual, constant(types.DateTime, newDate(2020, 12, 31))),
		binary(types.Bool, ref("d"), plan.Less, constant(types.DateTime, newDate(2021, 1, 2))),
		binary(types.Bool, ref("s"), plan.NotEqual, constant(types.String, "b"))))
	if want := "2020/12/31/a=[2020-12-31 a] 2021/01/01/a=[2021-01-01 a]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFilterThatThrowsRulesNothingOut(t *testing.T) {
	root, _ := newRoot(t, "0/a", "1/a", "2/a", "3/a")
	quotient := binary(types.Int, constant(types.Int, int32(6)), plan.Divide, ref("n"))
	got := listed(t, root, newExtract("{n}/{*}", binary(types.Bool, quotient, plan.Equal, constant(types.Int, int32(3)))))
	if want := "0/a=[0] 2/a=[2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestName(t *testing.T) {
	for _, test := range []struct {
		pattern string
		value   any
		want    string
	}{
		{"out/{s}.csv", "a b%20", "out/a b%20.csv"},
		{"out/{s}.csv", "", "out/.csv"},
		{"{n}", int32(-3), "-3"},
		{"{x}", 0.1, "0.1"},
		{"{c}", uint16('é'), "é"},
		{"{d:yyyy}/{d:MM}/{d:d}-{d:HH}", newDate(987, 6, 5), "0987/06/5-00"},
		{"{s}.csv", nil, "error: column s is null"},
		{"{s}.csv", "..", `error: column s has the value ".."`},
		{"{s}.csv", "a/b", `error: column s has the value "a/b"`},
		{"{s}.csv", `a\b`, `error: column s has the value "a\\b"`},
		{"out/{s}/a.csv", "", "error: an empty value"},
		{"out/..{s}/a.csv", "", "error: an empty value"},
	} {
		got, err := Name(parsePath(test.pattern), func(*plan.Column) any { return test.value })
		if err != nil {
			got = err.Error()[:min(len(test.want), len(err.Error()))]
		}
		if got != test.want {
			t.Errorf("%s with %v: got %s, want %s", test.pattern, test.value, got, test.want)
		}
	}
}

func BenchmarkList100000Files(b *testing.B) {
	var files []string
	for i := range 100_000 {
		files = append(files, fmt.Sprintf("site%d/%d-%02d-%02d.csv", i/1000, 2000+i%1000/250, 1+i%250/25, 1+i%25))
	}
	root, _ := newRoot(b, files...)
	extract := newExtract("{s}/{d:yyyy}-{d:MM}-{d:dd}.csv")
	for b.Loop() {
		if found, err := List(b.Context(), root, extract, &builtin.Run{Context: b.Context()}); len(found) != len(files) {
			b.Fatal(len(found), err)
		}
	}
}
