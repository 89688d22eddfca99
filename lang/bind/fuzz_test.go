package bind_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	parquetextractors "github.com/usql/usql/extractors/parquet"
	extractors "github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	outputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// original is the script of a golden case, as the text of each token with the blank after it.
type original struct {
	folder  string
	words   []string
	kinds   []syntax.TokenKind
	phrases []phrase
}

// phrase is the words of an expression, a query, a source, a type or a statement.
type phrase struct {
	class      byte
	start, end int
}

func classOf(part any) byte {
	switch part.(type) {
	case syntax.Statement:
		return 's'
	case syntax.Query:
		return 'q'
	case syntax.Source:
		return 'f'
	case syntax.Expr:
		return 'x'
	case syntax.Type:
		return 't'
	}
	return 0
}

func readOriginals(t testing.TB) (all []original) {
	paths, _ := filepath.Glob("../../testdata/cases/*/*/script.usql")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source := &diag.Source{Text: string(data)}
		tree, err := syntax.Parse(source)
		if err != nil || len(data) > 4000 {
			continue
		}
		o, starts := original{folder: filepath.Dir(path)}, []int{}
		tokens := slices.DeleteFunc(syntax.Tokens(source), func(t syntax.Token) bool { return t.Kind == syntax.CommentToken })
		for i, token := range tokens {
			word := token.Text()
			if i+1 == len(tokens) || tokens[i+1].Start > token.End {
				word += " "
			}
			o.words, o.kinds, starts = append(o.words, word), append(o.kinds, token.Kind), append(starts, token.Start)
		}
		for _, statement := range tree.Statements {
			syntax.Inspect(statement, func(part any) bool {
				if class := classOf(part); class != 0 {
					at := part.(syntax.Node).Span()
					start, _ := slices.BinarySearch(starts, at.Start)
					end, _ := slices.BinarySearch(starts, at.End)
					o.phrases = append(o.phrases, phrase{class, start, end})
				}
				return true
			})
		}
		if len(o.phrases) > 0 {
			all = append(all, o)
		}
	}
	return all
}

// mutant changes a few words and phrases for others of their kind, so that most results still parse.
func (o original) mutant(all []original, random *rand.Rand) string {
	edges := strings.Fields(`null 0 -1 2147483647 int.MinValue 1e308 0.0m 1UL "" "{*}" '\0' true (int?)null (string)null * COUNT(*) new[]{1} x=>x`)
	words := slices.Clone(o.words)
	for range 1 + random.IntN(3) {
		donor := o
		if random.IntN(3) == 0 {
			donor = all[random.IntN(len(all))]
		}
		at, from := o.phrases[random.IntN(len(o.phrases))], donor.phrases[random.IntN(len(donor.phrases))]
		for tries := 0; from.class != at.class && tries < 50; tries++ {
			from = donor.phrases[random.IntN(len(donor.phrases))]
		}
		i, j := random.IntN(len(words)), random.IntN(len(donor.words))
		for tries := 0; donor.kinds[j] != o.kinds[i] && tries < 50; tries++ {
			j = random.IntN(len(donor.words))
		}
		text := strings.Join(donor.words[from.start:from.end], "") + " "
		switch choice := random.IntN(10); {
		case choice == 0:
			words[i] = ""
		case choice < 4 || at.start == at.end:
			words[i] = donor.words[j] + " "
		case choice == 4 && at.class == 'x':
			text = edges[random.IntN(len(edges))] + " "
			fallthrough
		default:
			clear(words[at.start:at.end])
			words[at.start] = text
		}
	}
	return strings.Join(words, "")
}

// FuzzMutants compiles and inspects mutants of the golden cases. Each must give a valid plan, or a diagnostic.
func FuzzMutants(f *testing.F) {
	f.Setenv("PATH", "") // so that no mutant is given to .NET, Python or R
	all, empty := readOriginals(f), f.TempDir()
	for i := range all {
		f.Add(uint16(i), uint64(i))
	}
	options := engine.Options{
		Extractors:     slices.Concat(extractors.Factories(), parquetextractors.Factories()),
		Outputters:     slices.Concat(outputters.Factories(), parquetoutputters.Factories()),
		RefuseUserCode: true, Stress: engine.Stress{CheckPlans: true},
	}
	f.Fuzz(func(t *testing.T, which uint16, seed uint64) {
		o, random := all[int(which)%len(all)], rand.New(rand.NewPCG(seed, 0))
		text, where := o.mutant(all, random), storage.Config{DataRoot: filepath.Join(o.folder, "input")}
		if _, err := os.Stat(where.DataRoot); err != nil {
			where.DataRoot = empty
		}
		root, err := where.Open(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		ctx, stop := context.WithTimeout(t.Context(), time.Second) // a constant may be a loop that never ends
		defer stop()
		job, err := engine.Compile(ctx, root, engine.Script{Name: "mutant.usql", Text: []byte(text)}, options)
		if err == nil {
			_, err = job.Explain(engine.JSON)
		}
		if _, blamed := errors.AsType[*diag.Diagnostic](err); err != nil && !blamed && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("%v\n%s", err, text)
		}
		draft := engine.Draft{Source: &diag.Source{Text: text}, Cursor: random.IntN(len(text) + 1), Cells: seed%8 == 0, HasCodeBehind: seed%8 == 1}
		if _, err := engine.Inspect(t.Context(), where, draft, options); err != nil {
			t.Fatalf("at %d: %v\n%s", draft.Cursor, err, text)
		}
	})
}
