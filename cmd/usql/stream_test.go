//go:build unix

package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const windowsOfClicks = `DECLARE EXTERNAL @to = "stream";
DECLARE @size = TimeSpan.FromMinutes(10);
@e = EXTRACT t DateTime, page string, n int FROM "/in-{*}.csv" USING Extractors.Csv();
@w = SELECT Window.Tumble(t, @size) AS start, page, COUNT(*) AS clicks, COUNT(DISTINCT n) AS users, SUM(n) AS total, ANY_VALUE(n) AS first
     FROM @e WHERE page != "end" GROUP BY Window.Tumble(t, @size), page;
OUTPUT @w TO "/" + @to + "/{*}.csv" USING Outputters.Csv();
IF @to == "stream" THEN
	CREATE TABLE IF NOT EXISTS Windows(start DateTime, page string, clicks long?, users long?, total long?, first int,
		INDEX byStart CLUSTERED(start) DISTRIBUTED BY HASH(start));
	INSERT INTO Windows SELECT * FROM @w;
ELSE
	OUTPUT Windows TO "/table/all.csv" USING Outputters.Csv();
END;`

var streamArguments = []string{"--checkpoint", "clicks", "--watermark", "t=5m", "--interval", "1ms"}

// startStream returns a running stream, and the lines in which it reports its batches.
func (l lake) startStream() (*exec.Cmd, *bufio.Scanner) {
	command := l.command("stream", streamArguments...)
	batches := bufio.NewScanner(must(command.StdoutPipe()))
	check(command.Start())
	return command, batches
}

// lines returns those of all files in a folder, sorted.
func (l lake) lines(folder string) (lines []string) {
	for _, entry := range must(os.ReadDir(filepath.Join(l.root, folder))) {
		lines = slices.AppendSeq(lines, strings.Lines(l.read(folder+"/"+entry.Name())))
	}
	slices.Sort(lines)
	return lines
}

// TestKilledStream keeps a stream busy with a file that grows, so that most kills land within a batch.
func TestKilledStream(t *testing.T) {
	l, dice, now := newLake(t, windowsOfClicks), rand.New(rand.NewPCG(1, 2)), time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	addRows := func(to *os.File) {
		var text []byte
		for range 20 {
			now = now.Add(3 * time.Second)
			text = now.Add(-time.Duration(dice.IntN(300))*time.Second).AppendFormat(text, time.DateTime)
			text = fmt.Appendf(text, ",%c,%d\n", 'a'+dice.IntN(3), dice.IntN(50))
		}
		must(to.Write(text))
	}
	within := 0
	for round := range 50 {
		file := must(os.Create(fmt.Sprintf("%s/in-%02d.csv", l.root, round)))
		addRows(file)
		command, batches := l.startStream()
		if round%5 > 0 { // the others may die while they recover
			batches.Scan()
		}
		for range dice.IntN(40) {
			addRows(file)
			time.Sleep(time.Duration(dice.IntN(1000)) * time.Microsecond)
		}
		check(command.Process.Kill())
		l.wait(command, -1, "")
		check(file.Close())
		within += min(1, len(must(filepath.Glob(l.root+"/.usql/run-*"))))
	}
	l.write("in-99.csv", "2025-01-01,end,0\n")
	l.wait(l.start("stream", append(streamArguments, "--once")...), 0, "")
	l.wait(l.start("run", "--param", "to=batch"), 0, "")
	want := l.lines("batch")
	t.Logf("%d kills left a batch unfinished, and there are %d rows", within, len(want))
	for _, folder := range []string{"stream", "table"} {
		if got := l.lines(folder); len(want) < 100 || !slices.Equal(got, want) {
			t.Errorf("the %d rows in %s differ from the %d of one run", len(got), folder, len(want))
		}
	}
}

func TestStreamExitCodes(t *testing.T) {
	l := newLake(t, windowsOfClicks)
	l.wait(l.start("stream"), 2, "--checkpoint")
	l.wait(l.start("stream", "--checkpoint", "../up"), 2, "needs a name of")
	l.wait(l.start("stream", "--checkpoint", "c", "--watermark", "t"), 2, "COLUMN=DELAY")
	l.wait(l.start("stream", append(streamArguments, "--late", "/late.csv")...), 2, "needs {*}")
	l.wait(l.start("stream", "--checkpoint", "c"), 1, "job.usql:5:")
	l.write("in-1.csv", "2024-03-01,a,1\n")
	command, batches := l.startStream()
	if !batches.Scan() || !strings.HasPrefix(batches.Text(), "Batch 1: read 1 row in 1 file, wrote 0 rows; watermark 2024-02-29 23:55:00, lag ") {
		t.Errorf("it said %q", batches.Text())
	}
	check(command.Process.Signal(syscall.SIGINT))
	l.wait(command, 130, "interrupted")
}
