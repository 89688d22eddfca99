package syntax

import "github.com/usql/usql/lang/diag"

// Script is a parsed script. Empty statements and OPTION hints are left out.
type Script struct {
	Source     *diag.Source
	Statements []Statement
	Comments   []diag.Span
	// Cells has the Statements again, cell by cell, if they are not those of a plain script.
	Cells [][]Statement
}

// Statement is a U-SQL statement. Its span stops before the semicolon.
type Statement interface {
	Node
	statementNode()
}

// Declare is DECLARE or, in a package, EXPORT of a scalar variable.
type Declare struct {
	Clause
	Export   bool         `parser:"( 'DECLARE' | @'EXPORT' )"`
	External bool         `parser:"@'EXTERNAL'?"`
	Const    bool         `parser:"@'CONST'?"`
	Name     VariableName `parser:"@@"`
	Type     Type         `parser:"@@?"`
	Value    Expr         `parser:"'=' @@"`
}

// Set is SET @@name = Value.
type Set struct {
	Clause
	Name  VariableName `parser:"'SET' @@"`
	Value Expr         `parser:"'=' @@"`
}

// If is IF, its ELSEIFs and its ELSE.
type If struct {
	Clause
	Branches []*Branch   `parser:"'IF' @@ ( 'ELSEIF' @@ )*"`
	Else     []Statement `parser:"( 'ELSE' ( ';' | @@ )* )? 'END'"`
}

// Branch is Cond THEN Body.
type Branch struct {
	Clause
	Cond Expr        `parser:"@@ 'THEN'"`
	Body []Statement `parser:"( ';' | @@ )*"`
}

// Raise is RAISE ERROR or RAISE WARNING.
type Raise struct {
	Clause
	Warning bool `parser:"'RAISE' ( 'ERROR' | @'WARNING' )"`
	Message Expr `parser:"@@"`
}

// Using is USING Target, or USING Alias = Target. A namespace is a *NamedType too.
type Using struct {
	Clause
	Alias  *Ident `parser:"'USING' ( (?= Ident '=' ) @@ '=' )?"`
	Target Type   `parser:"@@"`
}

// Use is USE [DATABASE] or USE SCHEMA.
type Use struct {
	Clause
	Schema bool       `parser:"'USE' ( 'DATABASE' | @'SCHEMA' )?"`
	Name   ObjectName `parser:"@@"`
}

// ReferenceAssembly is REFERENCE or, in a package, EXPORT of an assembly.
type ReferenceAssembly struct {
	Clause
	Export bool   `parser:"( 'REFERENCE' | @'EXPORT' )"`
	System bool   `parser:"@'SYSTEM'? 'ASSEMBLY'"`
	Name   Object `parser:"@@"`
}

// Deploy is DEPLOY RESOURCE.
type Deploy struct {
	Clause
	Paths []Expr `parser:"'DEPLOY' 'RESOURCE' @@ ( ',' @@ )*"`
}

// Assignment names a query, or each result of a function.
type Assignment struct {
	Clause
	Targets []*VariableName `parser:"( @@ | '(' @@ ( ',' @@ )* ')' )"`
	Query   Query           `parser:"'=' @@"`
}

// Output writes a rowset to files.
type Output struct {
	Clause
	Query      Query  `parser:"'OUTPUT' @@"`
	Path       Expr   `parser:"'TO' @@"`
	Expiration Expr   `parser:"( 'EXPIRATION' @@ )?"`
	Order      *Order `parser:"@@?"`
	Using      Expr   `parser:"'USING' @@"`
}

// ProcedureCall runs a procedure.
type ProcedureCall struct {
	Clause
	Procedure Object    `parser:"@@"`
	Args      Arguments `parser:"@@"`
}

// Import is IMPORT PACKAGE.
type Import struct {
	Clause
	Package Object     `parser:"'IMPORT' 'PACKAGE' @@"`
	Args    *Arguments `parser:"@@?"`
	Alias   *Ident     `parser:"( 'AS' @@ )?"`
}

// Return ends a function's body. With a Query it gives the function's result.
type Return struct {
	Clause
	Query Query `parser:"'RETURN' @@?"`
}

func (*Declare) statementNode()           {}
func (*Set) statementNode()               {}
func (*If) statementNode()                {}
func (*Raise) statementNode()             {}
func (*Using) statementNode()             {}
func (*Use) statementNode()               {}
func (*ReferenceAssembly) statementNode() {}
func (*Deploy) statementNode()            {}
func (*Assignment) statementNode()        {}
func (*Output) statementNode()            {}
func (*ProcedureCall) statementNode()     {}
func (*Import) statementNode()            {}
func (*Return) statementNode()            {}
