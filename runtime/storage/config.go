package storage

import (
	"cmp"
	"context"
	"strings"
)

// Config says where a root's files are. It is plain data, from which any process can open the same root.
type Config struct {
	// DataRoot is a local folder, or a URL such as s3://bucket/prefix or az://container/prefix. "" is the current folder.
	DataRoot string `json:"dataRoot"`
	// Mounts maps the start of a URL or of a drive path, as scripts have it, to a folder or a URL.
	Mounts map[string]string `json:"mounts,omitempty"`
}

// Open opens a data root that has no mounts.
func Open(ctx context.Context, location string) (*Root, error) {
	return Config{DataRoot: location}.Open(ctx)
}

// Open opens the root. It finishes a commit that was cut short and removes
// what dead runs left; otherwise it writes nothing.
func (c Config) Open(ctx context.Context) (*Root, error) {
	disk, err := openDisk(ctx, cmp.Or(c.DataRoot, "."))
	if err != nil {
		return nil, err
	}
	c.DataRoot = disk.location
	return &Root{store: disk, config: c}, nil
}

// Config returns what opens this root again, from any current folder. A URL in
// it may hold a signature, so it is not for showing.
func (r *Root) Config() Config { return r.config }

// IsURL reports whether a location starts with a scheme and "://", and so is no local path.
func IsURL(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && len(scheme) > 1 && !strings.ContainsAny(scheme, `/\`)
}
