package bind

import (
	"cmp"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/value"
)

// Bind checks a script and returns its plan, not yet optimized.
func Bind(script *syntax.Script, env *Environment) (*plan.Script, error) {
	j := newJob(env, cmp.Or(env.Plan, &plan.Script{}), cmp.Or(env.Catalog, catalog.NewDraft(nil)))
	if script.Cells != nil {
		return j.bindCells(script)
	}
	b := j.newBinder(catalog.Name{Database: catalog.Master, Schema: catalog.DefaultSchema})
	if err := b.checkParameters(script); err != nil {
		return nil, err
	}
	if err := b.statements(script.Statements); err != nil {
		return nil, err
	}
	return b.plan, b.writeTables()
}

// job is what a script shares with the bodies that it calls.
type job struct {
	env     *Environment
	plan    *plan.Script
	catalog *catalog.Draft
	cells   *cells // nil for a plain script
	growth

	written map[string]diag.Span     // the OUTPUT of each path
	rejects map[string]*plan.Extract // the scan that lists its bad rows at each path
	// pending and partitions are by the ID of their table.
	pending    map[value.Guid]*pendingRows
	partitions map[value.Guid]*partitionIndex

	referenced map[*catalog.Object]bool
	assemblies []string          // names for built-in ones, in databases that do not exist
	deployed   map[string]string // what has each name in the folder of user code

	ids int
}

func newJob(env *Environment, script *plan.Script, draft *catalog.Draft) *job {
	return &job{
		env: env, plan: script, catalog: draft,
		growth:  growth{heights: map[*plan.Rowset]int{}},
		written: map[string]diag.Span{}, rejects: map[string]*plan.Extract{},
		referenced: map[*catalog.Object]bool{}, deployed: map[string]string{},
		pending: map[value.Guid]*pendingRows{}, partitions: map[value.Guid]*partitionIndex{},
	}
}

// binder holds what the statements so far have defined, in a script or in one call of a body.
type binder struct {
	*job
	x *exprBinder

	schema      catalog.Name
	scalars     map[string]plan.Expr // constants and lambdas, by name with @
	external    map[string]bool      // the scalars that DECLARE EXTERNAL made
	rowsets     map[string]*plan.Rowset
	definitions map[string]definition
	packages    map[string]map[string]plan.Expr // the exports under each alias
	flags       []string
	namespaces  []string // with typeAliases, what USING says about formats
	typeAliases map[string]string

	within   definition // zero in the script itself
	depth    int        // of calls
	results  []*syntax.Param
	exports  map[string]plan.Expr
	returned bool
	checking bool // a view is being created, and nothing will be read

	rehearsing bool // Inspect is checking this body without a call
}

func (j *job) newBinder(schema catalog.Name) *binder {
	return &binder{
		job: j, x: newExprBinder(j.env), schema: schema,
		scalars: map[string]plan.Expr{}, external: map[string]bool{}, rowsets: map[string]*plan.Rowset{},
		definitions: map[string]definition{}, packages: map[string]map[string]plan.Expr{},
		typeAliases: map[string]string{}, exports: map[string]plan.Expr{},
	}
}
