package engine

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"time"

	"github.com/usql/usql/lang/bind"
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/optimize"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/deploy"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/internal/fileset"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// Job is a compiled script, with its input files and its DateTime.Now fixed.
// One thread uses it at a time. It holds nothing that must be released.
type Job struct {
	root      *storage.Root
	options   Options
	now       time.Time
	script    Script
	warned    map[string]bool
	library   *functions
	increment Increment
	// The rest is made anew if the catalog changes before the job runs.
	catalog *catalog.Snapshot
	update  *catalog.Update
	plan    *plan.Script
	ordered map[*plan.Output]bool
	stages  *stage.Graph
	answers *answers // nil unless it is for a cluster

	parse func() (*syntax.Script, error)
	bind  func(*syntax.Script, *bind.Environment) (*plan.Script, error)
}

// Compile checks and plans a script. It lists the input files but opens none.
// The root must stay open as long as the job is used.
func Compile(ctx context.Context, root *storage.Root, script Script, options Options) (*Job, error) {
	return CompileIncrement(ctx, root, script, options, whole{})
}

func newJob(root *storage.Root, script Script, options Options) *Job {
	if options.Warn == nil {
		options.Warn = func(*diag.Diagnostic) {}
	}
	// The time is in whole microseconds, since most databases hold nothing finer.
	now := time.Now().UTC().Truncate(time.Microsecond)
	return &Job{root: root, options: options, now: now, script: script, warned: map[string]bool{}, parse: script.parse, bind: bind.Bind, increment: whole{}}
}

// compiled returns a copy of the job that is compiled for the newest catalog.
func (j Job) compiled(ctx context.Context) (*Job, error) {
	if _, ok := j.increment.(whole); !ok && j.options.Cluster != nil {
		return nil, errors.New("only a whole script can run on a cluster")
	}
	return supervise(ctx, func() (*Job, error) {
		tree, err := j.parse()
		if err != nil {
			return nil, err
		}
		return &j, readCatalog(ctx, j.root, func(snapshot *catalog.Snapshot) error {
			if j.catalog = snapshot; j.options.Cluster != nil {
				j.answers = &answers{Files: map[string][]bind.FileInfo{}}
			}
			return j.compile(ctx, tree)
		})
	})
}

// warnings passes on those that no earlier compilation has given.
func (j *Job) warnings() func(*diag.Diagnostic) {
	given := maps.Clone(j.warned)
	return func(warning *diag.Diagnostic) {
		if text := warning.Error(); !given[text] {
			j.warned[text] = true
			j.options.Warn(warning)
		}
	}
}

func (j *Job) compile(ctx context.Context, tree *syntax.Script) (err error) {
	if j.library, err = newFunctions(j.options.Functions); err != nil {
		return err
	}
	j.ordered, j.stages = map[*plan.Output]bool{}, nil
	draft := model.NewDraft(j.catalog)
	j.plan = &plan.Script{}
	deployed := deploy.New(j.root, j.plan)
	defer deployed.Close()
	compiler, err := j.script.compiler(ctx, j.plan)
	if err != nil {
		return err
	}
	defer compiler.Close()
	session := j.session(ctx, deployed)
	defer session.Close()
	if j.options.CheckOnly {
		wanted := session.Forbid()
		defer func() {
			if wanted() {
				err = ErrNeedsUserCode
			}
		}()
	}
	options := withHosted(j.options, session)
	run := &builtin.Run{Context: ctx, Now: value.DateTimeFromTime(j.now), Functions: j.functions(session)}
	evaluate := j.answers.evaluate(func(e plan.Expr) (any, error) { return eval.Constant(e, run) })
	_, err = j.bind(tree, &bind.Environment{
		Plan: j.plan, RefuseUserCode: j.options.RefuseUserCode, Host: compiler,
		Evaluate:   evaluate,
		Sift:       j.answers.sift(partitionSifter(run)),
		Library:    j.library,
		ReadFile:   func(path string) ([]byte, error) { return deployed.Read(ctx, path) },
		Files:      j.answers.files(files{ctx, j.root}),
		Formats:    j.answers.formats(formats{options}),
		Operators:  newOperators(ctx, options, unwritten{deployed, j.root, j.plan}),
		Remotes:    j.answers.remotes(remotes{ctx, &j.options}),
		Parameters: j.options.Parameters,
		Now:        run.Now,
		Warn:       j.warnings(),
		Part:       j.increment.Part(),
		Catalog:    draft,
		Job:        j.answers.job(j.identity()),
	})
	if err != nil {
		return err
	}
	if j.options.CheckOnly && !j.options.RefuseUserCode {
		if mistake := compiler.UnusedMistake(); mistake != nil {
			j.warnings()(mistake.WithFix("mend it before the script uses its code-behind").AsWarning())
		}
	}
	if err := j.increment.Rewrite(Bound{tree, j.plan, draft.Effects(), evaluate}); err != nil {
		return err
	}
	j.update = j.catalog.Update(draft.Effects())
	for _, output := range j.plan.Outputs {
		j.ordered[output] = sorted(output.Input)
	}
	err = optimize.Optimize(j.plan, optimize.Environment{
		Evaluate:      evaluate,
		List:          j.answers.list(func(e *plan.Extract) ([]plan.File, error) { return j.list(ctx, e, run) }),
		EssentialOnly: j.options.Stress.NoOptimizer,
		Validate:      j.options.Stress.CheckPlans,
	})
	if err != nil {
		return err
	}
	j.increment.Extend(j.plan)
	return eval.Check(j.plan, run)
}

func (j *Job) list(ctx context.Context, extract *plan.Extract, run *builtin.Run) ([]plan.File, error) {
	if extract.Extractor.Remote {
		return remoteSources(extract), nil
	}
	files, err := fileset.List(ctx, j.root, extract, run)
	switch {
	case err != nil:
		return nil, err
	case extract.Stored != nil:
		return j.catalog.Files(files)
	case len(files) == 0:
		j.warnOfNoFiles(extract)
	}
	return j.increment.Select(ctx, extract, files)
}

// warnOfNoFiles points at a file set that is empty, since a mistyped pattern would replace the outputs with nothing.
// That is no surprise if conditions choose the files, if the script is only checked, or if a stream waits for them.
func (j *Job) warnOfNoFiles(extract *plan.Extract) {
	if _, isWhole := j.increment.(whole); isWhole && !j.options.CheckOnly && len(extract.FileFilters) == 0 {
		path := extract.Paths[0]
		j.warnings()(diag.Errorf(path.At, "no file matches %s, so there are no rows", diag.Quote(path.Text)).
			WithFix("check the path and the data root, if there should be files").AsWarning())
	}
}

// sorted reports whether a node, as it was bound, ends in an ORDER BY.
func sorted(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Project:
		return sorted(node.Input)
	case *plan.Sort:
		return len(node.Keys) > 0
	}
	return false
}

// files shows the data root to the binder.
type files struct {
	ctx  context.Context
	root *storage.Root
}

func (f files) Clean(path string) (string, error) { return f.root.Clean(path) }

func (f files) Stat(path string) (*bind.FileInfo, error) {
	info, err := f.root.Stat(f.ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &bind.FileInfo{Folder: info.Folder, Size: info.Size, Created: info.Created, Modified: info.Modified}, nil
}

// graph cuts the plan into stages, once, since that rewrites some of its nodes.
func (j *Job) graph() *stage.Graph {
	if j.stages == nil {
		j.stages = stage.Plan(j.plan)
	}
	return j.stages
}
