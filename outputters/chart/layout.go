package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/lang/types"
)

const (
	margin     = 20
	lineHeight = 20
)

// figure is a picture that is being drawn. Each part takes its room from the
// edges of what is left, and the marks get the rest.
type figure struct {
	*writer
	canvas                   canvas
	left, top, right, bottom int
	xScale, yScale           scale
}

func (w *writer) draw() error {
	f := &figure{writer: w, canvas: newCanvas(w.width, w.height, w.png), left: margin, top: margin - 4, right: w.width - margin, bottom: w.height - margin/2}
	f.drawTitle()
	f.drawNotes()
	if xs := extentOf(w.points, func(p point) float64 { return p.x }); xs.low > xs.high {
		f.centered("No data", (f.top+f.bottom)/2, titleText)
	} else {
		f.drawLegend()
		f.drawData(xs)
	}
	return f.canvas.save(w.to)
}

func (f *figure) drawData(xs extent) {
	var binWidth float64
	if f.kind == histogram {
		xs, binWidth = f.countInBins(xs)
	}
	ys := extentOf(f.points, func(p point) float64 { return p.y })
	if f.kind == bar || f.kind == histogram { // a bar's length is its value
		ys = extent{min(ys.low, 0), max(ys.high, 0)}
		if ys.low == ys.high {
			ys.high = 1
		}
	}
	f.drawAxes(xs, ys.widened(1))
	for s, points := range f.points {
		switch f.kind {
		case bar:
			f.drawBars(s, points)
		case line:
			f.drawLine(s, points)
		case scatter:
			f.drawDots(s, points)
		case histogram:
			f.drawBins(s, points, binWidth)
		}
	}
}

func (f *figure) centered(text string, y int, size float64) {
	text = f.canvas.fit(text, size, f.right-f.left)
	f.canvas.text(text, (f.left+f.right-f.canvas.widthOf(text, size))/2, y, size, muted)
}

func (f *figure) drawTitle() {
	if f.title != "" {
		f.canvas.text(f.canvas.fit(f.title, titleText, f.right-f.left), f.left, f.top+titleText, titleText, ink)
		f.top += titleText + 12
	}
}

// drawNotes says what the picture does not show.
func (f *figure) drawNotes() {
	var notes []string
	if f.missing > 0 {
		notes = append(notes, "Not shown (null, NaN or infinite): "+humanize.Comma(int64(f.missing))+" of "+humanize.Comma(int64(f.count)))
	}
	if slices.ContainsFunc(slices.Concat(f.categories.names, f.legend.names, []string{f.title, f.xLabel, f.yLabel}), f.canvas.lacks) {
		notes = append(notes, "The font lacks some characters; SVG shows them")
	}
	for _, note := range notes {
		f.canvas.text(note, f.left, f.bottom, smallText-1, muted)
		f.bottom -= lineHeight - 4
	}
}

func (f *figure) drawLegend() {
	const swatch, gap = 10, 18
	names := f.legend.names
	if f.series == none && len(names) < 2 {
		return
	}
	x, rows := f.left, max(1, f.height/120)
	room := min(240, (f.right-f.left)/((len(names)+rows-1)/rows)-swatch-gap)
	for s, name := range names {
		name = f.canvas.fit(name, smallText, room)
		length := swatch + 5 + f.canvas.widthOf(name, smallText)
		if x+length > f.right {
			x, f.top = f.left, f.top+lineHeight
		}
		f.canvas.box(x, f.top+2, x+swatch, f.top+2+swatch, palette[s].with(255))
		f.canvas.text(name, x+swatch+5, f.top+swatch+1, smallText, ink)
		x += length + gap - 5
	}
	f.top += lineHeight + 2
}

func (f *figure) widest(ticks []tick) (pixels int) {
	for _, t := range ticks {
		pixels = max(pixels, f.canvas.widthOf(t.label, smallText))
	}
	return pixels
}

