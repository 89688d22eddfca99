// Gen writes the input files of the benchmark.
//
//	go run ./testdata/bench/gen --out DIR [--seed N] [--scale S] [table ...]
//
// A table's contents depend on the seed and the scale alone: all arithmetic is
// on integers, and every block of rows has a random stream of its own, so the
// number of cores and the choice of other tables change nothing.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	seed  = flag.Uint64("seed", 1, "random seed")
	scale = flag.Float64("scale", 1, "multiplies the number of rows")
	out   = flag.String("out", "", "folder to write to")
)

// scaled is the row count of a table that has n rows at scale 1.
func scaled(n int) int { return max(2000, int(float64(n)**scale)) }

func tables() map[string]func(string) error {
	const employeeHeader = "id,name,department,state,hired,salary"
	return map[string]func(string) error{
		"tiny.csv":      file("tiny", employeeHeader, ',', 100, employee),
		"employees.csv": file("employees", employeeHeader, ',', scaled(2_700_000), employee),
		"weblog.tsv":    file("weblog", "", '\t', weblogRows(), request),
		"weblog.tsv.gz": file("weblog", "", '\t', weblogRows(), request),
		"groups.csv":    file("groups", "id1,id2,id3,id4,id5,id6,v1,v2,v3", ',', groupRows(), group),
		"lineitem.csv":  file("lineitem", "orderkey,partkey,suppkey,linenumber,quantity,price,discount,tax,returnflag,linestatus,shipdate,commitdate,receiptdate,shipinstruct,shipmode,note", ',', scaled(1_700_000), lineItem),
		"sales.csv":     file("sales", "sale_id,sold_at,customer_id,product_id,store_id,quantity,amount,promo_id", ',', saleRows(), sale),
		"customers.csv": file("customers", "customer_id,name,email,address,country,segment,joined", ',', customerRows(), customer),
		"products.csv":  file("products", "product_id,name,category,brand,cost", ',', productRows, product),
		"stores.csv":    file("stores", "store_id,town,state,region,area", ',', storeRows, store),
		"shipments.csv": file("shipments", "sale_id,carrier,shipped,weight,freight", ',', saleRows()*5/6, shipment),
		"reviews.csv":   file("reviews", "review_id,product_id,stars,posted,author,title,body,votes", ',', scaled(520_000), review),
		"documents.tsv": file("documents", "", '\t', scaled(780_000), document),
		"events.jsonl":  file("events", "", ',', eventRows(), event),
		"trips.csv":     file("trips", "trip_id,pickup,dropoff,from_zone,to_zone,passengers,distance,payment,fare,tip", ',', tripRows(), trip),
		"measures.csv":  file("measures", "session,taken,latitude,longitude,height", ',', measureRows(), measure),
		"wide.csv":      file("wide", numbered(200), ',', scaled(120_000), cells(200, 0)),
		"sparse.csv":    file("sparse", numbered(24), ',', scaled(3_000_000), cells(24, 85)),
		"articles.tsv":  file("articles", "", '\t', scaled(130_000), article),
		"visits.csv":    file("visits", "visit_id,customer_id,page,millis", ',', scaled(7_000_000), visit),
		"sensors":       sensors,
	}
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "gen:", err)
	os.Exit(1)
}

func main() {
	flag.Parse()
	if *out == "" || !(*scale > 0) {
		fail(fmt.Errorf("usage: go run ./testdata/bench/gen --out DIR [--seed N] [--scale S] [table ...]"))
	}
	for d := 0; d < date(2026, 1, 1); d++ {
		dates = append(dates, epoch.AddDate(0, 0, d).Format("2006-01-02"))
	}
	words = invent("words", common, 120_000, func(s string) string { return s })
	surnames = invent("surnames", lastNames, 30_000, title)
	towns = invent("towns", nil, 3_000, strings.ToLower)

	all, names := tables(), flag.Args()
	if len(names) == 0 {
		for name := range all {
			names = append(names, name)
		}
		slices.Sort(names)
	}
	if err := os.MkdirAll(*out, 0o755); err != nil {
		fail(err)
	}
	for _, name := range names {
		write, ok := all[name]
		if !ok {
			fail(fmt.Errorf("no table named %s", name))
		}
		// A table appears under its own name only when it is complete.
		path := filepath.Join(*out, name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		os.RemoveAll(path + ".part")
		if err := write(path + ".part"); err != nil {
			fail(err)
		}
		if err := os.Rename(path+".part", path); err != nil {
			fail(err)
		}
	}
}
