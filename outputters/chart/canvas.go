package chart

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/go-analyze/charts/chartdraw"
	"github.com/go-analyze/charts/chartdraw/drawing"
	"golang.org/x/text/width"
)

// color is 0xRRGGBB.
type color uint32

const (
	paper color = 0xFFFFFF
	ink   color = 0x1F2933
	muted color = 0x5F6B7A
	rule  color = 0x9AA5B1
	grid  color = 0xE6E9ED
)

var palette = [...]color{0x2F6FD0, 0xEE8420, 0x1E9E78, 0xD6455D, 0x8460C8, 0x3BB4D8, 0xC2A418, 0x8F5E3C, 0xE283BD, 0x66737F}

func (c color) with(alpha uint8) drawing.Color {
	return drawing.Color{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: alpha}
}

// The sizes of text, in pixels.
const (
	smallText = 12
	titleText = 17
)

// canvas draws the same picture as SVG or as PNG.
type canvas struct {
	chartdraw.Renderer
	width, height int
	png           bool
}

func newCanvas(width, height int, png bool) canvas {
	const pointsPerInch = 72 // so that a point is a pixel
	provider := chartdraw.SVG
	if png {
		provider = chartdraw.PNG
	}
	c := canvas{provider(width, height), width, height, png}
	c.SetDPI(pointsPerInch)
	c.SetFont(chartdraw.GetDefaultFont())
	c.box(0, 0, width, height, paper.with(255))
	return c
}

func (c canvas) box(left, top, right, bottom int, fill drawing.Color) {
	c.MoveTo(left, top)
	c.LineTo(right, top)
	c.LineTo(right, bottom)
	c.LineTo(left, bottom)
	c.Close()
	c.SetFillColor(fill)
	c.Fill()
}

func (c canvas) dot(x, y int, radius float64, fill drawing.Color) {
	c.Circle(radius, x, y)
	c.SetFillColor(fill)
	c.Fill()
}

func (c canvas) text(text string, x, y int, size float64, fill color) {
	c.SetFontSize(size)
	c.SetFontColor(fill.with(255))
	c.Text(text, x, y)
}

// turned draws small text that rises to the right.
func (c canvas) turned(text string, x, y int, degrees float64) {
	c.SetTextRotation(-degrees * math.Pi / 180)
	c.text(text, x, y, smallText, muted)
	c.ClearTextRotation()
}

func (c canvas) widthOf(text string, size float64) int {
	c.SetFontSize(size)
	pixels := c.MeasureText(text).Width()
	for _, r := range text {
		if !c.png && width.LookupRune(r).Kind() == width.EastAsianWide { // a viewer's font has these, a whole size wide
			pixels += int(size * 0.6)
		}
	}
	return pixels
}

// fit puts a text on one line, and cuts it to a width.
func (c canvas) fit(text string, size float64, room int) string {
	const longest = 2000
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), longest)]))
	text = string(runes)
	for pixels := c.widthOf(text, size); pixels > room && len(runes) > 0; pixels = c.widthOf(text, size) {
		runes = runes[:max(0, min(len(runes)-1, len(runes)*room/pixels))]
		text = string(runes) + "…"
	}
	return text
}

// lacks reports whether a text would have boxes in place of characters.
func (c canvas) lacks(text string) bool {
	return c.png && strings.ContainsFunc(text, func(r rune) bool {
		for _, name := range append([]string{"roboto"}, drawing.FallbackFonts...) {
			if unicode.IsControl(r) || drawing.GetFont(name).Index(r) != 0 {
				return false
			}
		}
		return true
	})
}

func (c canvas) save(to io.Writer) error {
	if c.png {
		return c.Save(to)
	}
	var svg bytes.Buffer
	if err := c.Save(&svg); err != nil {
		return err
	}
	// Without a size, a page would stretch the picture.
	_, err := fmt.Fprintf(to, "<svg width=\"%d\" height=\"%d\"%s\n", c.width, c.height, bytes.TrimPrefix(svg.Bytes(), []byte("<svg")))
	return err
}
