// Package optimize rewrites a plan into one that gives the same rows with less work.
//
// Logic is two-valued and null equals null, so a rewrite that holds in SQL need
// not hold here. A rule may spare an expression some rows, and so an error, but
// never shows one that can throw a row that it would not have seen. The one
// exception is a computed join key: see findJoinKeys.
//
// Each rule visits a shared rowset once, however often it is used.
package optimize

import (
	"fmt"

	"github.com/usql/usql/lang/plan"
)

// Environment is what the optimizer asks of the runtime.
type Environment struct {
	// Evaluate computes an expression that uses no column, as a plan.Const holds it.
	Evaluate func(plan.Expr) (any, error)
	// List finds the files of an Extract that its FileFilters let through.
	List func(*plan.Extract) ([]plan.File, error)
	// EssentialOnly runs only the rules that results depend on: those that keep
	// files from being opened and columns from being converted.
	EssentialOnly bool
	// Validate checks the plan as it is given and after each rule. Tests set it.
	Validate bool
}

// Optimize rewrites a script in place, and lists its input files.
func Optimize(script *plan.Script, env Environment) error {
	o := &optimizer{script: script, env: env, fileHints: map[*plan.Use][]plan.Expr{}}
	o.validate("bind")
	for _, rule := range rules() {
		if o.err == nil && (rule.essential || !env.EssentialOnly) {
			rule.apply(o)
			o.validate(rule.name)
		}
	}
	return o.err
}

type rule struct {
	name      string
	apply     func(*optimizer)
	essential bool
}

func rules() []rule {
	return []rule{
		{name: "inline rowsets", apply: inlineRowsets},
		{name: "remove aliases", apply: removeAliases},
		{name: "fold constants", apply: foldConstants},
		{name: "merge windows", apply: mergeWindows},
		{name: "push filters", apply: pushFilters},
		{name: "fold the pushed filters", apply: foldConstants},
		{name: "filter files", apply: filterFiles, essential: true},
		{name: "list files", apply: listFiles, essential: true},
		{name: "split scans", apply: splitScans},
		{name: "prune columns before estimates", apply: pruneColumns},
		{name: "order joins", apply: orderJoins},
		{name: "find join keys", apply: findJoinKeys},
		{name: "choose build sides", apply: chooseBuildSides},
		{name: "keep the top of each partition", apply: keepTops},
		{name: "drop sorts", apply: dropSorts},
		{name: "spare distincts", apply: spareDistincts},
		{name: "merge projects", apply: mergeProjects},
		{name: "push limits", apply: pushLimits},
		{name: "filter rows", apply: filterRows},
		{name: "share aggregates", apply: shareAggregates},
		{name: "share subexpressions", apply: shareSubexpressions},
		{name: "prune columns", apply: pruneForGood, essential: true},
		{name: "drop idle projects", apply: dropIdleProjects},
	}
}

// optimizer is what the rules share.
type optimizer struct {
	script *plan.Script
	env    Environment
	// fileHints are what filterFiles knew at each Use, in terms of its own columns.
	fileHints map[*plan.Use][]plan.Expr
	// err stops the run after the rule that sets it.
	err error
}

func (o *optimizer) validate(step string) {
	if o.err == nil && o.env.Validate {
		if err := o.script.Validate(); err != nil {
			o.err = fmt.Errorf("after the step %q: %w", step, err)
		}
	}
}
