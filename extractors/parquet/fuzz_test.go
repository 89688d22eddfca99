package parquet_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/usql/usql/extractors/parquet"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/vector"
)

// FuzzFile reads a file with its own types, and one column with another type and a predicate.
func FuzzFile(f *testing.F) {
	paths := must(filepath.Glob("../../testdata/cases/formats/parquet-*/*/*.parquet"))
	if folder := f.TempDir(); flag.Lookup("test.fuzz").Value.String() != "" {
		check(exec.Command("python3", "../../testdata/peers/parquet_files.py", "seeds", folder).Run())
		paths = append(paths, must(filepath.Glob(folder+"/*"))...)
	}
	for i, path := range paths {
		f.Add(must(os.ReadFile(path)), uint8(i))
	}
	others := []*types.Type{types.String, types.Bytes, types.Double.OrNull(), types.Decimal.OrNull(), types.Short, types.Guid.OrNull(), types.DateTime.OrNull()}
	f.Fuzz(func(t *testing.T, file []byte, choice uint8) {
		scan := func(columns []format.Column, predicates ...format.Predicate) {
			in := input(file, len(columns))
			in.Predicates = predicates
			formattest.Scan(t, must(parquet.Factories()[0].New(columns, format.Options{})), in)
		}
		formattest.Frugal(t, 64<<20+2000*uint64(len(file)), func() {
			columns, _ := parquet.Columns(t.Context(), input(file, 0))
			if len(columns) == 0 {
				return
			}
			scan(columns)
			one := slices.Clone(columns[int(choice)%len(columns):][:1])
			one[0].Type = others[int(choice)%len(others)]
			zero := vector.New(one[0].Type)
			zero.Reset(1)
			scan(one, format.Predicate{Op: format.GreaterEqual, Values: []any{zero.Get(0)}})
		})
	})
}
