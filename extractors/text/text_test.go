package text

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/stretch"
	"github.com/usql/usql/runtime/vector"
)

var unescapeCase = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace

// parseOptions reads name=value pairs, and takes the column that unused names out of used.
func parseOptions(t *testing.T, text string, used []bool) format.Options {
	options := format.Options{Args: args{}}
	for _, pair := range strings.Fields(text) {
		name, arg, _ := strings.Cut(pair, "=")
		number, _ := strconv.Atoi(arg)
		switch arg = unescapeCase(arg); name {
		case "flag":
			options.Flags = append(options.Flags, strings.ToLower(arg))
		case "list": // the rejects, which is no argument
		case "unused":
			used[number] = false
		case "delimiter", "escapeCharacter", "decimalSeparator":
			options.Args[name] = uint16([]rune(arg)[0])
		case "quoting", "silent", "header":
			options.Args[name] = arg == "true"
		case "skipFirstNRows":
			options.Args[name] = int32(number)
		case "encoding":
			encoding, err := value.EncodingByName(arg)
			if err != nil {
				t.Fatal(err)
			}
			options.Args[name] = encoding
		default:
			options.Args[name] = arg
		}
	}
	return options
}

func mentions(message, pieces string) bool {
	return !slices.ContainsFunc(strings.Split(pieces, " ... "), func(piece string) bool { return !strings.Contains(message, piece) })
}

func (o outcome) matches(want string) bool {
	if pieces, ok := strings.CutPrefix(want, "error: "); ok {
		return o.err != nil && mentions(o.err.Error(), pieces)
	}
	rows, pieces, warns := strings.Cut(want, " warning: ")
	return o.err == nil && show(o.rows) == rows &&
		(!warns && o.warnings == nil || warns && len(o.warnings) == 1 && mentions(o.warnings[0], pieces))
}

func TestCases(t *testing.T) {
	cases, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(cases), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			parts := strings.SplitN(line, " |", 4)
			columns := schema(parts[0])
			used := slices.Repeat([]bool{true}, len(columns))
			e := textExtractor(t, columns, parseOptions(t, parts[1], used))
			if strings.HasSuffix(parts[1], " list") {
				e = e.Rejects().(*extractor)
			}
			data, err := strconv.Unquote(strings.TrimSpace(parts[2]))
			if err != nil {
				t.Fatal(err)
			}
			want := unescapeCase(strings.TrimSpace(parts[3]))
			for part := len(data) + 1; part > 0; part-- {
				if got := read(t, shrunk(e, part), []byte(data), part%2 == 0, used...); !got.matches(want) {
					t.Fatalf("in parts of %d: %s\nerror: %v\nwarnings: %v\nwant %s", part, show(got.rows), got.err, got.warnings, want)
				}
			}
		})
	}
}

func TestBadCalls(t *testing.T) {
	for options, want := range map[string]string{
		"skipFirstNRows=-1":                "0 or more",
		"charFormat=byte":                  `"uint16" or "string"`,
		"decimalSeparator=;":               "',' or '.'",
		"dateTimeFormat=q":                 "dd.MM.yyyy",
		"silent=true rejects=r":            "remove one",
		"rowDelimiter=":                    "empty",
		`delimiter="`:                      "quoting: false",
		"escapeCharacter=,":                "also a delimiter",
		"escapeCharacter=# rowDelimiter=#": "also a delimiter",
	} {
		if _, err := Factories()[2].New(schema("int"), parseOptions(t, options, nil)); err == nil || !mentions(err.Error(), want) {
			t.Errorf("%s: %v", options, err)
		}
	}
	if _, err := Factories()[0].New(schema("int"), parseOptions(t, "delimiter=;", nil)); err == nil || !mentions(err.Error(), "Extractors.Text") {
		t.Errorf("Csv with a delimiter: %v", err)
	}
	if _, err := Factories()[1].New([]format.Column{{Name: "tags", Type: types.SqlArray(types.Int)}}, format.Options{}); err == nil || !mentions(err.Error(), "tags") {
		t.Errorf("an array: %v", err)
	}
}

func TestRowLimit(t *testing.T) {
	const limit = 5000
	for _, part := range []int{7, 100, 1 << 14} {
		e := shrunk(textExtractor(t, schema("string"), format.Options{}), part)
		e.rowLimit = limit
		longest := strings.Repeat("x", limit)
		if got := read(t, e, []byte("a\r\n"+longest+"\r\nb"), false); !got.matches("'a';'" + longest + "';'b'") {
			t.Errorf("a row at the limit: %v", got.err)
		}
		if got := read(t, e, []byte("a\n"+longest+"x\nb"), false); !got.matches("error: in.csv:2: ... longer than the limit") {
			t.Errorf("a row past the limit: %v", got.err)
		}
		endless := &io.LimitedReader{R: repeated('x'), N: 100 * limit}
		if err := readStream(t, e, io.MultiReader(strings.NewReader(`"`), endless)); err == nil || endless.N < 90*limit {
			t.Errorf("an endless row gives %v with %d bytes left", err, endless.N)
		}
	}
}

