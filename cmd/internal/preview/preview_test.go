package preview

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/extractors/json"
	"github.com/usql/usql/extractors/text"
	"github.com/usql/usql/extractors/xml"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/storage"
)

type fileInMemory struct{ *strings.Reader }

func (fileInMemory) Close() error         { return nil }
func (f fileInMemory) Info() storage.Info { return storage.Info{Size: f.Size()} }

// FuzzGuesses checks that a guess is a statement that parses, and that nothing shown can drive a terminal.
func FuzzGuesses(f *testing.F) {
	f.Add("Sales\n\nDay;Town;Net amount\n3.4.2021;K\xf6ln;1.234,50\n5.4.2021;\"a;\nb\";NULL\n")
	f.Add("\xFF\xFEa\x00\t\x00b\x00\n\x001\x00\t\x002\x00")
	f.Add("x,2020,2021\nSELECT,true,01/02/2024\n],,1e3\nodd\n")
	f.Add(`{"n":1,"it's":[{"a":NaN,"b":"2021-03-04"},{"\u001b":[1]}]}`)
	f.Add(`<r xmlns:p="u"><p:a k="1"><b>x</b></p:a><p:a><b/><b/></p:a></r>`)
	f.Add(",\nv")
	f.Add(`{", ]a":1,"]":2}`)
	options := Options{Rows: 5, Extractors: slices.Concat(text.Factories(), json.Factories(), xml.Factories())}
	f.Fuzz(func(t *testing.T, data string) {
		if strings.HasPrefix(data, "PAR1") || strings.HasPrefix(data, "Obj") || strings.HasPrefix(data, "PK") {
			return // the binary formats guess nothing from text
		}
		p, err := look(t.Context(), source{fileInMemory{strings.NewReader(data)}, "f"}, options)
		if _, explained := errors.AsType[*diag.Diagnostic](err); err != nil && !explained {
			t.Fatalf("%q: %v", data, err)
		} else if p == nil || p.model != nil {
			return
		}
		statement := p.Statement()
		script, err := syntax.Decode("", []byte(statement))
		if err == nil {
			_, err = syntax.Parse(script)
		}
		if shown := strings.ReplaceAll(statement+p.Table(), "\n", ""); err != nil || visible(shown) != shown {
			t.Fatalf("%q gives %q (%v)", data, shown, err)
		}
	})
}
