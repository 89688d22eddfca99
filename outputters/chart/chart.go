// Package chart draws a rowset as an SVG or PNG picture: Outputters.Chart.
//
// A picture shows all the rows or says what it leaves out. Rows that it cannot
// show truly, such as two values for one bar, are an error.
package chart

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// The kinds of chart.
const (
	bar       = "bar"
	line      = "line"
	scatter   = "scatter"
	histogram = "histogram"
)

// The limits of one chart.
const (
	maxPoints = 5_000_000
	maxBars   = 500 // also of categories and of bins
	maxSeries = len(palette)
)

// Factories returns Outputters.Chart.
func Factories() []format.Factory[format.Outputter] {
	return []format.Factory[format.Outputter]{{Name: "Outputters.Chart", New: newOutputter, CheckPath: checkPath, Params: []types.Param{
		{Name: "kind", Type: types.String},
		{Name: "x", Type: types.String},
		{Name: "y", Type: types.String},
		{Name: "series", Type: types.String},
		{Name: "title", Type: types.String},
		{Name: "xLabel", Type: types.String},
		{Name: "yLabel", Type: types.String},
		{Name: "width", Type: types.Int},
		{Name: "height", Type: types.Int},
		{Name: "bins", Type: types.Int},
	}}}
}

// none stands for a column that a chart does not have.
const none = -1

type outputter struct {
	columns               []format.Column
	memory                format.Memory
	kind                  string
	x, series             int
	ys                    []int
	title, xLabel, yLabel string
	width, height, bins   int
}

func refuse(text string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, text, args...)
}

func newOutputter(columns []format.Column, options format.Options) (format.Outputter, error) {
	o := &outputter{
		columns: columns, memory: options.Memory, kind: format.Arg(options, "kind", bar), title: format.Arg(options, "title", ""),
		width: int(format.Arg[int32](options, "width", 800)), height: int(format.Arg[int32](options, "height", 450)),
		bins: int(format.Arg[int32](options, "bins", 0)),
	}
	switch _, binned := options.Args["bins"].(int32); {
	case !slices.Contains([]string{bar, line, scatter, histogram}, o.kind):
		return nil, refuse("there is no kind of chart %s", diag.Quote(o.kind)).WithFix(`use "bar", "line", "scatter" or "histogram"`)
	case o.width < 320 || o.height < 240 || max(o.width, o.height) > 4000:
		return nil, refuse("a chart cannot be %d by %d pixels", o.width, o.height).WithFix("use from 320 by 240 to 4000 by 4000")
	case binned && (o.kind != histogram || o.bins < 1 || o.bins > maxBars):
		return nil, refuse("bins is for a histogram, and is from 1 to %d", maxBars).WithFix("leave it out")
	}
	if err := o.chooseColumns(format.Arg(options, "x", ""), format.Arg(options, "y", ""), format.Arg(options, "series", "")); err != nil {
		return nil, err
	}
	yLabel := ""
	if o.kind == histogram {
		yLabel = "Rows"
	} else if len(o.ys) == 1 {
		yLabel = columns[o.ys[0]].Name
	}
	o.xLabel, o.yLabel = format.Arg(options, "xLabel", columns[o.x].Name), format.Arg(options, "yLabel", yLabel)
	return o, o.checkColumns()
}

// chooseColumns finds the columns that are named. x defaults to the first that is left, and y to the remaining numbers.
func (o *outputter) chooseColumns(x, y, series string) (err error) {
	if o.series, err = o.find(series); err != nil {
		return err
	}
	if o.x, err = o.find(x); err != nil {
		return err
	}
	if o.ys, err = o.findAll(y); err != nil {
		return err
	}
	for c, column := range o.columns {
		switch {
		case c == o.x || c == o.series || slices.Contains(o.ys, c):
		case o.x == none && (o.kind != histogram || isContinuous(column.Type)):
			o.x = c
		case y == "" && o.kind != histogram && column.Type.IsNumeric():
			o.ys = append(o.ys, c)
		}
	}
	switch {
	case o.kind == histogram && y != "":
		return refuse("a histogram counts rows, so it takes no y").WithFix("name the column to count in x")
	case o.x == none:
		return refuse("no column is left for the chart's x").WithFix(`select one, and name it as in x: "Day"`)
	case o.kind != histogram && len(o.ys) == 0:
		return refuse("no column of numbers is left for the chart's y").WithFix(`select one, and name it as in y: "Total"`)
	}
	return nil
}

