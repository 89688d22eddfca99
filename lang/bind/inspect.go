package bind

import (
	"errors"
	"slices"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// ErrUnknown is for an Environment to give where it cannot tell. Inspect then
// leaves the statement unchecked, and reports nothing.
var ErrUnknown = errors.New("this is not known until the script runs")

// errPastCursor ends an inspection that has its answer, or all the diagnostics that it may give.
var errPastCursor = errors.New("the cursor is passed")

// Inspection says what Inspect is to do.
type Inspection struct {
	// Draft is set for a script that is being written. A missing input is then
	// a warning, and the bodies of routines are checked without a call.
	Draft bool
	// Cursor, if above 0, is the offset of a name to describe. The statements after it are not bound.
	Cursor int
	// HiddenCode is set if the script has C# that the Environment's Library does not show.
	HiddenCode bool
	// HiddenCatalog is set if there may be objects that its Catalog does not show.
	HiddenCatalog bool
	// Cells is set if the script is a session's cells, in which names can be defined anew.
	Cells bool
}

// Findings are the results of Inspect.
type Findings struct {
	// Diagnostics has at most one error for each statement, and none that only follows from another.
	Diagnostics []*diag.Diagnostic
	// Visible has what could be written at the cursor, nearest scope first.
	Visible []Symbol
	// Exact, if not nil, is what the cursor declares, or the overload that it calls.
	Exact *Symbol
}

// inspector is the state of Inspect. The binder calls its methods on a nil one too.
type inspector struct {
	Inspection
	source      *diag.Source
	diagnostics []*diag.Diagnostic
	missing     []*diag.Diagnostic // inputs
	doubts
	sights
}

// Inspect binds a script that may have mistakes or Broken statements, and goes
// on after each. Its error is the environment's.
func Inspect(script *syntax.Script, env Environment, inspection Inspection) (*Findings, error) {
	in := &inspector{Inspection: inspection, source: script.Source, sights: newSights()}
	in.doubts = doubts{names: map[string]bool{}, code: in.HiddenCode, catalog: in.HiddenCatalog}
	env.inspector, env.Warn, env.Host = in, in.report, doubtingHost{env.Host, in}
	if in.Draft {
		env.Tolerate = func(lack *diag.Lack) bool { return lack.Need == diag.NeedFile && in.input(lack) == nil }
	}
	evaluate := env.Evaluate
	env.Evaluate = func(e plan.Expr) (any, error) {
		if plan.Contains(e, isUnknownValue) {
			return nil, ErrUnknown
		}
		return evaluate(e)
	}
	_, err := Bind(script, &env)
	if d, blamed := errors.AsType[*diag.Diagnostic](err); blamed {
		in.report(d)
	} else if err != nil && !errors.Is(err, errPastCursor) && !errors.Is(err, ErrUnknown) {
		return nil, err
	}
	return &Findings{Diagnostics: append(in.diagnostics, in.missingInputs()...), Visible: in.visibleSymbols(), Exact: in.exact}, nil
}

// report keeps a diagnostic, unless another call of the same body has given it.
func (in *inspector) report(d *diag.Diagnostic) {
	repeats := func(other *diag.Diagnostic) bool {
		return other.Message == d.Message && other.Span.Text() == d.Span.Text() && d.Span.Source != in.source
	}
	if len(in.diagnostics) < syntax.MaxMistakes && !slices.ContainsFunc(in.diagnostics, repeats) {
		in.diagnostics = append(in.diagnostics, d)
	}
}

// input takes the result of checking an input file, on which no later statement depends.
func (in *inspector) input(err error) error {
	d, blamed := errors.AsType[*diag.Diagnostic](err)
	switch {
	case in == nil:
		return err
	case blamed && d.Span.Source != nil:
		d.Warning = in.Draft
		in.missing = append(in.missing, d)
	case !errors.Is(err, ErrUnknown):
		return err
	}
	return nil
}

// missingInputs sums up a long list, which means that the data is elsewhere.
func (in *inspector) missingInputs() []*diag.Diagnostic {
	const most = 3
	if len(in.missing) <= most {
		return in.missing
	}
	first := in.missing[0]
	return []*diag.Diagnostic{first.WithFix("%d more inputs cannot be read either; check the data root", len(in.missing)-1)}
}

// recovers reports whether the binder goes on after a mistake. In a body that
// is called it does not, since the call has failed.
func (b *binder) recovers() bool {
	return b.env.inspector != nil && (b.depth == 0 || b.rehearsing)
}

// inspectAll is statements for a binder that recovers.
func (b *binder) inspectAll(list []syntax.Statement) error {
	in := b.env.inspector
	for _, statement := range list {
		if err := b.inspect(statement); err != nil || b.returned {
			return err
		}
		if in.watches() && in.Cursor <= statement.Span().End || !in.watches() && len(in.diagnostics) == syntax.MaxMistakes {
			return errPastCursor
		}
	}
	return nil
}

func (b *binder) inspect(statement syntax.Statement) error {
	in := b.env.inspector
	b.seeStatement(statement)
	err := b.inspectBlocks(statement)
	if err == nil {
		err = diag.Recover(func() error { return b.statement(statement) })
	}
	d, blamed := errors.AsType[*diag.Diagnostic](err)
	switch lack, lacking := errors.AsType[*diag.Lack](err); {
	case err == nil:
		b.noteDefinitions(statement)
		return nil
	case blamed && lacking && lack.Need == diag.NeedMount: // its data is elsewhere, as a missing input's is
		_ = in.input(d)
	case blamed && !in.follows(d, statement):
		in.report(d)
	case blamed, errors.Is(err, ErrUnknown):
	case errors.Is(err, errPastCursor), !in.Draft:
		return err
	default:
		in.report(diag.Errorf(statement.Span(), "this statement cannot be checked: %v", err).AsWarning())
	}
	in.doubt(statement)
	b.salvage(statement)
	b.noteDefinitions(statement)
	return nil
}

// inspectBlocks binds the statements that compiling would not reach: a body
// that is not called, and a branch with the cursor that may not be taken.
func (b *binder) inspectBlocks(statement syntax.Statement) error {
	in := b.env.inspector
	switch s := statement.(type) {
	case *syntax.Broken:
		return ErrUnknown
	case *syntax.If:
		for _, block := range syntax.Blocks(s) {
			if in.Cursor > 0 && syntax.StatementAt(block, in.Cursor) != nil {
				return b.statements(block)
			}
		}
	case *syntax.CreateRoutine:
		if in.Draft {
			if err := b.rehearse(s); err != nil {
				return err
			}
		}
		if holdsBroken(s) {
			return ErrUnknown
		}
	}
	return nil
}

func holdsBroken(statement syntax.Statement) bool {
	_, broken := statement.(*syntax.Broken)
	return broken || slices.ContainsFunc(slices.Concat(syntax.Blocks(statement)...), holdsBroken)
}

// rehearse binds a routine's body with arguments of unknown value, and keeps none of its effects.
func (b *binder) rehearse(s *syntax.CreateRoutine) error {
	in, outer := b.env.inspector, b.env.inspector.doubts
	// The objects that a body names need not exist until it is called.
	in.doubts = doubts{names: map[string]bool{}, code: outer.code, catalog: true, outer: &outer}
	scratch := newJob(b.env, &plan.Script{}, catalog.NewDraft(b.catalog))
	scratch.growth = b.growth
	defer func() { in.doubts, b.growth = outer, scratch.growth }()

	d := definition{Object: &catalog.Object{Kind: routineKind(s), Name: b.schema}, at: s.At}
	if s.Name.Name == nil {
		d.owner = b
	} else if name, err := b.objectName(s.Name.Name); err == nil {
		d.Name = name
	}
	body := scratch.newBinder(d.Name.Parent())
	body.within, body.depth, body.flags, body.results = d, b.depth+1, b.flags, s.Results
	body.checking, body.rehearsing = true, true
	for _, param := range s.Params {
		body.assume(param)
	}
	return body.statements(s.Body)
}

// assume gives a parameter an argument of which only the type is known.
func (b *binder) assume(param *syntax.Param) {
	name, in := param.Name.Name, b.env.inspector
	t, columns, err := b.paramType(param)
	switch d, blamed := errors.AsType[*diag.Diagnostic](err); {
	case err == nil && columns != nil:
		b.rowsets[name] = &plan.Rowset{Name: name, Input: &plan.Values{Columns: b.newColumns(columns)}}
	case err == nil && t != nil:
		b.scalars[name] = unknownValue(t)
	case blamed && !in.code && !in.HiddenCatalog:
		in.report(d.AsWarning()) // a table type may be created before the call
		fallthrough
	default:
		in.names[name] = true
	}
	b.noteVariable(&param.Name)
}
