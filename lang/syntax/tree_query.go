package syntax

// Query is an expression whose value is a rowset.
type Query interface {
	Node
	queryNode()
}

// VariableName is @name or @@name, where it is declared or names a rowset.
type VariableName struct {
	Clause
	Name string `parser:"@Variable"`
}

// ObjectName is a dotted name: of a catalog object, a namespace, or a column
// and its alias. In db..obj the missing part is "".
type ObjectName struct {
	Extent
	Parts []string
}

// Object names something in the catalog, or with an at sign, in the script.
type Object struct {
	Clause
	Variable *VariableName `parser:"  @@"`
	Name     *ObjectName   `parser:"| @@"`
}

// Reference is a rowset variable, a table, a view, or with Call, a function's result.
type Reference struct {
	Clause
	Object Object     `parser:"@@"`
	Call   *Arguments `parser:"@@?"`
}

// Arguments are those of a function, procedure or package.
type Arguments struct {
	Clause
	Values []Expr `parser:"'(' ( @@ ( ',' @@ )* )? ')'"`
}

// Select is a SELECT without its ORDER BY, which is an Ordered around it.
type Select struct {
	Clause
	Distinct bool          `parser:"'SELECT' ( @'DISTINCT' | 'ALL' )?"`
	Items    []*SelectItem `parser:"@@ ( ',' @@ )*"`
	From     Source        `parser:"'FROM' @@"`
	Where    Expr          `parser:"( 'WHERE' @@ )?"`
	GroupBy  []Expr        `parser:"( 'GROUP' 'BY' @@ ( ',' @@ )* )?"`
	Having   Expr          `parser:"( 'HAVING' @@ )?"`
}

// SelectItem is X [AS Alias]. X may be a *Star.
type SelectItem struct {
	Clause
	X     Expr   `parser:"@@"`
	Alias *Ident `parser:"( 'AS' @@ )?"`
}

// Extract reads files.
type Extract struct {
	Clause
	Items []*ExtractItem `parser:"'EXTRACT' @@ ( ',' @@ )*"`
	Paths []Expr         `parser:"'FROM' @@ ( ',' @@ )*"`
	Operator
}

// ExtractItem is tableType.*, Name = Property, or Name Type.
type ExtractItem struct {
	Clause
	TableType *Object `parser:"  (?= ( Ident | Variable ) '.' ) @@ '.' '*'"`
	Name      Ident   `parser:"| @@"`
	Property  Expr    `parser:"( '=' @@"`
	Type      Type    `parser:"| @@ )"`
}

// Values is VALUES (e, ...), ....
type Values struct {
	Extent
	Rows []Row
}

// Row is one (e, ...) of a Values.
type Row struct {
	Extent
	Cells []Expr
}

// SetOperation is a UNION, INTERSECT or EXCEPT of two queries.
type SetOperation struct {
	Clause
	Left, Right Query
	Outer       bool           `parser:"@'OUTER'?"`
	Op          string         `parser:"@( 'UNION' | 'INTERSECT' | 'EXCEPT' )"`
	Quantifier  string         `parser:"@( 'ALL' | 'DISTINCT' )?"`
	ByName      bool           `parser:"( 'BY' @'NAME'"`
	On          *SharedColumns `parser:"@@? )?"`
	Disjoint    []*Ident       `parser:"( 'WITH' 'DISJOINT' '(' @@ ( ',' @@ )* ')' )?"`
}

// SharedColumns is the ON (col, ..., *) of BY NAME.
type SharedColumns struct {
	Clause
	Names []*Ident `parser:"'ON' '(' ( @@ ( (?! ',' '*' ) ',' @@ )* )?"`
	Star  bool     `parser:"( ','? @'*' )? ')'"`
}

// Ordered is a query and the ORDER BY that follows it.
type Ordered struct {
	Extent
	Query Query
	Order *Order
}

// Order is ORDER BY with its OFFSET and FETCH.
type Order struct {
	Clause
	Keys   []*SortKey `parser:"'ORDER' 'BY' @@ ( ',' @@ )*"`
	Offset Expr       `parser:"( 'OFFSET' @@ ( 'ROW' | 'ROWS' )? )?"`
	Fetch  Expr       `parser:"( 'FETCH' ( 'FIRST' | 'NEXT' )? @@ ( 'ROW' | 'ROWS' )? 'ONLY'? )?"`
}

// SortKey is X [ASC|DESC].
type SortKey struct {
	Clause
	X          Expr `parser:"@@"`
	Descending bool `parser:"( 'ASC' | @'DESC' )?"`
}

// Window is OVER (...).
type Window struct {
	Clause
	PartitionBy []Expr     `parser:"'OVER' '(' ( 'PARTITION' 'BY' @@ ( ',' @@ )* )?"`
	OrderBy     []*SortKey `parser:"( 'ORDER' 'BY' @@ ( ',' @@ )* )?"`
	Frame       *Frame     `parser:"@@? ')'"`
}

