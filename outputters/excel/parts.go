package excel

import (
	"fmt"
	"strings"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// The names here are those of ECMA-376.
const (
	declaration  = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas      = "http://schemas.openxmlformats.org/"
	mainSchema   = schemas + "spreadsheetml/2006/main"
	linkSchema   = schemas + "officeDocument/2006/relationships"
	links        = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	contentTypes = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

// zipEpoch dates every part, so that runs repeat.
func zipEpoch() time.Time { return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) }

type part struct{ name, text string }

// parts returns the workbook. The last is the sheet, up to its rows.
func (o *outputter) parts() []part {
	return []part{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentTypes + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentTypes + `styles+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentTypes + `worksheet+xml"/></Types>`},
		{"_rels/.rels", links + `<Relationship Id="rId1" Type="` + linkSchema + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSchema + `" xmlns:r="` + linkSchema + `"><sheets>` +
			`<sheet name="` + string(appendEscaped(nil, o.sheet)) + `" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", links +
			`<Relationship Id="rId1" Type="` + linkSchema + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + linkSchema + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", styles()},
		{"xl/worksheets/sheet1.xml", `<worksheet xmlns="` + mainSchema + `"><cols>` + o.widths() + `</cols><sheetData>`},
	}
}

// widths leave room for dates and numbers, which show as ### without it.
func (o *outputter) widths() string {
	const usual, wide, widest = 16, 24, 60
	var b strings.Builder
	for c, column := range o.columns {
		width := usual
		if column.Type.Kind == types.KindDateTime || column.Type.Kind == types.KindString {
			width = wide
		}
		fmt.Fprintf(&b, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, c+1, min(widest, max(width, wtf8.Len(column.Name)+2)))
	}
	return b.String()
}

// The styles of cells.
const (
	stylePlain  = iota
	styleHeader // bold
	styleQuoted // as if typed after an apostrophe, so that it stays text when it is edited
	styleDate
	styleSeconds
	styleMilliseconds
	styleScaled // plus the number of fraction digits
)

func styles() string {
	const firstCustom = 164
	const style = `<xf numFmtId="%d" fontId="%d" fillId="0" borderId="0" xfId="0" %s/>`
	const font = `<sz val="11"/><name val="Calibri"/></font>`
	codes := []string{"yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "yyyy-mm-dd hh:mm:ss.000", "0"}
	for scale := range value.MaxDecimalScale {
		codes = append(codes, "0.0"+strings.Repeat("0", scale))
	}
	var formats, cells strings.Builder
	fmt.Fprintf(&cells, style+style+style, 0, 0, "", 0, 1, `applyFont="1"`, 0, 0, `quotePrefix="1"`)
	for i, code := range codes {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustom+i, code)
		fmt.Fprintf(&cells, style, firstCustom+i, 0, `applyNumberFormat="1"`)
	}
	return fmt.Sprintf(`<styleSheet xmlns="`+mainSchema+`"><numFmts count="%d">%s</numFmts>`+
		`<fonts count="2"><font>`+font+`<font><b/>`+font+`</fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>`+
		`<cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		len(codes), &formats, styleDate+len(codes), &cells)
}
