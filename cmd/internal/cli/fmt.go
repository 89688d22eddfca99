package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/usql/usql/lang/layout"
	"github.com/usql/usql/lang/syntax"
)

func fmtCommand() *cobra.Command {
	check := false
	command := &cobra.Command{
		Use:   "fmt [SCRIPT|FOLDER...]",
		Short: "Format scripts",
		Long: "Format scripts in place, and list those that change. A folder stands for the *.usql files in and under it.\n" +
			"With no argument or with -, it formats standard input to standard output.",
		ValidArgsFunction: cobra.FixedCompletions([]string{"usql"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: action(func(command *cobra.Command, args []string) error {
			tuneCollector(0)
			f := &formatter{command: command, check: check}
			if len(args) == 0 || slices.Equal(args, []string{"-"}) {
				f.note(f.input())
				return exit(f.worst)
			}
			for _, path := range args {
				f.note(f.walk(command.Context(), path))
			}
			return exit(f.worst)
		}),
	}
	command.Flags().BoolVar(&check, "check", false, "change nothing; list the scripts that would change, and fail if there are any")
	return command
}

// formatter goes on after a script that it cannot format.
type formatter struct {
	command *cobra.Command
	check   bool
	worst   int
}

func (f *formatter) note(err error) {
	if err != nil && f.worst != exitInterrupted {
		f.worst = max(f.worst, report(f.command, err))
	}
}

func (f *formatter) changed(name string) {
	if fmt.Fprintln(f.command.OutOrStdout(), printable(name)); f.check {
		f.worst = max(f.worst, exitScript)
	}
}

func (f *formatter) input() error {
	const name = "<stdin>"
	if in, ok := f.command.InOrStdin().(*os.File); ok && term.IsTerminal(int(in.Fd())) {
		return usagef("name a script or a folder, as in: usql fmt .")
	}
	text, err := io.ReadAll(io.LimitReader(f.command.InOrStdin(), syntax.MaxScriptBytes+1))
	if err != nil {
		return err
	}
	formatted, err := layout.FormatFile(name, text)
	if err == nil && !f.check {
		_, err = f.command.OutOrStdout().Write(formatted)
	} else if err == nil && !bytes.Equal(text, formatted) {
		f.changed(name)
	}
	return err
}

// walk leaves out hidden folders, and links, which may lead out of the folder.
func (f *formatter) walk(ctx context.Context, root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return f.file(ctx, root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			f.note(fmt.Errorf("in %s: %w", root, err))
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.EqualFold(filepath.Ext(path), ".usql"):
			f.note(f.file(ctx, filepath.Join(root, path)))
		}
		return ctx.Err()
	})
}

func (f *formatter) file(ctx context.Context, path string) error {
	if strings.EqualFold(filepath.Ext(path), ".ipynb") {
		return usagef("%s is a notebook, and fmt takes only scripts", path)
	}
	script, err := readScript(ctx, path)
	if err != nil {
		return err
	}
	formatted, err := layout.FormatFile(path, script.Text)
	if err != nil || bytes.Equal(formatted, script.Text) {
		return err
	}
	if !f.check {
		if err := replaceFile(path, formatted); err != nil {
			return err
		}
	}
	f.changed(path)
	return nil
}

// replaceFile gives a file new contents at once, or leaves it as it is. It keeps its mode, its owner and a symbolic link to it.
func replaceFile(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode()&0o222 == 0 {
		return fmt.Errorf("%s is read-only or not a regular file, so it is left as it is", path)
	}
	// Renaming needs only the right to change the folder, so ask for that to change the file.
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	old.Close()
	next, err := os.CreateTemp(filepath.Dir(path), ".usql-fmt-")
	if err != nil {
		return err
	}
	defer os.Remove(next.Name())
	keepOwner(next, info)
	_, err = next.Write(data)
	if err = errors.Join(err, next.Chmod(info.Mode()), next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), path)
}