// Frame is ROWS Start, or ROWS BETWEEN Start AND End.
type Frame struct {
	Clause
	Start *Bound `parser:"'ROWS' ( (?! 'BETWEEN' ) @@ | 'BETWEEN' @@ 'AND'"`
	End   *Bound `parser:"@@ )"`
}

// Bound is one end of a Frame. Rows is nil for CURRENT ROW and UNBOUNDED.
type Bound struct {
	Clause
	Current   bool `parser:"  @'CURRENT' 'ROW'"`
	Rows      Expr `parser:"| ( 'UNBOUNDED' | @@ )"`
	Following bool `parser:"( 'PRECEDING' | @'FOLLOWING' )"`
}

type withinGroup struct {
	Keys []*SortKey `parser:"'WITHIN' 'GROUP' '(' 'ORDER' 'BY' @@ ( ',' @@ )* ')'"`
}

// Sampled is Query SAMPLE ANY (Size) or Query SAMPLE UNIFORM (Size).
type Sampled struct {
	Clause
	Query Query
	Any   bool `parser:"'SAMPLE' ( @'ANY' | 'UNIFORM' )"`
	Size  Expr `parser:"'(' @@ ')'"`
}

// Sample is the query that starts with SAMPLE.
type Sample struct {
	Clause
	From   SimpleSource `parser:"'SAMPLE' @@"`
	On     []Expr       `parser:"( 'ON' @@ ( ',' @@ )* )?"`
	Method string       `parser:"@( 'UNIFORM' | 'UNIVERSE' | 'DISTINCT' )"`
	Args   Arguments    `parser:"@@"`
	Weight *Ident       `parser:"( 'WITH' 'WEIGHT' 'AS' @@ )?"`
}

// ColumnDef is Name [Type].
type ColumnDef struct {
	Clause
	Name Ident `parser:"@@"`
	Type Type  `parser:"@@?"`
}

// Operator is how EXTRACT, PROCESS, REDUCE and COMBINE end.
type Operator struct {
	SortedBy []*SortKey  `parser:"( 'SORTED' 'BY' @@ ( ',' @@ )* )?"`
	ReadOnly *ColumnUses `parser:"( 'READONLY' @@ )?"`
	Required *ColumnUses `parser:"( 'REQUIRED' @@ )?"`
	Using    Expr        `parser:"'USING' @@"`
}

// ColumnUses is what follows READONLY or REQUIRED.
type ColumnUses struct {
	Clause
	All     bool         `parser:"  @'*' | 'NONE'"`
	Columns []*ColumnUse `parser:"| @@ ( ',' @@ )*"`
}

// ColumnUse is an input column, and the output columns that it goes to.
type ColumnUse struct {
	Clause
	Column  ObjectName `parser:"@@"`
	Outputs []*Ident   `parser:"( '(' @@ ( ',' @@ )* ')' )?"`
}

// Process runs a user's processor on each row.
type Process struct {
	Clause
	From    SimpleSource `parser:"'PROCESS' @@"`
	Produce []*ColumnDef `parser:"'PRODUCE' @@ ( ',' @@ )*"`
	Operator
}

// Reduce runs a user's reducer on each group. On is empty for ALL.
type Reduce struct {
	Clause
	Input   OperatorInput `parser:"'REDUCE' @@"`
	On      []Expr        `parser:"( 'ON' @@ ( ',' @@ )* | 'ALL' )"`
	Produce []*ColumnDef  `parser:"'PRODUCE' @@ ( ',' @@ )*"`
	Operator
}

// Combine runs a user's combiner on each pair of groups.
type Combine struct {
	Clause
	Left    OperatorInput `parser:"'COMBINE' @@"`
	Right   OperatorInput `parser:"'WITH' @@"`
	On      Expr          `parser:"'ON' @@"`
	Produce []*ColumnDef  `parser:"'PRODUCE' @@ ( ',' @@ )*"`
	Operator
}

// OperatorInput is a rowset and the order of each of its groups.
type OperatorInput struct {
	Clause
	From    SimpleSource `parser:"@@"`
	Presort []*SortKey   `parser:"( 'PRESORT' @@ ( ',' @@ )* )?"`
}

func (*Reference) queryNode()    {}
func (*Select) queryNode()       {}
func (*Extract) queryNode()      {}
func (*Values) queryNode()       {}
func (*SetOperation) queryNode() {}
func (*Ordered) queryNode()      {}
func (*Sampled) queryNode()      {}
func (*Sample) queryNode()       {}
func (*Process) queryNode()      {}
func (*Reduce) queryNode()       {}
func (*Combine) queryNode()      {}
