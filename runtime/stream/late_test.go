package stream_test

import (
	"strings"
	"testing"

	"github.com/usql/usql/outputters/parquet"
)

const (
	lateFolder = ".usql/streams/s/late"
	// The script does not use id.
	doubledSums = `@e = EXTRACT t DateTime, n int, id int FROM "/in/{*}" USING Extractors.Csv();
	@w = SELECT Window.Tumble(t, TimeSpan.FromMinutes(10)) AS start, SUM(2 * n) AS total FROM @e GROUP BY Window.Tumble(t, TimeSpan.FromMinutes(10));
	OUTPUT @w` + toOut
)

// closedAtTen returns a stream that has written the window of 10:00.
func closedAtTen(t *testing.T) *lake {
	l := newLake(t, doubledSums)
	l.write("in/a", "~10:01,1,1\n~10:16,2,2\n")
	l.once()
	l.want("out", "10:00,2")
	return l
}

func TestLateRowsAreKeptByDefault(t *testing.T) {
	l := closedAtTen(t)
	l.write("in/b", "~10:02,4,3\n~10:17,8,4\n")
	if got := l.once(); got.Rows != 2 || got.Written != 0 || !strings.Contains(got.String(), "1 late row (kept in "+lateFolder+"/s-0000000002.csv)") {
		t.Errorf("got %s", got)
	}
	l.write("in/c", "~10:26,16,5\n")
	if got := l.once(); got.LateFiles != "" {
		t.Errorf("got %s", got)
	}
	l.write("in/d", "~10:03,32,6\n")
	l.once()
	l.options.StartOver = true
	l.want("out", "10:00,2", "10:10,20")
	l.wantWarning("")
	l.once()
	l.want(lateFolder, `"t","n","id","window"`, `"t","n","id","window"`,
		"2024-03-01T10:02:00.0000000,4,3,2024-03-01T10:00:00.0000000", "2024-03-01T10:03:00.0000000,32,6,2024-03-01T10:00:00.0000000")
}

func TestKeepingLateRowsStopsNoStream(t *testing.T) {
	l := closedAtTen(t)
	l.write("in/b", "~10:02,4,3\n~10:26,8,none\n")
	l.once()
	l.wantWarning("only the columns that the script uses")
	l.want(lateFolder, `"expr","window"`, "8,2024-03-01T10:00:00.0000000")
	l.write("in/c", "~10:36,16,5\n~10:37,32,none\n")
	l.once()
	l.wantWarning("")
	l.want("out", "10:00,2", "10:10,4", "10:20,16")
	l.write("in/d", "~10:02,none,7\n")
	l.wantError("column n")
}

func TestLateRowsAreNeverDropped(t *testing.T) {
	l := newLake(t, strings.Replace(doubledSums, toOut, ` TO "/out/{*}.parquet" USING Outputters.Parquet();`, 1))
	l.compiler.Outputters = parquet.Factories()
	l.write("in/a", "~10:16,2,2\n")
	l.once()
	l.write("in/b", "~10:02,4,3\n")
	l.wantError("needs Outputters.Csv")
}

func TestUsedColumnsOfLateRowsHaveTheirNames(t *testing.T) {
	const start = ",2024-03-01T10:00:00.0000000"
	for total, want := range map[string][2]string{
		"SUM(n)":                  {`"n","window"`, "300"},
		"SUM(n) + VARP(n)":        {`"n","window"`, "300"},
		"SUM(n) + MAX(n)":         {`"n","window"`, "300"},
		"SUM(n) + MAX((byte)n)":   {`"n","expr","window"`, "300,44"},
		"MAX((int?)n) + SUM(n)":   {`"n","window"`, "300"},
		"SUM((int?)n) + COUNT(*)": {`"n","window"`, "300"},
	} {
		l := newLake(t, strings.Replace(doubledSums, "SUM(2 * n)", total, 1))
		l.write("in/a", "~10:16,2,2\n")
		l.once()
		l.write("in/b", "~10:02,300,3\n~10:17,8,none\n")
		l.once()
		l.want(lateFolder, want[0], want[1]+start)
	}
}

func TestABatchThatRunsAgainWarnsOnce(t *testing.T) {
	l := newLake(t, strings.Replace(doubledSums, "Extractors.Csv()", "Extractors.Csv(silent: true)", 1))
	l.write("in/a", "~10:16,2,2\n")
	l.once()
	l.write("in/b", "~10:02,4,3\nshort\n")
	if got := l.once(); got.LateRows != 1 {
		t.Errorf("got %s", got)
	}
	l.wantWarning("in/b")
}
