package queries

import (
	"fmt"
	"slices"
)

// rowset is a table, or a query that has a name in both scripts.
type rowset struct {
	name    string
	columns []column
	most    int // a bound on its rows
}

func (r rowset) as(alias string) (code, []column) {
	var columns []column
	for _, c := range r.columns {
		if c.kind != rounded {
			columns = append(columns, column{alias + "." + c.name, c.kind})
		}
	}
	return code{"@" + r.name + " AS " + alias, r.name + " AS " + alias}, columns
}

// script is a chain of random queries, each over the tables and the queries before it.
type script struct {
	dice
	rowsets []rowset
	queries []code
}

// mostRows keeps joins of joins quick.
const mostRows = 200_000

func (s *script) source(most int) rowset {
	if last := s.rowsets[len(s.rowsets)-1]; len(s.queries) > 0 && last.most <= most && s.chance(65) {
		return last
	}
	return oneOf(s.dice, slices.DeleteFunc(slices.Clone(s.rowsets), func(r rowset) bool { return r.most > most })...)
}

func (s *script) add() {
	query, r := oneOf(s.dice, s.plain, s.joined, s.joined, s.joined, s.grouped, s.grouped, s.windowed, s.combined, s.fetched, s.applied)()
	r.name = fmt.Sprint("q", len(s.queries))
	s.rowsets, s.queries = append(s.rowsets, r), append(s.queries, query)
}

// items is a SELECT list.
type items struct {
	codes   []code
	columns []column
}

func (l *items) add(k kind, value code) {
	name := fmt.Sprint("c", len(l.codes))
	l.codes, l.columns = append(l.codes, alike("%s AS "+name, value)), append(l.columns, column{name, k})
}

func (l *items) from(source code) code {
	return alike("SELECT %s FROM %s", join(", ", l.codes), source)
}

func (s scope) items(ks ...kind) (l items) {
	for n := 1 + s.IntN(4); len(ks) == 0 && n > len(l.codes); {
		k := oneOf(s.dice, kinds...)
		l.add(k, s.expr(k, 2))
	}
	for _, k := range ks {
		l.add(k, s.expr(k, 1))
	}
	return l
}

func (s scope) where(source code, percent int) code {
	if !s.chance(percent) {
		return source
	}
	return alike("%s WHERE %s", source, s.condition(2))
}

func (s *script) one() (code, scope, int) {
	r := s.source(mostRows)
	from, columns := r.as("a")
	return from, scope{s.dice, columns}, r.most
}

func (s *script) plain() (code, rowset) {
	from, in, most := s.one()
	l := in.items()
	if s.chance(25) {
		l.codes[0] = alike("DISTINCT %s", l.codes[0])
	}
	return l.from(in.where(from, 80)), rowset{columns: l.columns, most: most}
}

func (s *script) joined() (code, rowset) {
	first := s.source(mostRows / 40)
	from, columns := first.as("a")
	most := first.most
	for _, alias := range []string{"b", "c", "d"}[:oneOf(s.dice, 1, 1, 2, 3)] {
		if most > mostRows/40 {
			break
		}
		r := s.source(mostRows / most)
		right, rightColumns := r.as(alias)
		on := s.on(columns, rightColumns)
		switch kind := oneOf(s.dice, "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS", "SEMI", "ANTI"); {
		case kind == "CROSS":
			from = alike("%s CROSS JOIN %s", from, right)
		case kind != "SEMI" && kind != "ANTI":
			from = alike("%s "+kind+" JOIN %s ON %s", from, right, on)
		default:
			word := map[string]string{"SEMI": "SEMIJOIN", "ANTI": "ANTISEMIJOIN"}[kind]
			if alias == "b" && s.chance(40) {
				from = spell("%s RIGHT "+word+" %s ON %s", "%[2]s "+kind+" JOIN %[1]s ON %[3]s", from, right, on)
				columns, most = rightColumns, r.most
			} else {
				from = spell("%s LEFT "+word+" %s ON %s", "%s "+kind+" JOIN %s ON %s", from, right, on)
			}
			continue
		}
		columns, most = slices.Concat(columns, rightColumns), most*r.most+most+r.most
	}
	in := scope{s.dice, columns}
	l := in.items()
	return l.from(in.where(from, 45)), rowset{columns: l.columns, most: min(most, mostRows)}
}