func (f *figure) drawAxes(xs, ys extent) {
	const gap = 8
	whole := !slices.ContainsFunc(f.ys, func(c int) bool { return !isWhole(f.columns[c].Type) })
	yTicks := numberTicks(ys, (f.bottom-f.top)/55, whole)
	if f.top += gap; f.yLabel != "" {
		f.left += lineHeight
	}
	f.left += f.widest(yTicks) + gap
	if f.categorical() {
		f.drawCategories()
	} else {
		f.drawScale(xs)
	}
	f.yScale = scale{yTicks[0].value, yTicks[len(yTicks)-1].value, f.bottom, f.top}
	for i, t := range yTicks {
		y, stroke := f.yScale.at(t.value), grid
		if t.value == 0 || i == 0 && t.value > 0 {
			stroke = rule
		}
		f.canvas.box(f.left, y, f.right, y+1, stroke.with(255))
		f.canvas.text(t.label, f.left-gap-f.canvas.widthOf(t.label, smallText), y+smallText/3, smallText, muted)
	}
	label := f.canvas.fit(f.yLabel, smallText, f.bottom-f.top)
	f.canvas.turned(label, margin+smallText/2, (f.top+f.bottom+f.canvas.widthOf(label, smallText))/2, 90)
}

func isWhole(t *types.Type) bool {
	return t.Kind != types.KindFloat && t.Kind != types.KindDouble && t.Kind != types.KindDecimal && t.Kind != types.KindDateTime
}

func (f *figure) drawXLabel(context string) {
	if label := strings.Trim(f.xLabel+", "+context, ", "); label != "" {
		f.centered(label, f.bottom-4, smallText)
		f.bottom -= lineHeight + 2
	}
}

// drawScale draws an x axis of numbers or dates.
func (f *figure) drawScale(xs extent) {
	ticks, context, xs := f.scaleTicks(xs)
	f.drawXLabel(context)
	f.bottom -= lineHeight + 2
	f.left = max(f.left, f.widest(ticks)/2+4) // the outer labels hang over the ends
	f.right -= max(0, f.widest(ticks)/2-margin+4)
	f.xScale = scale{xs.low, xs.high, f.left, f.right}
	for _, t := range ticks {
		x := f.xScale.at(t.value)
		if f.kind == scatter {
			f.canvas.box(x, f.top, x+1, f.bottom, grid.with(255))
		}
		f.canvas.box(x, f.bottom, x+1, f.bottom+5, rule.with(255))
		f.canvas.text(t.label, x-f.canvas.widthOf(t.label, smallText)/2, f.bottom+lineHeight, smallText, muted)
	}
}

// scaleTicks gives as many ticks as have room for their labels, and the extent of their axis.
func (f *figure) scaleTicks(xs extent) (ticks []tick, context string, axis extent) {
	of := f.columns[f.x].Type
	if axis = xs.widened(1); of.Kind == types.KindDateTime {
		axis = xs.widened(day)
	}
	if pad := (axis.high - axis.low) / 40; f.kind == scatter {
		axis = extent{axis.low - pad, axis.high + pad}
	}
	for count := (f.right - f.left) / 65; ; count-- {
		if of.Kind == types.KindDateTime {
			ticks, context = dateTicks(axis, count)
		} else {
			ticks = slices.DeleteFunc(numberTicks(axis, count, isWhole(of)), func(t tick) bool { return t.value < axis.low || t.value > axis.high })
		}
		if count <= 2 || len(ticks)*(f.widest(ticks)+12) <= f.right-f.left {
			return ticks, context, axis
		}
	}
}

// drawCategories draws an x axis of labels, which slant if they do not fit side by side.
func (f *figure) drawCategories() {
	f.drawXLabel("")
	ticks := make([]tick, len(f.categories.names))
	for i, name := range f.categories.names {
		ticks[i] = tick{float64(i), f.canvas.fit(name, smallText, max((f.right-f.left)/len(ticks)-8, (f.bottom-f.top)/2))}
	}
	slot := func() float64 { return float64(f.right-f.left) / float64(len(ticks)) }
	slanted := float64(f.widest(ticks)+8) > slot()
	run := func(pixels int) int { return int(float64(pixels) / math.Sqrt2) }
	every := 1
	if f.bottom -= lineHeight + 2; slanted {
		f.left = max(f.left, run(f.widest(ticks))+4-int(slot()/2))
		f.bottom -= max(0, run(f.widest(ticks))-4)
		every = int(math.Ceil((smallText + 4) / slot()))
	}
	f.xScale = scale{-0.5, float64(len(ticks)) - 0.5, f.left, f.right}
	for i := 0; i < len(ticks); i += every {
		x, length := f.xScale.at(ticks[i].value), f.canvas.widthOf(ticks[i].label, smallText)
		if slanted {
			f.canvas.box(x, f.bottom, x+1, f.bottom+4, rule.with(255))
			f.canvas.turned(ticks[i].label, x+3-run(length), f.bottom+14+run(length), 45)
		} else {
			f.canvas.text(ticks[i].label, x-length/2, f.bottom+lineHeight-2, smallText, muted)
		}
	}
}
