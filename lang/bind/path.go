package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// path binds a path. The names in its {patterns} are those of columns.
func (b *binder) path(x syntax.Expr, columns []*plan.Column) (path plan.Path, err error) {
	text, err := constantOf[string](b, x, types.String, "the path")
	if err != nil {
		return path, err
	}
	return b.pathOf(text, x.Span(), columns)
}

func (b *binder) pathOf(text string, at diag.Span, columns []*plan.Column) (plan.Path, error) {
	path := plan.Path{At: at, Text: text}
	if strings.HasSuffix(path.Text, "/") || strings.HasSuffix(path.Text, `\`) {
		return path, diag.Errorf(path.At, "the path %s names a folder", diag.Quote(path.Text)).
			WithFix("add a file's name, or a pattern such as {*}.csv")
	}
	// An escaped brace is no pattern, so it must outlast the unescaping.
	protect := strings.NewReplacer("%7B", "%257B", "%7b", "%257B", "%7D", "%257D", "%7d", "%257D", "%25", "%2525")
	rest, err := b.env.Files.Clean(protect.Replace(path.Text))
	if err != nil {
		return path, located(err, path.At)
	}
	for rest != "" {
		literal, pattern, opened := strings.Cut(rest, "{")
		addLiteral(&path, strings.NewReplacer("%7B", "{", "%7D", "}", "%25", "%").Replace(literal))
		pattern, after, closed := strings.Cut(pattern, "}")
		if opened && !closed {
			return path, diag.Errorf(path.At, "a { in the path %s is never closed", diag.Quote(path.Text)).
				WithFix("end the pattern with }, or write %%7B for a brace in a file's name")
		}
		if rest = after; opened {
			if err := addPattern(&path, pattern, columns); err != nil {
				return path, err
			}
		}
	}
	return path, nil
}

func addLiteral(path *plan.Path, text string) {
	if last := len(path.Parts) - 1; last >= 0 && path.Parts[last].Literal != "" {
		path.Parts[last].Literal += text
	} else if text != "" {
		path.Parts = append(path.Parts, plan.PathPart{Literal: text})
	}
}

func addPattern(path *plan.Path, pattern string, columns []*plan.Column) error {
	name, format, _ := strings.Cut(pattern, ":")
	if name = strings.TrimSpace(name); name == "*" && format == "" {
		path.Parts = append(path.Parts, plan.PathPart{Any: true})
		return nil
	}
	names := columnNames(columns)
	i := slices.Index(names, name)
	switch {
	case i < 0:
		return diag.Errorf(path.At, "the path has {%s}, but there is no column %s", pattern, name).
			WithFix("add the column, or write {*} to match any text").Suggest(name, names)
	case !columns[i].Type.IsScalarColumn() || columns[i].Type == types.Bytes:
		return diag.Errorf(path.At, "the column %s cannot be in a path, because its type is %s", name, columns[i].Type).
			WithFix("use a string, a number or a DateTime")
	case format == "" || format == "*":
		path.Parts = append(path.Parts, plan.PathPart{Column: columns[i]})
		return nil
	case columns[i].Type.Kind != types.KindDateTime:
		return diag.Errorf(path.At, "{%s} has a date format, but the type of %s is %s", pattern, name, columns[i].Type).
			WithFix("make the column a DateTime, or write {%s}", name)
	}
	return addDateParts(path, columns[i], format)
}

// addDateParts takes {d:yyyy-MM} as {d:yyyy}-{d:MM}.
func addDateParts(path *plan.Path, column *plan.Column, format string) error {
	for format != "" {
		rest := strings.TrimLeft(format, format[:1])
		part := strings.NewReplacer("Y", "y", "h", "H").Replace(format[:max(1, len(format)-len(rest))])
		switch format = format[len(part):]; part {
		case "yyyy", "MM", "M", "dd", "d", "HH", "H", "mm", "m", "ss", "s":
			path.Parts = append(path.Parts, plan.PathPart{Column: column, Format: part})
		case "-", "_", ".", "/", " ", "T":
			addLiteral(path, part)
		default:
			return diag.Errorf(path.At, "%s is not a date part that a path can have", diag.Quote(part)).
				WithFix("use yyyy, MM, M, dd, d, HH, H, mm, m, ss or s")
		}
	}
	return nil
}

// plainPath returns the file that a path names, or "" if it is a pattern.
func plainPath(path plan.Path) string {
	if len(path.Parts) != 1 {
		return ""
	}
	return path.Parts[0].Literal
}
