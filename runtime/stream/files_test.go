package stream_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/stream"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	check(w.Close())
	return packed.String()
}

// raw appends bytes as they are, and leaves the file looking new.
func (l *lake) raw(name, text string) {
	file := l.open(name, os.O_APPEND)
	must(file.WriteString(text))
	check(file.Close())
}

// look lets a stream that does not stop by itself commit one batch. Such a stream does not wait for files to settle.
func (l *lake) look() (batch stream.Batch) {
	l.Helper()
	ctx, cancel := context.WithCancel(l.Context())
	defer cancel()
	l.options.Once, l.options.Settle = false, time.Hour
	if err := l.run(ctx, func(b stream.Batch) { batch = b; cancel() }); !errors.Is(err, context.Canceled) {
		l.Fatal(err)
	}
	l.options.Once, l.options.Settle = true, time.Nanosecond
	return batch
}

// TestEveryCutOfAGrowingFile appends a file in two steps, with a batch between them.
func TestEveryCutOfAGrowingFile(t *testing.T) {
	for extractor, text := range map[string]string{
		`Csv(skipFirstNRows: 1, header: true)`: "\uFEFFnote\r\nn,s\r\n12,\"a\nb\"\r\n34,c\r\n",
		`Text(rowDelimiter: "||")`:             "a b,12||c,34||",
		`Json()`:                               `{"s":"a b","n":12}` + "\n" + `{"s":"c","n":34}` + "\n",
	} {
		for cut := range len(text) {
			l := newLake(t, `@e = EXTRACT s string, n int FROM "/in/{*}" USING Extractors.`+extractor+`;
				@r = SELECT s.Replace("\n", " ") AS s, n FROM @e WHERE n > 0; OUTPUT @r`+toOut)
			l.raw("in/other", strings.NewReplacer("12", "0", "34", "0").Replace(text))
			l.raw("in/log", text[:cut])
			l.look()
			l.raw("in/log", text[cut:])
			l.once()
			l.want("out", "a b,12", "c,34")
		}
	}
}

func TestAppendedRowsAreReadAlone(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/log", strings.Repeat("~10:00,1\n", 50_000))
	l.once()
	l.append("in/log", "~10:01,2\n")
	if batch := l.once(); batch.Rows != 1 || batch.Bytes != 19 {
		t.Errorf("it read %d rows in %d bytes", batch.Rows, batch.Bytes)
	}
	l.append("in/log", "~10:02,3\n~10:03,x\n")
	l.wantError("in/log:50003:")
}

func TestUnfinishedFileHoldsTheWatermark(t *testing.T) {
	l := newLake(t, sums)
	l.raw("in/a", "2024-03-01 10:00,1\n2024-03-01 10:01,2")
	l.raw("in/b", "2024-03-01 12:00,4\n")
	if batch := l.look(); batch.Waiting != 1 || !batch.Watermark.IsZero() {
		t.Errorf("got %+v", batch)
	}
	l.raw("in/c", "2024-03-01 12:01,8\n")
	l.look()
	l.raw("in/a", "0\n")
	l.once()
	l.want("out", "10:00,21")
}

func TestLastLineWithNoEnd(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/a", "~10:00,1")
	l.once()
	l.append("in/a", "\r\n~10:01,2")
	l.once()
	l.want("out", "10:00,1", "10:01,2")
	l.append("in/a", "5\n")
	l.wantError("more of that row has now been written")
}

func TestWaitsForAWriter(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells whether a file is open for writing")
	}
	l := newLake(t, copies)
	file := l.open("in/a", 0)
	must(file.WriteString("2024-03-01 10:00,1\n2024-03-01 10:01,2"))
	l.once()
	l.wantWarning("its last 18 bytes will be read by a later run")
	must(file.WriteString("5"))
	check(file.Close())
	l.once()
	l.want("out", "10:00,1", "10:01,25")
}

func TestCompressedFiles(t *testing.T) {
	l, packed := newLake(t, copies), gzipped("2024-03-01 10:00,1\n")
	l.raw("in/a.gz", packed[:len(packed)-9])
	l.wantError("in/a.gz")
	l.raw("in/a.gz", packed[len(packed)-9:])
	l.once()
	l.want("out", "10:00,1")
	l.raw("in/a.gz", packed)
	l.wantError("can be read only as a whole")
}

