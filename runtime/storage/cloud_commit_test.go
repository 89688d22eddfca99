package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/usql/usql/runtime/storage/storagetest"
)

const mark = StateFolder + "/marks/done"

// conclude commits some files with a file of the State.
func conclude(t *testing.T, root *Root, files tree, state string) error {
	tx, err := root.Begin(t.Context())
	if err != nil {
		return err
	}
	if err := stage(t, tx, files); err != nil {
		return errors.Join(err, tx.Abort())
	}
	return tx.CommitWith(t.Context(), func() ([]StateFile, error) { return []StateFile{{state, []byte("x")}}, nil })
}

func marked(t *testing.T, root *Root, state string) bool {
	_, err := readAll(root.State().Open(t.Context(), state))
	if !errors.Is(err, fs.ErrNotExist) {
		check(err)
	}
	return err == nil
}

// faultAt hits the requests numbered from first to last. It tells whether the first was reached.
func faultAt(proxy *storagetest.Proxy, first, last int, fault storagetest.Fault) (reached func() bool) {
	var n atomic.Int64
	proxy.Inject(func(*http.Request) storagetest.Fault {
		if n := int(n.Add(1)); n >= first && n <= last {
			return fault
		}
		return storagetest.None
	})
	return func() bool { return int(n.Load()) >= first }
}

func version(n int) tree { return tree{"a": strconv.Itoa(n), "z/b": strconv.Itoa(n)} }

// atEveryRequest commits the next version with a fault at each request in turn. After the next open, all of it or none must be there.
func atEveryRequest(t *testing.T, store storagetest.Store, options string, length int, fault storagetest.Fault, judge func(n int, done bool, err error)) {
	proxy := store.Proxy()
	last := version(0)
	check(write(t, open(t, store.URL()), last))
	for n, more := 1, true; more; n++ {
		root, state := must(Config{DataRoot: proxy.URL() + options}.Attach(t.Context())), mark+strconv.Itoa(n)
		reached := faultAt(proxy, n, n+length-1, fault)
		err := conclude(t, root, version(n), state)
		more = reached()
		root = open(t, store.URL())
		done := marked(t, root, state)
		if done {
			last = version(n)
		}
		judge(n, done, err)
		wantContents(t, root, last)
		wantNoLitter(t, store)
	}
}

func TestCloudCommitLosesEachAnswer(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		atEveryRequest(t, store, "", 1, storagetest.FailAfter, func(n int, done bool, err error) {
			if !done || err != nil {
				t.Errorf("request %d: %v", n, err)
			}
		})
	})
}

// To the store, a run whose requests all fail from some point on has been killed.
func TestCloudCommitIsKilledAtEachRequest(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		rolledForward := 0
		atEveryRequest(t, store, "&retries=0", forever, storagetest.Fail, func(n int, done bool, err error) {
			if done && err != nil {
				rolledForward++
			}
			if done != (err == nil) && !errors.Is(err, ErrUnfinished) {
				t.Errorf("request %d: committed is %v, with the error %v", n, done, err)
			}
		})
		if rolledForward < 3 {
			t.Errorf("only %d commits were finished by the next run", rolledForward)
		}
	})
}

func isWrite(r *http.Request, name string) bool {
	return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/"+name)
}

func TestCloudCommitIsFinishedByOthersWhileItsAnswerIsLost(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		proxy, other, writes := store.Proxy(), open(t, store.URL()), 0
		other.store.(*cloud).patience = 0
		proxy.Inject(func(r *http.Request) storagetest.Fault {
			if isWrite(r, headName) {
				if writes++; writes == 1 {
					return storagetest.FailAfter
				}
				if err := write(t, other, tree{"a": "later", "c": "later"}); err != nil {
					t.Error(err)
				}
			}
			return storagetest.None
		})
		check(conclude(t, open(t, proxy.URL()), version(1), mark))
		wantContents(t, other, tree{"a": "later", "c": "later", "z/b": "1"})
		wantNoLitter(t, store)
	})
}

