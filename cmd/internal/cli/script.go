package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/msbuild"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// open reads the script at path, and hands it to use while the data root is open.
func (j *job) open(ctx context.Context, path string, use func(*storage.Root, engine.Script) error) error {
	script, err := readScript(ctx, path)
	if err != nil {
		return err
	}
	root, err := j.openRoot(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root, script)
}

// compile is open for a compiled script.
func (j *job) compile(ctx context.Context, path string, use func(*engine.Job) error) error {
	return j.open(ctx, path, func(root *storage.Root, script engine.Script) error {
		compiled, err := engine.Compile(ctx, root, script, j.options)
		if err != nil && j.everyMistake {
			return engine.Mistakes(ctx, root, script, j.options, err)
		}
		if err != nil {
			return err
		}
		return use(compiled)
	})
}

func readScript(ctx context.Context, path string) (engine.Script, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return engine.Script{}, usagef("the script %s does not exist", path)
	case err == nil && info.IsDir():
		return engine.Script{}, usagef("%s is a folder, not a script", path)
	}
	script, err := engine.ReadScript(ctx, path)
	if err == nil && script.CodeBehind == nil {
		if code := msbuild.CodeBehind(path); code != "" {
			err = script.ReadCodeBehind(code)
		}
	}
	return script, err
}

// scripts demands at least one script, and with most above 0 no more than that.
func scripts(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name a script, as in: %s job.usql", command.CommandPath())
		}
		if most > 0 && len(args) > most {
			return fmt.Errorf("%s takes one script, but got %q", command.Name(), args)
		}
		return nil
	}
}
