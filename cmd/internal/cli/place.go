package cli

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/usql/usql/cmd/internal/transfer"
	"github.com/usql/usql/runtime/storage"
)

const pathHelp = `A path is a store's URL (s3://, az://, abfss://, wasbs://), or is as a script has it:
in the data root or under a mount. One that starts with ./, ../ or file:// is on this
machine, as is any other if no data root is set.`

// place finds a command's argument. Its Root must be closed.
func (p *project) place(ctx context.Context, arg string) (transfer.Place, error) {
	settings, err := p.settings()
	if err != nil {
		return transfer.Place{}, err
	}
	location, direct := arg, p.isLocal(arg)
	if address, err := url.Parse(arg); err == nil && address.Scheme == "file" && address.Host == "" {
		if location, direct = filepath.FromSlash(address.Path), true; filepath.VolumeName(strings.TrimPrefix(address.Path, "/")) != "" {
			location = location[1:]
		}
	} else if _, _, err := storage.SplitURL(arg); storage.IsURL(arg) && (err == nil || storage.Redact(arg) != arg) {
		direct = true
	}
	if direct && !storage.Mounted(settings.Mounts, arg) {
		found, err := transfer.At(ctx, location)
		return found, blameLocation(err)
	}
	root, err := p.openRoot(ctx)
	if err != nil {
		return transfer.Place{}, err
	}
	path, err := root.Clean(arg)
	if err != nil {
		return transfer.Place{}, errors.Join(err, root.Close())
	}
	return transfer.Place{Root: root, Path: path}, nil
}

// isLocal reports whether a path is meant as a shell would take it.
func (p *project) isLocal(arg string) bool {
	first, rest, _ := strings.Cut(filepath.ToSlash(arg), "/")
	switch {
	case first == "." || first == ".." || filepath.VolumeName(arg) != "":
		return true
	case p.dataRoot != "" || p.loaded.DataRoot != "." || strings.Contains(first, ":"):
		return false
	case first != "":
		return true
	}
	// /In/a.csv is in the current folder, as in a script, unless the machine has an /In.
	top, _, _ := strings.Cut(rest, "/")
	_, err := os.Stat("/" + top)
	return top != "" && err == nil
}

// notFound says that an argument names nothing.
func (p *project) notFound(arg string) error {
	if _, err := os.Stat(arg); err == nil {
		local, _ := filepath.Abs(arg) // Stat has found the current folder
		return usagef("%s is not in the data root %s; for the file on this machine, write file://%s", arg, storage.Redact(p.loaded.DataRoot), filepath.ToSlash(local))
	}
	return usagef("there is nothing at %s", storage.Redact(arg))
}
