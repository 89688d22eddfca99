package text

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"testing"
)

// The results are those of Mono 6.12: IndexOf, LastIndexOf, StartsWith and EndsWith.
//
//go:embed testdata/searches.json
var searchesJSON []byte

func TestSearches(t *testing.T) {
	var cases []struct {
		Text, Needle, Want string
		How                Comparison
	}
	if err := json.Unmarshal(searchesJSON, &cases); err != nil {
		t.Fatal(err)
	}
	var s Searcher
	for _, c := range cases {
		s.Reset(c.Needle, c.How)
		if got := fmt.Sprint(s.Index(c.Text), s.LastIndex(c.Text), s.HasPrefix(c.Text), s.HasSuffix(c.Text)); got != c.Want {
			t.Errorf("%+q in %+q under %d: %s, want %s", c.Needle, c.Text, c.How, got, c.Want)
		}
	}
}
