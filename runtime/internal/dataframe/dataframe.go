// Package dataframe is U-SQL's Python and R extensions: reducers and a combiner
// that hand each group, as a data frame, to the user's own interpreter.
//
// Each thread has a child process that runs host.py or host.R. It gets a frame
// that sets it up, and then for each call the rows of many groups at once.
package dataframe

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/operator"
)

// Reducers returns Extension.Python.Reducer and Extension.R.Reducer.
func Reducers() []operator.Factory[operator.Reducer] {
	return []operator.Factory[operator.Reducer]{
		factory[operator.Reducer]("Extension.Python.Reducer", python()),
		factory[operator.Reducer]("Extension.R.Reducer", r()),
	}
}

// Combiners returns Extension.R.Combiner.
func Combiners() []operator.Factory[operator.Combiner] {
	return []operator.Factory[operator.Combiner]{factory[operator.Combiner]("Extension.R.Combiner", r())}
}

// Functions returns the one function of ExtR, with which scripts deal rows into groups.
func Functions() []operator.Function {
	random := operator.Func1("Extension.R.RandomNumberGenerator.getRandomNumber", func(count int32) (int32, error) {
		if count <= 0 {
			return 0, fmt.Errorf("its argument is %d, and must be above 0", count)
		}
		return rand.Int32N(count), nil
	})
	random.Impure = true
	return []operator.Function{random}
}

// language is what differs between Python and R.
type language struct {
	name string
	// inline is the parameter that takes the code itself, and options are the others after scriptFile.
	inline  string
	options []types.Param
	// programs are looked for on PATH, unless the environment variable names one.
	programs          []string
	variable, install string
	// settings checks the options of a call, and returns those that the host needs.
	settings func(call *operator.Call) (map[string]string, error)
	// command says how to run the host. It may write to the private folder.
	command func(program, folder string) (child.Command, error)
}

func factory[T any](name string, l *language) operator.Factory[T] {
	return operator.Factory[T]{
		Name: name, UserCode: true, Check: l.check,
		Params: append([]types.Param{{Name: "scriptFile", Type: types.String}, {Name: l.inline, Type: types.String}}, l.options...),
		New: func(ctx context.Context, call *operator.Call) (none T, _ error) {
			s, err := l.start(ctx, call)
			if err != nil {
				return none, err
			}
			return any(s).(T), nil
		},
	}
}

func refuse(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Span{}, format, args...)
}

func (l *language) check(_ context.Context, call *operator.Call) error {
	if (format.Arg(call.Options, l.inline, "") == "") == (format.Arg(call.Options, "scriptFile", "") == "") {
		return refuse("%s needs its code in one of two ways", l.name).
			WithFix(`write %s: @code, or scriptFile: "name" for a file that DEPLOY RESOURCE names`, l.inline)
	}
	for _, column := range slices.Concat(call.Input, call.Right, settable(call)) {
		if wireType(column.Type) == nil {
			return refuse("the column %s is %s, which a data frame of %s cannot hold", column.Name, column.Type, l.name).
				WithFix("leave it out, or pass it as a string")
		}
	}
	if _, err := l.settings(call); err != nil {
		return err
	}
	_, err := l.find()
	return err
}

// settable returns the output columns that the user's code gives.
func settable(call *operator.Call) (columns []format.Column) {
	for i, column := range call.Output {
		if !call.ReadOnly[i] {
			columns = append(columns, column)
		}
	}
	return columns
}

// find returns the interpreter's path, which is absolute since it runs in another folder.
func (l *language) find() (string, error) {
	programs, where := l.programs, l.programs[0]+" is not on PATH"
	if chosen := os.Getenv(l.variable); chosen != "" {
		programs, where = []string{chosen}, fmt.Sprintf("%s is %s, which is not a program", l.variable, diag.Quote(chosen))
	}
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", &diag.Lack{Need: diag.NeedProgram, Name: l.name,
		Err: fmt.Errorf("the script needs %s, and %s\n  fix: install %s, or set %s to the program's path", l.name, where, l.install, l.variable)}
}

// code returns the user's program, and what messages call it.
func (l *language) code(call *operator.Call, folder string) (name, text string, err error) {
	name = format.Arg(call.Options, "scriptFile", "")
	if name == "" {
		return l.inline, format.Arg(call.Options, l.inline, ""), nil
	}
	content, err := os.ReadFile(filepath.Join(folder, filepath.Base(name)))
	if errors.Is(err, os.ErrNotExist) || err != nil && len(name) > 255 {
		return "", "", refuse("no resource named %s is deployed", diag.Quote(name)).
			WithFix(`add DEPLOY RESOURCE "/its/path";, or give the code itself as %s: @code`, l.inline)
	} else if err != nil {
		return "", "", err
	}
	source, err := syntax.Decode(name, content)
	if err != nil {
		return "", "", err
	}
	if !utf8.ValidString(source.Text) {
		return "", "", refuse("%s is not valid UTF-8", name).WithFix("save it as UTF-8")
	}
	return name, source.Text, nil
}
