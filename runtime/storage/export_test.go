package storage

import "context"

// BreakAt makes a root fail its nth operation, of those that read a file or the
// state or change a folder, after calling strike. The result tells whether that was reached.
func BreakAt(root *Root, n int32, strike func()) (reached func() bool) {
	fault := broken(root, n, n)
	fault.strike, root.store = strike, faultyReads{root.store, fault}
	return func() bool { return fault.calls.Load() >= n }
}

type faultyReads struct {
	store
	fault *faulty
}

func attempt[T any](f *faulty, call func() (T, error)) (result T, err error) {
	err = f.do(func() error { result, err = call(); return err })
	return result, err
}

func (f faultyReads) open(ctx context.Context, path string) (File, error) {
	return attempt(f.fault, func() (File, error) { return f.store.open(ctx, path) })
}

func (f faultyReads) openState(ctx context.Context, path string) (File, error) {
	return attempt(f.fault, func() (File, error) { return f.store.openState(ctx, path) })
}

func (f faultyReads) listState(ctx context.Context, folder string) ([]string, error) {
	return attempt(f.fault, func() ([]string, error) { return f.store.listState(ctx, folder) })
}

func (f faultyReads) held(ctx context.Context) ([]int64, error) {
	return attempt(f.fault, func() ([]int64, error) { return f.store.held(ctx) })
}
