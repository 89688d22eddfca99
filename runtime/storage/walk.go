package storage

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Walk describes all the files at any depth under a folder, in order. Each Name
// is a path from that folder. A link that leads back up is not followed.
func (r *Root) Walk(ctx context.Context, folder string) (files []Info, err error) {
	type visit struct {
		name    string
		above   []string // where it and the folders above it lead
		entries []Info
	}
	for level := []*visit{{name: "."}}; len(level) > 0; {
		err := each(ctx, level, func(v *visit) (err error) {
			target, err := r.identify(ctx, path.Join(folder, v.name))
			if err == nil && !slices.Contains(v.above, target) {
				v.above = append(slices.Clip(v.above), target)
				v.entries, err = r.List(ctx, path.Join(folder, v.name))
			}
			if v.name != "." && errors.Is(err, fs.ErrNotExist) {
				return nil // it has just been removed
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		var below []*visit
		for _, v := range level {
			for _, entry := range v.entries {
				if entry.Name = path.Join(v.name, entry.Name); entry.Folder {
					below = append(below, &visit{name: entry.Name, above: v.above})
				} else {
					files = append(files, entry)
				}
			}
		}
		level = below
	}
	slices.SortFunc(files, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// identify gives the one name that all the links to a folder share.
func (r *Root) identify(ctx context.Context, folder string) (string, error) {
	at, err := r.locate(ctx, folder)
	if d, local := at.store.(*disk); local && err == nil {
		return d.resolve(at.path)
	}
	return at.path, err
}
