package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// Config says where a root's files are. It is plain data, from which any process
// can open the same root. Credentials come from the environment.
type Config struct {
	// DataRoot is a local folder, or a URL such as s3://bucket/prefix or az://container/prefix. "" is the current folder.
	DataRoot string `json:"dataRoot"`
	// Mounts maps the start of a URL or of a drive path, as scripts have it, to a folder or a URL.
	Mounts map[string]string `json:"mounts,omitempty"`
	// Private keeps local files and folders out of reach, and out of lists, even inside the data root or
	// a mount. Each is an absolute path, or a name that is private at any depth. None has to exist.
	Private []string `json:"private,omitempty"`
}

// Open opens a data root that has no mounts.
func Open(ctx context.Context, location string) (*Root, error) {
	return Config{DataRoot: location}.Open(ctx)
}

// Open opens the root. It finishes a commit that was cut short and removes what
// dead runs left; otherwise it writes nothing. A mount is opened when it is first used.
func (c Config) Open(ctx context.Context) (*Root, error) {
	r, err := c.Attach(ctx)
	if err != nil {
		return nil, err
	}
	r.tidies = true
	if err = r.store.tidy(ctx); err == nil {
		err = r.finishDecided(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Attach is Open for a process that works for another, which has the root open.
// It recovers nothing, takes no lock and makes no request.
func (c Config) Attach(ctx context.Context) (*Root, error) {
	store, err := c.connect(ctx, cmp.Or(c.DataRoot, "."))
	if err != nil {
		return nil, fmt.Errorf("cannot open the data root %w", err)
	}
	r := &Root{store: store, config: Config{DataRoot: store.where(), Private: c.Private}}
	if err := r.addMounts(c.Mounts); err != nil {
		return nil, errors.Join(err, store.close())
	}
	return r, nil
}

// Config returns what opens this root again, from any current folder. Redact a URL from it before showing it.
func (r *Root) Config() Config { return r.config }

// connect returns the store at a location. An error's text starts with that location.
func (c Config) connect(ctx context.Context, location string) (s store, err error) {
	if IsURL(location) {
		s, err = newCloud(ctx, location)
	} else {
		s, err = newDisk(location, c.Private...)
	}
	if _, named := errors.AsType[*LocationError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", Redact(location), cause(err))
	}
	return s, err
}
