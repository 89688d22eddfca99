package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// partStore is a store's side of parts. The paths that it gets are in StateFolder.
type partStore interface {
	createPart(ctx context.Context, path string) (io.WriteCloser, error)
}

// Share lets other processes write parts, which the transaction can then Adopt
// as files in the same store as path. That may be a path of the State. The token
// is no secret. Parts that are not adopted go when the transaction ends.
func (t *Transaction) Share(ctx context.Context, path string) (token string, err error) {
	at, err := t.root.locateAny(ctx, path)
	if err != nil {
		return "", err
	}
	err = t.with(ctx, at.store, func(s *branch) error {
		token, err = t.token(ctx, s)
		return err
	})
	return token, err
}

// token is the store's number, a colon, and the start of the paths of the parts.
func (t *Transaction) token(ctx context.Context, s *branch) (string, error) {
	start, err := s.share(ctx)
	return strconv.Itoa(t.root.numberOf(s.store)) + ":" + start, err
}

// numberOf counts the volumes from 1. Equal Configs give equal numbers.
func (r *Root) numberOf(s store) int {
	return 1 + slices.IndexFunc(r.volumes, func(v *volume) bool {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		return v.store == s
	})
}

func (r *Root) locatePart(ctx context.Context, name string) (at place, err error) {
	digits, path, _ := strings.Cut(name, ":")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || number > len(r.volumes) || !strings.Contains(path, partPrefix) {
		return at, fmt.Errorf("storage: %q is not a part in this root", shorten(name))
	}
	at = place{store: r.store, path: path}
	if err = admitState(ctx, path); err == nil && number > 0 {
		at.store, err = r.openVolume(ctx, r.volumes[number-1])
	}
	return at, err
}

const partPrefix = "part-"

// CreatePart starts a part, under a new name, for the transaction that gave the token.
// The part is there once Close has succeeded. If ctx ends first, Close drops it.
func (r *Root) CreatePart(ctx context.Context, token string) (w io.WriteCloser, name string, err error) {
	name = token + rand.Text()
	at, err := r.locatePart(ctx, name)
	if err == nil {
		w, err = at.store.createPart(ctx, at.path)
	}
	return w, name, err
}

// OpenPart opens a part that is not adopted yet.
func (r *Root) OpenPart(ctx context.Context, name string) (File, error) {
	at, err := r.locatePart(ctx, name)
	if err != nil {
		return nil, err
	}
	return at.store.openState(ctx, at.path)
}

// Adopt is Create for a file that is some parts, end to end. The store joins
// them where it can, so that their bytes do not pass through this process.
// A part can be adopted once.
func (t *Transaction) Adopt(ctx context.Context, path string, parts []string) error {
	file, s, err := t.create(ctx, path)
	if err != nil {
		return err
	}
	return t.join(ctx, s, file, parts)
}

// AdoptState is Adopt for a file of the State.
func (t *Transaction) AdoptState(ctx context.Context, path string, parts []string) error {
	file, s, err := t.createState(ctx, path)
	if err != nil {
		return err
	}
	return t.join(ctx, s, file, parts)
}

// join leaves the file open if it fails, which forbids a commit.
func (t *Transaction) join(ctx context.Context, s *branch, file staged, parts []string) error {
	paths := make([]string, len(parts))
	err := t.with(ctx, s.store, func(s *branch) error {
		token, err := t.token(ctx, s)
		for i, part := range parts {
			if rest, ours := strings.CutPrefix(part, token); err == nil && (!ours || strings.ContainsAny(rest, `/\`) || s.adopted[part]) {
				return fmt.Errorf("storage: %q is adopted twice, or is a part for another transaction or store", shorten(part))
			}
			s.adopted[part] = true
			_, paths[i], _ = strings.Cut(part, ":")
		}
		return err
	})
	if err == nil && len(paths) > 0 {
		err = file.join(ctx, paths)
	}
	if err != nil {
		return err
	}
	return file.Close()
}
