package cli

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/internal/need"
)

const formatCases = repository + "/testdata/cases/formats"

// TestAvroAndExcelWithPython has fastavro and openpyxl write the cases' inputs
// afresh, and read the outputs that the cases expect of us.
func TestAvroAndExcelWithPython(t *testing.T) {
	need.Command(t, "python3", "-c", "import fastavro, openpyxl, cramjam, zstandard")
	folder := t.TempDir()
	check(os.CopyFS(folder, os.DirFS(formatCases)))
	for _, step := range []string{"write", "check"} {
		if out, err := exec.Command("python3", repository+"/testdata/peers/avro_excel.py", step, folder).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", step, err, out)
		}
	}
	runCases(t, slices.DeleteFunc(must(golden.Find(folder)), func(c golden.Case) bool {
		return !strings.HasPrefix(c.Name, "avro-") && !strings.HasPrefix(c.Name, "excel-")
	}))
}

func copyTo(columns, from, extractor, to, outputter string) string {
	return fmt.Sprintf("@rows = EXTRACT %s FROM %q USING %s;\nOUTPUT @rows TO %q USING %s;", columns, from, extractor, to, outputter)
}

// TestManyRowsSurvive fills many blocks and batches. The last row alone needs the widest scale and the finest time.
func TestManyRowsSurvive(t *testing.T) {
	const columns, rows = "n int, text string, price decimal, at DateTime", 30_000
	var in, want strings.Builder
	for i := range rows {
		text := fmt.Sprintf("%d _x0041_ _x0041\x01 <&> \r\n 😀 %s", i, strings.Repeat("é", i%50))
		fmt.Fprintf(&in, "%d,\"%s\",%d.125,2021-03-04T05:%02d:07.%03d0000\r\n", i, text, i-100, i%60, i%1000)
	}
	in.WriteString("-1,\"\",0.0001,2021-03-04T05:06:07.1234567\r\n")
	want.WriteString(strings.ReplaceAll(in.String(), ".125,", ".1250,"))
	enter(t, map[string]string{"in.csv": in.String()})
	for name, want := range map[string]string{"Avro": want.String(), "Excel": in.String()} {
		check(os.WriteFile("write.usql", []byte(copyTo(columns, "/in.csv", "Extractors.Csv()", "/rows", "Outputters."+name+"()")), 0o666))
		check(os.WriteFile("read.usql", []byte(copyTo(columns, "/rows", "Extractors."+name+"()", "/out.csv", "Outputters.Csv()")), 0o666))
		usql(t, "run write.usql --threads 4", exitSuccess)
		usql(t, "run read.usql --threads 4", exitSuccess)
		if got := string(must(os.ReadFile("out.csv"))); got != want {
			t.Errorf("%s changed the rows, which start %.300q", name, got)
		}
	}
}

func TestExcelRowLimit(t *testing.T) {
	enter(t, map[string]string{
		"in.csv":   strings.Repeat("\n", 1<<20),
		"job.usql": copyTo("n int?", "/in.csv", "Extractors.Csv()", "/out.xlsx", "Outputters.Excel(outputHeader: true)"),
	})
	usql(t, "run job.usql", exitScript, "out.xlsx", "more rows than the 1048576")
}

// TestDamagedAvroAndExcel cuts files short and changes their bytes. No such file may be blamed on anything else.
func TestDamagedAvroAndExcel(t *testing.T) {
	for _, c := range []struct {
		file string
		step int
	}{{"avro-nested/input/nested.avro", 3}, {"avro-types/input/all.avro", 7}, {"avro-codecs/input/snappy.avro", 3}, {"excel-types/input/1904.xlsx", 41}} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			data := must(os.ReadFile(formatCases + "/" + c.file))
			enter(t, map[string]string{"in": string(data)})
			check(os.WriteFile("job.usql", []byte(usql(t, "preview in --statement", exitSuccess)+countRows), 0o666))
			for i := len(data) - 1; i >= 0; i -= c.step {
				changed := bytes.Clone(data)
				changed[i] ^= byte(1 + i*37%255)
				for _, damaged := range [][]byte{data[:i], changed} {
					check(os.WriteFile("in", damaged, 0o666))
					var said strings.Builder
					if code := execute(t.Context(), []string{"preview", "in"}, &strings.Builder{}, &said); code != exitSuccess && (code != exitScript || !strings.HasPrefix(said.String(), "in")) {
						t.Fatalf("damage at byte %d: exit %d: %s", i, code, &said)
					}
				}
			}
			check(os.WriteFile("in", data[:len(data)-1], 0o666))
			usql(t, "run job.usql", exitScript, "in: error:", "corrupt or truncated")
		})
	}
}

func avroFile(fieldType string, count int64, block string) string {
	file := binary.AppendVarint([]byte("Obj\x01"), 1)
	for _, text := range []string{"avro.schema", `{"type": "record", "name": "R", "fields": [{"name": "a", "type": ` + fieldType + `}]}`} {
		file = append(binary.AppendVarint(file, int64(len(text))), text...)
	}
	const marker = "0123456789abcdef"
	file = binary.AppendVarint(binary.AppendVarint(append(file, "\x00"+marker...), count), int64(len(block)))
	return string(file) + block + marker
}

