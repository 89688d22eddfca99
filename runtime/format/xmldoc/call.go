package xmldoc

import (
	"iter"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
)

// CheckCall checks what every XML extractor and outputter needs, and returns its rowPath.
func CheckCall(columns []format.Column, options format.Options) (rowPath string, err error) {
	for _, column := range columns {
		if column.Type != types.String {
			return "", diag.Errorf(diag.Span{}, "column %s is %s, but XML columns must be string", column.Name, column.Type).
				WithFix("make it a string here, and convert it in a SELECT")
		}
	}
	if rowPath = format.Arg(options, "rowPath", ""); rowPath == "" {
		return "", diag.Errorf(diag.Span{}, "rowPath is missing").WithFix(`name the element of a row first, as in "row"`)
	}
	return rowPath, nil
}

// Pairs yields the entries of a SQL.MAP<string,string> argument whose values are not null.
func Pairs(options format.Options, name string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for _, entry := range format.Arg[[]any](options, name, nil) {
			pair := entry.([]any)
			if value, ok := pair[1].(string); ok && !yield(pair[0].(string), value) {
				return
			}
		}
	}
}
