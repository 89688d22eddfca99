package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// checkParameters refuses a parameter that no DECLARE EXTERNAL takes.
func (b *binder) checkParameters(script *syntax.Script) error {
	known := externalNames(script.Statements)
	for _, name := range slices.Sorted(maps.Keys(b.env.Parameters)) {
		if !slices.Contains(known, name) {
			return diag.DataErrorf(diag.Place{File: script.Source.Name}, "the script has no parameter %s", diag.Quote(name)).
				WithFix("declare it: DECLARE EXTERNAL @%s = ...;", name).Suggest(name, known)
		}
	}
	return nil
}

func externalNames(statements []syntax.Statement) (names []string) {
	for _, statement := range everyStatement(statements) {
		if s, ok := statement.(*syntax.Declare); ok && s.External {
			names = append(names, s.Name.Name[1:])
		}
	}
	return names
}

// parameter converts a parameter's text as an extractor converts a field.
func (b *binder) parameter(name *syntax.VariableName, t *types.Type, text string) (plan.Expr, error) {
	if !t.IsScalarColumn() {
		return nil, diag.Errorf(name.At, "a parameter cannot set %s, because its type is %s", name.Name, t).
			WithFix("take a string, and convert it in another DECLARE")
	}
	if t != types.String && t.CanBeNull() && strings.TrimSpace(text) == "" {
		return constant(t, nil, name.At), nil
	}
	v, ok := value.ReadAs(t.Kind, text, b.env.Now)
	if !ok {
		return nil, diag.Errorf(name.At, "the parameter %s is %s, which is not a valid %s", name.Name[1:], diag.Quote(text), t).
			WithFix("give the bare value, as a CSV file would hold it, with no C# quotes or suffix")
	}
	return constant(t, v, name.At), nil
}

func (b *binder) jobInfo(at diag.Span) plan.Expr {
	record := func(names string, fields ...plan.Expr) plan.Expr {
		return &plan.NewRecord{Typed: plan.Typed{Of: types.Anonymous(strings.Fields(names), typesOfAll(fields)), At: at}, Fields: fields}
	}
	job, unknown := b.env.Job, constant(types.Int.OrNull(), nil, at)
	return record("Id Name Priority Allocation Account Submit",
		constant(types.Guid.OrNull(), job.ID, at), constant(types.String, job.Name, at), unknown, unknown,
		record("Name", constant(types.String, "local", at)),
		record("Alias Date", constant(types.String, job.Submitter, at),
			constant(types.DateTime.OrNull(), value.DateTimeFromTime(job.Submitted), at)))
}
