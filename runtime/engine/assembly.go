package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/internal/dotnet"
)

// BuildAssembly compiles C# files into a DLL for CREATE ASSEMBLY, and runs none of their code.
// They can use all that code-behind can, and the DLLs in references. It needs the .NET SDK.
func BuildAssembly(ctx context.Context, name string, files, references []string) ([]byte, error) {
	return supervise(ctx, func() ([]byte, error) {
		sources, dlls := make([]*diag.Source, len(files)), make([]string, len(references))
		for i, path := range files {
			text, err := readSource(path)
			if err == nil {
				sources[i], err = syntax.Decode(path, text)
			}
			if err != nil {
				return nil, err
			}
		}
		for i, path := range references {
			_, err := os.Stat(path)
			if err == nil {
				dlls[i], err = filepath.Abs(path)
			}
			if err != nil {
				return nil, err
			}
		}
		return dotnet.Build(ctx, name, sources, dlls)
	})
}
