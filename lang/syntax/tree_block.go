package syntax

// Stmt is a C# statement in the body of a lambda. An empty statement is an
// empty *Block.
type Stmt interface {
	Node
	stmtNode()
}

// Block is { Stmts }.
type Block struct {
	Extent
	Stmts []Stmt
}

// LocalStmt is [const] Type a = 1, b;.
type LocalStmt struct {
	Extent
	Const  bool
	Type   Type // nil for var
	Locals []Local
}

// Local is Name [= Value].
type Local struct {
	Name  Ident
	Value Expr
}

// ExprStmt is X;.
type ExprStmt struct {
	Extent
	X Expr
}

// IfStmt is if (Cond) Then [else Else].
type IfStmt struct {
	Extent
	Cond       Expr
	Then, Else Stmt
}

// SwitchStmt is switch (Subject) { Sections }.
type SwitchStmt struct {
	Extent
	Subject  Expr
	Sections []*SwitchSection
}

// SwitchSection is one or more labels, and the statements under them.
type SwitchSection struct {
	Extent
	Cases   []Expr
	Default bool
	Stmts   []Stmt
}

// ForStmt is for (Init; Cond; Steps) Body. Init is one *LocalStmt or any
// number of *ExprStmt; Cond may be nil.
type ForStmt struct {
	Extent
	Init  []Stmt
	Cond  Expr
	Steps []Expr
	Body  Stmt
}

// ForeachStmt is foreach (Type Name in Source) Body.
type ForeachStmt struct {
	Extent
	Type   Type // nil for var
	Name   Ident
	Source Expr
	Body   Stmt
}

// WhileStmt is while (Cond) Body, or do Body while (Cond);.
type WhileStmt struct {
	Extent
	Do   bool
	Cond Expr
	Body Stmt
}

// BreakStmt is break;.
type BreakStmt struct{ Extent }

// ContinueStmt is continue;.
type ContinueStmt struct{ Extent }

// ReturnStmt is return [X];.
type ReturnStmt struct {
	Extent
	X Expr
}

// ThrowStmt is throw [X];.
type ThrowStmt struct {
	Extent
	X Expr
}

// TryStmt is try Body Catches [finally Finally].
type TryStmt struct {
	Extent
	Body    *Block
	Catches []*Catch
	Finally *Block
}

// Catch is catch [(Type [Name])] [when (When)] Body.
type Catch struct {
	Extent
	Type Type
	Name *Ident
	When Expr
	Body *Block
}

// CheckedStmt is checked Body, or unchecked Body when On is false.
type CheckedStmt struct {
	Extent
	On   bool
	Body *Block
}

// UsingStmt is using (Resource) Body. Resource is a *LocalStmt or an *ExprStmt.
type UsingStmt struct {
	Extent
	Resource Stmt
	Body     Stmt
}

func (*Block) stmtNode()        {}
func (*LocalStmt) stmtNode()    {}
func (*ExprStmt) stmtNode()     {}
func (*IfStmt) stmtNode()       {}
func (*SwitchStmt) stmtNode()   {}
func (*ForStmt) stmtNode()      {}
func (*ForeachStmt) stmtNode()  {}
func (*WhileStmt) stmtNode()    {}
func (*BreakStmt) stmtNode()    {}
func (*ContinueStmt) stmtNode() {}
func (*ReturnStmt) stmtNode()   {}
func (*ThrowStmt) stmtNode()    {}
func (*TryStmt) stmtNode()      {}
func (*CheckedStmt) stmtNode()  {}
func (*UsingStmt) stmtNode()    {}
