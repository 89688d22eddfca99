package stream_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/runtime/stream"
)

const folder = ".usql/streams/s/"

func TestChangedScriptIsRefused(t *testing.T) {
	const view = `DROP VIEW IF EXISTS V; CREATE VIEW V AS SELECT * FROM (VALUES (%d)) AS v(k);`
	script := `DECLARE EXTERNAL @least int = 0;` + events + `@j = SELECT * FROM @e CROSS JOIN V WHERE n >= @least; OUTPUT @j` + toOut
	l := newLake(t, script)
	l.batch(fmt.Sprintf(view, 7))
	l.write("in/a", "~10:00,1\n")
	l.once()
	l.script = "// A comment.\n" + strings.ReplaceAll(script, " FROM ", " /* here */\n\tFROM ")
	l.once()
	l.script = strings.Replace(script, ">=", ">", 1)
	l.wantError("has changed since the checkpoint s was made")
	l.script, l.compiler.Parameters = script, map[string]string{"least": "1"}
	l.wantError("has changed")
	l.compiler.Parameters = nil
	l.batch(fmt.Sprintf(view, 8))
	l.wantError("has changed")
	l.options.StartOver = true
	l.once()
	l.options.StartOver = false
	l.once()
	l.want("out", "10:00,1,7", "10:00,1,8")
}

func TestSecondProcessStopsTheFirst(t *testing.T) {
	first := newLake(t, sums)
	second := *first
	first.options.Once, first.options.Interval = false, time.Millisecond
	first.write("in/a", "~10:00,1\n")
	err := first.run(t.Context(), func(stream.Batch) {
		second.write("in/b", "~10:01,2\n~11:00,4\n")
		second.once()
	})
	if !errors.Is(err, stream.ErrOvertaken) {
		t.Errorf("the first ended with %v", err)
	}
	first.want("out", "10:00,3")
}

func TestOutputsOfALostCheckpointStay(t *testing.T) {
	l := newLake(t, copies)
	l.write("in/a", "~10:00,1\n")
	l.once()
	check(os.RemoveAll(l.path(folder)))
	l.wantError("would replace this file")
}

func TestCheckpointDoesNotGrow(t *testing.T) {
	const batches = 125
	l := newLake(t, sums)
	start := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	for i := range batches {
		l.write(fmt.Sprint("in/", i), start.Add(time.Duration(i)*10*time.Minute).Format(time.DateTime)+",1\n")
		if batch := l.once(); batch.Rows != 1 || batch.OpenWindows > 2 {
			t.Fatalf("got %+v", batch)
		}
	}
	names := must(os.ReadDir(l.path(folder)))
	last := string(must(os.ReadFile(l.path(folder + names[len(names)-1].Name()))))
	if len(names) > 30 || strings.Count(last, `"path"`) != 1 || len(l.rows("out")) != batches-2 {
		t.Errorf("there are %d files and %d windows, and the last manifest is %s", len(names), len(l.rows("out")), last)
	}
}

// frozen returns a stream as the release that brought format 1 left it. Never make those files again.
func frozen(t *testing.T) *lake {
	l := newLake(t, string(must(os.ReadFile("testdata/format1/job.usql"))))
	check(os.CopyFS(l.path("in"), os.DirFS("testdata/format1/in")))
	check(os.CopyFS(l.path(folder), os.DirFS("testdata/format1/checkpoint")))
	l.write("in/c.csv", "~10:03,z,9,3.000,6\n~11:00,end,0,0,0\n")
	return l
}

func TestFormat1StillOpens(t *testing.T) {
	l := frozen(t)
	if batch := l.once(); batch.Number != 3 || batch.Rows != 2 {
		t.Errorf("got %+v", batch)
	}
	// The window's rows are (y, 1, 1.50, 2), (x, 1, 2.5, 4) and (z, 9, 3.000, 6).
	l.want("out", "10:00,3,2,11,3,7.000,4,4,1,6,10:03,1.50,x,y,y x z,1=x 9=z")
}

func TestDamagedCheckpoints(t *testing.T) {
	for want, damage := range map[string]func(l *lake){
		"this usql knows only format 1":  func(l *lake) { l.write(folder+"000000000003.json", `{"version": 2, "batch": "new"}`) },
		"000000000002.json is not valid": func(l *lake) { l.write(folder+"000000000002.json", "{") },
		"000000000001.json is missing":   func(l *lake) { check(os.Remove(l.path(folder + "000000000001.json"))) },
		"is cut short":                   func(l *lake) { check(os.Truncate(l.path(folder+"000000000002.0.0.state"), 20)) },
		"does not match its checksum": func(l *lake) {
			file := l.open(folder+"000000000002.0.0.state", 0)
			must(file.WriteAt([]byte("junk"), 20))
			check(file.Close())
		},
	} {
		l := frozen(t)
		damage(l)
		l.wantError(want)
		l.options.StartOver = true
		if batch := l.once(); batch.Rows != 4 {
			t.Errorf("starting over gave %+v", batch)
		}
	}
}
