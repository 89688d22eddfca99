package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/dotnet"
	"github.com/usql/usql/runtime/operator"
)

// compiler returns what compiles the script's C# into the plan that is being made.
func (s Script) compiler(ctx context.Context, script *plan.Script) (*dotnet.Compiler, error) {
	source, err := syntax.Decode(cmp.Or(s.CodeBehindName, s.Name+".cs"), s.CodeBehind)
	if err != nil {
		return nil, err
	}
	return dotnet.NewCompiler(ctx, script, source), nil
}

// session returns what runs the job's C#, which the caller closes.
func (j *Job) session(ctx context.Context, files operator.Files) *dotnet.Session {
	return dotnet.NewSession(ctx, j.plan, files, cmp.Or[io.Writer](j.options.UserOutput, os.Stderr))
}

// functions finds the members that are in Go or in the script's C#.
func (j *Job) functions(session *dotnet.Session) func(*types.Member) *builtin.Entry {
	return func(member *types.Member) *builtin.Entry {
		if member.Unit != "" {
			return session.Entry(member)
		}
		return j.library.entry(member)
	}
}

// withHosted adds the formats and operators that a script has in C#.
func withHosted(options Options, session *dotnet.Session) *Options {
	options.Extractors = append(slices.Clip(options.Extractors), dotnet.Formats[format.Extractor](session))
	options.Outputters = append(slices.Clip(options.Outputters), dotnet.Formats[format.Outputter](session))
	options.Processors = append(slices.Clip(options.Processors), dotnet.Operators[operator.Processor](session))
	options.Appliers = append(slices.Clip(options.Appliers), dotnet.Operators[operator.Applier](session))
	options.Reducers = append(slices.Clip(options.Reducers), dotnet.Operators[operator.Reducer](session))
	options.Combiners = append(slices.Clip(options.Combiners), dotnet.Operators[operator.Combiner](session))
	return &options
}
