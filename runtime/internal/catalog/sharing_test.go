package catalog_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	parquetextractors "github.com/usql/usql/extractors/parquet"
	model "github.com/usql/usql/lang/catalog"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog/catalogtest"
)

var options = engine.Options{
	Extractors: parquetextractors.Factories(),
	Outputters: slices.Concat(parquetoutputters.Factories(), textoutputters.Factories()),
	Stress:     engine.Stress{CheckPlans: true},
}

// interlude is an outputter that does something before it starts its file.
type interlude struct {
	format.Outputter
	do func()
}

func (i interlude) Create(ctx context.Context, path string, to io.Writer) (format.Writer, error) {
	i.do()
	return i.Outputter.Create(ctx, path, to)
}

// overtaken runs a script, and after it has started but before it reads anything, the whole of another.
func overtaken(l catalogtest.Lake, script, other string) error {
	slow, parquet := l, parquetoutputters.Factories()[0]
	slow.Options.Outputters = append(slices.Clone(options.Outputters), format.Factory[format.Outputter]{
		Name: "Test.Interlude",
		New: func(columns []format.Column, given format.Options) (format.Outputter, error) {
			outputter, err := parquet.New(columns, given)
			return interlude{outputter, func() {
				if _, err := l.TryIn(l.Open(), other); err != nil {
					l.Errorf("%s: %v", other, err)
				}
			}}, err
		},
	})
	_, err := slow.TryIn(l.Open(), `@first = SELECT * FROM (VALUES (0)) AS v(n); OUTPUT @first TO "/first" USING Test.Interlude();`+script)
	return err
}

const twoTables = `
CREATE TABLE T (n int); INSERT INTO T VALUES (1), (2);
CREATE TABLE U (n int);
CREATE DATABASE D;`

func TestTwoWriters(t *testing.T) {
	const insert, reload = "INSERT INTO T VALUES (3);", "TRUNCATE TABLE U; INSERT INTO U VALUES (5);"
	start := catalogtest.New(t, options, twoTables)
	for _, c := range []struct{ first, second, conflict, query, rows string }{
		{insert, "INSERT INTO T VALUES (4);", "", "T", "1 2 3 4"},
		{"TRUNCATE TABLE T;", insert, "", "T", "3"},
		{"DELETE FROM T WHERE n == 1;", insert, "", "T", "2 3"},
		{"DROP TABLE U;", insert, "", "T", "1 2 3"},
		{insert, "CREATE TABLE V (n int); INSERT INTO V VALUES (9);", "", "V", "9"},
		{"CREATE TABLE D.dbo.A (n int); INSERT INTO D.dbo.A VALUES (9);", "CREATE TABLE D.dbo.B (n int);", "", "D.dbo.A", "9"},
		{insert, "DELETE FROM T WHERE n == 1;", "changed the rows of the table master.dbo.T", "T", "1 2 3"},
		{"UPDATE T SET n = n + 10;", "UPDATE T SET n = n + 100;", "changed the rows", "T", "11 12"},
		{insert, "INSERT INTO U SELECT n FROM T;", "changed the rows", "U", ""},
		{insert, "DROP TABLE T;", "changed the rows", "T", "1 2 3"},
		{reload, reload, "changed the rows of the table master.dbo.U", "U", "5"},
		{"DROP TABLE T;", insert, "dropped the table", "U", ""},
		{"DROP TABLE T; CREATE TABLE T (n int);", insert, "replaced the table", "T", ""},
		{"ALTER TABLE T ADD COLUMN m int;", insert, "altered the table", "T", "1,0 2,0"},
		{"CREATE TABLE V (n int);", "CREATE TABLE V (m int); INSERT INTO V VALUES (9);", "created the table", "V", ""},
		{"CREATE TABLE D.dbo.A (n int);", "DROP DATABASE D;", "something in D.dbo", "D.dbo.A", ""},
		{"DROP DATABASE D;", "CREATE TABLE D.dbo.A (n int);", "dropped the database D", "U", ""},
	} {
		t.Run(c.first+c.second, func(t *testing.T) {
			t.Parallel()
			l := start.Copy(t)
			err := overtaken(l, c.second, c.first)
			if (err != nil) != (c.conflict != "") || !strings.Contains(fmt.Sprint(err), c.conflict) {
				t.Errorf("got %v, want %q", err, c.conflict)
			}
			if _, missing := os.Stat(l.Root + "/first"); (missing != nil) != (err != nil) {
				t.Errorf("the output does not fit the error %v", err)
			}
			l.Want("SELECT * FROM "+c.query, c.rows)
			l.WantTidy()
		})
	}
}

