package catalog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// SystemSchema is the schema of the views that describe the catalog.
const SystemSchema = "usql"

// SystemView is a view that describes a database, as it was before the script.
type SystemView struct {
	Columns []Column
	// describe emits the rows about one database, schema or object.
	describe func(o described, emit func(row ...any))
	// depth is 1 if the view is about databases, 2 if schemas, and 3 if their contents.
	depth int
}

// described is an object, and the ID of what holds it.
type described struct {
	*Object
	parent value.Guid
	// types has the types that the view of them has given so far.
	types map[*types.Type]bool
}

// Rows computes the view for a database. Values are as in plan.Const.
func (v SystemView) Rows(draft *Draft, database string) (rows [][]any, err error) {
	seen := map[*types.Type]bool{}
	var visit func(parent Name, id value.Guid, depth int) error
	visit = func(parent Name, id value.Guid, depth int) error {
		names, err := contents(parent, draft.ListOriginal)
		for _, name := range names {
			if v.depth > 1 && name.Database != database {
				continue
			}
			object, err := draft.Original(name)
			if err != nil {
				return err
			}
			v.describe(described{object, id, seen}, func(row ...any) { rows = append(rows, row) })
			if depth < v.depth && name.Object == "" {
				if err := visit(name, object.ID, depth+1); err != nil {
					return err
				}
			}
		}
		return err
	}
	err = visit(Name{}, value.Guid{}, 1)
	return rows, err
}

// SystemViews returns the views of SystemSchema by name.
func SystemViews() map[string]SystemView {
	const object = "object_id_guid Guid, name string, schema_id_guid Guid, type string, type_desc string, create_date DateTime?, modify_date DateTime?"
	const index = "object_id_guid Guid, index_id int"
	const distribution = "object_id_guid Guid, index_id int?"
	view := func(depth int, columns string, describe func(described, func(...any))) SystemView {
		return SystemView{viewColumns(columns), describe, depth}
	}
	ofTables := func(columns string, describe func(*Object, func(...any))) SystemView {
		return view(3, columns, func(o described, emit func(...any)) {
			if o.Kind == KindTable {
				describe(o.Object, emit)
			}
		})
	}
	ofKind := func(kind Kind, columns string, more func(*Object) []any) SystemView {
		return view(3, object+", "+columns, func(o described, emit func(...any)) {
			if o.Kind == kind {
				describeObject(o, func(row ...any) { emit(append(row, more(o.Object)...)...) })
			}
		})
	}
	return map[string]SystemView{
		"databases": view(1, "database_id_guid Guid, name string, create_date DateTime?", describeDatabase),
		"schemas":   view(2, "schema_id_guid Guid, name string, database_id_guid Guid", describeSchema),
		"objects":   view(3, object, describeObject),
		"columns":   view(3, "name string, object_id_guid Guid, column_id int, type_id_guid Guid, max_length int?", describeColumns),
		"types":     view(3, typeColumns, describeTypes),

		"assemblies":     view(2, "assembly_id_guid Guid, name string, database_id_guid Guid, create_date DateTime?", describeAssembly),
		"assembly_files": view(2, "assembly_id_guid Guid, file_id int, name string, size long, sha256 string", describeAssemblyFiles),

		"tables":    view(3, object+", is_external bool, data_source_id_guid Guid?", describeTables),
		"views":     ofKind(KindView, "is_schema_inferred bool, definition string", func(o *Object) []any { return []any{true, o.Definition} }),
		"functions": ofKind(KindFunction, "is_user_defined bool, definition string", func(o *Object) []any { return []any{true, o.Definition} }),

		"indexes":                ofTables("name string, "+index+", type int, type_desc string", describeIndex),
		"index_columns":          ofTables(index+", index_column_id int, column_id int, key_ordinal int, is_descending_key bool, is_included_column bool", describeIndexColumns),
		"distributions":          ofTables(distribution+", distribution_type int, distribution_type_desc string, distribution_count int", describeDistribution),
		"distribution_columns":   ofTables(distribution+", distribution_column_id int, column_id int, is_descending_key bool", describeDistributionColumns),
		"partitions":             ofTables("partition_id_guid Guid, "+index, describePartitions),
		"partition_parameters":   ofTables(index+", parameter_id int, column_id int", describePartitionColumns),
		"partition_range_values": ofTables("partition_id_guid Guid, parameter_id int, value string", describePartitionValues),
		"stats":                  ofTables("object_id_guid Guid, name string, stats_id_guid Guid, create_date DateTime?, update_date DateTime?, stat_data_byte byte[]", describeStatistics),
		"stats_columns":          ofTables("object_id_guid Guid, stats_id_guid Guid, stats_column_id int, column_id int", describeStatisticsColumns),
	}
}

