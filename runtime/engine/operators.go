package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/dataframe"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
)

// operators shows the factories of user operators to the binder and to one run.
type operators struct {
	ctx       context.Context
	factories map[plan.OperatorKind]map[string]operator.Factory[any]
	files     operator.Files
	output    io.Writer
	calls     sync.Map // the *operator.Call of each *plan.Operator
}

func newOperators(ctx context.Context, options *Options, files operator.Files) *operators {
	return &operators{ctx: ctx, files: files, output: cmp.Or[io.Writer](options.UserOutput, os.Stderr), factories: map[plan.OperatorKind]map[string]operator.Factory[any]{
		plan.Processor: byName(options.Processors),
		plan.Applier:   byName(options.Appliers),
		plan.Reducer:   byName(slices.Concat(options.Reducers, dataframe.Reducers())),
		plan.Combiner:  byName(slices.Concat(options.Combiners, dataframe.Combiners())),
	}}
}

// byName lists factories of any one kind. Of two with one name, the first counts.
func byName[T any](factories []operator.Factory[T]) map[string]operator.Factory[any] {
	named := map[string]operator.Factory[any]{}
	for _, f := range slices.Backward(factories) {
		named[f.Name] = operator.Factory[any]{
			Params: f.Params, UserCode: f.UserCode, Check: f.Check,
			New: func(ctx context.Context, call *operator.Call) (any, error) { return f.New(ctx, call) },
		}
	}
	return named
}

func (o *operators) Params(kind plan.OperatorKind) map[string][]types.Param {
	params := map[string][]types.Param{}
	for name, factory := range o.factories[kind] {
		params[name] = factory.Params
	}
	return params
}

func (o *operators) UserCode(use *plan.Operator) bool {
	return o.factories[use.Kind][use.Name].UserCode
}

func (o *operators) Check(use *plan.Operator) error {
	check := o.factories[use.Kind][use.Name].Check
	if check == nil {
		return nil
	}
	call := o.call(use, format.Memory{})
	err := check(o.ctx, call)
	use.Prepared = call.Prepared
	if use.Kind == plan.Processor || use.Kind == plan.Applier {
		copy(use.Used, call.Used)
	}
	return err
}

// start makes the operator of one thread.
func (o *operators) start(ctx context.Context, use *plan.Operator, memory format.Memory) (any, error) {
	factory, ok := o.factories[use.Kind][use.Name]
	if !ok {
		return nil, fmt.Errorf("the %s %s is not among the engine's", use.Kind, use.Name)
	}
	call, _ := o.calls.LoadOrStore(use, o.call(use, memory))
	return factory.New(ctx, call.(*operator.Call))
}

func (o *operators) call(use *plan.Operator, memory format.Memory) *operator.Call {
	call := &operator.Call{
		Options: format.Options{Args: use.Args, Flags: use.Flags, Memory: memory},
		Input:   describe(use.Input), Right: describe(use.Right), Output: describe(use.Output),
		Used: slices.Clone(use.Used), CopiedFrom: slices.Clone(use.CopiedFrom), Files: o.files, UserOutput: o.output, Prepared: use.Prepared,
	}
	for _, source := range use.CopiedFrom {
		call.ReadOnly = append(call.ReadOnly, source >= 0)
	}
	return call
}

// unwritten are the files that an operator can be checked against, while the binder adds to a script.
type unwritten struct {
	operator.Files
	root   *storage.Root
	script *plan.Script
}

func (u unwritten) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	clean, err := u.root.Clean(path)
	if err != nil {
		return nil, err
	}
	for _, output := range u.script.Outputs {
		if written, _ := regexp.MatchString("^"+output.Path.Pattern()+"$", clean); written && !output.Outputter.Remote {
			return nil, diag.Errorf(diag.Span{}, "%s is written by an earlier OUTPUT of this script, and a script sees files only as they were before it ran", diag.Quote(path)).
				WithFix("use it in a second script; to use the old file, put this statement before the OUTPUT")
		}
	}
	file, err := u.Files.Open(ctx, path)
	if message, ok := errors.AsType[*diag.Diagnostic](err); ok && errors.Is(err, fs.ErrNotExist) {
		err = missingFile{&diag.Lack{Need: diag.NeedFile, Name: "/" + clean, Err: message}}
	}
	return file, err
}

// missingFile is a lack to the binder, and still fs.ErrNotExist to the operator.
type missingFile struct{ *diag.Lack }

func (m missingFile) Unwrap() []error { return []error{m.Lack, fs.ErrNotExist} }
