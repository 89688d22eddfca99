package parquet_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/runtime/engine"
)

// peer returns a function that runs another program, or skips the test if a probe of it fails.
func peer(t *testing.T, program string, probe ...string) func(args ...string) string {
	need.Command(t, program, probe...)
	return func(args ...string) string {
		t.Helper()
		output, err := exec.Command(program, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
		return string(output)
	}
}

// TestPeers copies files that pyarrow and DuckDB wrote, and has both compare the copies with the originals.
func TestPeers(t *testing.T) {
	python, duckdb := peer(t, "python3", "-c", "import pyarrow"), peer(t, "duckdb", "--version")
	l := newLake(t)
	sql := func(statements string) string {
		return duckdb("-csv", "-noheader", "-c", strings.ReplaceAll(statements, "LAKE", string(l)))
	}
	python("../../testdata/peers/parquet_files.py", "write", string(l))
	sql(`COPY (FROM 'LAKE/plain.parquet') TO 'LAKE/duckdb1.parquet';
		COPY (FROM 'LAKE/plain.parquet') TO 'LAKE/duckdb2.parquet' (PARQUET_VERSION V2, COMPRESSION zstd)`)
	files, codecs := must(filepath.Glob(string(l)+"/*.parquet")), []string{"uncompressed", "snappy", "gzip", "brotli", "zstd"}
	var queries string
	for i, file := range files {
		name, codec := filepath.Base(file), codecs[i%len(codecs)]
		l.run(l.extract(name)+fmt.Sprintf(`OUTPUT @rows TO "/copies/%s" USING Outputters.Parquet(rowGroupRows: 700,
			columnOptions: "0~%[2]s, 4~%[2]s, 8:9.2~%[2]s, 9:18.4, 11:days, 12:milli, 17~%[2]s");`, name, codec), engine.Options{})
		if name == "int96.parquet" {
			continue // it has lost which column is UTC, and DuckDB cuts it to microseconds
		}
		const columns = "* REPLACE (list_sort(map_entries(c_map)) AS c_map, list_sort(map_entries(c_maps)) AS c_maps)"
		queries += fmt.Sprintf("SELECT count(*) FROM (SELECT %[1]s FROM 'LAKE/plain.parquet' INTERSECT SELECT %[1]s FROM 'LAKE/copies/%s');", columns, name)
	}
	if checked := strings.Fields(python("../../testdata/peers/parquet_files.py", "check", string(l))); len(checked) != 14 {
		t.Errorf("pyarrow checked only %v", checked)
	}
	if got := sql(queries); got != strings.Repeat("1500\n", len(files)-1) {
		t.Errorf("DuckDB finds these numbers of equal rows in %v:\n%s", files, got)
	}
	for _, name := range []string{"none.parquet", "delta.parquet", "second.parquet", "lz4.parquet"} {
		damage(t, l.get(name), 150) // with no checksums, so that the damage reaches the decoders
	}
}
