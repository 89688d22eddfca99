package layout

import (
	"strings"
	"unicode/utf8"
)

// deepest limits indentation, so that the text stays in proportion to the script.
const deepest = 200

// printer writes a page.
type printer struct {
	*page
	out     strings.Builder
	lineEnd string
	column  int
	// margins has the column that a hanging box starts from: of this line, and of each aligned box that is open on it.
	margins []margin
	open    []*box
	// widths and forced sum up the words before each: their width on one line, and the gaps that must break.
	widths, forced []int
}

type margin struct{ column, last int }

func (p *page) print(lineEnd string) string {
	r := &printer{page: p, lineEnd: lineEnd, margins: []margin{{0, len(p.words)}}, widths: []int{0}, forced: []int{0}}
	for i := range p.words {
		w, forced := &p.words[i], 0
		if w.mustBreak() {
			forced = 1
		}
		r.widths, r.forced = append(r.widths, r.widths[i]+w.width()), append(r.forced, r.forced[i]+forced)
	}
	for i := range p.words {
		r.word(i)
	}
	return r.out.String()
}

func (g *gap) mustBreak() bool {
	return g.rule == always || len(g.comments) > 0 && g.comments[len(g.comments)-1].endsLine()
}

func (w *word) width() int {
	line, _, _ := strings.Cut(w.text, "\n")
	n := utf8.RuneCountInString(line)
	for _, c := range w.comments {
		if !c.endsLine() {
			n += len(" ") + utf8.RuneCountInString(c.text)
		}
	}
	if !w.tight {
		n++
	}
	return n
}

// fits reports whether the words from first on fit on this line, up to the first place after last where it can break.
func (r *printer) fits(column, first, last int) bool {
	end := last + 1
	for end < len(r.words) && end-last < width && r.words[end].rule == never && !r.words[end].mustBreak() {
		end++
	}
	return r.forced[last+1] == r.forced[first+1] && column+r.widths[end]-r.widths[first] <= width
}

func (r *printer) breaks(i int) bool {
	switch g := &r.words[i].gap; {
	case g.mustBreak():
		return true
	case g.rule == ifFull && g.box.broken:
		last := i
		for last < g.box.last && r.words[last+1].box != g.box {
			last++
		}
		return !r.fits(r.column, i, last)
	default:
		return g.rule == ifBroken && g.box.broken
	}
}

func (r *printer) word(i int) {
	w := &r.words[i]
	for len(r.open) > 0 && r.open[len(r.open)-1].last < i {
		r.open = r.open[:len(r.open)-1]
	}
	for r.margins[len(r.margins)-1].last < i {
		r.margins = r.margins[:len(r.margins)-1]
	}
	column := r.indentation(i)
	for _, c := range w.comments {
		if c.ownLine {
			r.newLine(column+w.inner, w.apart && c.empty)
		} else {
			r.write(" ")
		}
		r.write(c.text)
	}
	if r.breaks(i) {
		r.newLine(column, w.apart && w.empty && w.text != "" && w.inner == 0)
	} else if !w.tight || w.comments != nil {
		r.write(" ")
	}
	for _, b := range w.opens {
		if b.aligned {
			r.margins = append(r.margins, margin{r.column, b.last})
		}
		b.column = r.margins[len(r.margins)-1].column
		b.broken = !r.fits(r.column-w.width()+utf8.RuneCountInString(w.text), i, b.last)
		r.open = append(r.open, b)
	}
	r.write(w.text)
}

// indentation returns the column of a word that starts a line. Where only a comment breaks it, that is a step into its box.
func (r *printer) indentation(i int) int {
	switch g := &r.words[i].gap; {
	case g.box != nil:
		return g.box.column + g.offset
	case len(r.open) > 0:
		return r.open[len(r.open)-1].column + step
	}
	return 0
}

func (r *printer) newLine(column int, empty bool) {
	if r.out.Len() > 0 {
		if r.out.WriteString(r.lineEnd); empty {
			r.out.WriteString(r.lineEnd)
		}
	}
	r.column = min(column, deepest)
	r.out.WriteString(strings.Repeat(" ", r.column))
	r.margins = append(r.margins[:0], margin{r.column, len(r.words)})
}

func (r *printer) write(text string) {
	r.out.WriteString(text)
	if i := strings.LastIndexAny(text, "\r\n"); i >= 0 {
		r.column, text = 0, text[i+1:]
	}
	r.column += utf8.RuneCountInString(text)
}
