package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/transfer"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage"
)

// copier is what the arguments of usql cp say.
type copier struct {
	project
	recursive  bool
	target     transfer.Place
	intoFolder bool
}

func cpCommand() *cobra.Command {
	c := &copier{}
	command := &cobra.Command{
		Use:   "cp SOURCE... TARGET",
		Short: "Copy files between any stores",
		Long: "Copy files, or with -r all that a folder holds. A source may be a pattern. The target is\n" +
			"a folder if it is one, ends in a slash or gets several files. Each file appears whole.\n\n" + pathHelp,
		Example: "  usql cp ./sales.csv s3://lake/In/\n  usql cp -r az://lake/Out ./results",
		Args:    cobra.MinimumNArgs(2),
		RunE:    action(c.run),
	}
	c.projectFlags(command)
	command.Flags().BoolVarP(&c.recursive, "recursive", "r", false, "copy the files at any depth under a folder")
	return command
}

func (c *copier) run(command *cobra.Command, args []string) (err error) {
	start, ctx, sources, target := time.Now(), command.Context(), args[:len(args)-1], args[len(args)-1]
	if c.target, err = c.place(ctx, target); err != nil {
		return err
	}
	defer c.target.Root.Close()
	info, err := c.target.Root.Stat(ctx, c.target.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	c.intoFolder = info.Folder || len(sources) > 1 || strings.HasSuffix(filepath.ToSlash(storage.Redact(target)), "/")
	var items []transfer.Item
	for _, arg := range sources {
		source, err := c.place(ctx, arg)
		if err != nil {
			return err
		}
		defer source.Root.Close()
		more, err := c.itemsOf(ctx, arg, source)
		if err != nil {
			return err
		}
		items = append(items, more...)
	}
	var progress transfer.Progress
	stop := showCopy(newConsole(command.ErrOrStderr()), items, &progress)
	err = transfer.Copy(ctx, items, c.target.Root, &progress)
	if stop(); err == nil {
		fmt.Fprintf(command.OutOrStdout(), "Copied %s in %s\nDone in %s\n", size(progress.Bytes.Load()), diag.Count(progress.Files.Load(), "file"), duration(time.Since(start)))
	}
	return err
}

func (c *copier) itemsOf(ctx context.Context, arg string, source transfer.Place) ([]transfer.Item, error) {
	found, err := source.Find(ctx, c.recursive)
	switch {
	case err != nil:
		return nil, err
	case found.Kind == transfer.Folder && !c.recursive:
		return nil, usagef("%s is a folder; add -r to copy what it holds", storage.Redact(arg))
	case found.Kind != transfer.Folder && len(found.Entries) == 0:
		return nil, c.notFound(arg)
	}
	items := found.Items(c.target)
	if link, err := os.Lstat(arg); found.Kind == transfer.File && err == nil && link.Mode()&fs.ModeSymlink != 0 {
		items[0].To = c.target.Join(link.Name()).Path // and not the name of what it leads to
	}
	if found.Kind == transfer.File && !c.intoFolder {
		items[0].To = c.target.Path
	}
	return items, nil
}

// showCopy draws a bar on a terminal until the function that it returns is called.
func showCopy(console *console, items []transfer.Item, progress *transfer.Progress) (stop func()) {
	if !console.terminal {
		return func() {}
	}
	var total int64
	for _, item := range items {
		total += item.Size
	}
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
				console.draw(func(elapsed time.Duration) string { return copyLine(progress, total, len(items), elapsed) })
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
		console.close()
	}
}

func copyLine(progress *transfer.Progress, total int64, files int, elapsed time.Duration) string {
	bytes := progress.Bytes.Load()
	return fmt.Sprintf("%s  %s of %s  %d/%d files  %s/s", bar(bytes, total), size(bytes), size(total),
		progress.Files.Load(), files, size(int64(float64(bytes)/elapsed.Seconds())))
}