func TestLongRowsEndWhereTheyShould(t *testing.T) {
	long := strings.Repeat("x", 700)
	for dialect := range dialects {
		for part := 90; part < 130; part++ {
			e := shrunk(stringExtractor(t, dialect, 1, true), part)
			end := cmp.Or(e.RowDelimiter, "\r")
			data := long + end + `"` + long + end + long + `""` + long + `"` + end + long + end + "a"
			compareWithPlain(t, e, data, read(t, e, []byte(data), false))
		}
	}
}

func TestRowOfTooManyFields(t *testing.T) {
	e, data := textExtractor(t, schema("int int"), format.Options{}), []byte("1,2\n"+strings.Repeat("0,", 2*mostFields)+"\n3,4\n")
	if got := read(t, e, data, false); !got.matches("error: in.csv:2: ... more than 1048576 fields") {
		t.Errorf("got %v", got.err)
	}
	e.silent = true
	if got := read(t, e, data, false); !got.matches("1|2;3|4 warning: dropped 1 row") {
		t.Errorf("got %v", got)
	}
}

func TestRejectsStayTextInASpreadsheet(t *testing.T) {
	e := textExtractor(t, schema("int"), format.Options{Args: args{"rejects": "r"}}).Rejects().(*extractor)
	var got []string
	for _, row := range read(t, e, []byte("=1+2\n-x\n@a\n'b\nc=\n"), false).rows {
		got = append(got, row[3].(string))
	}
	if want := []string{"'=1+2", "'-x", "'@a", "''b", "c="}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

type repeated byte

func (r repeated) Read(b []byte) (int, error) {
	return copy(b, bytes.Repeat([]byte{byte(r)}, len(b))), nil
}

func readStream(t *testing.T, e *extractor, stream io.Reader) error {
	r, err := e.Open(context.Background(), &format.Input{Stream: stream})
	if err != nil {
		return err
	}
	defer r.Close()
	var o outcome
	o.take(t, r)
	return o.err
}

func TestReadFailuresAreNotTheEndOfTheFile(t *testing.T) {
	e := textExtractor(t, schema("int"), format.Options{})
	for _, text := range []string{"1", "1\n2\n3\n", "\xFF\xFE1\x00\n\x00"} {
		if err := readStream(t, e, io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q cut off: %v", text, err)
		}
	}
	r, err := e.Open(context.Background(), &format.Input{At: strings.NewReader("1\n2\n3\n"), Size: 100})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := r.Next(context.Background()); err == nil || !mentions(err.Error(), "shorter") {
		t.Errorf("a file that shrinks: %v", err)
	}
}

func TestAPartNeverWaitsForever(t *testing.T) {
	e := shrunk(textExtractor(t, schema("int"), format.Options{}), 2)
	parts, _ := e.Split(context.Background(), new(outcome).input([]byte("1\n2\n3\n4\n"), false))
	var readers [4]format.Reader
	for i := range readers {
		readers[i], _ = parts.Next(context.Background())
	}
	readers[0].Close()
	if _, err := readers[1].Next(context.Background()); !errors.Is(err, stretch.ErrEarlierFailed) {
		t.Errorf("after a part that was not read: %v", err)
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := readers[3].Next(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context has ended: %v", err)
	}
}

func TestBatchesKeepToTheirSize(t *testing.T) {
	long := strings.Repeat("x", 3*vector.MaxBytes) + "\n"
	data := strings.Repeat("a\n", 5000) + long + strings.Repeat(long[len(long)-2000:], 2000)
	r, _ := textExtractor(t, schema("string"), format.Options{}).Open(context.Background(), new(outcome).input([]byte(data), false))
	defer r.Close()
	total := 0
	for batch, err := r.Next(context.Background()); err == nil; batch, err = r.Next(context.Background()) {
		spans := batch.Columns[0].Spans()
		if size := spans[len(spans)-1].Offset - spans[0].Offset; batch.Len() > vector.MaxRows || size > vector.MaxBytes {
			t.Errorf("a batch has %d rows, and %d bytes before its last", batch.Len(), size)
		}
		total += batch.Len()
	}
	if total != 7001 {
		t.Errorf("%d rows", total)
	}
}

func TestARowWithValuesIsNotCalledAHeader(t *testing.T) {
	got := read(t, textExtractor(t, schema("int int"), format.Options{}), []byte("x,2\n"), false)
	if got.err == nil || mentions(got.err.Error(), "skipFirstNRows") {
		t.Errorf("the error is %v", got.err)
	}
}
