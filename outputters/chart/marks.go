package chart

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/usql/usql/lang/types"
)

func (f *figure) pixel(p point) image.Point { return image.Pt(f.xScale.at(p.x), f.yScale.at(p.y)) }

// column draws a bar between two values of x. One that is not zero takes at least a pixel.
func (f *figure) column(from, to, y float64, s int, alpha uint8) {
	left, right, base, end := f.xScale.at(from), f.xScale.at(to), f.yScale.at(0), f.yScale.at(y)
	if right-left > 4 {
		left++
	}
	if end == base && y != 0 {
		end -= int(math.Copysign(1, y))
	}
	f.canvas.box(left, end, max(right, left+1), base, palette[s].with(alpha))
}

func (f *figure) drawBars(s int, points []point) {
	const widest = 90 // pixels
	width := min(0.76/float64(len(f.points)), widest*float64(len(f.categories.names))/float64(f.right-f.left))
	for _, p := range points {
		if from := p.x + width*(float64(s)-float64(len(f.points))/2); !math.IsNaN(p.y) {
			f.column(from, from+width, p.y, s, 255)
		}
	}
}

func (f *figure) drawBins(s int, counts []point, width float64) {
	alpha := uint8(255)
	if len(f.points) > 1 {
		alpha = 140 // each shows through the others
	}
	for _, p := range counts {
		if p.y > 0 {
			f.column(p.x, p.x+width, p.y, s, alpha)
		}
	}
}

// countInBins replaces each series by the start and the count of each bin.
func (f *figure) countInBins(xs extent) (covered extent, width float64) {
	start, width, bins := f.chooseBins(xs)
	for s, points := range f.points {
		counts := make([]point, bins)
		for i := range counts {
			counts[i].x = start + float64(i)*width
		}
		for _, p := range points {
			const slack = 1e-9 // 0.3 / 0.1 is just under 3
			counts[max(0, min(bins-1, int((p.x-start)/width+slack)))].y++
		}
		f.points[s] = counts
	}
	return extent{start, start + float64(bins)*width}, width
}

// chooseBins gives the bins that were asked for, or else some with round edges.
func (f *figure) chooseBins(xs extent) (start, width float64, bins int) {
	if xs = xs.widened(0.5); f.bins > 0 {
		return xs.low, (xs.high - xs.low) / float64(f.bins), f.bins
	}
	least := (xs.high - xs.low) / min(80, max(10, 3*math.Cbrt(float64(f.count-f.missing))))
	of := f.columns[f.x].Type
	switch width = roundStep(least); {
	case of.Kind == types.KindDateTime:
		width = clockStep(least)
	case isWhole(of) && width <= 1 && xs.high < 1e12 && xs.low > -1e12: // a bar on each number
		return math.Ceil(xs.low) - 0.5, 1, int(math.Floor(xs.high)-math.Ceil(xs.low)) + 1
	}
	start = math.Floor(xs.low/width) * width
	return start, width, int((xs.high-start)/width+1e-9) + 1
}

// drawLine joins the points in order of x. A missing value breaks the line.
func (f *figure) drawLine(s int, points []point) {
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	sparse, alone := len(points)*14 < f.right-f.left, map[image.Point]bool{}
	f.canvas.SetStrokeColor(palette[s].with(255))
	if f.canvas.SetStrokeWidth(2); len(points) > (f.right-f.left)/2 {
		f.canvas.SetStrokeWidth(1.25)
	}
	for len(points) > 0 {
		n := slices.IndexFunc(points, func(p point) bool { return math.IsNaN(p.y) })
		if n < 0 {
			n = len(points)
		}
		path := f.thin(points[:n])
		points = points[min(n+1, len(points)):]
		if len(path) > 1 {
			f.stroke(path)
		}
		for _, p := range path {
			if (sparse || len(path) == 1) && !alone[p] {
				alone[p] = true
				f.canvas.dot(p.X, p.Y, 3, palette[s].with(255))
			}
		}
	}
}

func (f *figure) stroke(path []image.Point) {
	for i := 1; i < len(path); i++ { // a segment at a time, since sharp joins would overshoot their values
		f.canvas.MoveTo(path[i-1].X, path[i-1].Y)
		f.canvas.LineTo(path[i].X, path[i].Y)
	}
	f.canvas.Stroke()
}

// thin keeps the first, highest, lowest and last point in each column of pixels, which draw what all would.
func (f *figure) thin(points []point) (path []image.Point) {
	for i := 0; i < len(points); {
		first := f.pixel(points[i])
		top, bottom, last := first, first, first
		for ; i < len(points) && f.xScale.at(points[i].x) == first.X; i++ {
			last = f.pixel(points[i])
			top.Y, bottom.Y = min(top.Y, last.Y), max(bottom.Y, last.Y)
		}
		path = append(path, first, top, bottom, last)
	}
	return slices.Compact(path)
}

// drawDots draws a dot for each point. Of many, it leaves out those that an earlier dot of the series covers.
func (f *figure) drawDots(s int, points []point) {
	const few, many = 500, 10_000
	radius, alpha := 3.5, uint8(190)
	if f.count > few {
		radius, alpha = 2.2, 130
	}
	taken := make([]bool, (f.width/2+1)*(f.height/2+1))
	for _, p := range points {
		if math.IsNaN(p.y) {
			continue
		}
		at := f.pixel(p)
		if cell := at.Y/2*(f.width/2+1) + at.X/2; f.count <= many || !taken[cell] {
			taken[cell] = true
			f.canvas.dot(at.X, at.Y, radius, palette[s].with(alpha))
		}
	}
}
