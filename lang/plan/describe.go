package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/usql/usql/lang/diag"
)

// Describe says on one line what a node does. The first word is its kind.
func Describe(n Node) string { return speller{plainName}.node(n) }

// Describe says on one line what the output writes.
func (o *Output) Describe() string { return speller{plainName}.output(o) }

func (s speller) output(o *Output) string {
	columns := make([]string, len(o.Columns))
	for i, column := range o.Columns {
		columns[i] = s.name(column)
		if column.Name != o.Names[i] {
			columns[i] += " AS " + o.Names[i]
		}
	}
	return words("Output", strings.Join(columns, ", "), "TO", diag.Quote(o.Path.Text), "USING", s.format(o.Outputter.Name, o.Outputter.Args))
}

func (s speller) node(n Node) string {
	switch n := n.(type) {
	case *Extract:
		return s.extract(n)
	case *Use:
		return words("Use", s.columns(n.Columns), "FROM", n.Rowset.title())
	case *Values:
		return words("Values", s.columns(n.Columns), "("+english.Plural(len(n.Rows), "row", "")+")")
	case *Filter:
		return words("Filter", s.expr(n.Condition, loosest))
	case *Project:
		return s.project(n)
	case *Explode:
		return words("Explode", wordIf(n.Outer, "outer"), s.expr(n.List, loosest), "AS", s.columns(n.Columns))
	case *Operate:
		return s.operate(n)
	case *Draw:
		return words("Draw", s.name(n.Column), clause("ON", s.columns(n.Keys)))
	case *Gate:
		return words("Gate", s.name(n.Time))
	case *Sort:
		return words("Sort", clause("BY", s.sortKeys(n.Keys)),
			wordIf(n.Offset > 0, fmt.Sprint("OFFSET ", n.Offset)), wordIf(n.Fetch != NoLimit, fmt.Sprint("FETCH ", n.Fetch)))
	case *Union:
		return words("Union", s.columns(n.Columns))
	case *Aggregate:
		return words("Aggregate", joined(n.Calls, ", ", func(call Aggregation) string {
			return s.aggregation(call) + " AS " + s.name(call.Column)
		}), clause("GROUP BY", s.columns(n.Keys)))
	case *Window:
		return s.window(n)
	case *Join:
		return s.join(n)
	default:
		return fmt.Sprintf("%T", n)
	}
}

func (r *Rowset) title() string { return "@" + strings.TrimPrefix(r.Name, "@") }

func (s speller) extract(n *Extract) string {
	var size int64
	for _, file := range n.Files {
		size += file.Size
	}
	verb := "Extract"
	if n.RejectsOf != nil {
		verb = "Extract rejects"
	}
	amount := "(" + english.Plural(len(n.Files), "file", "") + ", " + humanize.IBytes(uint64(size)) + ")"
	if n.Extractor.Remote {
		amount = ""
	}
	return words(verb, s.columns(n.Columns),
		"FROM", abridged(n.Paths, func(p Path) string { return diag.Quote(p.Text) }),
		clause("WHERE", s.list(n.FileFilters, " && ", logicalAnd)), "USING", s.format(n.Extractor.Name, n.Extractor.Args), amount)
}

func (s speller) project(n *Project) string {
	items := make([]string, len(n.Columns))
	for i, column := range n.Columns {
		items[i] = s.name(column)
		if !n.Passes(i) {
			items[i] = s.expr(n.Exprs[i], loosest) + " AS " + items[i]
		}
	}
	return words("Project", strings.Join(items, ", "))
}

func (s speller) join(n *Join) string {
	keys := make([]string, len(n.LeftKeys))
	for i, key := range n.LeftKeys {
		keys[i] = s.name(key) + " == " + s.name(n.RightKeys[i])
	}
	text := words("Join", n.Kind.String(), clause("BY KEYS", strings.Join(keys, ", ")))
	if n.Condition != nil {
		text += " ON " + s.expr(n.Condition, loosest)
	}
	return text
}

func (s speller) window(n *Window) string {
	text := words("Window", joined(n.Calls, ", ", s.windowCall),
		clause("PARTITION BY", s.columns(n.Partition)), clause("ORDER BY", s.sortKeys(n.Order)))
	if n.Top != 0 {
		text += fmt.Sprintf(" KEEP %s <= %d", s.name(n.Calls[n.TopCall].Column), n.Top)
	}
	return text
}

func (s speller) windowCall(call WindowCall) string {
	var text string
	switch call.Function {
	case RowNumber, Rank, DenseRank, CumeDist, PercentRank:
		text = s.aggregation(call.Aggregation)
	case Ntile:
		text = fmt.Sprintf("NTILE(%d)", call.N)
	case Lag, Lead:
		text = fmt.Sprintf("%s(%s, %d, %s)", call.Function, s.columns(call.Args), call.N, spellValue(call.Default, call.Column.Type))
	case PercentileCont, PercentileDisc:
		text = fmt.Sprintf("%s(%v)", call.Function, call.Fraction)
	default:
		text = words(s.aggregation(call.Aggregation),
			wordIf(call.Frame != WholePartition, "ROWS BETWEEN "+bound(call.Frame.Start)+" AND "+bound(call.Frame.End)))
	}
	return text + " AS " + s.name(call.Column)
}

func bound(distance int64) string {
	direction := "FOLLOWING"
	if distance < 0 {
		distance, direction = -distance, "PRECEDING"
	}
	switch distance {
	case 0:
		return "CURRENT ROW"
	case Unbounded:
		return "UNBOUNDED " + direction
	default:
		return fmt.Sprint(distance, " ", direction)
	}
}

func (s speller) aggregation(call Aggregation) string {
	args := words(wordIf(call.Distinct, "DISTINCT"), s.columns(call.Args), wordIf(call.Function == Count && len(call.Args) == 0, "*"))
	if call.Where != nil {
		args += " WHERE " + s.name(call.Where)
	}
	return string(call.Function) + "(" + args + ")"
}

func (s speller) columns(columns []*Column) string { return joined(columns, ", ", s.name) }

func (s speller) sortKeys(keys []SortKey) string {
	return joined(keys, ", ", func(key SortKey) string { return words(s.name(key.Column), wordIf(key.Descending, "DESC")) })
}

// words joins those of its arguments that are not empty.
func words(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(word string) bool { return word == "" }), " ")
}

func wordIf(present bool, word string) string {
	if present {
		return word
	}
	return ""
}

func clause(keyword, text string) string { return wordIf(text != "", keyword+" "+text) }
