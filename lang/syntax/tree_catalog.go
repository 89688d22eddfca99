package syntax

// Created is how most CREATE statements name their object. After DECLARE in
// place of CREATE the name is a variable, and the object lives in the script.
type Created struct {
	IfNotExists bool   `parser:"( @'IF' 'NOT' 'EXISTS' )?"`
	Name        Object `parser:"@@"`
}

// CreateNamespace is CREATE DATABASE or CREATE SCHEMA.
type CreateNamespace struct {
	Clause
	Schema bool `parser:"'CREATE' ( 'DATABASE' | @'SCHEMA' )"`
	Created
}

// CreateTable is CREATE [EXTERNAL] TABLE in all its forms.
type CreateTable struct {
	Clause
	External bool `parser:"'CREATE' @'EXTERNAL'? 'TABLE'"`
	Created
	Items      []*TableItem `parser:"( '(' @@ ( ',' @@? )* ')' )?"`
	Layout     *Layout      `parser:"@@?"`
	Query      Query        `parser:"( 'AS' @@"`
	DataSource *ObjectName  `parser:"| 'FROM' @@"`
	Location   Expr         `parser:"'LOCATION' @@ )?"`
}

// TableItem is an index or a column.
type TableItem struct {
	Clause
	Index  *TableIndex `parser:"  (?= 'INDEX' Ident 'CLUSTERED' ) @@"`
	Column *Column     `parser:"| @@"`
}

// Column is Name Type.
type Column struct {
	Clause
	Name Ident `parser:"@@"`
	Type Type  `parser:"@@"`
}

// TableIndex is the clustered index inside a CREATE TABLE.
type TableIndex struct {
	Clause
	Name   Ident      `parser:"'INDEX' @@ 'CLUSTERED'"`
	Keys   []*SortKey `parser:"'(' @@ ( ',' @@ )* ')'"`
	Layout *Layout    `parser:"@@?"`
}

// Layout is a table's partitioning and distribution, in new or old spelling.
type Layout struct {
	Clause
	Partitions []*Ident   `parser:"(?= 'PARTITIONED' | 'PARTITION' | 'DISTRIBUTED' | 'DISTRIBUTE' | 'CLUSTERED' | 'CLUSTER' ) ( ( 'PARTITIONED' | 'PARTITION' ) 'BY'? ( ( 'BUCKETS' | 'BUCKET' )? '(' @@ ( ',' @@ )* ')' )? )?"`
	Scheme     []string   `parser:"( ( 'DISTRIBUTED' | 'DISTRIBUTE' | 'CLUSTERED' | 'CLUSTER' ) 'BY'? )? ( @'ROUND' @'ROBIN' | ( @'DIRECT' @'HASH' | @'HASH' | @'RANGE' )"`
	Keys       []*SortKey `parser:"'(' @@ ( ',' @@ )* ')' )?"`
	Into       Expr       `parser:"( 'INTO' @@ )?"`
}

// CreateIndex is CREATE CLUSTERED INDEX.
type CreateIndex struct {
	Clause
	Name   Ident      `parser:"'CREATE' 'CLUSTERED' 'INDEX' @@"`
	Table  ObjectName `parser:"'ON' @@"`
	Keys   []*SortKey `parser:"'(' @@ ( ',' @@ )* ')'"`
	Layout *Layout    `parser:"@@?"`
}

// AlterTable rebuilds a table, or adds or drops columns or partitions.
type AlterTable struct {
	Clause
	Table      ObjectName   `parser:"'ALTER' 'TABLE' @@"`
	Action     string       `parser:"( @'REBUILD' | @( 'ADD' | 'DROP' )"`
	Guarded    bool         `parser:"( @'IF' 'NOT'? 'EXISTS' )?"`
	Columns    []*ColumnDef `parser:"( 'COLUMN' @@ ( ',' @@ )*"`
	Partitions []*Arguments `parser:"| 'PARTITION' @@ ( ',' 'PARTITION'? @@ )* ) )"`
}

// RenameTable gives a table another name.
type RenameTable struct {
	Clause
	IfExists    bool       `parser:"'RENAME' 'TABLE' ( @'IF' 'EXISTS' )?"`
	Table       ObjectName `parser:"@@ 'TO'"`
	IfNotExists bool       `parser:"( @'IF' 'NOT' 'EXISTS' )?"`
	NewName     ObjectName `parser:"@@"`
}