func TestReplacedFiles(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/a", "~10:00,1\n")
	l.once()
	l.write("in/a", "~10:00,1\n") // the same again
	l.once()
	l.wantWarning("")
	for _, text := range []string{"", "~10:00,2\n", "~10:00,2\n~10:00,3\n"} {
		l.write("in/a", text)
		l.wantError("in/a: error: the file was replaced")
	}
	l.options.Reread = true
	l.once()
	l.wantWarning("read again from its start")
	l.want("out", "10:00,1", "10:00,2", "10:00,3")
}

func TestEditInTheMiddle(t *testing.T) {
	l, half := newLake(t, copies), strings.Repeat("~10:00,1\n", 2000)
	l.write("in/a", half+"~10:00,2\n"+half)
	l.once()
	l.write("in/a", half+"~10:00,2\n"+half)
	l.once()
	l.wantWarning("")
	for _, more := range []string{"", "~10:00,4\n"} {
		l.write("in/a", half+"~10:00,3\n"+half+more)
		l.wantError("the file was replaced")
	}
}

func TestEditFarIntoAGrowingFile(t *testing.T) {
	l, rows := newLake(t, sums), strings.Repeat("~10:00,1\n", 900_000) // 17 MB
	text := func(edited string) string { return rows + edited + rows[:90_000] }
	l.write("in/a", text("~10:00,2\n"))
	l.once()
	l.append("in/a", "~10:00,1\n")
	l.once()
	l.write("in/a", text("~10:00,2\n")+"~10:00,1\n") // the same again
	l.once()
	l.wantWarning("")
	l.write("in/a", text("~10:00,3\n")+"~10:00,1\n~10:00,1\n")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	l.options.Once, l.options.Interval = false, 10*time.Millisecond
	if err := l.run(ctx, nil); !strings.Contains(err.Error(), "the file was replaced") {
		t.Error(err)
	}
}

func TestRewriteThatRestoresSizeAndTime(t *testing.T) {
	l, then := newLake(t, copies), time.Unix(1e9, 1)
	put := func(text string) int64 {
		l.write("in/a", text)
		check(os.Chtimes(l.path("in/a"), time.Time{}, then))
		return must(l.root.Stat(t.Context(), "in/a")).Changed
	}
	first := put("~10:00,1\n")
	if l.once(); first == 0 {
		t.Skip("this system keeps no time of change")
	}
	for changed := first; changed == first; { // until the file system's clock has moved
		changed = put("~10:00,2\n")
	}
	l.wantError("the file was replaced")
}

func TestEditBetweenTheCheckedEndsIsReported(t *testing.T) {
	l, half := newLake(t, strings.Replace(copies, "Csv()", `Csv(escapeCharacter: '#')`, 1)), strings.Repeat("~10:00,1\n", 2000)
	l.write("in/a", half+"~10:00,2\n"+half)
	l.once()
	l.write("in/a", half+"~10:00,3\n"+half)
	l.once()
	l.wantWarning("touched or rewritten")
}

