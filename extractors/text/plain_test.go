package text

import (
	"cmp"
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
)

// plainReader is the rules of the format for string columns, a character at a time.
type plainReader struct {
	*extractor
	rest string
}

func (r *plainReader) take(prefix string) (ok bool) {
	if prefix != "" {
		r.rest, ok = strings.CutPrefix(r.rest, prefix)
	}
	return ok
}

func (r *plainReader) takeRowEnd() bool {
	if r.RowDelimiter != "" {
		return r.take(r.RowDelimiter)
	}
	return r.take("\r\n") || r.take("\r") || r.take("\n")
}

func (r *plainReader) character() string {
	if r.take(r.Escape) {
		switch {
		case r.take(r.RowDelimiter):
			return r.RowDelimiter
		case r.rest == "" || r.rest[0] == '"':
			return r.Escape
		case r.take("n"):
			return "\n"
		case r.take("r"):
			return "\r"
		}
	}
	_, size := utf8.DecodeRuneInString(r.rest)
	c := r.rest[:size]
	r.rest = r.rest[size:]
	return c
}

// field returns a field's value, its text, and whether it ends the row.
func (r *plainReader) field() (value, text string, last, bad bool) {
	from := r.rest
	quoted := r.Quoting && r.take(`"`)
	for quoted {
		if r.take(`""`) {
			value += `"`
		} else if bad = r.rest == ""; bad || r.take(`"`) {
			break
		} else {
			value += r.character()
		}
	}
	for {
		text = from[:len(from)-len(r.rest)]
		if last = r.rest == "" || r.takeRowEnd(); last || r.take(r.Delimiter) {
			return value, text, last, bad
		}
		value, bad = value+r.character(), bad || quoted
	}
}

func (r *plainReader) row() (fields []any, blank, bad bool) {
	for last := false; !last; {
		value, text, isLast, isBad := r.field()
		last, bad, blank = isLast, bad || isBad, fields == nil && strings.Trim(text, " \t") == ""
		if r.HasNull && text == r.Null {
			fields = append(fields, nil)
		} else {
			fields = append(fields, value)
		}
	}
	return fields, blank, bad
}

// readPlainly returns the rows with their lines, up to the first bad one.
func readPlainly(e *extractor, data string) (o outcome, dropped bool) {
	data = strings.TrimPrefix(data, "\uFEFF")
	r := &plainReader{e, data}
	for r.rest != "" {
		before := data[:len(data)-len(r.rest)]
		fields, blank, bad := r.row()
		switch {
		case !utf8.ValidString(data[len(before) : len(data)-len(r.rest)]):
			o.err = errors.New("bad encoding")
			return o, dropped
		case blank && len(e.columns) > 1:
		case !bad && len(fields) == len(e.columns):
			lines := strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before), "\n")
			o.rows, o.lines = append(o.rows, fields), append(o.lines, int64(lines+1))
		case e.silent:
			dropped = true
		default:
			o.err = errors.New("bad row")
			return o, dropped
		}
	}
	return o, dropped
}

var dialects = []args{
	{},
	{"quoting": false},
	{"nullEscape": "n"},
	{"escapeCharacter": uint16('#')},
	{"escapeCharacter": uint16('¦'), "quoting": false, "nullEscape": "¦n"},
	{"delimiter": uint16('§')},
	{"delimiter": uint16('\r')},
	{"delimiter": uint16(0)},
	{"rowDelimiter": "\n"},
	{"rowDelimiter": "\r\n"},
	{"rowDelimiter": "||", "escapeCharacter": uint16('#')},
	{"rowDelimiter": ",\n"},
	{"rowDelimiter": "¦§", "delimiter": uint16('§')},
}

func stringExtractor(t testing.TB, dialect, columns int, silent bool) *extractor {
	e := textExtractor(t, schema(strings.Repeat("string ", columns)), format.Options{Args: dialects[dialect]})
	e.silent = silent
	return e
}

