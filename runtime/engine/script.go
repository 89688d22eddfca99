package engine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

// Script is a script's name, for messages, and its bytes as they were saved:
// UTF-8, or UTF-16 with a byte order mark. If the name ends in .ipynb, they are a notebook.
type Script struct {
	Name string
	Text []byte
	// CodeBehind is the C# that belongs to the script, saved in the same way.
	CodeBehind []byte `json:",omitempty"`
	// CodeBehindName is what messages call that. The default is Name + ".cs".
	CodeBehindName string `json:",omitempty"`
}

// ReadScript reads a script's file, and its code-behind from path + ".cs" if that exists.
func ReadScript(ctx context.Context, path string) (Script, error) {
	return supervise(ctx, func() (script Script, err error) { // it may be a pipe
		script.Name = path
		if script.Text, err = readSource(path); err != nil {
			return script, err
		}
		if script.CodeBehind, err = readSource(path + ".cs"); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return script, err
	})
}

// ReadCodeBehind takes the script's code-behind from a file of any name.
func (s *Script) ReadCodeBehind(path string) (err error) {
	s.CodeBehindName = path
	s.CodeBehind, err = readSource(path)
	return err
}

// readSource reads no more of a file than can be compiled.
func readSource(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, syntax.MaxScriptBytes+1))
}

func (s Script) parse() (*syntax.Script, error) {
	source, err := syntax.Decode(s.Name, s.Text)
	if err != nil {
		return nil, err
	}
	if syntax.IsNotebook(s.Name) {
		return syntax.ParseNotebook(source)
	}
	return syntax.Parse(source)
}

// CheckSyntax returns the mistakes in a script's grammar, joined: the first of each statement.
func CheckSyntax(ctx context.Context, script Script) error {
	_, err := supervise(ctx, func() (*syntax.Script, error) {
		if syntax.IsNotebook(script.Name) {
			return script.parse()
		}
		source, err := syntax.Decode(script.Name, script.Text)
		if err != nil {
			return nil, err
		}
		tree, mistakes := syntax.ParseAll(source)
		return tree, diag.Join(mistakes)
	})
	return err
}
