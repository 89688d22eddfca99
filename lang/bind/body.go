package bind

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// definition is a view, routine or type: in the catalog, or made by DECLARE.
type definition struct {
	*catalog.Object
	// at and owner are where DECLARE made it. Its body sees the owner's definitions.
	at    diag.Span
	owner *binder
}

func (d definition) name() string {
	if d.owner != nil {
		return d.Name.Object
	}
	return d.Name.String()
}

// source returns the text to bind for one call, so that every span in it tells of that call.
func (d definition) source(call diag.Span) *diag.Source {
	if d.owner == nil {
		return &diag.Source{Name: fmt.Sprintf("%s %s", d.Kind, d.Name), Text: d.Definition, Caller: call}
	}
	line, column := d.at.Source.Position(d.at.Start)
	return &diag.Source{Name: d.at.Source.Name, Text: strings.Repeat(" ", column-1) + d.Definition, Above: line - 1, Caller: call}
}

// define creates or declares an object, which complete fills in.
func (b *binder) define(created *syntax.Created, declare bool, kind catalog.Kind, at diag.Span, complete func(definition) error) error {
	variable := created.Name.Variable
	switch {
	case !declare:
		object, err := b.newObject(created, kind)
		if object == nil {
			return err
		}
		if err = complete(definition{Object: object}); err == nil {
			b.catalog.Put(object)
		}
		return err
	case variable == nil:
		return diag.Errorf(created.Name.At, "what DECLARE makes lives only in the script, so its name starts with @").
			WithFix("write @%s, or use CREATE to keep it in the catalog", created.Name.At.Text())
	case created.IfNotExists && b.definitions[variable.Name].Object != nil:
		return nil
	}
	d := definition{&catalog.Object{Kind: kind, Name: b.schema}, at, b}
	d.Name.Object = variable.Name
	err := firstError(b.checkNewName(variable), complete(d))
	b.definitions[variable.Name] = d
	return err
}

// declared finds what DECLARE has made here, or around the DECLARE of this body.
func (b *binder) declared(name string) (definition, bool) {
	for ; b != nil; b = b.within.owner {
		if d, ok := b.definitions[name]; ok {
			return d, true
		}
	}
	return definition{}, false
}

// definition finds a view, routine or type, or a table if that is among the kinds.
func (b *binder) definition(written *syntax.Object, kinds ...catalog.Kind) (definition, error) {
	if written.Name != nil {
		object, err := b.read(written.Name, kinds...)
		return definition{Object: object}, err
	}
	name := written.Variable.Name
	switch d, ok := b.declared(name); {
	case !ok:
		return d, diag.Errorf(written.At, "there is no %s %s", kinds[0], name).
			WithFix("make it in an earlier statement: DECLARE %s %s ...;", strings.ToUpper(string(kinds[0])), name).
			Suggest(name, slices.Sorted(maps.Keys(b.definitions)))
	case !slices.Contains(kinds, d.Kind):
		return d, wrongKind(name, written.At, d.Kind, kinds[0])
	default:
		return d, nil
	}
}

// enter returns a binder for a definition's body, which sees nothing of this one's.
func (b *binder) enter(d definition) *binder {
	body := b.newBinder(d.Name.Parent())
	body.within, body.depth, body.flags, body.checking = d, b.depth+1, b.flags, b.checking
	return body
}

// expand starts a call. It gives the binder of the body, and the statement T that defines it.
func expand[T syntax.Statement](b *binder, d definition, call diag.Span) (_ *binder, statement T, err error) {
	source := d.source(call)
	b.bodies++
	b.expansion += len(source.Text)
	switch {
	case b.depth >= maxCallDepth:
		return nil, statement, diag.Errorf(call, "calls are nested more than %d deep at the %s %s", maxCallDepth, d.Kind, d.name()).
			WithFix("end the recursion sooner, with IF")
	case b.bodies > maxBodies || b.expansion > maxExpansion:
		return nil, statement, diag.Errorf(call, "the script makes more than %d calls, or their bodies add up to more than %d MiB", maxBodies, maxExpansion>>20).
			WithFix("call a function once and give its result a name, or split the script")
	}
	script, err := syntax.Parse(source)
	if err != nil {
		return nil, statement, err
	}
	ok := false
	if len(script.Statements) == 1 {
		statement, ok = script.Statements[0].(T)
	}
	if !ok {
		return nil, statement, diag.Errorf(call, "the definition of the %s %s is damaged", d.Kind, d.name()).WithFix("drop it, and create it again")
	}
	return b.enter(d), statement, nil
}

func (b *binder) createView(s *syntax.CreateView) error {
	return b.define(&s.Created, s.Declare, catalog.KindView, s.At, func(view definition) error {
		body := b.enter(view)
		body.checking = true
		rows, err := body.query(s.Query)
		if err == nil {
			view.Definition, view.Columns = s.At.Text(), columnsOf(rows)
		}
		return err
	})
}

func (b *binder) view(view definition, at diag.Span) (plan.Node, error) {
	body, s, err := expand[*syntax.CreateView](b, view, at)
	if err != nil {
		return nil, err
	}
	rows, err := body.query(s.Query)
	if err != nil {
		return nil, err
	}
	rowset, err := b.newRowset(view.name(), rows, at)
	return b.use(rowset), err
}

func (b *binder) createType(s *syntax.CreateType) error {
	return b.define(&s.Created, s.Declare, catalog.KindType, s.At, func(d definition) (err error) {
		d.Columns, err = b.statedColumns(s.Columns)
		return err
	})
}
