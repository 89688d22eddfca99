package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/bind"
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/storage"
)

// Finding is how far one script of a Survey is from running.
type Finding struct {
	Script string
	// Err is the script's first mistake. What it lacks is not one.
	Err error
	// Lacks are what neither the data root, the machine nor another script has for it.
	Lacks []*diag.Lack
	// Partial says that a lack, or a value that only its own C# can give, kept the rest of the script from being checked.
	Partial bool
	// After are the scripts that must run first.
	After []Prerequisite
}

// Prerequisite is something that one script needs and another makes.
type Prerequisite struct {
	Script string
	Need   diag.Need
	Name   string
}

// Survey compiles scripts that belong together, and runs none. It goes on past
// missing files, and checks a script against the catalog objects that the others
// would create. Its own error is only that of ctx.
func Survey(ctx context.Context, root *storage.Root, scripts []Script, options Options) ([]Finding, error) {
	options.Warn, options.CheckOnly = nil, true
	all := make([]*surveyed, len(scripts))
	for i, script := range scripts {
		all[i] = &surveyed{script: script, granted: map[model.Name]*model.Object{}}
	}
	for pending := all; len(pending) > 0; {
		for _, s := range pending {
			if s.attempt(ctx, root, options); ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
		pending = slices.DeleteFunc(slices.Clone(all), func(s *surveyed) bool { return !s.borrowObjects(all) })
	}
	findings := make([]Finding, len(all))
	for i, s := range all {
		s.borrowFiles(all)
		findings[i] = s.Finding
	}
	return findings, nil
}

// surveyed is a script, and what its last compilation found.
type surveyed struct {
	Finding
	script  Script
	granted map[model.Name]*model.Object // other scripts' objects that it may see
	creates []*model.Object
	writes  []string // as spelledPath gives them
}

var errSurveyed = errors.New("the plan is not fit to optimize")

func (s *surveyed) attempt(ctx context.Context, root *storage.Root, options Options) {
	s.Finding = Finding{Script: s.script.Name, After: s.After}
	j := newJob(root, s.script, options)
	j.bind = func(tree *syntax.Script, env *bind.Environment) (*plan.Script, error) {
		s.Lacks = nil // of a catalog that has been replaced since
		return s.bind(tree, env)
	}
	_, err := j.compiled(ctx)
	if lack, ok := errors.AsType[*diag.Lack](err); ok {
		s.Partial = s.note(lack)
	} else if _, blamed := errors.AsType[*diag.Diagnostic](err); blamed && s.lacksCode() {
		s.Partial = true // the mistake is most likely a name from that code
	} else if errors.Is(err, ErrNeedsUserCode) {
		s.Partial = true
	} else if !errors.Is(err, errSurveyed) {
		s.Err = err
	}
}

func (s *surveyed) bind(tree *syntax.Script, env *bind.Environment) (*plan.Script, error) {
	env.Tolerate, env.Files = s.note, unmountedFiles{env.Files, s.note}
	env.Catalog = model.NewDraft(overlay{env.Catalog, s.granted})
	env.Parameters = maps.Clone(env.Parameters) // each is meant for only some of the scripts
	maps.DeleteFunc(env.Parameters, func(name, _ string) bool { return !strings.Contains(tree.Source.Text, "@"+name) })
	_, err := bind.Bind(tree, env)
	s.creates, s.writes = nil, nil
	for _, change := range env.Catalog.Effects().Changes {
		if change.Before == nil && change.After != nil {
			s.creates = append(s.creates, change.After)
		}
	}
	s.notePaths(env.Plan, env.Files)
	if err == nil && len(s.Lacks)+len(s.granted) > 0 {
		err = errSurveyed
	}
	return env.Plan, err
}

// note keeps a lack, once. A file under a missing mount is not another.
func (s *surveyed) note(lack *diag.Lack) bool {
	same := func(other *diag.Lack) bool { return other.Need == lack.Need && other.Name == lack.Name }
	if !strings.HasPrefix(lack.Name, "/"+unmounted) && !slices.ContainsFunc(s.Lacks, same) {
		s.Lacks = append(s.Lacks, lack)
	}
	return true
}

// lacksCode reports whether the script was bound without an assembly.
func (s *surveyed) lacksCode() bool {
	return slices.ContainsFunc(s.Lacks, func(lack *diag.Lack) bool {
		return lack.Need == diag.NeedAssembly || lack.Need == diag.NeedService || strings.HasSuffix(strings.ToLower(lack.Name), ".dll") ||
			lack.Need == diag.NeedMount && slices.ContainsFunc(s.creates, isEmptyAssembly)
	})
}

func isEmptyAssembly(o *model.Object) bool { return o.Kind == model.KindAssembly && len(o.Files) == 0 }

// nearest returns the other script that has something, and is closest in the folders.
func (s *surveyed) nearest(all []*surveyed, has func(*surveyed) bool) (found *surveyed) {
	longest := -1
	for _, other := range all {
		shared := 0
		for shared < min(len(s.Script), len(other.Script)) && s.Script[shared] == other.Script[shared] {
			shared++
		}
		if shared = strings.LastIndexAny(s.Script[:shared], `/\`) + 1; other != s && shared > longest && has(other) {
			found, longest = other, shared
		}
	}
	return found
}

// offer returns the object of the script's own that would end a lack, or nil.
func (s *surveyed) offer(lack *diag.Lack) *model.Object {
	for _, o := range s.creates {
		need := diag.NeedObject
		if o.Kind == model.KindAssembly {
			need = diag.NeedAssembly
		}
		if need == lack.Need && o.Spelled() == lack.Name && (!isEmptyAssembly(o) || !s.lacksCode()) {
			return o
		}
	}
	return nil
}

// borrowObjects lets the script see those that it lacks and others create, and reports whether there are any.
func (s *surveyed) borrowObjects(all []*surveyed) (borrowed bool) {
	for _, lack := range s.Lacks {
		maker := s.nearest(all, func(other *surveyed) bool { return other.offer(lack) != nil })
		if maker == nil || s.granted[maker.offer(lack).Name] != nil {
			continue
		}
		object := maker.offer(lack)
		s.granted[object.Name], s.After, borrowed = object, append(s.After, Prerequisite{maker.Script, lack.Need, lack.Name}), true
	}
	return borrowed
}

// borrowFiles turns the lack of a file that another script writes into a prerequisite.
func (s *surveyed) borrowFiles(all []*surveyed) {
	s.Lacks = slices.DeleteFunc(s.Lacks, func(lack *diag.Lack) bool {
		maker := s.nearest(all, func(other *surveyed) bool {
			return lack.Need == diag.NeedFile && slices.ContainsFunc(other.writes, func(path string) bool { return overlap(path, lack.Name) })
		})
		if maker != nil {
			s.After = append(s.After, Prerequisite{maker.Script, lack.Need, lack.Name})
		}
		return maker != nil
	})
}

// overlay is a catalog that no script has changed, with some more objects.
type overlay struct {
	*model.Draft
	more map[model.Name]*model.Object
}

func (o overlay) Get(name model.Name) (*model.Object, error) {
	if object := o.more[name]; object != nil {
		return object, nil
	}
	return o.Draft.Get(name)
}

func (o overlay) List(parent model.Name) ([]model.Name, error) {
	names, err := o.Draft.List(parent)
	names = slices.DeleteFunc(names, model.Name.Implied)
	for name := range o.more {
		if name.Parent() == parent && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}