func compareWithPlain(t *testing.T, e *extractor, data string, got outcome) {
	t.Helper()
	want, dropped := readPlainly(e, data)
	var diagnostic *diag.Diagnostic
	if !reflect.DeepEqual(got.rows, want.rows) || (want.err != nil) != errors.As(got.err, &diagnostic) ||
		want.err == nil && (got.err != nil || dropped != (len(got.warnings) == 1)) ||
		e.RowDelimiter == "" && e.Escape == "" && !slices.Equal(got.lines, want.lines) {
		t.Fatalf("%q in parts of %d as %+v, silent %v:\n got %q %v %v %v\nwant %q %v %v",
			data, e.part, e.Dialect, e.silent, got.rows, got.lines, got.err, got.warnings, want.rows, want.lines, want.err)
	}
}

func randomText(random *rand.Rand, e *extractor, length int) string {
	pieces := []string{
		e.Delimiter, e.Delimiter, e.Delimiter + `"`, `"` + e.Delimiter, `"`, `""`, e.RowDelimiter, e.RowDelimiter + `"`, e.Escape,
		"\n", "\r\n", "\r", "\"\n", "|", "n", "r", "a", "some words", "é", "¦", "\x00", "😀",
	}
	var text strings.Builder
	for text.Len() < length {
		switch random.IntN(400) {
		case 0:
			text.WriteString("\xC2")
		case 1, 2, 3:
			text.WriteString(strings.Repeat("long ", 30))
		default:
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
	}
	return text.String()
}

func TestAgreesWithPlainReaderAtEverySplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 20 * len(dialects) {
		e := stringExtractor(t, i%len(dialects), 1+random.IntN(3), random.IntN(4) > 0)
		data := randomText(random, e, random.IntN(200))
		for part := 1; part <= len(data)+1; part++ {
			e := shrunk(e, part)
			compareWithPlain(t, e, data, read(t, e, []byte(data), part%2 == 0))
		}
	}
}

func TestAgreesWithPlainReaderOnManyThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 4 * len(dialects) {
		e := shrunk(stringExtractor(t, i%len(dialects), 2, true), 1+random.IntN(1000))
		data := strings.ToValidUTF8(randomText(random, e, 10_000), "")
		compareWithPlain(t, e, data, readInParallel(t, e, []byte(data), i%2 == 0))
	}
}

func TestReadingNoFieldFindsTheSameRows(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range 100 * len(dialects) {
		columns := 1 + random.IntN(4)
		e := shrunk(stringExtractor(t, i%len(dialects), columns, random.IntN(2) == 0), 1+random.IntN(600))
		var text strings.Builder
		for text.Len() < 2000 {
			for c := range columns {
				text.WriteString(strings.Repeat("a", random.IntN(1+random.IntN(90))) + e.Delimiter[:min(columns-1-c, 1)*len(e.Delimiter)])
			}
			text.WriteString(cmp.Or(e.RowDelimiter, []string{"\n", "\r\n"}[i%2]))
		}
		at := random.IntN(text.Len())
		data := []byte(text.String()[:at] + randomText(random, e, random.IntN(4)) + text.String()[at:])
		got, want := read(t, e, data, false, make([]bool, columns)...), read(t, e, data, false)
		if got.rows, want.rows = nil, nil; !reflect.DeepEqual(got, want) {
			t.Fatalf("%q in parts of %d as %+v:\n got %v\nwant %v", data, e.part, e.Dialect, got, want)
		}
	}
}

// Tidy text takes the passes that do many words at once, up to its one flaw.
func TestTidyTextWithOneFlaw(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	fields := []string{"", "word", `""`, `"a,b"`, `"say ""é"""`, "\"two\r\nlines\"", `"` + strings.Repeat("long, ", 120) + `"`}
	for range 500 {
		var text strings.Builder
		for text.Len() < 3000 {
			text.WriteString(fields[random.IntN(len(fields))] + "," + fields[random.IntN(len(fields)-1)] + []string{"\n", "\r\n", "\r"}[random.IntN(3)])
		}
		at := random.IntN(text.Len())
		data := text.String()[:at] + []string{"", `"`, "x", "\xA9"}[random.IntN(4)] + text.String()[at:]
		e := shrunk(stringExtractor(t, 0, 2, true), 600+random.IntN(3000))
		compareWithPlain(t, e, data, read(t, e, []byte(data), false))
	}
}

// options are added to a dialect by the bits of a number.
var options = []args{
	{"silent": true}, {"skipFirstNRows": int32(1)}, {"header": true}, {"decimalSeparator": uint16(',')}, {"dateTimeFormat": "d.M.yyyy"},
	{"rejects": "r"}, {"nullEscape": "NULL"}, {"charFormat": "string"}, {"encoding": value.UTF7}, {"encoding": value.Unicode},
}