// Truncate empties a table or some of its partitions.
type Truncate struct {
	Clause
	Table      ObjectName   `parser:"'TRUNCATE' 'TABLE' @@"`
	Partitions []*Arguments `parser:"( 'PARTITION' @@ ( ',' 'PARTITION'? @@ )* )?"`
}

// Drop removes an object from the catalog. For a DATA SOURCE, Kind is "DATA".
type Drop struct {
	Clause
	Kind     string      `parser:"'DROP' ( @( 'DATABASE' | 'SCHEMA' | 'TABLE' | 'VIEW' | 'FUNCTION' | 'PROCEDURE' | 'PACKAGE' | 'TYPE' | 'ASSEMBLY' | 'STATISTICS' | 'CREDENTIAL' ) | @'DATA' 'SOURCE' | 'EXTERNAL' @'TABLE' )"`
	IfExists bool        `parser:"( @'IF' 'EXISTS' )?"`
	Name     ObjectName  `parser:"@@"`
	Table    *ObjectName `parser:"( 'ON' @@ )?"`
}

// Statistics is CREATE STATISTICS or UPDATE STATISTICS.
type Statistics struct {
	Clause
	Update  bool       `parser:"( 'CREATE' | @'UPDATE' ) 'STATISTICS'"`
	Guarded bool       `parser:"( @'IF' 'NOT'? 'EXISTS' )?"`
	Name    Ident      `parser:"@@"`
	Table   ObjectName `parser:"'ON' @@"`
	Columns []*Ident   `parser:"( '(' @@ ( ',' @@ )* ')' )? 'WITH' ( 'FULLSCAN' | 'INCREMENTAL' '=' ( 'ON' | 'OFF' ) )"`
}

// CreateType names a table type.
type CreateType struct {
	Clause
	Declare bool `parser:"( 'CREATE' | @'DECLARE' ) 'TYPE'"`
	Created
	Columns []*Column `parser:"'AS' 'TABLE' '(' @@ ( ',' @@ )* ')'"`
}

// CreateView names a query.
type CreateView struct {
	Clause
	Declare bool `parser:"( 'CREATE' | @'DECLARE' ) 'VIEW'"`
	Created
	Query Query `parser:"'AS' @@"`
}

// CreateAssembly registers .NET code, from a path or from 0x and hex digits.
type CreateAssembly struct {
	Clause
	Declare bool `parser:"( 'CREATE' | @'DECLARE' ) 'ASSEMBLY'"`
	Created
	From  AssemblyFile    `parser:"( 'FROM' | '=' ) @@"`
	Files []*AssemblyFile `parser:"( 'WITH' ( 'ADDITIONAL_FILES' | 'ADDITIONAL' 'FILES' ) '=' '(' @@ ( ',' @@ )* ')' )?"`
}

// AssemblyFile is a file's bytes or its path, and the name to give it.
type AssemblyFile struct {
	Clause
	Hex  string `parser:"( @Number"`
	Path Expr   `parser:"| @@ )"`
	Name Expr   `parser:"( 'AS' @@ )?"`
}

// DataSource is CREATE or ALTER of a DATA SOURCE or a CREDENTIAL.
type DataSource struct {
	Clause
	Alter      bool `parser:"( 'CREATE' | @'ALTER' )"`
	Credential bool `parser:"( 'DATA' 'SOURCE' | @'CREDENTIAL' )"`
	Created
	Provider string              `parser:"( 'FROM' @( 'AZURESQLDB' | 'AZURESQLDW' | 'SQLSERVER' ) )?"`
	Options  []*DataSourceOption `parser:"( 'WITH' | 'SET' ) ( '(' @@ ( ',' @@ )* ')' | @@ ( ',' @@ )* )"`
}

// DataSourceOption is Name = (Types) or Name = Value.
type DataSourceOption struct {
	Clause
	Name  Ident  `parser:"@@ '='"`
	Types []Type `parser:"( '(' @@ ( ',' @@ )* ')'"`
	Value Expr   `parser:"| @@ )"`
}

