package bind

import (
	"errors"
	"maps"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// Session is what cells leave to the next: the statements that define
// something, which are bound again, and the values that those gave.
type Session struct {
	definitions []syntax.Statement
	earlier     int // how many of them earlier cells gave
	settled     map[syntax.Statement]settled
	keeps       int // numbers the rowsets that are kept
}

// settled is what a statement must give each time that it is bound.
type settled struct {
	scalars map[string]plan.Expr // of a DECLARE or an IMPORT
	schema  catalog.Name         // of a USE
	kept    []keptRowset         // of an assignment with random values
}

// cells is the state of binding a script that is made of cells.
type cells struct {
	*Session
	inherited map[string]bool       // the names from earlier cells, which may be defined anew
	broken    map[string]error      // the names whose definitions no longer bind
	stale     bool                  // a table has changed, so rowsets must be bound again
	examined  map[*plan.Rowset]bool // for random values
	reads     []plan.Path
	writes    []plan.Path // of earlier cells in this job
}

// bindCells binds the next cell of env.Session, or without one all the cells of a notebook as one job.
func (j *job) bindCells(script *syntax.Script) (*plan.Script, error) {
	j.cells = &cells{Session: j.env.Session, examined: map[*plan.Rowset]bool{}}
	if j.cells.Session == nil {
		j.cells.Session = new(History).Whole()
	}
	j.cells.definitions = j.cells.definitions[:j.cells.earlier] // a cell may be compiled several times
	b := j.recall()
	if j.env.Session == nil {
		if err := b.checkParameters(script); err != nil {
			return nil, err
		}
	}
	for _, cell := range script.Cells {
		if j.cells.stale || j.cells.readsWritten() {
			b = j.recall()
		}
		b.inherit()
		if err := b.statements(cell); err != nil {
			return nil, err
		}
		for _, output := range j.plan.Outputs[len(j.cells.writes):] {
			j.cells.writes = append(j.cells.writes, output.Path)
		}
	}
	return b.plan, b.writeTables()
}

// recall binds the earlier definitions against the catalog and the files as
// they are now. One that fails is an error only where it is used.
func (j *job) recall() *binder {
	c, b := j.cells, j.newBinder(catalog.Name{Database: catalog.Master, Schema: catalog.DefaultSchema})
	c.broken, c.stale, c.reads, c.inherited = map[string]error{}, false, nil, map[string]bool{}
	j.planSize, j.variableBytes = 0, 0 // they are counted again
	// What the statements have said and written, such as rejected rows, is not repeated.
	warn, written, rejects, outputs := j.env.Warn, j.written, j.rejects, j.plan.Outputs
	defer func() { j.env.Warn, j.written, j.rejects, j.plan.Outputs = warn, written, rejects, outputs }()
	j.env.Warn = func(*diag.Diagnostic) {}
	for _, statement := range c.definitions {
		j.written, j.rejects, j.bodies, j.expansion = map[string]diag.Span{}, map[string]*plan.Extract{}, 0, 0
		if err := b.redefine(statement); err != nil {
			b.markBroken(statement, err)
		}
		for _, name := range namesDefined(statement) {
			c.inherited[name] = true
		}
	}
	return b
}

func (b *binder) inherit() {
	for _, statement := range b.cells.definitions {
		for _, name := range namesDefined(statement) {
			b.cells.inherited[name] = true
		}
	}
}

// redefinable reports whether a name that is taken may be given a new meaning.
func (b *binder) redefinable(name string) bool {
	return b.depth == 0 && (b.cells != nil && b.cells.inherited[name] || b.env.inspector != nil && b.env.inspector.Cells)
}

// brokenName returns why an earlier cell's name cannot be used, or nil.
func (b *binder) brokenName(name string) error {
	if b.depth > 0 || b.cells == nil {
		return nil
	}
	return b.cells.broken[name]
}

func (b *binder) markBroken(statement syntax.Statement, err error) {
	for _, name := range namesDefined(statement) {
		b.forget(name, nil)
		b.cells.broken[name] = err
	}
}

// cellStatement binds a statement of a cell, and notes what later cells need of it.
func (b *binder) cellStatement(statement syntax.Statement) error {
	switch s := statement.(type) {
	case *syntax.Show:
		return b.show(s)
	case *syntax.If, *syntax.Output, *syntax.Raise:
		return b.statement(s)
	case *syntax.Declare:
		if name := s.Name.Name; s.External && b.scalars[name] != nil && (!b.external[name] || !b.redefinable(name)) {
			return b.statement(s) // an earlier DECLARE stands
		}
	case *syntax.Assignment, *syntax.Set, *syntax.Using, *syntax.Use, *syntax.ReferenceAssembly, *syntax.Deploy, *syntax.Import:
	default:
		if namesDefined(s) == nil {
			b.cells.stale = true
			return b.statement(s)
		}
	}
	b.cells.definitions = append(b.cells.definitions, statement)
	if _, rows := statement.(*syntax.Assignment); rows {
		delete(b.cells.settled, statement) // a cell may be compiled several times
	}
	err := b.redefine(statement)
	if _, early := errors.AsType[earlyRead](err); early { // it may only be there to be looked at
		b.markBroken(statement, err)
		return nil
	}
	return err
}

// redefine binds a definition, which replaces any of the same name from an earlier cell.
func (b *binder) redefine(statement syntax.Statement) (err error) {
	known, again := b.cells.settled[statement]
	switch s := statement.(type) {
	case *syntax.Use:
		if !again {
			err = b.statement(s)
			known.schema = b.schema
		}
		b.schema = known.schema
	case *syntax.Declare:
		known.scalars, err = b.redeclare(s, known.scalars)
	case *syntax.Import:
		known.scalars, err = b.reimport(s, known.scalars)
	case *syntax.Assignment:
		known.kept, err = b.reassign(s, known.kept, again)
	default:
		err = b.statement(s)
	}
	if err != nil {
		return err
	}
	b.cells.settled[statement] = known
	for _, name := range namesDefined(statement) {
		b.forget(name, statement)
		delete(b.cells.inherited, name)
		delete(b.cells.broken, name)
	}
	return nil
}

func (b *binder) reassign(s *syntax.Assignment, kept []keptRowset, again bool) ([]keptRowset, error) {
	if kept != nil {
		return kept, b.recallKept(s, kept)
	}
	if err := b.statement(s); err != nil || again {
		return nil, err
	}
	return b.keepDrawn(s), nil
}

func (b *binder) redeclare(s *syntax.Declare, known map[string]plan.Expr) (map[string]plan.Expr, error) {
	name := s.Name.Name
	if value := known[name]; value != nil {
		b.scalars[name], b.external[name], b.x.declarations[name] = value, s.External, s
		return known, nil
	}
	if s.External {
		delete(b.scalars, name)
	}
	err := b.declare(s)
	return constantsOf(map[string]plan.Expr{name: b.scalars[name]}), err
}

func (b *binder) reimport(s *syntax.Import, known map[string]plan.Expr) (map[string]plan.Expr, error) {
	if s.Alias == nil {
		return nil, b.importPackage(s)
	}
	delete(b.packages, s.Alias.Name)
	if err := b.importPackage(s); err != nil {
		return nil, err
	}
	maps.Copy(b.packages[s.Alias.Name], known)
	return constantsOf(b.packages[s.Alias.Name]), nil
}

// constantsOf leaves out the lambdas, which belong to one plan.
func constantsOf(scalars map[string]plan.Expr) map[string]plan.Expr {
	constants := maps.Clone(scalars)
	maps.DeleteFunc(constants, func(_ string, e plan.Expr) bool {
		_, known := e.(*plan.Const)
		return !known
	})
	return constants
}

// forget removes the meanings of a name, except the one that a statement has just given it.
func (b *binder) forget(name string, except syntax.Statement) {
	_, scalar := except.(*syntax.Declare)
	_, rowset := except.(*syntax.Assignment)
	if !scalar {
		delete(b.scalars, name)
	}
	if !rowset {
		delete(b.rowsets, name)
	}
	if scalar || rowset || except == nil {
		delete(b.definitions, name)
	}
}

// namesDefined gives the names with @ that a statement defines.
func namesDefined(statement syntax.Statement) []string {
	switch s := statement.(type) {
	case *syntax.Declare:
		return []string{s.Name.Name}
	case *syntax.Assignment:
		return mapEach(s.Targets, func(target *syntax.VariableName) string { return target.Name })
	}
	if created := createdBy(statement); created != nil && created.Name.Variable != nil {
		return []string{created.Name.Variable.Name}
	}
	return nil
}

// createdBy gives the start of a statement that DECLARE can begin as well as CREATE, or nil.
func createdBy(statement syntax.Statement) *syntax.Created {
	switch s := statement.(type) {
	case *syntax.CreateView:
		return &s.Created
	case *syntax.CreateType:
		return &s.Created
	case *syntax.CreateRoutine:
		return &s.Created
	case *syntax.CreateAssembly:
		return &s.Created
	}
	return nil
}
