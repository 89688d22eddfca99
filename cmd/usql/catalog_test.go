//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// with returns the same data root with another script.
func (l lake) with(script string) lake {
	l.script = newLake(l.t, script).script
	return l
}

func (l lake) run() {
	l.t.Helper()
	l.wait(l.start("run"), 0, "")
}

func (l lake) tableFiles() int { return len(must(filepath.Glob(l.root + "/.usql/catalog/data/*/*"))) }

func TestEightProcessesInsertAtOnce(t *testing.T) {
	const processes, rounds = 8, 5
	l := newLake(t, "CREATE TABLE T (n int, INDEX i CLUSTERED (n) DISTRIBUTED BY HASH (n));")
	l.run()
	insert, want := l.with("DECLARE EXTERNAL @n = 0; INSERT INTO T VALUES (@n), (@n + 1);"), ""
	for round := range rounds {
		var running []*exec.Cmd
		for i := range processes {
			n := 2 * (round*processes + i)
			running, want = append(running, insert.start("run", "--param", fmt.Sprint("n=", n))), want+fmt.Sprintf("%d\r\n%d\r\n", n, n+1)
		}
		for _, command := range running {
			l.wait(command, 0, "")
		}
	}
	l.with(`@t = SELECT n FROM T; OUTPUT @t TO "/t.csv" ORDER BY n USING Outputters.Csv();`).run()
	if got := l.read("t.csv"); got != want {
		t.Errorf("the table has %q", got)
	}
}

func TestFilesStayUntilTheirReaderDies(t *testing.T) {
	l := newLake(t, `CREATE TABLE T (n int);
		@in = EXTRACT n int FROM "/in.csv" USING Extractors.Csv(); INSERT INTO T SELECT n FROM @in;`)
	l.write("in.csv", strings.Repeat("1\n", 10_000))
	l.run()
	reader := l.with(`@n = SELECT COUNT(*) AS n FROM T AS a CROSS JOIN T AS b CROSS JOIN T AS c WHERE a.n + b.n > c.n;
		OUTPUT @n TO "/n.csv" USING Outputters.Csv();`).start("run", "--threads", "1")
	l.await(".usql/run-*.holds")
	time.Sleep(200 * time.Millisecond) // into the work
	drop := l.with("DROP TABLE IF EXISTS T;")
	if drop.run(); l.tableFiles() != 1 {
		t.Error("the reader lost its file")
	}
	check(reader.Process.Kill())
	l.wait(reader, -1, "")
	if drop.run(); l.tableFiles() != 0 {
		t.Error("the file outlived its reader")
	}
}
