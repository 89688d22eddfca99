package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) statements(list []syntax.Statement) error {
	if b.recovers() {
		return b.inspectAll(list)
	}
	bind := b.statement
	if b.cells != nil && b.depth == 0 {
		bind = b.cellStatement
	}
	for _, statement := range list {
		if err := bind(statement); err != nil || b.returned {
			return err
		}
	}
	return nil
}

func (b *binder) statement(statement syntax.Statement) error {
	switch s := statement.(type) {
	case *syntax.Declare:
		return b.declare(s)
	case *syntax.Assignment:
		return b.assign(s)
	case *syntax.Output:
		return b.output(s)
	case *syntax.Set:
		return b.set(s)
	case *syntax.If:
		return b.branch(s)
	case *syntax.Raise:
		return b.raise(s)
	case *syntax.Using:
		return b.using(s)
	case *syntax.Use:
		return b.useNamespace(s)
	case *syntax.ReferenceAssembly:
		return b.referenceAssembly(s)
	case *syntax.CreateAssembly:
		return b.createAssembly(s)
	case *syntax.Deploy:
		return b.deploy(s)
	case *syntax.ProcedureCall:
		_, err := b.call(&s.Procedure, catalog.KindProcedure, s.Args.Values, s.At)
		return err
	case *syntax.Import:
		return b.importPackage(s)
	case *syntax.Return:
		return b.returnFrom(s)
	}
	return b.catalogStatement(statement)
}

// catalogStatement binds a statement that changes the catalog or a table's rows.
func (b *binder) catalogStatement(statement syntax.Statement) error {
	switch s := statement.(type) {
	case *syntax.CreateNamespace:
		return b.createNamespace(s)
	case *syntax.CreateTable:
		return b.createTable(s)
	case *syntax.CreateIndex:
		return b.createIndex(s)
	case *syntax.CreateView:
		return b.createView(s)
	case *syntax.CreateType:
		return b.createType(s)
	case *syntax.CreateRoutine:
		return b.createRoutine(s)
	case *syntax.AlterTable:
		return b.alterTable(s)
	case *syntax.RenameTable:
		return b.renameTable(s)
	case *syntax.Statistics:
		return b.statistics(s)
	case *syntax.Drop:
		return b.drop(s)
	case *syntax.Truncate:
		return b.truncate(s)
	case *syntax.Insert:
		return b.insert(s)
	case *syntax.Delete:
		return b.deleteRows(s)
	case *syntax.Update:
		return b.update(s)
	case *syntax.Merge:
		return b.merge(s)
	}
	return b.dataSource(statement.(*syntax.DataSource))
}

// branch binds the part of an IF that its conditions choose.
func (b *binder) branch(s *syntax.If) error {
	for _, branch := range s.Branches {
		condition, err := b.x.bindCondition(b.noRows("IF"), branch.Cond)
		if err != nil {
			return err
		}
		holds, err := b.evaluate(condition)
		if err != nil {
			return err
		}
		if holds == true {
			return b.statements(branch.Body)
		}
	}
	return b.statements(s.Else)
}

func (b *binder) raise(s *syntax.Raise) error {
	message, err := constantOf[string](b, s.Message, types.String, "the message of RAISE")
	if err != nil {
		return err
	}
	raised := diag.Errorf(s.At, "%s", message)
	if !s.Warning {
		return raised
	}
	b.env.Warn(raised.AsWarning())
	return nil
}

func (b *binder) set(s *syntax.Set) error {
	switch name := strings.ToLower(s.Name.Name); {
	case !strings.HasPrefix(name, "@@"):
		return diag.Errorf(s.Name.At, "SET is for system variables, and %s cannot change once it is declared", s.Name.Name).
			WithFix("DECLARE a new variable with the new value")
	case name == "@@diagnostics":
		on, err := constantOf[bool](b, s.Value, types.Bool, "the value of "+s.Name.Name)
		b.plan.Diagnostics = on
		return err
	case name != "@@featurepreviews" && name != "@@internaldebug":
		_, err := b.x.bind(b.noRows("SET"), s.Value)
		return err
	}
	settings, err := constantOf[string](b, s.Value, types.String, "the value of "+s.Name.Name)
	if err != nil {
		return err
	}
	for setting := range strings.SplitSeq(strings.ToLower(strings.Join(strings.Fields(settings), "")), ",") {
		flag, state, _ := strings.Cut(setting, ":")
		// Formats that are bound already keep the slice that they were given.
		b.flags = slices.DeleteFunc(slices.Clone(b.flags), func(on string) bool { return on == flag })
		if state == "on" {
			b.flags = append(b.flags, flag)
		}
	}
	return nil
}

func (b *binder) using(s *syntax.Using) error {
	name := s.Target.Span().Text()
	if named, ok := s.Target.(*syntax.NamedType); ok {
		name = named.Name
	}
	if s.Alias == nil {
		b.namespaces = append(b.namespaces, name)
		b.x.useNamespace(name)
		return nil
	}
	b.typeAliases[s.Alias.Name] = name
	return b.x.useAlias(s.Alias.Name, s.Target)
}
