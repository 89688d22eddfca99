package database_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/usql/usql/runtime/database/databasetest"
)

const (
	benchRows   = 1_000_000
	orders      = "id long, customer int, product string, price decimal, weight double, placed DateTime"
	loadOrders  = `OUTPUT (EXTRACT ` + orders + ` FROM "/orders.csv" USING Extractors.Csv()) TO "orders" REPLACING;`
	countOrders = `OUTPUT (SELECT COUNT(*) AS n, SUM(id + customer) AS a, MAX(product) AS b, SUM(price) AS c, SUM(weight) AS d, MAX(placed) AS e
		FROM (EXTRACT ` + orders + ` FROM "orders" READING) AS o) SHOWN;`
)

func ordersLake(b *testing.B, db databasetest.Database) *lake {
	l, random := newLake(b, db), rand.New(rand.NewPCG(1, 2))
	l.options.Threads = 0
	var text []byte
	for id := range benchRows {
		placed := time.Unix(1_700_000_000+random.Int64N(30_000_000), 0).UTC().Format(time.DateTime)
		text = fmt.Appendf(text, "%d,%d,product number %d,%d.%02d,%.3f,%s\n",
			id, random.IntN(100_000), random.IntN(5000), random.IntN(1000), random.IntN(100), 50*random.Float64(), placed)
	}
	check(b, os.WriteFile(filepath.Join(l.folder, "orders.csv"), text, 0o666))
	return l
}

// BenchmarkAgainstPsql replaces a table's rows with those of one CSV file, by a
// script and by psql in turn, and reports the median of each.
func BenchmarkAgainstPsql(b *testing.B) {
	l := ordersLake(b, databasetest.Postgres(b))
	l.mustRun(loadOrders)
	const sums = "SELECT COUNT(*), SUM(hashtext(orders::text)) FROM orders"
	want := l.query(sums)
	loads := map[string]func(){
		"usql-s": func() { l.mustRun(loadOrders) },
		"psql-s": func() {
			psql := exec.Command("psql", l.URL, "-X1", "-v", "ON_ERROR_STOP=1", "-c", "TRUNCATE orders", "-c", `\copy orders FROM 'orders.csv' CSV`)
			psql.Dir = l.folder
			check(b, psql.Run())
		},
	}
	seconds := map[string][]float64{}
	for b.Loop() {
		for name, load := range loads {
			start := time.Now()
			load()
			seconds[name] = append(seconds[name], time.Since(start).Seconds())
			l.expect(name, l.query(sums), want)
		}
	}
	for name, times := range seconds {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2], name)
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkMillionRows writes a new table in each database, and reads it.
func BenchmarkMillionRows(b *testing.B) {
	for kind, open := range databases {
		b.Run(kind, func(b *testing.B) {
			l := ordersLake(b, open(b))
			var writing, reading time.Duration
			for b.Loop() {
				l.exec("DROP TABLE IF EXISTS orders")
				start := time.Now()
				l.mustRun(loadOrders)
				loaded := time.Now()
				l.mustRun(countOrders)
				writing, reading = writing+loaded.Sub(start), reading+time.Since(loaded)
			}
			b.ReportMetric(writing.Seconds()/float64(b.N), "write-s")
			b.ReportMetric(reading.Seconds()/float64(b.N), "read-s")
			b.ReportMetric(0, "ns/op")
		})
	}
}
