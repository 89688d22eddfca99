package stream

import (
	"testing"
	"time"

	"github.com/usql/usql/runtime/storage"
)

// unreadable is a file whose every read fails.
type unreadable struct{ storage.File }

func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, errChanged }

func TestAGrowingLogIsReadAgainOnlyIfItIsAnotherFile(t *testing.T) {
	const size = 1 << 50 // so that no check is due for years
	for name, c := range map[string]struct {
		createdBefore, createdAfter int64
		readAgain                   bool
	}{
		"the same file":               {1, 1, false},
		"no time of creation is kept": {10, 20, false},
		"another file":                {1, 15, true},
	} {
		v := visit{
			before: seenFile{Size: size, Created: c.createdBefore, Modified: 10, Head: longHead, Summed: size, Checked: time.Now().UnixNano()},
			after:  seenFile{Size: size + 1, Created: c.createdAfter, Modified: 20},
		}
		if _, err := v.checkRest(piecesOf(unreadable{})); (err != nil) != c.readAgain || v.after.Fresh == c.readAgain {
			t.Errorf("%s: the error is %v, and Fresh is %v", name, err, v.after.Fresh)
		}
	}
}