func (s *script) on(left, right []column) code {
	var terms []code
	for range oneOf(s.dice, 0, 1, 1, 1, 1, 2) {
		k, depth := oneOf(s.dice, kinds...), oneOf(s.dice, 0, 0, 0, 1)
		terms = append(terms, alike("(%s)", equal(scope{s.dice, left}.expr(k, depth), scope{s.dice, right}.expr(k, depth))))
	}
	if len(terms) == 0 && s.chance(60) {
		k, depth := oneOf(s.dice, kinds...), oneOf(s.dice, 0, 0, 1)
		point, bounds := scope{s.dice, left}.expr(k, depth), scope{s.dice, right}
		below := func(a, b code) code {
			operator := oneOf(s.dice, "<", "<=")
			return spell("(%s "+operator+" %s)", "coalesce(%s "+operator+" %s, false)", a, b)
		}
		terms = append(terms, below(bounds.expr(k, depth), point), below(point, bounds.expr(k, depth)))
	}
	if len(terms) == 0 || s.chance(30) {
		terms = slices.Insert(terms, s.IntN(len(terms)+1), scope{s.dice, slices.Concat(left, right)}.condition(1))
	}
	return join(" AND ", terms)
}

// aggregate returns a call, to which over is added.
func (s scope) aggregate(over code) (kind, code) {
	distinct := ""
	if over.usql == "" && s.chance(25) {
		distinct = "DISTINCT "
	}
	call := func(usql, sql string, arg code) code {
		return spell(usql+"("+distinct+"%s)%s", sql+"("+distinct+"%s)%s", arg, over)
	}
	k, number := oneOf(s.dice, kinds...), oneOf(s.dice, numbers...)
	switch s.IntN(9) {
	case 0:
		return integer, alike("COUNT(*)%s", over)
	case 1:
		return integer, call("COUNT", "count", s.expr(k, 1))
	case 2, 3:
		return number, spell("%s", "(%s)::"+sqlTypes[number], call("SUM", "sum", s.expr(number, 1)))
	case 4:
		arg := s.expr(integer, 1)
		return integer, code{call("AVG", "", arg).usql, fmt.Sprintf("(%s // %s)::BIGINT", call("", "sum", arg).sql, call("", "count", arg).sql)}
	case 5:
		names := oneOf(s.dice, code{"AVG", "avg"}, code{"VAR", "var_samp"}, code{"VARP", "var_pop"}, code{"STDEV", "stddev_samp"})
		return rounded, call(names.usql, names.sql, s.expr(oneOf(s.dice, float, money), 1))
	default:
		name := oneOf(s.dice, "MIN", "MAX")
		return k, call(name, name, s.expr(k, 1))
	}
}

func (s *script) grouped() (code, rowset) {
	from, in, most := s.one()
	from = in.where(from, 30)
	var l items
	var keys []code
	for range min(s.IntN(3), len(in.columns)) {
		c := oneOf(s.dice, in.columns...)
		key := both(c.name)
		if c.kind == integer && s.chance(25) {
			key = alike("%s %% 2", key)
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
			l.add(c.kind, key)
		}
	}
	for range 1 + s.IntN(3) {
		l.add(in.aggregate(code{}))
	}
	if len(keys) > 0 {
		if from = alike("%s GROUP BY %s", from, join(", ", keys)); s.chance(25) {
			from = alike("%s HAVING COUNT(*) > 1", from)
		}
	}
	return l.from(from), rowset{columns: l.columns, most: most}
}

// order sorts by the first n of the columns in some order. With all, only equal rows tie.
func (s scope) order(n int) code {
	var keys []code
	for _, i := range s.Perm(len(s.columns))[:n] {
		keys = append(keys, spell("%s %s", "%s %s NULLS LAST", both(s.columns[i].name), both(oneOf(s.dice, "ASC", "DESC"))))
	}
	return alike("ORDER BY %s", join(", ", keys))
}

func (s *script) windowed() (code, rowset) {
	r := s.source(mostRows / 20)
	from, columns := r.as("a")
	if len(columns) == 0 {
		return s.plain()
	}
	in, partition := scope{s.dice, columns}, code{}
	if s.chance(80) {
		partition = both("PARTITION BY " + oneOf(s.dice, columns...).name + " ")
	}
	l, total := in.items(), alike("%s%s", partition, in.order(len(columns)))
	for range 1 + s.IntN(3) {
		l.add(in.window(partition, total))
	}
	query := l.from(in.where(from, 20))
	if last := l.columns[len(l.columns)-1]; last.kind == integer && s.chance(40) {
		query = alike("SELECT * FROM (%s) AS w WHERE "+last.name+" <= 2", query)
	}
	return query, rowset{columns: l.columns, most: r.most}
}

