package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// Bind checks a script and returns its plan, not yet optimized.
func Bind(script *syntax.Script, env *Environment) (*plan.Script, error) {
	b := &binder{
		env: env, x: newExprBinder(env), plan: &plan.Script{},
		scalars: map[string]plan.Expr{}, rowsets: map[string]*plan.Rowset{}, depths: map[*plan.Rowset]int{},
		written: map[string]diag.Span{}, typeAliases: map[string]string{}, external: map[string]bool{},
	}
	if err := b.checkParameters(script); err != nil {
		return nil, err
	}
	if err := b.statements(script.Statements); err != nil {
		return nil, err
	}
	return b.plan, nil
}

// binder holds what the statements so far have defined.
type binder struct {
	env  *Environment
	x    *exprBinder
	plan *plan.Script

	scalars     map[string]plan.Expr // constants and lambdas, by name with @
	external    map[string]bool      // the scalars that DECLARE EXTERNAL made
	rowsets     map[string]*plan.Rowset
	depths      map[*plan.Rowset]int
	written     map[string]diag.Span // the OUTPUT of each path
	flags       []string
	namespaces  []string // with typeAliases, what USING says about formats
	typeAliases map[string]string
}

func (b *binder) statements(list []syntax.Statement) error {
	for _, statement := range list {
		if err := b.statement(statement); err != nil {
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
		if name := s.Name.Parts; s.Schema && name[len(name)-1] == "dbo" || !s.Schema && slices.Equal(name, []string{"master"}) {
			return nil
		}
	case *syntax.ReferenceAssembly:
		if !s.Export && (s.System || isBuiltInAssembly(s.Name.Name)) {
			return nil
		}
		return needsUserCode(s.At, "the assembly "+s.Name.At.Text())
	case *syntax.CreateAssembly:
		return needsUserCode(s.At, "the assembly "+s.Name.At.Text())
	case *syntax.Deploy:
		return needsUserCode(s.At, "DEPLOY RESOURCE")
	case *syntax.ProcedureCall:
		return needsCatalog(s.At, "the procedure "+s.Procedure.At.Text())
	}
	return needsCatalog(statement.Span(), "this statement")
}

func needsCatalog(at diag.Span, what string) *diag.Diagnostic {
	return diag.Errorf(at, "%s needs the U-SQL catalog, and usql does not run databases, tables, functions or procedures", what).
		WithFix("keep the data in files, with EXTRACT and OUTPUT, and name queries as @rowsets")
}

func needsUserCode(at diag.Span, what string) *diag.Diagnostic {
	return diag.Errorf(at, "%s needs user code, and usql does not run .NET assemblies or code-behind", what).
		WithFix("write the logic as C# expressions in the script; a Func<> variable can hold a whole function")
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

// mapAll applies change to each item, up to the first error.
func mapAll[T, R any](items []T, change func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	for i, item := range items {
		var err error
		if results[i], err = change(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}