func TestRewriteWithinTheSameSecond(t *testing.T) {
	for {
		l, second := newLake(t, copies), time.Now().Round(time.Second)
		put := func(text string) {
			l.write("in/a", text)
			check(os.Chtimes(l.path("in/a"), time.Time{}, second))
		}
		put("~10:00,1\n")
		if l.once(); time.Since(second) < 2*time.Second { // or else the machine was too slow to tell
			put("~10:00,2\n")
			l.wantError("the file was replaced")
			return
		}
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	l := newLake(t, copies)
	l.write("in/caf\xe9", "~10:00,1\n")
	l.write("in/caf\xe8", "~10:00,2\n")
	l.once()
	l.once()
	l.want("out", "10:00,1", "10:00,2")
}

func TestAnotherBranchOfAnIfIsRefused(t *testing.T) {
	l := newLake(t, `@other = EXTRACT n int FROM "/other/{*}" USING Extractors.Csv();
		IF FILE.EXISTS("/flag") THEN OUTPUT @other TO "/others/{*}.csv" USING Outputters.Csv(); END;`+copies)
	l.write("in/a", "~10:00,1\n")
	l.once()
	l.write("flag", "")
	l.wantError("the branch that an IF takes")
	l.want("out", "10:00,1")
}

func TestRenamedAndRemovedFiles(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/log", "~10:00,1\n")
	l.once()
	check(os.Rename(l.path("in/log"), l.path("in/log.1")))
	l.write("in/other", "~10:00,2\n")
	l.once()
	check(os.Rename(l.path("in/other"), l.path("away")))
	l.write("in/log", "~10:00,3\n")
	l.once()
	check(os.Rename(l.path("away"), l.path("in/other")))
	l.raw("in/half", "2024-03-01 10:00,4\n2024-")
	l.look()
	l.want("out", "10:00,1", "10:00,2", "10:00,3", "10:00,4")
	l.wantWarning("")
	check(os.Remove(l.path("in/half")))
	l.once()
	l.wantWarning("removed with 5 bytes")
}

func TestRotatedLogs(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/log", "~10:00,1\n")
	l.once()
	check(os.Rename(l.path("in/log"), l.path("in/log.1")))
	l.write("in/log", "~10:00,2\n")
	l.once()
	check(errors.Join(os.Rename(l.path("in/log.1"), l.path("in/log.2")), os.Rename(l.path("in/log"), l.path("in/log.1"))))
	l.write("in/log", "~10:00,3\n")
	l.once()
	l.want("out", "10:00,1", "10:00,2", "10:00,3")
}

// swapper replaces an input while the rows of another are read, after the stream has looked at both.
type swapper struct {
	format.Extractor
	swap func()
}

func (s swapper) Open(ctx context.Context, in *format.Input) (format.Reader, error) {
	s.swap()
	return s.Extractor.Open(ctx, in)
}

func TestFileReplacedDuringItsBatch(t *testing.T) {
	l := newLake(t, copies)
	swap := sync.OnceFunc(func() { l.write("in/b", "~10:00,2345\n") })
	for i, factory := range l.compiler.Extractors {
		l.compiler.Extractors[i].New = func(columns []format.Column, options format.Options) (format.Extractor, error) {
			extractor, err := factory.New(columns, options)
			return swapper{extractor, swap}, err
		}
	}
	l.compiler.Threads = 1
	l.write("in/a", "~10:00,1\n")
	l.write("in/b", "~10:00,9\n")
	l.once()
	l.want("out", "10:00,1", "10:00,2345")
}

func TestRejectsGetAFileForEachBatch(t *testing.T) {
	l := newLake(t, strings.Replace(copies, "Csv()", `Csv(rejects: "/bad/rows.csv")`, 1))
	for _, rows := range []string{"~10:00,1\nx\n", "~10:00,2\n", "y\n"} {
		l.append("in/a", rows)
		l.once()
	}
	l.want("out", "10:00,1", "10:00,2")
	if bad := l.rows("bad"); len(bad) != 4 || !strings.Contains(bad[0], `in/a",2,`) || !strings.Contains(bad[1], `in/a",4,`) {
		t.Errorf("the rejects are %q", bad)
	}
}

func TestFileFiltersKeepFilesClosed(t *testing.T) {
	l := newLake(t, strings.NewReplacer(`n int`, `n int, name string`, `/in/{*}`, `/in/{name}`, `n >= 0`, `name != "junk"`).Replace(sums))
	l.write("in/junk", "no rows at all\n")
	l.write("in/a", "~10:00,1\n~11:00,2\n")
	l.once()
	l.want("out", "10:00,1")
}

func TestOwnOutputIsNoInput(t *testing.T) {
	l := newLake(t, strings.Replace(copies, "/out/", "/in/", 1))
	l.write("in/a", "~10:00,1\n")
	l.once()
	l.wantError("which it wrote itself")
}

func TestOldFileThatStillHasAWriter(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems do not tell of writers")
	}
	l := newLake(t, copies)
	l.write("in/a", "~10:00,1\n~10:01,2")
	l.write("in/b", "~10:02,3\n")
	writer := l.open("in/a", os.O_APPEND)
	defer writer.Close()
	if batch := l.once(); batch.Files != 2 || batch.Waiting != 1 {
		t.Errorf("got %+v", batch)
	}
	l.want("out", "10:00,1", "10:02,3")
}
