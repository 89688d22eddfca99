package database_test

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/database"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
)

// useCluster has scripts run as tasks, some of them twice.
func (l *lake) useCluster() *clustertest.Cluster {
	options := engine.Options{Extractors: l.options.Extractors, Outputters: l.options.Outputters}
	host := engine.TaskHost{Options: func([]byte) (engine.Options, error) { return options, nil }}
	spread := &clustertest.Cluster{
		Capacity: cluster.Capacity{Slots: 3, TaskBytes: 128 << 10, Connections: 3, Local: true},
		Task: func(ctx context.Context, in io.Reader, out io.Writer) error {
			return engine.RunTask(ctx, host, in, out)
		},
	}
	l.options.Cluster = spread
	return spread
}

// watchDriver sets driverMoved if the driver reads or encodes rows. It follows useCluster.
func (l *lake) watchDriver() {
	l.options.Extractors = wrapped(l.options.Extractors, func(in *database.Input) format.Extractor { return watchedInput{in, l} })
	l.options.Outputters = wrapped(l.options.Outputters, func(o *database.Output) format.Outputter { return watchedOutput{o, l} })
}

func wrapped[T, Own any](factories []format.Factory[T], wrap func(Own) T) []format.Factory[T] {
	factories = slices.Clone(factories)
	for i, factory := range factories {
		factories[i].New = func(columns []format.Column, options format.Options) (T, error) {
			made, err := factory.New(columns, options)
			if own, ok := any(made).(Own); ok {
				made = wrap(own)
			}
			return made, err
		}
	}
	return factories
}

type watchedInput struct {
	*database.Input
	lake *lake
}

func (b watchedInput) Split(ctx context.Context, from *format.Input) (format.Parts, error) {
	b.lake.driverMoved.Store(true)
	return b.Input.Split(ctx, from)
}

type watchedOutput struct {
	*database.Output
	lake *lake
}

func (b watchedOutput) NewEncoder() format.Encoder {
	b.lake.driverMoved.Store(true)
	return b.Output.NewEncoder()
}

func TestAClusterMovesEachRowOnce(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		const totals = "SELECT COUNT(*), COUNT(DISTINCT n), MAX(n) FROM "
		tasks := 0
		l.useCluster().Watch = func(wave cluster.Wave, _ []int) { tasks = max(tasks, len(wave.Tasks)) }
		l.numbers(40_000, "")
		result := l.mustRun(readNumbers + `OUTPUT @n TO "t" APPENDING;`)
		if l.expect("the load", l.query(totals+"t"), "40000,40000,39999"); tasks < 4 || result.Written.Rows != 40_000 {
			t.Errorf("%d tasks wrote %v", tasks, result.Written)
		}
		tasks = 0
		result = l.mustRun(`@t = EXTRACT n int, s string FROM "t" READING; OUTPUT (SELECT n + 1 AS n, s FROM @t) TO "t" REPLACING;`)
		if l.expect("the update", l.query(totals+"t"), "40000,40000,40000"); tasks < 4 || result.Read.Rows != 40_000 {
			t.Errorf("%d tasks read %v", tasks, result.Read)
		}
		_, err := l.run(t.Context(), readNumbers+`OUTPUT @n TO "t" APPENDING; OUTPUT (SELECT 1 / (n - 39000) AS x FROM @n) SHOWN;`)
		if l.expect("a failed load", l.query(totals+"t"), "40000,40000,40000"); err == nil || !strings.Contains(err.Error(), "zero") {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestAClusterSamplesTheRowsThatOneMachineDoes(t *testing.T) {
	eachDatabase(t, func(t *testing.T, l *lake) {
		l.numbers(40_000, "")
		l.mustRun(readNumbers + `OUTPUT @n TO "t" APPENDING;`)
		sample := func() string {
			l.mustRun(`@t = EXTRACT n int, s string FROM "t" READING; @s = SELECT * FROM @t WHERE n % 7 > 0 SAMPLE UNIFORM (0.1); OUTPUT @s TO "u" REPLACING;`)
			return l.query("SELECT COUNT(*), SUM(n) FROM u")
		}
		want := sample()
		l.useCluster()
		if l.expect("the sample", sample(), want); len(want) != len("3400,68000000") {
			t.Errorf("the sample's count and sum are %s", want)
		}
	})
}
