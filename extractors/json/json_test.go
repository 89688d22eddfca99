package json

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

var columns = []format.Column{{Name: "id", Type: types.Int.OrNull()}, {Name: "a", Type: types.String}}

// standard stands for Extractors.Json in place of JsonExtractor's rowpath.
const standard = "standard"

// sized returns an extractor with parts of a size.
func sized(t testing.TB, rowPath string, columns []format.Column, partSize int) *extractor {
	create := newSample
	if rowPath == standard {
		create = newStandard
	}
	made, err := create(columns, format.Options{Args: map[string]any{"rowpath": rowPath}})
	if err != nil {
		t.Fatal(err)
	}
	made.(*extractor).partSize = partSize
	return made.(*extractor)
}

func input(text string) *format.Input {
	return &format.Input{Path: "f", Stream: strings.NewReader(text), At: strings.NewReader(text), Size: int64(len(text)), Warn: func(*diag.Diagnostic) {}}
}

// outcome is the rows of a file, each with its line, or else where it fails.
type outcome struct {
	rows []string
	err  *diag.Diagnostic
}

func drain(ctx context.Context, reader format.Reader) (o outcome) {
	defer reader.Close()
	for {
		batch, err := reader.Next(ctx)
		if err != nil {
			o.err, _ = err.(*diag.Diagnostic)
			return o
		}
		for _, row := range batch.Rows {
			o.rows = append(o.rows, fmt.Sprint(batch.Origin.Locate(row).Line, " ", batch.Columns[0].Get(row), " ", batch.Columns[1].Get(row)))
		}
	}
}

// read reads every part of a file at once.
func read(t *testing.T, e *extractor, in *format.Input) (all outcome) {
	parts, err := e.Split(t.Context(), in)
	var outcomes []*outcome
	var group sync.WaitGroup
	for err == nil {
		var reader format.Reader
		if reader, err = parts.Next(t.Context()); err == nil {
			o := new(outcome)
			outcomes = append(outcomes, o)
			group.Go(func() { *o = drain(t.Context(), reader) })
		}
	}
	if group.Wait(); err != io.EOF {
		t.Fatal(err)
	}
	for _, o := range outcomes {
		if o.err != nil {
			return outcome{err: o.err}
		}
		all.rows = append(all.rows, o.rows...)
	}
	return all
}

func checkCuts(t *testing.T, text string, size uint8) {
	for _, rowPath := range []string{standard, "", "w[*]", "v.w[*].a[*]"} {
		want := read(t, sized(t, rowPath, columns, len(text)+1), input(text))
		in := input(text)
		if size%2 == 0 {
			in.At, in.Stream = nil, iotest.OneByteReader(in.Stream)
		}
		got := read(t, sized(t, rowPath, columns, int(size)+1), in)
		if len(rowPath) > 0 && rowPath != standard && got.err != nil && (want.err != nil || strings.Contains(got.err.Message, "twice")) {
			continue // a wrapper that is read in pieces shows its rows' faults before its own
		}
		if !reflect.DeepEqual(got.rows, want.rows) || (got.err == nil) != (want.err == nil) || got.err != nil && got.err.Place != want.err.Place {
			t.Fatalf("%q in parts of %d (%s): got %v %v, want %v %v", text, size+1, rowPath, got.rows, got.err, want.rows, want.err)
		}
	}
}

// records tempt a part to start in the wrong place.
var records = []string{
	`{"id":1}`, `{}`, `{"a":"{\"id\":7}{}","id":22}`, `{"id":3,"a":[{"id":8},{"id":9},{}]}`, `{"a":"},{","b":{"id":6}}`,
	"{\r\n  \"id\": 4,\r\n  \"a\":\n{\"id\":5}\n}", `{"a":"雪\\"}`,
}

// nearRecords have keys that only Extractors.Json reads, or refuses.
var nearRecords = []string{`{"ID":6,"A":{"Id":7}}`, `{"Id":8,"id":9}`, `{"a":{"i_d":1}}`, `{"i_d":2}`}

var wrappers = []string{
	`{"w":%s}`, `{"n":[{"id":0},{"w":[{}]}], w /**/ : %s, "id":12345,}`, `{"v":{"x":1,"\u0077":%[1]s},"w":%[1]s}`,
	`[{"w":%[1]s},{"w":[{"id":5}]},{"w":7,"v":{"w":%[1]s}}]`,
}

