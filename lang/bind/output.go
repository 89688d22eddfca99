package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

func (b *binder) output(o *syntax.Output) error {
	if err := b.seeFormat(o.Using, b.env.Formats.Outputters); err != nil {
		return err
	}
	input, err := b.queryInOrder(o.Query, o.Order)
	if err != nil {
		return err
	}
	node := &plan.Output{Input: input}
	path := b.outputPath
	if b.isRemote(o.Using, b.env.Formats.Outputters()) {
		path = b.remoteName
	}
	if node.Path, err = path(o.Path, input.Schema()); err != nil {
		return err
	}
	node.Columns = without(slices.Clone(input.Schema()), node.Path.Columns())
	if node.Names = columnNames(node.Columns); len(node.Columns) == 0 {
		return diag.Errorf(node.Path.At, "every column is in the path, so none is left to write").
			WithFix("select one of them again under another name")
	}
	if o.Expiration != nil {
		if _, err := b.noRows("EXPIRATION").bind(o.Expiration); err != nil {
			return err
		}
	}
	if node.Outputter, err = b.format(o.Using, "outputter", b.env.Formats.Outputters()); err != nil {
		return err
	}
	b.plan.Outputs = append(b.plan.Outputs, node)
	if parts := node.Path.Parts; len(parts) == 1 || len(parts) > 1 && strings.Contains(parts[len(parts)-1].Literal, ".") { // or else the rows choose the extension
		if err := b.env.Formats.CheckPath(node.Outputter, node.Path.Text); err != nil {
			return located(err, node.Path.At)
		}
	}
	return firstError(checkStorable(node.Outputter, node.Columns), located(b.env.Formats.CheckOutputter(node.Outputter, node.Columns), node.Outputter.At))
}

func (b *binder) outputPath(x syntax.Expr, columns []*plan.Column) (plan.Path, error) {
	const firstWorker = "0000000"
	pattern, err := b.path(x, columns)
	if err != nil {
		return pattern, err
	}
	path := plan.Path{At: pattern.At, Text: pattern.Text}
	for _, part := range pattern.Parts {
		switch {
		case part.Any:
			addLiteral(&path, cmp.Or(b.env.Part, firstWorker))
		case part.Column == nil:
			addLiteral(&path, part.Literal)
		default:
			path.Parts = append(path.Parts, part)
		}
	}
	return path, located(b.claim(path), path.At)
}

// claim checks that a path is free to write to. Two patterns may share a shape
// and still name different files, so the run checks those.
func (b *binder) claim(path plan.Path) error {
	file := plainPath(path)
	if file == "" {
		return nil
	}
	if earlier, taken := b.written[file]; taken {
		line, _ := earlier.Source.Position(earlier.Start)
		return diag.Errorf(path.At, "the OUTPUT on line %d already writes %s", line, diag.Quote(path.Text)).
			WithFix("choose another path, or join the rowsets with UNION ALL and write them once")
	}
	b.written[file] = path.At
	info, err := b.env.Files.Stat(file)
	if info != nil && info.Folder {
		return diag.Errorf(path.At, "%s is a folder, not a file", diag.Quote(path.Text)).WithFix("add a file's name to the path")
	}
	return b.env.inspector.input(err)
}
