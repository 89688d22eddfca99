package spread_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/cluster"
	"github.com/usql/usql/runtime/cluster/clustertest"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// everyOutput writes under PLACE in each of the ways in which that work is divided.
const everyOutput = readRows + `@p = SELECT id, s, k % 3 AS part, (k % 2 == 0 ? "nested" : "other") AS folder FROM @r;
	@late = SELECT * FROM @r WHERE id > 19000; @none = SELECT * FROM @r WHERE id < 0; @nowhere = SELECT * FROM @p WHERE id < 0;
	OUTPUT @late TO "PLACE/late.csv" USING Outputters.Csv(outputHeader: true, encoding: Encoding.Unicode);
	OUTPUT @late TO "PLACE/late.csv.gz" ORDER BY s USING Outputters.Csv(outputHeader: true);
	OUTPUT @none TO "PLACE/header.csv.gz" USING Outputters.Csv(outputHeader: true);
	OUTPUT @none TO "PLACE/none.csv" USING Outputters.Csv();
	OUTPUT @none TO "PLACE/none.csv.zst" USING Outputters.Csv();
	OUTPUT (SELECT s FROM @late) TO "PLACE/new/a.xml" USING new Microsoft.Analytics.Samples.Formats.Xml.XmlOutputter("row");
	OUTPUT @late TO "PLACE/a.json" USING Outputters.Json(array: true);
	OUTPUT @r TO "PLACE/a.parquet" USING Outputters.Parquet(rowGroupRows: 3000);
	OUTPUT @r TO "PLACE/a.avro" USING Outputters.Avro();
	OUTPUT @p TO "PLACE/{part}.csv" ORDER BY s USING Outputters.Csv(outputHeader: true);
	OUTPUT @p TO "PLACE/..{part}.json.gz" USING Outputters.Json(array: true);
	OUTPUT @p TO "/{folder}/{part}.tsv" USING Outputters.Tsv(outputHeader: true);
	OUTPUT @nowhere TO "PLACE/none/{part}.csv" USING Outputters.Csv(outputHeader: true);`

// takeFiles returns and removes all files under a folder but the input, usql's own included.
func takeFiles(folder string) map[string]string {
	files := map[string]string{}
	check(filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "in.csv" {
			return err
		}
		files[name] = string(must(os.ReadFile(name)))
		return os.Remove(name)
	}))
	return files
}

// sameFiles runs everyOutput in a data root whose files and mounts are all under a folder.
func sameFiles(t *testing.T, folder string, config storage.Config, place string) {
	check(os.WriteFile(filepath.Join(config.DataRoot, "in.csv"), []byte(rows(20_000, anyKey)), 0o666))
	run := func(on cluster.Cluster) map[string]string {
		root, options := must(config.Open(t.Context())), must(formats(nil))
		options.Cluster = on
		script := engine.Script{Name: "a.usql", Text: []byte(strings.ReplaceAll(everyOutput, "PLACE", place))}
		must(must(engine.Compile(t.Context(), root, script, options)).Run(t.Context()))
		check(root.Close())
		return takeFiles(folder)
	}
	want, got := run(nil), run(&clustertest.Cluster{Capacity: cluster.Capacity{Slots: 2, TaskBytes: 128 << 10}, Task: task})
	if names := slices.Sorted(maps.Keys(got)); len(want) != 21 || fmt.Sprint(names) != fmt.Sprint(slices.Sorted(maps.Keys(want))) {
		t.Errorf("the cluster left %v, and one machine %d files", names, len(want))
	}
	for name := range want {
		if got[name] != want[name] {
			t.Errorf("%s has %.80q, and on one machine %.80q", name, got[name], want[name])
		}
	}
}

func TestOutputsUnderAMount(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	config := storage.Config{DataRoot: filepath.Join(folder, "root"), Mounts: map[string]string{"D:": filepath.Join(folder, "drive")}}
	check(os.Mkdir(config.DataRoot, 0o777))
	check(os.Mkdir(config.Mounts["D:"], 0o777))
	sameFiles(t, folder, config, "D:/files")
}