func TestWrappedRowsAreNotHeld(t *testing.T) {
	e := sized(t, "v.w[*]", columns, 64)
	e.recordLimit = 1000
	rows := `"w":[` + strings.Repeat(`{"id":1},`, 500) + `{"id":2}]`
	if got := read(t, e, input(`{"id":0,"v":{`+rows+`},"a":"b"}`)); len(got.rows) != 501 || got.rows[500] != "1 2 <nil>" {
		t.Errorf("got %d rows (%v)", len(got.rows), got.err)
	}
	for text, want := range map[string]string{`{"v":{` + rows + `}`: "ends in the middle", `{"v":{` + rows + `,"w":[]}}`: "twice"} {
		if got := read(t, e, input(text)).err; got == nil || !strings.Contains(got.Message, want) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestCutsDoNotMatter(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2000 {
		var parts []string
		for range random.IntN(12) {
			parts = append(parts, oneOf(oneOf(nearRecords...), oneOf(records...), oneOf(records...), oneOf(records...), oneOf(records...)))
		}
		text := strings.Join(parts, oneOf("\n", "", "\r\n\r\n", "\n\uFEFF", " // {}\n"))
		if random.IntN(2) == 0 {
			text = "[" + strings.Join(parts, oneOf(",", " ,\n", ",", "],\n[", ",12345,", "/* {}, */,")) + "]"
		}
		if strings.HasPrefix(text, "[") && random.IntN(2) == 0 {
			text = fmt.Sprintf(oneOf(wrappers...), text)
		}
		if at := random.IntN(3*len(text) + 1); at < len(text) {
			text = text[:at] + oneOf("", ",", "}", `"`, "\xff") + oneOf("", text[at+1:], text[at:])
		}
		checkCuts(t, text, uint8(random.IntN(100)))
	}
}

func FuzzCuts(f *testing.F) {
	f.Add(strings.Join(records, "\n"), uint8(30))
	f.Add("[ /**/"+strings.Join(records, ",")+"]", uint8(7))
	for _, wrapper := range wrappers {
		f.Add(fmt.Sprintf(wrapper, "["+strings.Join(records[:4], ",")+"]"), uint8(20))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		checkCuts(t, text[:min(len(text), 900)], max(size, uint8(min(len(text), 900)/20)))
	})
}

func TestRowsKnowTheirLines(t *testing.T) {
	got := read(t, sized(t, standard, columns, 8), input("\uFEFF[\n"+strings.Join(records[3:], ",\n")+"]"))
	if want := []string{`2 3 [{"id":8},{"id":9},{}]`, "3 <nil> },{", `4 4 {"id":5}`, `9 <nil> 雪\`}; !reflect.DeepEqual(got.rows, want) {
		t.Errorf("got %q %v", got.rows, got.err)
	}
}

func TestNearNames(t *testing.T) {
	for _, c := range []struct{ columns, text, want string }{
		{"id été", `{"ID":1,"ÉTÉ":2} {" id ":3} {"\u0049d":4} {"id":5}`, "1 1 2|1 3 <nil>|1 4 <nil>|1 5 <nil>"},
		{"id a", `{"id":1,"ID":2} {"ID":2,"Id":3,"id":1} {"ID":2,"ID":3}`, "1 1 <nil>|1 1 <nil>|1 3 <nil>"},
		{"id a", `{"_id":1,"ids":2,"b":{"ID":3}}`, "1 <nil> <nil>"},
		{"t T", `{"t":1} {"T":2} {"t":3,"T":4," t":5}`, "1 1 <nil>|1 <nil> 2|1 3 4"},
		{"UserId a", `{"user_id":1,"UserId":2} {"user_id":1,"userid":3}`, "1 2 <nil>|1 3 <nil>"},
		{"UserId user_id", `{"user_id":1} {"USERID":2} {"USER_ID":3}`, "1 <nil> 1|1 2 <nil>|1 <nil> 3"},
		{"id a", "{}\n" + `{"ID":1,"Id":2}`, `2 column id: the object has no such key, but has both "ID" and "Id"`},
		{"id Id", `{"id":1,"ID":2}`, `1 column Id: the object has no such key, but has "ID"`},
		{"a UserId", "{}\n" + `{"user_id":1}`, `2 column UserId: the object has no such key, but has "user_id"`},
		{"a user_id", `{"User Id":1}`, `1 column user_id: the object has no such key, but has "User Id"`},
	} {
		first, second, _ := strings.Cut(c.columns, " ")
		for _, size := range []int{1, 7, 1000} {
			o := read(t, sized(t, standard, []format.Column{{Name: first, Type: types.String}, {Name: second, Type: types.String}}, size), input(c.text))
			got := strings.Join(o.rows, "|")
			if o.err != nil {
				got = fmt.Sprint(o.err.Place.Line, " ", o.err.Message)
			}
			if got != c.want {
				t.Errorf("%s from %s in parts of %d: got %s, want %s", c.columns, c.text, size, got, c.want)
			}
		}
	}
}

func TestLongRecordIsRefusedEarly(t *testing.T) {
	e := sized(t, standard, columns, 64)
	e.recordLimit = 1000
	rest := strings.NewReader(strings.Repeat("x", 100_000))
	reader, err := e.Open(t.Context(), &format.Input{Path: "f", Stream: io.MultiReader(strings.NewReader("{}\n{\"a\":\""), rest)})
	if err != nil {
		t.Fatal(err)
	}
	if got := drain(t.Context(), reader).err; got == nil || got.Place.Line != 2 || !strings.Contains(got.Message, "limit") || rest.Len() < 98_000 {
		t.Errorf("got %v with %d bytes unread", got, rest.Len())
	}
}

func BenchmarkLines(b *testing.B) {
	var text bytes.Buffer
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 50_000 {
		fmt.Fprintf(&text, `{"id":%d,"time":"2024-01-09T11:02:33","user":%d,"kind":"%s","page":"/%s"%s,"ms":%d,"known":%v}`+"\n",
			i, random.IntN(400_000), "purchase"[random.IntN(5):], "help/contact-us"[random.IntN(9):],
			[]string{"", "", `,"value":12.50`, `,"context":{"tags":["a","b"]}`}[random.IntN(4)], random.IntN(2000), random.IntN(2) == 0)
	}
	e := sized(b, standard, []format.Column{
		{Name: "kind", Type: types.String}, {Name: "value", Type: types.Double.OrNull()}, {Name: "ms", Type: types.Long}, {Name: "known", Type: types.Bool},
	}, 256<<10)
	file := text.String()
	for b.SetBytes(int64(len(file))); b.Loop(); {
		reader, err := e.Open(b.Context(), input(file))
		for err == nil {
			_, err = reader.Next(b.Context())
		}
		if err != io.EOF || reader.Close() != nil {
			b.Fatal(err)
		}
	}
}
