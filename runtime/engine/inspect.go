package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/bind"
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/storage"
)

// Mistakes is for a script that Compile has refused with failure. It returns
// the error of each statement that has one of its own, in order, joined.
// After ErrNeedsUserCode, it checks what does not depend on that code's results.
func Mistakes(ctx context.Context, root *storage.Root, script Script, options Options, failure error) error {
	first, blamed := errors.AsType[*diag.Diagnostic](failure)
	source, err := syntax.Decode(script.Name, script.Text)
	if partial := errors.Is(failure, ErrNeedsUserCode); err != nil || syntax.IsNotebook(script.Name) || !partial && (!blamed || first.Span.Source == nil) {
		return failure
	}
	all, err := supervise(ctx, func() ([]*diag.Diagnostic, error) {
		tree, all := syntax.ParseAll(source)
		j, inspected := newJob(root, script, options), errors.New("inspected")
		if j.library, err = newFunctions(options.Functions); err != nil {
			return nil, err
		}
		j.catalog = catalog.Open(ctx, root.State())
		j.bind = func(tree *syntax.Script, env *bind.Environment) (*plan.Script, error) {
			if findings, err := bind.Inspect(tree, *env, bind.Inspection{}); err == nil {
				all = append(all, findings.Diagnostics...)
			}
			return nil, inspected
		}
		_ = j.compile(ctx, tree) // failure stands, whatever else goes wrong
		return all, nil
	})
	if err != nil {
		return failure
	}
	all = slices.DeleteFunc(all, func(d *diag.Diagnostic) bool {
		return d.Warning || blamed && d.Span.Outermost().Start == first.Span.Outermost().Start
	})
	if len(all) == 0 {
		return failure
	}
	if blamed {
		all = append(all, first)
	}
	return diag.Join(inOrder(all))
}

func inOrder(all []*diag.Diagnostic) []*diag.Diagnostic {
	slices.SortStableFunc(all, func(a, b *diag.Diagnostic) int {
		return cmp.Compare(a.Span.Outermost().Start, b.Span.Outermost().Start)
	})
	return all
}

// Draft is a script that is being written.
type Draft struct {
	Source        *diag.Source
	HasCodeBehind bool
	Cells         bool // as in bind.Inspection
	// Cursor, if above 0, is the offset of a name to describe.
	Cursor int
}

// Inspect tells an editor about a draft. It is safe on a script that nobody
// trusts: it starts no program, and reaches no database and no storage that
// is not local. What depends on those is left unchecked.
func Inspect(ctx context.Context, where storage.Config, draft Draft, options Options) (*bind.Findings, error) {
	return supervise(ctx, func() (*bind.Findings, error) {
		// A constant may be a loop that never ends.
		const patience = 500 * time.Millisecond
		computing, stop := context.WithTimeout(ctx, patience)
		defer stop()
		options.Connections = func(string) (string, error) { return "", bind.ErrUnknown }
		j := newJob(nil, Script{Name: draft.Source.Name}, options)
		library, err := newFunctions(options.Functions)
		if err != nil {
			return nil, err
		}
		run := &builtin.Run{Context: computing, Now: value.DateTimeFromTime(j.now), Functions: library.entry}
		local := openLocal(ctx, where)
		env := bind.Environment{
			Library: library, Files: local, Formats: formats{&j.options}, Parameters: options.Parameters,
			Job: j.identity(), Operators: uncheckedOperators{newOperators(ctx, &j.options, nil)},
			Remotes:  unreachedRemotes{remotes{ctx, &j.options}},
			ReadFile: func(string) ([]byte, error) { return nil, bind.ErrUnknown },
			Sift:     partitionSifter(run),
			Evaluate: func(e plan.Expr) (any, error) {
				v, err := eval.Constant(e, run)
				if err != nil && computing.Err() != nil {
					return nil, bind.ErrUnknown
				}
				return v, err
			},
		}
		if local.root != nil {
			defer local.root.Close()
			env.Catalog = model.NewDraft(catalog.Open(ctx, local.root.State()))
		}
		tree, mistakes := syntax.ParseAll(draft.Source)
		findings, err := bind.Inspect(tree, env, bind.Inspection{
			Draft: true, Cells: draft.Cells, Cursor: draft.Cursor, HiddenCode: draft.HasCodeBehind, HiddenCatalog: local.root == nil,
		})
		if err != nil {
			return nil, err
		}
		findings.Diagnostics = inOrder(append(mistakes, findings.Diagnostics...))
		return findings, nil
	})
}

// uncheckedOperators skips the operators' own checks, which may start programs and read files.
type uncheckedOperators struct{ bind.Operators }

func (uncheckedOperators) Check(*plan.Operator) error { return nil }

type unreachedRemotes struct{ bind.Remotes }

func (unreachedRemotes) Columns(plan.Format, string) ([]model.Column, error) {
	return nil, bind.ErrUnknown
}

// localFiles shows the binder the part of a data root that is on this machine.
type localFiles struct {
	files              // its root is nil if there is no such part
	elsewhere []string // the mounts that are not opened
}

// unseen starts the clean form of a path that is in no open root. No real one has it.
const unseen = "/\x00"

func openLocal(ctx context.Context, where storage.Config) localFiles {
	local, mounts := localFiles{files: files{ctx: ctx}}, where.Mounts
	if !storage.IsURL(where.DataRoot) {
		where.Mounts = maps.Clone(mounts)
		maps.DeleteFunc(where.Mounts, func(_, target string) bool { return storage.IsURL(target) })
		if root, err := where.Open(ctx); err == nil { // without its data, a script can still be checked
			local.root = root
		}
	}
	for prefix, target := range mounts {
		if local.root == nil || storage.IsURL(target) {
			local.elsewhere = append(local.elsewhere, foldPath(prefix))
		}
	}
	return local
}

func foldPath(path string) string { return strings.ToLower(strings.ReplaceAll(path, `\`, "/")) }

func (l localFiles) Clean(path string) (string, error) {
	if slices.ContainsFunc(l.elsewhere, func(prefix string) bool { return strings.HasPrefix(foldPath(path), prefix) }) {
		return unseen + path, nil
	}
	clean := storage.Clean
	if l.root != nil {
		clean = l.files.Clean
	}
	file, err := clean(path)
	if err != nil && storage.IsURL(path) {
		return "", &diag.Lack{Need: diag.NeedMount, Err: err}
	}
	return file, err
}

func (l localFiles) Stat(path string) (*bind.FileInfo, error) {
	if l.root == nil || strings.HasPrefix(path, unseen) {
		return nil, bind.ErrUnknown
	}
	return l.files.Stat(path)
}