const copyT = `@t = SELECT n FROM T; OUTPUT @t TO "/t.csv" USING Outputters.Csv();`

func TestReaderKeepsItsVersion(t *testing.T) {
	for _, other := range []string{"DROP TABLE T;", "DELETE FROM T WHERE n == 1;", "TRUNCATE TABLE T; INSERT INTO T VALUES (3);"} {
		l := catalogtest.New(t, options, catalogtest.Filler("F")+twoTables)
		l.Check(overtaken(l, copyT, other))
		if got := l.Read("t.csv"); got != "1 2" {
			t.Errorf("during %s it read %q", other, got)
		}
		l.WantTidy()
	}
}

func TestJobFollowsAChangeBeforeItRuns(t *testing.T) {
	l := catalogtest.New(t, options, twoTables)
	job, err := l.Compile(l.Open(), copyT+"INSERT INTO U SELECT n FROM T;")
	l.Check(err)
	l.Run("TRUNCATE TABLE T; INSERT INTO T VALUES (3);")
	for range 2 {
		_, err = job.Run(t.Context())
		l.Check(err)
	}
	l.Want("SELECT n FROM U", "3 3")
	l.WantTidy()
}

func TestReadingStartsAgainIfItsPagesGo(t *testing.T) {
	l, calls := catalogtest.New(t, options, catalogtest.Filler("F")+twoTables), 0
	var table *model.Object
	l.Check(engine.ReadCatalog(t.Context(), l.Open(), func(c engine.Catalog) (err error) {
		if _, err := c.Get(model.Name{Database: "D"}); err != nil {
			return err
		}
		if calls++; calls == 1 {
			l.Run("ALTER TABLE T ADD COLUMN m int;")
		}
		table, err = c.Get(model.Name{Database: "master", Schema: "dbo", Object: "T"})
		return err
	}))
	if calls != 2 || len(table.Columns) != 2 {
		t.Errorf("%d calls found %d columns", calls, len(table.Columns))
	}
}

// Each commit moves a row between two tables, and removes the files that they had.
func TestReadersSeeOneVersionAmongWriters(t *testing.T) {
	l := catalogtest.New(t, options, catalogtest.Filler("F")+twoTables)
	var all sync.WaitGroup
	all.Go(func() {
		for range 30 {
			if _, err := l.TryIn(l.Open(), `@t = SELECT n FROM T; @u = SELECT n FROM U; TRUNCATE TABLE T; TRUNCATE TABLE U;
				INSERT INTO T SELECT n FROM @u; INSERT INTO U SELECT n FROM @t;`); err != nil {
				t.Error(err)
			}
		}
	})
	for reader := range 3 {
		all.Go(func() {
			for range 30 {
				name := fmt.Sprint("sum", reader)
				_, err := l.TryIn(l.Open(), `@all = SELECT n FROM T UNION ALL SELECT n FROM U; OUTPUT @all TO "`+name+`" USING Outputters.Csv();`)
				if err != nil || l.Read(name) != "1 2" {
					t.Errorf("a reader got %v, or the wrong rows", err)
				}
			}
		})
	}
	all.Wait()
	l.Want("SELECT n FROM T", "1 2")
	l.WantTidy()
}