func TestAvroValuesThatDoNotFit(t *testing.T) {
	long := func(n int64) string { return string(binary.AppendVarint(nil, n)) }
	for _, c := range []struct{ column, file, want string }{
		{"string", avroFile(`"null"`, 1<<60, ""), "more values than its bytes can hold"},
		{"SQL.ARRAY<int?>", avroFile(`{"type": "array", "items": "null"}`, 1, long(1<<40)), "more items than its bytes can hold"},
		{"string", avroFile(`["null", "R"]`, 1, strings.Repeat("\x02", 1000)+"\x00"), "nested deeper than the limit"},
		{"string", avroFile(`"string"`, 1, long(1<<40)), "runs past the end"},
		{"string", avroFile(`"bytes"`, 1, "\x02\xff"), "not valid UTF-8"},
		{"int", avroFile(`"int"`, 1, "\x02\x02"), "bytes follow its last record"},
		{"int", avroFile(`"long"`, 1, long(1<<31)), "2147483648 is outside the range of int"},
		{"ulong", avroFile(`"long"`, 1, long(-1)), "-1 is outside the range of ulong"},
		{"double", avroFile(`"long"`, 1, long(1<<53+1)), "would be rounded"},
		{"float", avroFile(`"double"`, 0, ""), "an Avro double cannot be read as float"},
		{"DateTime", avroFile(`{"type": "long", "logicalType": "timestamp-nanos"}`, 1, long(1)), "finer than the 100 ns"},
		{"DateTime", avroFile(`{"type": "long", "logicalType": "timestamp-millis"}`, 1, long(1<<62)), "outside the years 1 to 9999"},
		{"decimal", avroFile(`{"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 30}`, 1, "\x02\x01"), "more digits than decimal holds"},
	} {
		enter(t, map[string]string{"in.avro": c.file, "job.usql": copyTo("a "+c.column, "/in.avro", "Extractors.Avro()", "/out.avro", "Outputters.Avro()")})
		usql(t, "run job.usql", exitScript, "in.avro", c.want)
	}
}

func workbookFile(rows, sharedStrings string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"_rels/.rels":         `<Relationships><Relationship Type="x/officeDocument" Target="/Book.xml"/></Relationships>`,
		"book.xml":            `<workbook xmlns:r="r"><sheets><sheet name="Old" state="hidden" r:id="1"/><sheet name="S" r:id="2"/></sheets></workbook>`,
		"_rels/book.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="gone.xml"/><Relationship Id="2" Type="x/worksheet" Target="s.xml"/><Relationship Type="x/sharedStrings" Target="t.xml"/></Relationships>`,
		"s.xml":               `<x:worksheet xmlns:x="x"><x:sheetData>` + rows,
		"t.xml":               "<sst>" + sharedStrings + "</sst>",
	} {
		must(must(archive.Create(name)).Write([]byte(text)))
	}
	check(archive.Close())
	return file.String()
}

func TestSheetsAsOtherProgramsWriteThem(t *testing.T) {
	const end = "</x:sheetData></x:worksheet>"
	const shared = `<si><r><t>Tō</t></r> <r><t xml:space="preserve">kyō_x000D_ </t></r><rPh><t>hint</t></rPh></si>`
	job := copyTo("a string, b DateTime?", "/in.xlsx", "Extractors.Excel()", "/out.csv", "Outputters.Csv()")
	enter(t, map[string]string{"job.usql": job, "in.xlsx": workbookFile(`<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c><x:v>59</x:v></x:c></x:row>
		<row><c t="str"><f>""</f><v></v></c></row>
		<row><c><v>0.10000000000000001</v></c><c t="d"><v>2021-03-04T05:06:07</v></c></row>
		<row r="9"><c r="B9"><v>61.5</v></c></row><row/><!-- <row><c><v>0</v></c></row> -->
		<row spans="1:2"><c r="A12" s="0"/><c note='a > "b" t="e"' xr="Z1" r = 'C12' t="inlineStr"><is><t/></is></c></row>
		<row><c x:t="e" t = 'inlineStr'><is><t>1 > 0 &amp;&#x20;<![CDATA[<b>&amp;]]><!-- no -->!</t ></is></c></row>`+end, shared)})
	usql(t, "run job.usql", exitSuccess)
	wantFile(t, "out.csv", "\"Tōkyō\r \",1900-02-28T00:00:00.0000000\r\n\"0.1\",2021-03-04T05:06:07.0000000\r\n,1900-03-01T12:00:00.0000000\r\n\"1 > 0 & <b>&amp;!\",\r\n")

	for rows, want := range map[string]string{
		`<row><c><v>1</v></c></row><row><c><v>2`:    `in.xlsx:2: error: sheet "S" cannot be read: cell A2`,
		`<row><c><v>1</v></c></row>`:                `ends before the element "x:sheetData" is closed`,
		`<row><c t="s"><v>1</v></c></row>` + end:    "shared string that is not there",
		`<row><c r="XFE1"><v>1</v></c></row>` + end: "past Excel's 16384 columns",
		`<row><c><v>&e;</v></c></row>` + end:        "invalid character entity",
		`<!DOCTYPE a [<!ENTITY e "1">]>` + end:      "has a DTD",
		`<row><c <v>1</v></c></row>` + end:          "invalid XML",
		`<row r="1048577"/>` + end:                  "Excel's 1048576 rows",
		`<row><c r="B1"><v>60</v></c></row>` + end:  `"60" is not a valid DateTime`,
		`<row><c><v>` + strings.Repeat("1", 5<<20):  "longer than the limit of 4 MiB",
		strings.Repeat("<row/>", 6<<20) + end:       "zip bomb",
	} {
		check(os.WriteFile("in.xlsx", []byte(workbookFile(rows, shared)), 0o666))
		usql(t, "run job.usql", exitScript, "in.xlsx", want)
	}
}
