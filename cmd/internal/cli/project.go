package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/runtime/storage"
)

// project is what the flags and usql.toml say about where the data is.
type project struct {
	dataRoot, configFile string // "" unless given
	loaded               *config.File
}

func (p *project) projectFlags(command *cobra.Command) {
	command.Flags().StringVar(&p.dataRoot, "data-root", "", "the `folder` or URL that a script's paths start from (default: usql.toml's, or the current folder)")
	command.Flags().StringVar(&p.configFile, "config", "", "the `file` of settings (default: the nearest usql.toml at or above the current folder)")
	// These fail only if there is no such flag.
	_ = command.MarkFlagDirname("data-root")
	_ = command.MarkFlagFilename("config", "toml")
}

// settings returns usql.toml with the flags on top. Its data root is never "".
func (p *project) settings() (*config.File, error) {
	if p.loaded != nil {
		return p.loaded, nil
	}
	load := config.Find
	if p.configFile != "" {
		load = config.Read
	}
	file, err := load(cmp.Or(p.configFile, "."))
	if err != nil {
		return nil, usageError{err}
	}
	file.DataRoot, p.loaded = cmp.Or(p.dataRoot, file.DataRoot, "."), file
	return file, nil
}

// openRoot opens the data root, with its mounts.
func (p *project) openRoot(ctx context.Context) (*storage.Root, error) {
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	if folder := settings.DataRoot; !storage.IsURL(folder) {
		if info, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			return nil, usagef("the data root %s is not a folder on this machine", folder)
		}
	}
	root, err := settings.Storage().Open(ctx)
	return root, blameLocation(err)
}

// blameLocation blames the user for a location that is written wrongly.
func blameLocation(err error) error {
	if _, wrong := errors.AsType[*storage.LocationError](err); wrong {
		return usageError{err}
	}
	return err
}
