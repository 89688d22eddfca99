package syntax

// Source is what follows FROM.
type Source interface {
	Node
	sourceNode()
}

// SimpleSource is a Source that has no join, APPLY or PIVOT outside parentheses.
type SimpleSource interface{ Source }

// Aliased is Query [AS Alias].
type Aliased struct {
	Extent
	Query Query
	Alias *Alias
}

// Alias is AS Name [(Columns)].
type Alias struct {
	Clause
	Name    Ident        `parser:"'AS' @@"`
	Columns []*ColumnDef `parser:"( '(' @@ ( ',' @@ )* ')' )?"`
}

// External is a table or a query of a remote data source.
type External struct {
	Clause
	DataSource ObjectName `parser:"'EXTERNAL' @@"`
	Execute    bool       `parser:"( 'LOCATION' | @'EXECUTE' )"`
	Text       Expr       `parser:"@@"`
	Alias      *Alias     `parser:"@@?"`
}

// Join is any join or semijoin.
type Join struct {
	Clause
	Left  Source
	Side  string       `parser:"@( 'INNER' | 'CROSS' | 'LEFT' | 'RIGHT' | 'FULL' )?"`
	Outer bool         `parser:"@'OUTER'?"`
	Hints []string     `parser:"@( 'SERIAL' | 'PAIR' | 'BROADCASTLEFT' | 'BROADCASTRIGHT' | 'FULLCROSS' )? @( 'MERGE' | 'HASH' | 'LOOP' | 'INDEXLOOKUP' )?"`
	Op    string       `parser:"@( 'JOIN' | 'SEMIJOIN' | 'ANTISEMIJOIN' )"`
	Right SimpleSource `parser:"@@"`
	On    Expr         `parser:"( 'ON' @@ )?"`
}

// Apply is CROSS APPLY or OUTER APPLY, of one of Explode, Values and Applier.
type Apply struct {
	Clause
	Left     Source
	Outer    bool        `parser:"( 'CROSS' | @'OUTER' ) 'APPLY'"`
	Explode  Expr        `parser:"( 'EXPLODE' '(' @@ ')'"`
	Values   Query       `parser:"| (?= 'VALUES' | '(' 'VALUES' ) @@"`
	Applier  Expr        `parser:"| 'USING'? @@ )"`
	Alias    Alias       `parser:"@@"`
	ReadOnly *ColumnUses `parser:"( 'READONLY' @@ )?"`
	Required *ColumnUses `parser:"( 'REQUIRED' @@ )?"`
}

// Pivot turns the values of one column into columns.
type Pivot struct {
	Clause
	Input     Source
	Aggregate Expr          `parser:"'PIVOT' '(' @@"`
	For       ObjectName    `parser:"'FOR' @@"`
	Values    []*SelectItem `parser:"'IN' '(' @@ ( ',' @@ )* ')' ')'"`
	Alias     Ident         `parser:"'AS' @@"`
}

// Unpivot turns columns into rows.
type Unpivot struct {
	Clause
	Input        Source
	IncludeNulls bool          `parser:"'UNPIVOT' ( ( @'INCLUDE' | 'EXCLUDE' ) 'NULLS' )?"`
	Value        Ident         `parser:"'(' @@"`
	Name         Ident         `parser:"'FOR' @@"`
	Columns      []*ObjectName `parser:"'IN' '(' @@ ( ',' @@ )* ')' ')'"`
	Alias        Ident         `parser:"'AS' @@"`
}

func (*Aliased) sourceNode()  {}
func (*External) sourceNode() {}
func (*Join) sourceNode()     {}
func (*Apply) sourceNode()    {}
func (*Pivot) sourceNode()    {}
func (*Unpivot) sourceNode()  {}
