package dotnet

import (
	"context"
	"errors"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
)

type sourceFile struct{ File, Source string }

// Build compiles sources, whose names differ, into an assembly, as code-behind is compiled.
// References are the absolute paths of DLLs.
func Build(ctx context.Context, name string, sources []*diag.Source, references []string) ([]byte, error) {
	if len(sources) == 0 {
		return nil, errors.New("an assembly needs at least one C# file")
	}
	c := NewCompiler(ctx, &plan.Script{}, nil)
	defer c.Close()
	var err error
	if c.host, err = openHost(ctx); err != nil {
		return nil, err
	}
	files, texts := make([]sourceFile, len(sources)), map[string]*diag.Source{}
	for i, source := range sources {
		files[i].File = source.Name
		files[i].Source, texts[source.Name] = marked(source)
	}
	a, err := c.exchange(request{Assembly: name, File: files[0].File, Source: files[0].Source, Others: files[1:], References: references})
	switch p := a.Problem; {
	case err != nil || p == nil:
		return a.Image, err
	case p.Reference != "":
		return nil, diag.Errorf(diag.Span{}, "%s is not a .NET assembly: %s", p.Reference, p.Message).
			WithFix("leave it out; a native library goes in the ADDITIONAL_FILES of CREATE ASSEMBLY")
	default:
		return nil, p.At(diag.Span{Source: texts[p.File], Start: p.Start, End: p.End})
	}
}
