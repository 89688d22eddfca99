package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// KeepFormat is the remote outputter and extractor that hold a rowset of random
// values for a session's later cells, which would otherwise each draw their own.
// No script can name it.
const KeepFormat = "(keep)"

// keptRowset is how later cells get a rowset with random values.
type keptRowset struct {
	rowset  *plan.Rowset // in a notebook's job, where all cells share a plan
	name    string       // in a session, for KeepFormat
	columns []catalog.Column
}

// keepDrawn keeps the rowsets that an assignment has just bound, if they hold random values.
func (b *binder) keepDrawn(s *syntax.Assignment) (kept []keptRowset) {
	rowsets := mapEach(namesDefined(s), func(name string) *plan.Rowset { return b.rowsets[name] })
	if !slices.ContainsFunc(rowsets, b.cells.draws) {
		return nil
	}
	if b.env.Session == nil {
		return mapEach(rowsets, func(rowset *plan.Rowset) keptRowset { return keptRowset{rowset: rowset} })
	}
	format := plan.Format{At: s.Span(), Name: KeepFormat, Remote: true}
	for _, rowset := range rowsets {
		if checkStorable(format, rowset.Input.Schema()) != nil {
			for _, rowset := range rowsets {
				delete(b.cells.examined, rowset) // what is built on them may be kept instead
			}
			return nil
		}
	}
	for _, rowset := range rowsets {
		b.cells.keeps++
		rows, name := b.use(rowset), fmt.Sprint(KeepFormat, b.cells.keeps, rowset.Name)
		columns := slices.Clone(rows.Schema())
		b.plan.Outputs = append(b.plan.Outputs, &plan.Output{Input: rows, Columns: columns, Names: columnNames(columns), Path: remotePath(name, format.At), Outputter: format})
		kept = append(kept, keptRowset{name: name, columns: mapEach(columns, func(c *plan.Column) catalog.Column { return catalog.Column{Name: c.Name, Type: c.Type} })})
	}
	return kept
}

// recallKept gives an earlier assignment's names the rows that they had.
func (b *binder) recallKept(s *syntax.Assignment, kept []keptRowset) (err error) {
	for i, target := range s.Targets {
		rowset := kept[i].rowset
		if rowset == nil {
			columns := b.newColumns(kept[i].columns)
			rowset, err = b.newRowset(target.Name, &plan.Extract{
				Paths: []plan.Path{remotePath(kept[i].name, target.At)}, Fields: columns, Columns: slices.Clone(columns),
				Extractor: plan.Format{At: target.At, Name: KeepFormat, Remote: true},
			}, target.At)
		}
		b.rowsets[target.Name] = rowset
	}
	return err
}

// draws reports whether a rowset makes random values, apart from those of the rowsets that it has been asked about.
func (c *cells) draws(rowset *plan.Rowset) bool {
	if c.examined[rowset] {
		return false
	}
	c.examined[rowset] = true
	var within func(node plan.Node) bool
	within = func(node plan.Node) bool {
		switch node := node.(type) {
		case *plan.Use:
			return c.draws(node.Rowset)
		case *plan.Values:
			return slices.ContainsFunc(node.Rows, func(row []plan.Expr) bool { return slices.ContainsFunc(row, isRandom) })
		}
		return slices.ContainsFunc(plan.Expressions(node), func(e *plan.Expr) bool { return isRandom(*e) }) ||
			slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return within(*input) })
	}
	return within(rowset.Input)
}

// isRandom goes by signatures, which for C# that runs in .NET are its text.
func isRandom(e plan.Expr) bool {
	return plan.Contains(e, func(part plan.Expr) bool {
		call, ok := part.(*plan.Call)
		return ok && call.Member.Impure && (strings.Contains(call.Member.Signature, "NewGuid") || strings.Contains(call.Member.Signature, "Random"))
	})
}
