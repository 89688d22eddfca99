package excel

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

const (
	someBook   = `<workbook><workbookPr date1904="1"/><sheets><sheet name="S" r:id="1"/></sheets></workbook>`
	someStyles = `<s><numFmts><numFmt numFmtId="170" formatCode="[h]:mm &quot;d&quot;"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="170"/></cellXfs></s>`
	someShared = `<sst><si><r><t>a_x000A_</t></r><rPh><t>h</t></rPh></si><si><t>12</t></si></sst>`
	someRows   = `<row r="2"><c t="s"><v>0</v></c><c r="C2" s="1"><v>44000.5</v></c></row>
		<row><c t="inlineStr"><is><t>&lt;</t></is></c><c><f>A1</f><v>1.5E-3</v></c><c s="2"><v>2</v></c><c t="b"><v>1</v></c></row>`
)

func workbookOf(t testing.TB, book, styles, shared, rows string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"_rels/.rels", `<r><Relationship Type="x/officeDocument" Target="b.xml"/></r>`},
		{"_rels/b.xml.rels", `<r><Relationship Id="1" Type="x/worksheet" Target="s"/><Relationship Type="x/styles" Target="y"/><Relationship Type="x/sharedStrings" Target="t"/></r>`},
		{"b.xml", book}, {"y", styles}, {"t", shared}, {"s", "<w><sheetData>" + rows + "</sheetData></w>"},
	} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: part[0]})
		if err == nil {
			_, err = io.WriteString(w, part[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func inputOf(file []byte) *format.Input {
	return &format.Input{Path: "f", At: bytes.NewReader(file), Size: int64(len(file))}
}

// extract reads up to a number of rows, with every column of one type.
func extract(t testing.TB, file []byte, kind *types.Type, most int) (rows []string, err error) {
	columns := []format.Column{{Name: "a", Type: types.String}, {Name: "b", Type: kind}, {Name: "c", Type: kind}}
	err = format.EachRow(t.Context(), Factories()[0], columns, format.Options{}, inputOf(file), func(v []*vector.Vector, row int32) bool {
		rows = append(rows, fmt.Sprintf("%v|%v|%v", v[0].Get(row), v[1].Get(row), v[2].Get(row)))
		return len(rows) < most
	})
	return rows, err
}

func TestStylesAndEpoch(t *testing.T) {
	rows, err := extract(t, workbookOf(t, someBook, someStyles, someShared, someRows), types.String, 9)
	if got, want := strings.Join(rows, ";"), "a\n|<nil>|2024-06-19T12:00:00;<|0.0015|2.00:00:00"; got != want || err != nil {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestKindsOfCells(t *testing.T) {
	const styles = `<s><cellXfs><xf/><xf numFmtId="71"/><xf numFmtId="79"/></cellXfs></s>`
	iso := func(text string) string { return `<c t="d"><v>` + text + `</v></c>` }
	for _, c := range []struct {
		from1904, cell string
		kind           *types.Type
		want           string
	}{
		{"0", `<c s="1"><v>44259</v></c>`, types.String, "2021-03-04"},
		{"0", `<c s="2"><v>1.5</v></c>`, types.String, "1.12:00:00"},
		{"0", iso("2021-03-04T00:00:00.000Z"), types.String, "2021-03-04"},
		{"1", iso("2021-03-04T05:06:07.24999999999"), types.String, "2021-03-04T05:06:07.25"},
		{"0", iso("2021-03-04"), types.Int, "44259"},
		{"1", iso("2021-03-04T12:00:00"), types.Double, "42797.5"},
		{"0", iso("13:30:00"), types.Double, "0.5625"},
		{"0", iso("PT36H"), types.String, "1.12:00:00"},
		{"0", iso("1850-01-02T03:00:00"), types.String, "1850-01-02T03:00:00"},
		{"0", `<c t="str"><f>""</f><v/></c>`, types.String, ""},
		{"0", `<c t="str"><f>A1</f></c>`, types.String, "the formula was saved without its result"},
	} {
		book := strings.Replace(someBook, `date1904="1"`, `date1904="`+c.from1904+`"`, 1)
		rows, err := extract(t, workbookOf(t, book, styles, "<sst/>", "<row><c><v>1</v></c>"+c.cell+"</row>"), c.kind.OrNull(), 1)
		if err == nil && rows[0] != "1|"+c.want+"|<nil>" || err != nil && (c.want == "" || !strings.Contains(err.Error(), "column b: "+c.want)) {
			t.Errorf("%s gives %q (%v), want %q", c.cell, rows, err, c.want)
		}
	}
}

func TestSheetNamesAreUnescaped(t *testing.T) {
	book := strings.Replace(someBook, `name="S"`, `name="a_x005F_x0020_b"`, 1)
	sheet, err := OpenSheet(inputOf(workbookOf(t, book, someStyles, someShared, someRows)), "a_x0020_b")
	if err != nil {
		t.Fatal(err)
	}
	sheet.Close()
}

func TestLongSheetToItsEndOrNot(t *testing.T) {
	const count = 40_000
	file := workbookOf(t, someBook, someStyles, someShared, strings.Repeat(`<row><c t="s"><v>1</v></c><c r="XFD1"><v>2</v></c></row><row><c r="B1"><v>3</v></c></row>`, count/2))
	for _, most := range []int{2, count + 1} {
		rows, err := extract(t, file, types.Int.OrNull(), most)
		if err != nil || len(rows) != min(most, count) || rows[len(rows)-2] != "12|<nil>|<nil>" || rows[len(rows)-1] != "<nil>|3|<nil>" {
			t.Errorf("got %d rows (%v)", len(rows), err)
		}
	}
	file[bytes.LastIndex(file, []byte("<v>3"))+len("<v>")]++
	if _, err := extract(t, file, types.Int.OrNull(), count+1); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("a changed byte gives %v", err)
	}
}

func TestDeepPartsAreRefused(t *testing.T) {
	deep := strings.Repeat("<a>", 2000)
	for _, file := range [][]byte{
		workbookOf(t, deep, someStyles, someShared, someRows), workbookOf(t, someBook, deep, someShared, someRows),
		workbookOf(t, someBook, someStyles, deep, someRows), workbookOf(t, someBook, someStyles, someShared, deep),
	} {
		if _, err := extract(t, file, types.String, 9); err == nil || !strings.Contains(err.Error(), "nested deeper") {
			t.Errorf("got %v", err)
		}
	}
}

// FuzzWorkbook checks that every failure is explained, and that all types that can read a sheet see the same rows.
func FuzzWorkbook(f *testing.F) {
	f.Add(someBook, someStyles, someShared, someRows, uint16(0), uint8(0))
	f.Add(someBook, "<s/>", "<sst/>", `<row><c t="e"><v>#N/A</v></c><c t="d"><v>2021-03-04</v></c><c t="str"><v>7</v></c></row>`, uint16(300), uint8(3))
	f.Fuzz(func(t *testing.T, book, styles, shared, rows string, fromEnd uint16, kind uint8) {
		file := workbookOf(t, book, styles, shared, rows)
		if fromEnd > 0 && int(fromEnd) <= len(file) { // the zip directory
			file[len(file)-int(fromEnd)] ^= kind
		}
		kinds := []*types.Type{types.Int, types.Long, types.Double, types.Decimal, types.DateTime, types.Bool, types.Char, types.Guid}
		texts, textErr := extract(t, file, types.String, 100)
		typed, typedErr := extract(t, file, kinds[int(kind)%len(kinds)].OrNull(), 100)
		for _, err := range []error{textErr, typedErr} {
			if _, explained := errors.AsType[*diag.Diagnostic](err); err != nil && !explained {
				t.Fatal(err)
			}
		}
		if typedErr == nil && (textErr != nil || len(texts) != len(typed)) {
			t.Fatalf("as strings %q (%v), and typed %q", texts, textErr, typed)
		}
	})
}