func (o *outputter) find(name string) (int, error) {
	names := make([]string, len(o.columns))
	for c, column := range o.columns {
		names[c] = column.Name
	}
	if c := slices.Index(names, name); c != none || name == "" {
		return c, nil
	}
	return none, refuse("the chart's rows have no column %s", diag.Quote(name)).WithFix("use one of %s", strings.Join(names, ", ")).Suggest(name, names)
}

// findAll takes one name, which may hold a comma, or a list of them.
func (o *outputter) findAll(list string) (found []int, err error) {
	if c, err := o.find(list); err == nil && c != none {
		return []int{c}, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		if c, err := o.find(strings.TrimSpace(name)); err != nil {
			return nil, err
		} else if c != none {
			found = append(found, c)
		}
	}
	return found, nil
}

func (o *outputter) checkColumns() error {
	for _, c := range o.ys {
		if column := o.columns[c]; !column.Type.IsNumeric() {
			return refuse("y needs numbers, and %s is a %s", column.Name, column.Type).WithFix("convert it, or make it the x or the series")
		}
	}
	for _, c := range []int{o.x, o.series} {
		if c != none && !isLabel(o.columns[c].Type) {
			return refuse("%s is a %s, which cannot be a label", o.columns[c].Name, o.columns[c].Type).WithFix("convert it to a string")
		}
	}
	switch x := o.columns[o.x]; {
	case o.kind == histogram && !isContinuous(x.Type):
		return refuse("a histogram needs numbers or dates, and %s is a %s", x.Name, x.Type).WithFix(`count with GROUP BY, and use kind: "bar"`)
	case o.series != none && len(o.ys) > 1:
		return refuse("a chart with a series column takes one y").WithFix(`name it, as in y: "%s"`, o.columns[o.ys[0]].Name)
	case len(o.ys) > maxSeries:
		return refuse("a chart has at most %d series, and this has %d columns for y", maxSeries, len(o.ys)).WithFix("name fewer in y")
	}
	return nil
}

func isContinuous(t *types.Type) bool {
	return t.IsNumeric() && t.Kind != types.KindChar || t.Kind == types.KindDateTime
}

func isLabel(t *types.Type) bool {
	layout, _ := vector.LayoutOf(t)
	return layout == vector.Fixed || t.Kind == types.KindString
}

// categorical reports whether x has a place for each value, rather than a scale.
func (o *outputter) categorical() bool { return o.kind == bar || !isContinuous(o.columns[o.x].Type) }

const notAPicture, namePicture = "a chart is an SVG or a PNG file", "end the path in .svg or .png"

func checkPath(file string) error {
	if extension := strings.ToLower(path.Ext(file)); extension != ".svg" && extension != ".png" {
		return refuse(notAPicture).WithFix(namePicture)
	}
	return nil
}

// Create starts to gather the points of a picture, which is drawn when it is closed.
func (o *outputter) Create(_ context.Context, file string, to io.Writer) (format.Writer, error) {
	if checkPath(file) != nil {
		return nil, diag.DataErrorf(diag.Place{File: file}, notAPicture).WithFix(namePicture)
	}
	w := &writer{outputter: o, path: file, to: to, png: strings.EqualFold(path.Ext(file), ".png"), held: o.memory.Reserve()}
	if o.series == none {
		w.points = make([][]point, max(1, len(o.ys)))
		for _, c := range o.ys {
			w.legend.names = append(w.legend.names, o.columns[c].Name)
		}
	}
	return w, nil
}
