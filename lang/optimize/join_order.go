package optimize

import (
	"slices"

	"github.com/usql/usql/lang/plan"
)

// orderJoins reorders each chain of inner joins: the largest table streams, and
// the others join it one by one, first those that drop the most of its rows.
// A join on the smaller side of a chain stays together, as the script has it.
func orderJoins(o *optimizer) {
	sizes := estimator{}
	var order func(*plan.Node)
	order = func(at *plan.Node) {
		inputs := (*at).Inputs()
		if join, ok := (*at).(*plan.Join); ok {
			if chain := chainAt(join, sizes); len(chain.tables) > 2 {
				*at, inputs = chain.reordered(join)
			}
		}
		for _, input := range inputs {
			order(input)
		}
	}
	o.readersFirst(
		func(output *plan.Output) { order(&output.Input) },
		func(rowset *plan.Rowset) { order(&rowset.Input) },
	)
}

// tableSet has a bit for each table of a chain.
type tableSet uint64

const mostTables = 64

// chain is inner joins taken apart.
type chain struct {
	sizes  estimator
	tables []plan.Node
	links  []link
	// last are the terms of the top join that may see only its own rows.
	last []plan.Expr
	// unkeyed is how many of the joins may compare every pair of rows: as many as did.
	unkeyed int
}

// link is a safe term of a join's condition.
type link struct {
	term   plan.Expr
	tables tableSet
	// operands are the tables on each side of an ==, and else empty.
	operands [2]tableSet
}

func chainAt(top *plan.Join, sizes estimator) *chain {
	c := &chain{sizes: sizes}
	safe, last := split(plan.Conjuncts(top.Condition), isSafe, false)
	// A key that can throw must stay with its own join.
	if !isPlainInner(top) || len(last) > 0 && !isKeyed(&plan.Join{Condition: allOf(safe)}) {
		return c
	}
	c.last = last
	c.link(c.takeApart(top, safe, mostTables))
	return c
}

func isPlainInner(n *plan.Join) bool { return n.Kind == plan.InnerJoin && len(n.LeftKeys) == 0 }

// takeApart adds at most room tables from under a join, and returns all their terms.
func (c *chain) takeApart(n *plan.Join, terms []plan.Expr, room int) []plan.Expr {
	if !isKeyed(n) {
		c.unkeyed++
	}
	inputs := [2]plan.Node{n.Left, n.Right}
	for i, input := range inputs {
		before, reserved := len(c.tables), 1-i
		join, ok := throughPassing(input).(*plan.Join)
		if ok && room-reserved >= 2 && isPlainInner(join) && every(plan.Conjuncts(join.Condition), isSafe) &&
			(!isKeyed(join) || c.sizes.of(input).base >= c.sizes.of(inputs[1-i]).base) {
			terms = append(c.takeApart(join, plan.Conjuncts(join.Condition), room-reserved), terms...)
		} else {
			c.tables = append(c.tables, input)
		}
		room -= len(c.tables) - before
	}
	return terms
}

func (c *chain) link(terms []plan.Expr) {
	owners := map[*plan.Column]tableSet{}
	for i, table := range c.tables {
		for _, column := range table.Schema() {
			owners[column] = 1 << i
		}
	}
	tablesOf := func(e plan.Expr) (tables tableSet) {
		for _, column := range plan.ColumnsOf(e) {
			tables |= owners[column]
		}
		return tables
	}
	for _, term := range terms {
		l := link{term: term, tables: tablesOf(term)}
		if equal, ok := comparison(term); ok && equal.Op == plan.Equal {
			l.operands = [2]tableSet{tablesOf(equal.Left), tablesOf(equal.Right)}
		}
		c.links = append(c.links, l)
	}
}

// reordered returns what is to replace the chain's top join, and the fields that hold its tables.
func (c *chain) reordered(top *plan.Join) (plan.Node, []*plan.Node) {
	if result, slots := c.rebuild(top.Columns); c.unkeyed >= 0 {
		return result, slots
	}
	return top, top.Inputs()
}

// rebuild returns the chain in its new order, and the fields that hold its tables.
func (c *chain) rebuild(columns []*plan.Column) (plan.Node, []*plan.Node) {
	first := 0
	for i, table := range c.tables {
		if c.sizes.of(table).rows > c.sizes.of(c.tables[first]).rows {
			first = i
		}
	}
	var top *plan.Join
	var slots []*plan.Node
	result, joined := c.tables[first], tableSet(1)<<first
	for range len(c.tables) - 1 {
		next, keyed := c.best(joined)
		if !keyed {
			c.unkeyed--
		}
		joined |= 1 << next
		top = &plan.Join{Left: result, Right: c.tables[next], Condition: c.takeLinks(joined)}
		top.Columns = slices.Concat(top.Left.Schema(), top.Right.Schema())
		if slots == nil {
			slots = append(slots, &top.Left)
		}
		result, slots = top, append(slots, &top.Right)
	}
	if len(c.last) == 0 {
		top.Columns = columns
		return top, slots
	}
	return passing(filtered(top, c.last), columns), slots
}

// takeLinks removes the links among some tables, and returns their condition.
func (c *chain) takeLinks(tables tableSet) plan.Expr {
	within := func(l link) bool { return l.tables&^tables == 0 }
	terms := mapped(where(c.links, within), func(l link) plan.Expr { return l.term })
	c.links = slices.DeleteFunc(c.links, within)
	return allOf(terms)
}

// best picks the table to join next: one with a key if any has, and of those
// the one that gives the fewest matches for a row.
func (c *chain) best(joined tableSet) (int, bool) {
	best, bestMatches, bestKeyed := -1, 0.0, false
	for i := range c.tables {
		if joined&(1<<i) != 0 {
			continue
		}
		matches, keyed := c.matches(i, joined)
		if best < 0 || keyed && !bestKeyed || keyed == bestKeyed && matches < bestMatches {
			best, bestMatches, bestKeyed = i, matches, keyed
		}
	}
	return best, bestKeyed
}

func (c *chain) matches(table int, joined tableSet) (matches float64, keyed bool) {
	own, keys := c.sizes.of(c.tables[table]), 1.0
	for _, l := range c.links {
		for i, operand := range l.operands {
			if other := l.operands[1-i]; operand == 1<<table && other != 0 && other&^joined == 0 {
				keys, keyed = max(keys, min(own.base, c.largestBase(other))), true
			}
		}
	}
	return own.rows / keys, keyed
}

func (c *chain) largestBase(tables tableSet) (base float64) {
	for i, table := range c.tables {
		if tables&(1<<i) != 0 {
			base = max(base, c.sizes.of(table).base)
		}
	}
	return base
}
