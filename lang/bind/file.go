package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// fileFunction computes FILE.EXISTS(path) and its like.
func (b *binder) fileFunction(name string, call *syntax.Call) (plan.Expr, error) {
	property, t := fileProperty(name)
	if name != "FILE.EXISTS" && (t == nil || property == plan.FileURI) || len(call.Args) != 1 {
		return nil, diag.Errorf(call.At, "there is no such FILE function here").
			WithFix("call FILE.EXISTS, FILE.LENGTH, FILE.CREATED or FILE.MODIFIED with a path; in EXTRACT, write name = FILE.URI()")
	}
	info, err := b.stat(call.Args[0].Value, "the path of "+name)
	switch exists := info != nil && !info.Folder; {
	case err != nil:
		return nil, located(err, call.Args[0].At)
	case name == "FILE.EXISTS":
		return constant(types.Bool, exists, call.At), nil
	case !exists:
		return constant(t, nil, call.At), nil
	case property == plan.FileLength:
		return constant(t, info.Size, call.At), nil
	case property == plan.FileCreated:
		return constant(t, value.DateTimeFromTime(info.Created), call.At), nil
	}
	return constant(t, value.DateTimeFromTime(info.Modified), call.At), nil
}

func (b *binder) stat(x syntax.Expr, what string) (*FileInfo, error) {
	path, err := constantOf[string](b, x, types.String, what)
	if err != nil {
		return nil, err
	}
	if path, err = b.env.Files.Clean(path); err != nil {
		return nil, err
	}
	return b.env.Files.Stat(path)
}

// fileProperty returns what a FILE function tells, and its type, which is nil if there is no such property.
func fileProperty(name string) (plan.FileProperty, *types.Type) {
	switch name {
	case "FILE.URI":
		return plan.FileURI, types.String
	case "FILE.LENGTH":
		return plan.FileLength, types.Long.OrNull()
	case "FILE.CREATED":
		return plan.FileCreated, types.DateTime.OrNull()
	case "FILE.MODIFIED":
		return plan.FileModified, types.DateTime.OrNull()
	}
	return plan.FromPath, nil
}
