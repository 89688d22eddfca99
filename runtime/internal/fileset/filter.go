package fileset

import (
	"slices"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
	"github.com/usql/usql/runtime/internal/eval"
	"github.com/usql/usql/runtime/vector"
)

// filter is one of an Extract's FileFilters. It rules out only what it is false
// of. Where it throws, the file is read, and the script's own condition decides.
type filter struct {
	predicate *eval.Predicate
	columns   []*plan.Column
	indexes   []int // of columns in the Extract's Virtuals
	batch     vector.Batch
}

func newFilter(condition plan.Expr, index map[*plan.Column]int, run *builtin.Run) (f *filter, err error) {
	f = &filter{columns: plan.ColumnsOf(condition)}
	for _, column := range f.columns {
		f.indexes = append(f.indexes, index[column])
		f.batch.Columns = append(f.batch.Columns, vector.New(column.Type))
	}
	f.predicate, err = eval.New(run).CompilePredicate(condition, plan.PlacesIn(f.columns))
	return f, err
}

// survivors returns those of n rows that are not ruled out, given the value of
// the virtual column at each index in each row.
func (f *filter) survivors(n int, valueAt func(row, index int) any) (kept []int32) {
	f.batch.Reset(n)
	for i, column := range f.batch.Columns {
		for row := range n {
			column.Set(int32(row), valueAt(row, f.indexes[i]))
		}
	}
	f.batch.Rows = vector.All(n)
	f.predicate.Sift(f.batch, func(rows []int32, _ bool) { kept = append(kept, rows...) })
	return kept
}

func (f *filter) keepFiles(files []plan.File) []plan.File {
	kept := files[:0]
	for some := range slices.Chunk(files, vector.MaxRows) {
		for _, row := range f.survivors(len(some), func(row, index int) any { return some[row].Virtuals[index] }) {
			kept = append(kept, some[row])
		}
	}
	return kept
}

// reads reports whether the filter has a column that a segment sets.
func (f *filter) reads(s segment) bool {
	return slices.ContainsFunc(s, func(part plan.PathPart) bool { return slices.Contains(f.columns, part.Column) })
}

// rulesOut reports whether the filter is false of every file that a folder can
// hold. If the folder gives only part of one date, it tries all the dates that
// start so, which serves a test of DayOfWeek as well as a range.
func (f *filter) rulesOut(known bindings, dateUnits []unitSet) bool {
	rows, choices := 1, map[int][]any{}
	for _, index := range f.indexes {
		values, ok := []any{known[index].value}, known[index].value != nil
		if dateUnits[index] != 0 {
			values, ok = known[index].date.completions(dateUnits[index])
		}
		if !ok || rows > 1 && len(values) > 1 {
			return false
		}
		rows, choices[index] = rows*len(values), values
	}
	for first := 0; first < rows; first += vector.MaxRows {
		valueAt := func(row, index int) any { return choices[index][(first+row)%len(choices[index])] }
		if len(f.survivors(min(rows-first, vector.MaxRows), valueAt)) > 0 {
			return false
		}
	}
	return true
}