func viewColumns(list string) (columns []Column) {
	known := []*types.Type{types.Guid, types.String, types.Int, types.Long, types.Bool, types.DateTime, types.Bytes}
	for i, column := range strings.Split(list, ", ") {
		name, spelled, _ := strings.Cut(column, " ")
		plain, nullable := strings.CutSuffix(spelled, "?")
		t := known[slices.IndexFunc(known, func(t *types.Type) bool { return t.String() == plain })]
		if nullable {
			t = t.OrNull()
		}
		columns = append(columns, Column{ID: i + 1, Name: name, Type: t})
	}
	return columns
}

// theIndex is the index_id of a table's only index.
const theIndex = int32(1)

func ordinal(index int) int32 { return int32(index + 1) }

func date(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return value.DateTimeFromTime(t)
}

func describeDatabase(o described, emit func(...any)) { emit(o.ID, o.Name.Database, date(o.Created)) }

func describeSchema(o described, emit func(...any)) {
	if o.Kind == KindSchema {
		emit(o.ID, o.Name.Schema, o.parent)
	}
}

func describeObject(o described, emit func(...any)) {
	if names, ok := map[Kind][2]string{
		KindTable: {"U", "USER_TABLE"}, KindExternalTable: {"U", "USER_TABLE"},
		KindView: {"V", "VIEW"}, KindFunction: {"TF", "TABLE_VALUED_FUNCTION"}, KindType: {"TT", "TABLE_TYPE"},
	}[o.Kind]; ok {
		emit(o.ID, o.Name.Object, o.parent, names[0], names[1], date(o.Created), date(o.Modified))
	}
}

// describeColumns covers what U-SQL's did: tables and table types.
func describeColumns(o described, emit func(...any)) {
	if o.Kind == KindView {
		return
	}
	for i, column := range o.Columns {
		emit(column.Name, o.ID, ordinal(i), typeID(column.Type), sizeOf(column.Type))
	}
}

func describeIndex(o *Object, emit func(...any)) {
	const clustered = int32(1)
	if index := o.Table.Index; index != nil {
		emit(index.Name, o.ID, theIndex, clustered, "CLUSTERED")
	}
}

func describeIndexColumns(o *Object, emit func(...any)) {
	for i, key := range cmp.Or(o.Table.Index, &Index{}).Keys {
		emit(o.ID, theIndex, ordinal(i), ordinal(o.Position(key.Column)), ordinal(i), key.Descending, false)
	}
}

func indexID(o *Object) any {
	if o.Table.Index == nil {
		return nil
	}
	return theIndex
}

func describeDistribution(o *Object, emit func(...any)) {
	if d := o.Table.Distribution; d != nil {
		code := map[string]int32{"HASH": 2, "RANGE": 5, "ROUND ROBIN": 6, "DIRECT HASH": 17}[d.Scheme]
		emit(o.ID, indexID(o), code, d.Scheme, int32(d.Count))
	}
}

func describeDistributionColumns(o *Object, emit func(...any)) {
	for i, key := range cmp.Or(o.Table.Distribution, &Distribution{}).Keys {
		emit(o.ID, indexID(o), ordinal(i), ordinal(o.Position(key.Column)), key.Descending)
	}
}

func describePartitions(o *Object, emit func(...any)) {
	for _, partition := range o.Table.Partitions {
		emit(partition.ID, o.ID, theIndex)
	}
}

func describePartitionColumns(o *Object, emit func(...any)) {
	for i, position := range o.PartitionPositions() {
		emit(o.ID, theIndex, ordinal(i), ordinal(position))
	}
}

func describePartitionValues(o *Object, emit func(...any)) {
	positions := o.PartitionPositions()
	for _, partition := range o.Table.Partitions {
		for i, v := range partition.Values {
			if v != nil {
				v = value.TextOf(o.Columns[positions[i]].Type.Kind, v)
			}
			emit(partition.ID, ordinal(i), v)
		}
	}
}

func describeStatistics(o *Object, emit func(...any)) {
	for _, s := range o.Table.Statistics {
		emit(o.ID, s.Name, s.ID, date(s.Created), date(s.Updated), nil)
	}
}

func describeStatisticsColumns(o *Object, emit func(...any)) {
	for _, s := range o.Table.Statistics {
		for i, column := range s.Columns {
			emit(o.ID, s.ID, ordinal(i), ordinal(o.Position(column)))
		}
	}
}