// CreateRoutine makes a function, a procedure or a package.
type CreateRoutine struct {
	Clause
	Declare bool   `parser:"( 'CREATE' | @'DECLARE' )"`
	Kind    string `parser:"@( 'FUNCTION' | 'PROCEDURE' | 'PACKAGE' )"`
	Created
	Params  []*Param    `parser:"( '(' ( @@ ( ',' @@ )* )? ')' )?"`
	Results []*Param    `parser:"( 'RETURNS' ( @@ | '(' @@ ( ',' @@ )* ')' ) )?"`
	Body    []Statement `parser:"'AS'? 'BEGIN' ( ';' | @@ )* 'END'"`
}

// Param is a routine's parameter or result. Type may name a table type.
type Param struct {
	Clause
	Name      VariableName  `parser:"@@"`
	Columns   []*Column     `parser:"( 'TABLE' '(' @@ ( ',' @@ )* ')'"`
	TableType *VariableName `parser:"| @@"`
	Type      Type          `parser:"| @@ )?"`
	Default   Expr          `parser:"( '=' @@ )?"`
}

// Insert appends rows to a table.
type Insert struct {
	Clause
	Table     ObjectName `parser:"'INSERT' 'INTO'? @@"`
	Columns   []*Ident   `parser:"( (?= '(' Ident ( ',' | ')' ) ) '(' @@ ( ',' @@ )* ')' )?"`
	Partition *Arguments `parser:"( 'PARTITION' @@"`
	Ignore    bool       `parser:"| 'ON' 'INTEGRITY' 'VIOLATION' ( @'IGNORE'"`
	MoveTo    *Arguments `parser:"| 'MOVE' 'TO' 'PARTITION' @@ ) )?"`
	Query     Query      `parser:"@@"`
}

// Target is the table that an UPDATE, DELETE or MERGE changes.
type Target struct {
	Clause
	Table ObjectName `parser:"@@"`
	Alias *Ident     `parser:"( 'AS' @@ )?"`
}

// Update changes a table's rows.
type Update struct {
	Clause
	Target Target       `parser:"'UPDATE' @@"`
	Set    []*SetColumn `parser:"'SET' @@ ( ',' @@ )*"`
	From   Source       `parser:"( 'FROM' @@ )?"`
	Where  Expr         `parser:"( 'WHERE' @@ )?"`
}

// SetColumn is Column = Value.
type SetColumn struct {
	Clause
	Column ObjectName `parser:"@@"`
	Value  Expr       `parser:"'=' @@"`
}

// Delete removes a table's rows.
type Delete struct {
	Clause
	Target Target `parser:"'DELETE' 'FROM'? @@"`
	Where  Expr   `parser:"( 'WHERE' @@ )?"`
}

// Merge changes a table by how its rows match those of a source.
type Merge struct {
	Clause
	Target Target       `parser:"'MERGE' 'INTO'? @@"`
	Source Source       `parser:"'USING' @@"`
	On     Expr         `parser:"'ON' @@"`
	Whens  []*MergeWhen `parser:"'WHEN' @@ ( 'WHEN' @@ )*"`
}

// MergeWhen is one action of a Merge: Delete, Set, or an insert of Values.
type MergeWhen struct {
	Clause
	NotMatched bool         `parser:"@'NOT'? 'MATCHED'"`
	BySource   bool         `parser:"( 'BY' ( 'TARGET' | @'SOURCE' ) )?"`
	Cond       Expr         `parser:"( 'AND' @@ )? 'THEN'"`
	Delete     bool         `parser:"( @'DELETE'"`
	Set        []*SetColumn `parser:"| 'UPDATE' 'SET' @@ ( ',' @@ )*"`
	Columns    []*Ident     `parser:"| 'INSERT' ( '(' @@ ( ',' @@ )* ')' )?"`
	Values     *Arguments   `parser:"'VALUES' @@ )"`
}

func (*CreateNamespace) statementNode() {}
func (*CreateTable) statementNode()     {}
func (*CreateIndex) statementNode()     {}
func (*AlterTable) statementNode()      {}
func (*Truncate) statementNode()        {}
func (*Drop) statementNode()            {}
func (*Statistics) statementNode()      {}
func (*CreateType) statementNode()      {}
func (*CreateView) statementNode()      {}
func (*CreateAssembly) statementNode()  {}
func (*DataSource) statementNode()      {}
func (*CreateRoutine) statementNode()   {}
func (*Insert) statementNode()          {}
func (*Update) statementNode()          {}
func (*Delete) statementNode()          {}
func (*Merge) statementNode()           {}
func (*RenameTable) statementNode()     {}
