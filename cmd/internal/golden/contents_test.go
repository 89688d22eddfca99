package golden

import (
	"archive/zip"
	"bytes"
	"os"
	"testing"
)

func zipped(t *testing.T, method uint16, text string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.CreateHeader(&zip.FileHeader{Name: "sheet.xml", Method: method})
	if err == nil {
		_, err = part.Write([]byte(text))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("cannot make a zip file", err)
	}
	return file.Bytes()
}

func TestWorkbooksAreComparedUnpacked(t *testing.T) {
	want := zipped(t, zip.Store, "<v>1</v>")
	if !sameContents(t.Context(), want, zipped(t, zip.Deflate, "<v>1</v>")) {
		t.Error("the packing counts")
	}
	if sameContents(t.Context(), want, zipped(t, zip.Store, "<v>2</v>")) {
		t.Error("the contents do not count")
	}
}

// TestExpectedBinaryFilesCanBeDescribed keeps a new version of a compressor from failing their cases.
func TestExpectedBinaryFilesCanBeDescribed(t *testing.T) {
	names := []string{
		"avro-output/expected/all.avro", "avro-output/expected/empty.avro", "avro-output/expected/null.avro",
		"avro-output/expected/snappy.avro", "avro-output/expected/zstandard.avro", "excel-output/expected/all.xlsx",
		"parquet-output-column-options/expected/rows.parquet", "parquet-output-exact/expected/rows.parquet",
		"parquet-output-late-values/expected/rows.parquet", "parquet-output-no-rows/expected/rows.parquet",
		"parquet-output-file-set/expected/a.parquet", "parquet-output-file-set/expected/b.parquet",
	}
	var files [][]byte
	for _, name := range names {
		data, err := os.ReadFile("../../../testdata/cases/formats/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, data)
	}
	for i, want := range files {
		for j, got := range files {
			if same := sameContents(t.Context(), want, got); same != (i == j) {
				t.Errorf("%s against %s: the same is %t", names[i], names[j], same)
			}
		}
	}
}