// checkTypedCuts checks that neither the size of the parts, nor the habits that earlier ones leave, change the result.
func checkTypedCuts(t *testing.T, data string, dialect, size int, chosen uint16) {
	given := maps.Clone(dialects[dialect])
	for i, option := range options {
		if chosen>>i&1 != 0 {
			maps.Copy(given, option)
		}
	}
	columns := schema([]string{"int decimal? DateTime? double? bool?", "long? string", "char? Guid? byte[] float?", "DateTime?"}[chosen>>14])
	made, err := Factories()[2].New(columns, format.Options{Args: given})
	if err != nil {
		return
	}
	e := made.(*extractor)
	e.laxUTF8, e.listsRejects = chosen>>12&1 != 0, chosen>>13&1 != 0 && e.rejects != ""
	whole, cut := read(t, shrunk(e, 3*len(data)+1), []byte(data), false), read(t, shrunk(e, size), []byte(data), true)
	if (whole.err == nil) != (cut.err == nil) || whole.err == nil && (show(whole.rows) != show(cut.rows) || !slices.Equal(whole.warnings, cut.warnings)) {
		t.Fatalf("%q with %v, whole: %v\nin parts of %d: %v", data, given, whole, size, cut)
	}
}

func FuzzExtractor(f *testing.F) {
	f.Add("a,b\r\n\"c\n\"\"d\",5\" e\n", uint8(0), uint8(1), uint16(3), uint16(1<<14|4))
	f.Add("a#,b,#n||c,\"#\"||", uint8(10), uint8(4), uint16(7), uint16(1<<14|1<<13|32))
	f.Add("1,2.50,2021-03-04,1e3,true\n-7,,3/4/2021 5:06 PM,NaN,\n", uint8(2), uint8(5), uint16(64), uint16(1))
	f.Add("\xFF\xFEa\x00,\x00b\x00", uint8(0), uint8(1), uint16(1), uint16(1<<14))
	f.Add("x,0f8fad5b-d9cb-469f-a165-70867728950e,00ff,\"1.234,5\"\n", uint8(0), uint8(3), uint16(9), uint16(2<<14|128|8))
	f.Add(strings.Repeat("-12,\"é, \"\"x\"\"\"\r\n,NULL\nNULL,\n\"7\",+AOk-\n", 16), uint8(0), uint8(1), uint16(700), uint16(1<<14|64))
	f.Fuzz(func(t *testing.T, data string, dialect, shape uint8, part, chosen uint16) {
		data = data[:min(len(data), 2000)]
		d, size := int(dialect)%len(dialects), 1+len(data)/50+int(part%1000)
		e := shrunk(stringExtractor(t, d, 1+int(shape%3), shape&4 != 0), size)
		got := read(t, e, []byte(data), shape&8 != 0)
		if !strings.HasPrefix(data, "\xFF\xFE") && !strings.HasPrefix(data, "\xFE\xFF") {
			compareWithPlain(t, e, data, got)
		}
		checkTypedCuts(t, data, d, size, chosen)
	})
}

func TestKernelsAgreeWithPortableOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		const words = 9
		text, spread, offset := make([]byte, words*block), 1+random.IntN(256), random.IntN(2)*120
		for i := range text {
			text[i] = byte(offset + random.IntN(spread))
		}
		wanted := [4]byte{text[0], text[1], byte(random.Uint32()), byte(random.Uint32())}
		var fast, portable classes
		for i := range fast {
			fast[i], portable[i] = make(bitmap, words), make(bitmap, words)
		}
		if classify(&fast, text, &wanted, 1, words) != classifyPortable(&portable, text, &wanted, 1, words) || !reflect.DeepEqual(fast, portable) {
			t.Fatalf("classes of %q differ:\n%x\n%x", text, fast, portable)
		}
		got, want := make([]uint32, (words+1)*block), make([]uint32, words*block)
		got, want = got[:listPositions(got, fast[0], 640, random.IntN(block+1))], want[:listPositionsPortable(want, fast[0], 640)]
		if !slices.Equal(got, want) {
			t.Fatalf("positions in %x are %v, not %v", fast[0], got, want)
		}
	}
}
