package dotnet

import (
	"os"
	"testing"
	"time"
)

func TestEvictionSparesWhatWasUsed(t *testing.T) {
	c, long := cache(t.TempDir()), time.Now().Add(-lifetime-day)
	for _, name := range []string{"unused", "used"} {
		if err := c.file(name, nil); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(c.path(name), long, long); err != nil {
			t.Fatal(err)
		}
	}
	c.has("used")
	c.evict()
	if left, _ := os.ReadDir(string(c)); len(left) != 1 || left[0].Name() != "used" {
		t.Errorf("left %v", left)
	}
}
