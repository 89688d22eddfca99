package storage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// A part is a file that one process writes for another's transaction. It has a name of its
// own and one writer, and never changes. So any shared folder can hold it, and a process
// that outlives the transaction can spoil nothing.

// partStore is a store's side of parts.
type partStore interface {
	createPart(ctx context.Context, path string) (partWriter, error)
}

type partWriter interface {
	io.WriteCloser
	// borrow adds a range of another part of the store, which copies it if it can.
	borrow(path string, offset, size int64) error
}

// Share lets other processes write parts, of which the transaction can then Adopt
// one as the file at path, or at another path with the same token. That may be a path of the
// State. The token is no secret. Parts that are not adopted go when the transaction ends.
func (t *Transaction) Share(ctx context.Context, path string) (token string, err error) {
	at, err := t.root.locateAny(ctx, path)
	if err != nil {
		return "", err
	}
	err = t.with(ctx, at.store, func(b *branch) error {
		token, err = b.share(ctx, at.path)
		return err
	})
	return strconv.Itoa(t.root.numberOf(at.store)) + ":" + token, err
}

// MadeFor reports whether a part was made with a token.
func MadeFor(part, token string) bool {
	rest, ok := strings.CutPrefix(part, token)
	return ok && !strings.ContainsAny(rest, `/\`)
}

// numberOf counts the volumes from 1. Equal Configs give equal numbers.
func (r *Root) numberOf(s store) int {
	return 1 + slices.IndexFunc(r.volumes, func(v *volume) bool {
		v.mutex.Lock()
		defer v.mutex.Unlock()
		return v.store == s
	})
}

const partPrefix = "part-"

// locatePart reads a name: the store's number, a colon, and a path in the StateFolder of one of its file systems.
func (r *Root) locatePart(ctx context.Context, name string) (at place, err error) {
	digits, path, _ := strings.Cut(name, ":")
	number, err := strconv.Atoi(digits)
	_, own, _ := strings.Cut("/"+path, "/"+StateFolder+"/")
	if err != nil || number < 0 || number > len(r.volumes) || !fs.ValidPath(path) || !strings.Contains(own, partPrefix) {
		return at, fmt.Errorf("storage: %q is not a part in this root", shorten(name))
	}
	at = place{store: r.store, path: path}
	if err = ctx.Err(); err == nil && number > 0 {
		at.store, err = r.openVolume(ctx, r.volumes[number-1])
	}
	return at, err
}

// CreatePart starts a part, under a new name, for the transaction that gave the token.
// The part is there once Close has succeeded. If ctx ends first, Close drops it.
func (r *Root) CreatePart(ctx context.Context, token string) (w io.WriteCloser, name string, err error) {
	name = token + rand.Text()
	w, _, err = r.createPart(ctx, name)
	return w, name, err
}

func (r *Root) createPart(ctx context.Context, name string) (partWriter, store, error) {
	at, err := r.locatePart(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	w, err := at.store.createPart(ctx, at.path)
	return w, at.store, err
}

// OpenPart opens a part that is not adopted yet.
func (r *Root) OpenPart(ctx context.Context, name string) (File, error) {
	at, err := r.locatePart(ctx, name)
	if err != nil {
		return nil, err
	}
	return at.store.openState(ctx, at.path)
}

// Adopt is Create for a file that is a part, none of whose bytes pass through
// this process. The part must be MadeFor the path's token, and can be adopted once.
func (t *Transaction) Adopt(ctx context.Context, path, part string) error {
	return t.adopt(ctx, t.create, path, part)
}

// AdoptState is Adopt for a file of the State.
func (t *Transaction) AdoptState(ctx context.Context, path, part string) error {
	return t.adopt(ctx, t.createState, path, part)
}

// adopt leaves the file open if it fails, which forbids a commit.
func (t *Transaction) adopt(ctx context.Context, create func(context.Context, string) (staged, *branch, error), path, part string) error {
	file, in, err := create(ctx, path)
	if err != nil {
		return err
	}
	token, err := t.Share(ctx, path)
	if err != nil {
		return err
	}
	err = t.with(ctx, in.store, func(b *branch) error {
		if !MadeFor(part, token) || b.adopted[part] {
			return fmt.Errorf("storage: %q is adopted twice, or is a part for another transaction or store", shorten(part))
		}
		b.adopted[part] = true
		return nil
	})
	if _, stored, _ := strings.Cut(part, ":"); err == nil {
		err = file.adopt(ctx, stored)
	}
	if err != nil {
		return err
	}
	return file.Close()
}
