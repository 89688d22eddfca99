package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

const lateFormat = "Outputters.Csv"

// keeping is what one try at a batch writes of its late rows.
type keeping int

const (
	// noColumns spares a stream that has had no late rows the reading of columns that it does not use.
	// If the batch does have some, it fails with errLateRows.
	noColumns keeping = iota
	allColumns
	// usedColumns lets a stream go on though a column that it does not use has a bad value.
	usedColumns
)

var errLateRows = errors.New("the batch must be run again to keep its late rows")

func (s *stream) firstKeeping() keeping {
	if s.Late == "" && s.last.Batch.TotalLateRows == 0 {
		return noColumns
	}
	return allColumns
}

// findLatePath sets where the batch's late rows go. File sets do not reach the
// checkpoint's folder, so there no script can take them for its input.
func (b *batch) findLatePath() (err error) {
	switch {
	case b.keeps != noColumns && !slices.ContainsFunc(b.compiler.Outputters, func(f format.Factory[format.Outputter]) bool { return f.Name == lateFormat }):
		return errors.New("keeping late rows needs " + lateFormat + " among the engine's formats")
	case b.Late == "":
		b.latePath = b.store.folder + "/late/{*}.csv"
	default:
		b.latePath, err = b.root.Clean(b.Late)
	}
	return err
}

// computedAt maps the keys and arguments that the binder computes for an aggregate to the
// columns whose values they hold. One that is more than a widened column maps to itself.
func computedAt(input plan.Node) map[*plan.Column]*plan.Column {
	const unnamed = "expr"
	computed := map[*plan.Column]*plan.Column{}
	if project, ok := input.(*plan.Project); ok {
		for i, column := range project.Columns {
			if column.Name == unnamed && !project.Passes(i) {
				computed[column] = cmp.Or(widened(project.Exprs[i]), column)
			}
		}
	}
	return computed
}

// widened returns the column that an expression only converts to a wider type, or nil.
func widened(e plan.Expr) *plan.Column {
	switch e := bare(e).(type) {
	case *plan.ColumnRef:
		return e.Column
	case *plan.Convert:
		if types.Widens(e.Operand.Type().Plain(), e.Of.Plain()) {
			return widened(e.Operand)
		}
	}
	return nil
}

// keepColumns chooses the columns of late rows, which before optimizing saves them from being pruned:
// the window's start, and once each, those that CSV can hold.
func (c *clock) keepColumns(computedToo bool) {
	sources, kept := computedAt(c.entrance.Input), map[*plan.Column]bool{}
	for _, column := range c.entrance.Schema() {
		source, computed := cmp.Or(sources[column], column), sources[column] != nil
		name := source.Name
		if computed && column == c.entrance.Time {
			name = "window"
		}
		if layout, _ := vector.LayoutOf(column.Type); column == c.entrance.Time || !kept[source] && (computedToo || !computed) && (layout == vector.Fixed || layout == vector.Text) {
			c.entrance.Kept, c.lateNames, kept[source] = append(c.entrance.Kept, column), append(c.lateNames, name), true
		}
	}
}

// writeLateRows adds an output for the rows that each aggregate turns away. Both
// readers keep the columns' identities, so the plan must be optimized already.
func (s *shape) writeLateRows(script *plan.Script) {
	for i, c := range s.clocks {
		if c.entrance == nil {
			continue
		}
		if s.keeps == usedColumns {
			c.keepColumns(true)
		}
		columns, firstOpen := c.entrance.Input.Schema(), c.firstOpen(s.committedTime(i).Watermark)
		rows := &plan.Rowset{Name: "the rows for windows", Input: c.entrance.Input}
		c.entrance.Input = &plan.Use{Rowset: rows, From: columns, Columns: columns}
		name := strings.ReplaceAll(s.latePath, "{*}", s.Part())
		if len(s.clocks) > 1 {
			name = strings.ReplaceAll(s.latePath, "{*}", fmt.Sprint(s.Part(), "-", i+1))
		}
		output := &plan.Output{
			Input: &plan.Use{Rowset: rows, From: columns, Columns: columns}, Columns: c.entrance.Kept, Names: c.lateNames,
			Path:      plan.Path{Text: s.latePath, Parts: []plan.PathPart{{Literal: name}}},
			Outputter: plan.Format{Name: lateFormat, Args: map[string]any{"outputHeader": true}},
		}
		s.gate(&output.Input, c.entrance.Time, func(starts *vector.Vector, rows, scratch []int32) []int32 {
			return sift(starts, rows, scratch, firstOpen, true)
		})
		script.Outputs, s.latePaths[name] = append(script.Outputs, output), true
	}
}

// checkLateRows lets no batch commit without its late rows.
func (b *batch) checkLateRows() error {
	if b.keeps == noColumns && slices.ContainsFunc(b.shape.clocks, func(c *clock) bool { return c.late.Load() > 0 }) {
		return errLateRows
	}
	return nil
}

// tallyLateFiles tells the files of late rows from what the script has written.
func (b *batch) tallyLateFiles(f *Batch, outputs []engine.Output) {
	var files []string
	for _, output := range outputs {
		if b.latePaths[output.Path] && output.Rows > 0 {
			f.Written, files = f.Written-output.Rows, append(files, output.Path)
		}
	}
	slices.Sort(files)
	f.LateFiles = strings.Join(files, ", ")
}

// warnOfUsedColumns says why a file of late rows has fewer columns than others.
func (b *batch) warnOfUsedColumns(cause error) {
	if b.keeps == usedColumns && b.next.Batch.LateRows > 0 {
		b.warnings = append(b.warnings, diag.Errorf(diag.Span{}, "the late rows of batch %d have only the columns that the script uses, since another failed: %v",
			b.number(), cause).AsWarning())
	}
}
