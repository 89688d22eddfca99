package storage

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/storage/internal/object"
)

// Remote reports whether a path is in an object store, where each call waits for the network.
func (r *Root) Remote(clean string) bool {
	if m := r.mountOf(clean); m != nil && m.volume != nil {
		return IsURL(m.volume.location)
	}
	return IsURL(r.config.DataRoot)
}

// Opener opens a list of files. Those in an object store it opens, and begins
// to read, before their turn. Many threads can use one at once.
type Opener struct {
	root   *Root
	paths  []string
	open   func(context.Context, string) (File, error)
	ctx    context.Context
	cancel context.CancelFunc

	mutex sync.Mutex
	index map[string]int // nil until a remote file is opened
	next  int            // the first of the paths that is not asked for yet
	early map[int]chan File
}

// NewOpener returns an Opener, which must be closed, for paths that open will get in about this order.
func (r *Root) NewOpener(paths []string, open func(context.Context, string) (File, error)) *Opener {
	o := &Opener{root: r, paths: paths, open: open, early: map[int]chan File{}}
	o.ctx, o.cancel = context.WithCancel(context.Background())
	return o
}

// Open opens a file, which need not be in the list.
func (o *Opener) Open(ctx context.Context, path string) (File, error) {
	if early := o.advance(path); early != nil {
		select {
		case file := <-early:
			if file != nil {
				return file, nil
			}
		case <-ctx.Done():
			go closeEarly(early)
		}
	}
	return o.open(ctx, path)
}

// advance opens the files that follow one, and returns that one if it was opened early.
func (o *Opener) advance(path string) chan File {
	if len(o.paths) < 2 || !o.root.Remote(path) {
		return nil
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.index == nil {
		o.index = map[string]int{}
		for i, each := range slices.Backward(o.paths) {
			o.index[each] = i
		}
	}
	at, listed := o.index[path]
	if !listed {
		return nil
	}
	early, window := o.early[at], object.MostOpenedEarly()
	delete(o.early, at)
	o.abandon(at - window) // the caller has skipped them
	for o.next = max(o.next, at+1); o.next <= at+window && o.next < len(o.paths) && o.ctx.Err() == nil; o.next++ {
		o.early[o.next] = o.start(o.paths[o.next])
	}
	return early
}

// start gives nil if it fails. The error comes when the file is opened in its turn.
func (o *Opener) start(path string) chan File {
	opened := make(chan File, 1)
	go func() {
		defer close(opened)
		_ = diag.Recover(func() error {
			file, err := o.open(o.ctx, path)
			if err != nil {
				return err
			}
			if remote, ok := file.(*cloudFile); ok {
				remote.reader.Warm()
			}
			opened <- file
			return nil
		})
	}()
	return opened
}

func (o *Opener) abandon(before int) {
	maps.DeleteFunc(o.early, func(i int, early chan File) bool {
		if i < before {
			go closeEarly(early)
		}
		return i < before
	})
}

func closeEarly(early chan File) {
	if file := <-early; file != nil {
		_ = file.Close() // it was only read
	}
}

// Close closes the files that were opened early and never asked for.
func (o *Opener) Close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.cancel()
	o.abandon(len(o.paths))
}

// Expecter is a File that reads ahead, and does so better if it is told what will be read.
type Expecter interface {
	// Expect says that some ranges, each an offset and a length, will be read side
	// by side, after those of earlier calls. Nothing else is then read ahead.
	Expect(ranges [][2]int64)
}