// window uses the one total order for whatever can tell tied rows apart.
func (s scope) window(partition, total code) (kind, code) {
	bounds := []string{"UNBOUNDED PRECEDING", "5 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "3 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := s.IntN(len(bounds) - 1)
	framed := alike(" OVER (%s ROWS BETWEEN "+bounds[start]+" AND "+oneOf(s.dice, bounds[max(start, 1):]...)+")", total)
	tied := alike(" OVER (%s%s)", partition, s.order(1))
	k := oneOf(s.dice, kinds...)
	switch s.IntN(11) {
	case 0, 1:
		return integer, alike(oneOf(s.dice, "ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)")+" OVER (%s)", total)
	case 2, 3:
		return integer, alike(oneOf(s.dice, "RANK()", "DENSE_RANK()")+"%s", tied)
	case 4:
		return rounded, alike(oneOf(s.dice, "CUME_DIST()", "PERCENT_RANK()")+"%s", tied)
	case 5:
		return k, alike(oneOf(s.dice, "LAG", "LEAD")+"(%s, %s, %s) OVER (%s)", s.column(k), both(fmt.Sprint(1+s.IntN(3))), s.literal(k), total)
	case 6:
		return k, alike(oneOf(s.dice, "FIRST_VALUE", "LAST_VALUE")+"(%s)%s", s.column(k), framed)
	case 7:
		names := oneOf(s.dice, code{"PERCENTILE_CONT", "quantile_cont"}, code{"PERCENTILE_DISC", "quantile_disc"})
		return rounded, spell("%s(%s) WITHIN GROUP (ORDER BY %s) OVER (%s)", "%[1]s(%[3]s, %[2]s) OVER (%[4]s)",
			names, both(oneOf(s.dice, "0.0", "0.25", "0.5", "1.0")), s.column(float), partition)
	case 8:
		return s.aggregate(alike(" OVER (%s)", partition))
	default:
		return s.aggregate(framed)
	}
}

func (s *script) combined() (code, rowset) {
	ks := []kind{oneOf(s.dice, kinds...), oneOf(s.dice, kinds...)}[:1+s.IntN(2)]
	var query code
	var r rowset
	for i := range 2 + s.IntN(2) {
		from, in, most := s.one()
		l := in.items(ks...)
		branch := l.from(in.where(from, 30))
		if r.columns, r.most = l.columns, min(r.most+most, mostRows); i > 0 {
			branch = alike("%s "+oneOf(s.dice, "UNION", "UNION", "INTERSECT", "EXCEPT")+oneOf(s.dice, " ", " ALL ")+"%s", query, branch)
		}
		query = branch
	}
	return query, r
}

func (s *script) fetched() (code, rowset) {
	from, in, _ := s.one()
	l := in.items()
	offset, fetch := both(fmt.Sprint(oneOf(s.dice, 0, 0, 3))), both(fmt.Sprint(s.IntN(15)))
	return spell("%s %s OFFSET %s ROWS FETCH %s ROWS", "%[1]s %[2]s LIMIT %[4]s OFFSET %[3]s",
		l.from(from), scope{s.dice, l.columns}.order(len(l.columns)), offset, fetch), rowset{columns: l.columns, most: 15}
}

func (s *script) applied() (code, rowset) {
	r := s.source(mostRows / 2)
	from, columns := r.as("a")
	in, k := scope{s.dice, columns}, oneOf(s.dice, kinds...)
	from = spell("%s CROSS APPLY EXPLODE(new SQL.ARRAY<"+string(k)+">{%s, %s}) AS e(v)", "(SELECT *, unnest([%[2]s, %[3]s]) AS v FROM %[1]s) AS a",
		from, in.expr(k, 1), in.expr(k, 1))
	in.columns = append(in.columns, column{"v", k}, column{"v", k})
	l := in.items()
	return l.from(in.where(from, 40)), rowset{columns: l.columns, most: 2 * r.most}
}
