package bind

import (
	"reflect"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// outputRejects adds the output that an extractor's rejects argument asks for.
// It has a scan of its own, so it is the same whatever the script does with the
// good rows, and it is ordered and committed like any other.
func (b *binder) outputRejects(e *syntax.Extract, call plan.Format) error {
	text, given := call.Args["rejects"].(string)
	if !given || b.checking {
		return nil
	}
	scan, err := b.scan(e)
	if err != nil {
		return err
	}
	if earlier := b.rejects[text]; earlier != nil && rejectsTheSame(earlier, scan) {
		return nil // as when a view is used twice
	}
	path, err := b.rejectsPath(text, scan)
	if err != nil {
		return located(err, call.At)
	}
	b.rejects[text] = scan
	columns := []*plan.Column{
		b.plan.NewColumn("file", types.String), b.plan.NewColumn("line", types.Long),
		b.plan.NewColumn("reason", types.String), b.plan.NewColumn("row", types.String),
	}
	scan.RejectsOf, scan.Fields, scan.Columns = scan.Fields, columns, slices.Clone(columns)
	b.plan.Outputs = append(b.plan.Outputs, &plan.Output{
		Input: scan, Path: path, Columns: slices.Clone(columns), Names: columnNames(columns),
		Outputter: plan.Format{At: call.At, Name: "Outputters.Csv", Args: map[string]any{"outputHeader": true}},
	})
	return nil
}

// rejectsTheSame reports whether a scan would reject just the rows that an earlier one lists.
func rejectsTheSame(earlier, scan *plan.Extract) bool {
	a, b := earlier.Extractor, scan.Extractor
	return a.Name == b.Name && slices.Equal(a.Flags, b.Flags) && reflect.DeepEqual(a.Args, b.Args) &&
		slices.EqualFunc(earlier.Paths, scan.Paths, func(p, q plan.Path) bool { return p.Text == q.Text }) &&
		slices.EqualFunc(earlier.RejectsOf, scan.Fields, func(c, d *plan.Column) bool { return c.Name == d.Name && c.Type == d.Type })
}

func (b *binder) rejectsPath(text string, scan *plan.Extract) (path plan.Path, err error) {
	at := scan.Extractor.At
	if path, err = b.pathOf(text, at, nil); err != nil {
		return path, err
	}
	file := plainPath(path)
	_, canWrite := b.env.Formats.Outputters()["Outputters.Csv"]
	switch {
	case file == "":
		return path, diag.Errorf(at, "rejects must name one file, not a pattern").WithFix(`write a path such as "/rejects.csv"`)
	case slices.ContainsFunc(scan.Paths, func(input plan.Path) bool { return plainPath(input) == file }):
		return path, diag.Errorf(at, "rejects would replace the input %s", diag.Quote(text)).WithFix("choose another path")
	case !canWrite:
		return path, diag.Errorf(at, "rejects needs Outputters.Csv").WithFix("give the engine the text outputters")
	}
	return path, b.claim(path)
}
