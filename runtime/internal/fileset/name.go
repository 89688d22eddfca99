package fileset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// Name fills in an output's path from one row, so that the same pattern reads
// the values back. valueOf gives a column's value as a plan.Const holds it.
func Name(path plan.Path, valueOf func(*plan.Column) any) (string, error) {
	var name strings.Builder
	for _, part := range path.Parts {
		name.WriteString(part.Literal)
		if part.Column == nil {
			continue
		}
		text, err := partText(path.At, part, valueOf(part.Column))
		if err != nil {
			return "", err
		}
		name.WriteString(text)
	}
	if slices.ContainsFunc(strings.Split(name.String(), "/"), func(each string) bool { return each == "" || isDots(each) }) {
		return "", diag.Errorf(path.At, "an empty value leaves the output %s without a name for its file or folder", diag.Quote(name.String())).
			WithFix(`give such rows a name, as in (x == "" ? "none" : x) AS x`)
	}
	return name.String(), nil
}

func isDots(name string) bool { return name == "." || name == ".." }

func partText(at diag.Span, part plan.PathPart, v any) (string, error) {
	column := part.Column
	if v == nil {
		return "", diag.Errorf(at, "column %s is null, so it cannot name an output file", column.Name).
			WithFix("give such rows a value with ??, or leave them out with WHERE %s != null", column.Name)
	}
	if part.Format != "" {
		return fmt.Sprintf("%0*d", len(part.Format), partsOf(v.(value.DateTime))[unitOf(part.Format)]), nil
	}
	text := wtf8.ToValid(value.TextOf(column.Type.Kind, v))
	if isDots(text) || strings.ContainsAny(text, `/\`) {
		return "", diag.Errorf(at, "column %s has the value %s, which cannot be part of a file's name", column.Name, diag.Quote(text)).
			WithFix(`a value must not be . or .. or hold / or \; change it first, as in x.Replace("/", "-")`)
	}
	return text, nil
}