func TestCloudLateCopyDoesNotUndoALaterCommit(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		proxy, other := store.Proxy(), open(t, store.URL())
		check(write(t, other, version(0)))
		proxy.Inject(func(r *http.Request) storagetest.Fault {
			if isWrite(r, "a") {
				if err := write(t, other, tree{"a": "later"}); err != nil {
					t.Error(err)
				}
			}
			return storagetest.None
		})
		check(write(t, open(t, proxy.URL()), version(1)))
		wantContents(t, other, tree{"a": "later", "z/b": "1"})
	})
}

func TestCloudRefusedCommitLeavesTheRootUsable(t *testing.T) {
	t.Parallel()
	store := storagetest.NewAzure(t)
	proxy := store.Proxy()
	proxy.Inject(func(r *http.Request) storagetest.Fault {
		if isWrite(r, "a") {
			return storagetest.Deny
		}
		return storagetest.None
	})
	if err := write(t, open(t, proxy.URL()), version(1)); !errors.Is(err, fs.ErrPermission) || errors.Is(err, ErrUnfinished) {
		t.Errorf("got %v", err)
	}
	wantContents(t, open(t, proxy.URL()), tree{})
	wantNoLitter(t, store)
}

func TestCloudRivalsCommitOnce(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		errs := make([]error, 3)
		var racing sync.WaitGroup
		for i := range errs {
			root := open(t, store.URL())
			racing.Go(func() { errs[i] = conclude(t, root, version(i), mark) })
		}
		racing.Wait()
		winners := 0
		for i, err := range errs {
			if err == nil {
				winners++
				wantContents(t, open(t, store.URL()), version(i))
			} else if !errors.Is(err, fs.ErrExist) {
				t.Error(err)
			}
		}
		if wantNoLitter(t, store); winners != 1 {
			t.Errorf("%d have committed", winners)
		}
	})
}

func TestCloudRunThatWasTakenForDeadCannotCommit(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		ctx, root, other := t.Context(), open(t, store.URL()), open(t, store.URL())
		tx := must(root.Begin(ctx))
		check(tx.Hold(ctx, 7))
		check(stage(t, tx, version(1)))
		check(other.store.tidy(ctx))
		if held := must(other.State().Held(ctx)); fmt.Sprint(held) != "[7]" {
			t.Errorf("a live run holds %v", held)
		}
		other.store.(*cloud).lapse = -time.Hour
		check(other.store.tidy(ctx))
		if held := must(other.State().Held(ctx)); len(held) > 0 {
			t.Errorf("a dead run holds %v", held)
		}
		if err := tx.Commit(ctx); err == nil || !strings.Contains(err.Error(), "run it again") {
			t.Errorf("got %v", err)
		}
		wantContents(t, root, tree{})
		wantNoLitter(t, store)
	})
}

func TestCloudLeavesNoUploadOpen(t *testing.T) {
	t.Parallel()
	store, ctx := storagetest.NewS3(t), t.Context()
	proxy := store.Proxy()
	for _, killed := range []bool{false, true} {
		sent, lost := make(chan struct{}), false
		proxy.Inject(func(r *http.Request) storagetest.Fault {
			switch query := r.URL.Query(); {
			case query.Has("uploads") && r.Method == http.MethodPost && !lost:
				lost = true
				return storagetest.FailAfter
			case query.Has("partNumber"):
				close(sent)
			}
			return storagetest.None
		})
		tx := must(open(t, proxy.URL()).Begin(ctx))
		must(must(tx.Create(ctx, "big")).Write(noise(1, 9<<20)))
		if <-sent; len(store.OpenUploads()) != 2 {
			t.Fatalf("the uploads are %q", store.OpenUploads())
		}
		if proxy.Inject(nil); killed {
			faultAt(proxy, 1, forever, storagetest.Deny)
		}
		if err := tx.Abort(); killed != (err != nil) {
			t.Errorf("got %v", err)
		}
		if killed {
			open(t, store.URL())
		}
		wantNoLitter(t, store)
	}
}

func TestCloudLeaseIsRenewedUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		proxy, ctx := store.Proxy(), t.Context()
		root, other := open(t, proxy.URL()), open(t, store.URL()).store.(*cloud)
		root.store.(*cloud).renewal = 20 * time.Millisecond
		tx := must(root.Begin(ctx))
		check(tx.Hold(ctx, 1))
		lease := tx.branches[0].staging.(*cloudStaging).run.lease()
		renewed := func() time.Time { return must(other.bucket.Stat(ctx, other.key(lease))).Modified }
		await := func(what string, reached func() bool) {
			for start := time.Now(); !reached(); time.Sleep(20 * time.Millisecond) {
				if time.Since(start) > 5*time.Minute {
					t.Fatal("it never " + what)
				}
			}
		}
		taken := renewed()
		await("renewed", func() bool { return renewed().After(taken) })

		var tries atomic.Int64
		stall := make(chan struct{})
		proxy.Inject(func(*http.Request) storagetest.Fault {
			tries.Add(1)
			<-stall
			return storagetest.None
		})
		await("stalled", func() bool { return tries.Load() > 0 })
		check(other.removeState(ctx, []string{lease}))
		close(stall)
		await("tried again", func() bool { return tries.Load() > 3 })
		if must(other.bucket.VersionOf(ctx, other.key(lease))) != "" {
			t.Error("a revoked lease has come back")
		}
		check(tx.Abort())
		wantNoLitter(t, store)
	})
}

func TestCloudCopyAbortsTheUploadsOfDeadCopies(t *testing.T) {
	t.Parallel()
	store, ctx := storagetest.NewS3(t), t.Context()
	proxy := store.Proxy()
	root, sent := open(t, proxy.URL()), make(chan struct{})
	proxy.Inject(func(r *http.Request) storagetest.Fault {
		if r.URL.Query().Has("partNumber") {
			close(sent)
		}
		return storagetest.None
	})
	first := must(root.BeginCopy(ctx))
	must(must(first.Create(ctx, "big")).Write(noise(1, 9<<20)))
	<-sent
	if check(must(root.BeginCopy(ctx)).Abort()); len(store.OpenUploads()) != 1 {
		t.Fatalf("a live copy has the uploads %q", store.OpenUploads())
	}
	faultAt(proxy, 1, forever, storagetest.Deny)
	if first.Abort() == nil {
		t.Fatal("it could still reach the store")
	}
	proxy.Inject(nil)
	check(must(root.BeginCopy(ctx)).Abort())
	wantNoLitter(t, store)
}

func TestCloudPrepareWaitsForTheUploads(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		proxy, ctx := store.Proxy(), t.Context()
		root := open(t, proxy.URL())
		for _, fault := range []storagetest.Fault{storagetest.Deny, storagetest.None} {
			proxy.Inject(func(r *http.Request) storagetest.Fault {
				if r.Method == http.MethodPut && strings.Contains(r.URL.Path, stagedFolder) {
					return fault
				}
				return storagetest.None
			})
			tx := must(root.Begin(ctx))
			check(stage(t, tx, tree{"lone": "new"}))
			err := tx.Prepare(ctx)
			if wantContents(t, root, tree{}); (err != nil) != (fault == storagetest.Deny) {
				t.Fatalf("got %v", err)
			}
			if err == nil {
				check(tx.Commit(ctx))
			}
			check(tx.Abort())
		}
		wantContents(t, root, tree{"lone": "new"})
		wantNoLitter(t, store)
	})
}

func TestCloudInAStorm(t *testing.T) {
	t.Parallel()
	storagetest.Each(t, func(t *testing.T, store storagetest.Store) {
		proxy, want := store.Proxy(), version(1)
		want["big"] = string(noise(1, 17<<20))
		proxy.Storm(1, 0.15)
		root := open(t, proxy.URL())
		check(conclude(t, root, want, mark))
		if !maps.Equal(contents(t, root, "."), want) {
			t.Error("the files have changed")
		}
		wantNoLitter(t, store)
	})
}
