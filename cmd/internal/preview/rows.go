package preview

import (
	"fmt"
	"html"
	"strings"

	"github.com/usql/usql/runtime/engine"
)

// Text returns rows as the table that a file's preview has.
func Text(shown *engine.Shown) string {
	p := &Preview{columns: shown.Columns, more: shown.More}
	for row := range int32(shown.Rows.Size) {
		p.rows = append(p.rows, spellRow(shown.Rows.Columns, row))
	}
	return p.Table()
}

// HTML returns rows as a table in which names and values stay text.
func HTML(shown *engine.Shown) string {
	var b strings.Builder
	cell := func(tag string, c int, style, text string) {
		side := "left"
		if shown.Columns[c].Type.IsNumeric() {
			side = "right"
		}
		fmt.Fprintf(&b, `<%s style="text-align:%s;%s">%s</%[1]s>`, tag, side, style, html.EscapeString(visible(text)))
	}
	// The classes keep MathJax from taking $ and \ for formulas.
	b.WriteString(`<table class="tex2jax_ignore mathjax_ignore"><thead><tr>`)
	for c, column := range shown.Columns {
		cell("th", c, "", column.Name)
	}
	b.WriteString("</tr><tr>")
	for c, column := range shown.Columns {
		cell("th", c, "font-weight:normal;opacity:.6", column.Type.String())
	}
	b.WriteString("</tr></thead><tbody>\n")
	for row := range int32(shown.Rows.Size) {
		b.WriteString("<tr>")
		for c, text := range spellRow(shown.Rows.Columns, row) {
			if text == nil {
				cell("td", c, "font-style:italic;opacity:.5", "null")
			} else {
				cell("td", c, "white-space:pre-wrap", *text)
			}
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("</tbody></table>")
	if shown.More {
		fmt.Fprintf(&b, "<p>The first %d rows; there are more.</p>", shown.Rows.Size)
	}
	return b.String()
}
