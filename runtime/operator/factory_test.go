package operator_test

import (
	"io"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/usql/usql/runtime/operator"
)

func TestAllThreadsShareOneValueAndItsError(t *testing.T) {
	var (
		call    operator.Call
		builds  atomic.Int32
		threads sync.WaitGroup
	)
	for range 8 {
		threads.Go(func() {
			got, err := operator.Shared(&call, func() (int32, error) { return builds.Add(1), io.EOF })
			if got != 1 || err != io.EOF {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	threads.Wait()
}
