package syntax

// Expr is a C# expression, with U-SQL's additions.
type Expr interface {
	Node
	exprNode()
}

// Null is the literal null.
type Null struct{ Extent }

// Bool is true or false.
type Bool struct {
	Extent
	Value bool
}

// Integer is a whole number. A minus sign before it is a Unary.
type Integer struct {
	Extent
	Value          uint64
	Unsigned, Long bool // the suffixes u and L
}

// Real is a number with a fraction, an exponent or one of the suffixes f, d, m.
type Real struct {
	Extent
	Digits string // as strconv.ParseFloat takes them: no suffix, no separators
	Suffix byte   // 'f', 'd' or 'm'; 'd' if none was written
}

// Char is a character literal: one UTF-16 unit.
type Char struct {
	Extent
	Value uint16
}

// String is a string literal, unescaped. Half a surrogate pair is in WTF-8.
type String struct {
	Extent
	Value string
}

// Interpolated is $"text{hole}text". It has one more Text than Holes.
type Interpolated struct {
	Extent
	Text  []string
	Holes []Hole
}

// Hole is {Value[,Alignment][:Format]} in an interpolated string.
type Hole struct {
	Value     Expr
	Alignment Expr
	Format    string
}

// Name is a simple name: a local, a column, an alias, a type or a namespace.
// Type keywords are Names too, as in int.Parse.
type Name struct {
	Extent
	Name     string
	Quoted   bool // written as [Name]
	Global   bool // after global::
	TypeArgs []Type
}

// Variable is @name, @@name or package.@name. Name includes the at signs.
// In @rows.column it is the X of a Member.
type Variable struct {
	Extent
	Package string
	Name    string
}

// Star is *, alias.* or @rows.*: a SELECT item, or the argument of COUNT.
type Star struct {
	Extent
	Qualifier []string // none, an alias, a variable's name with its at sign, or the parts of an object's
}

// Paren is (X).
type Paren struct {
	Extent
	X Expr
}

// Member is X.Name or X.Name<TypeArgs>.
type Member struct {
	Extent
	X        Expr
	Name     Ident
	TypeArgs []Type
}

// Index is X[Args].
type Index struct {
	Extent
	X    Expr
	Args []Arg
}

// NullConditional is X?.rest or X?[rest]. Access is the whole rest of the
// chain, with a Receiver in place of X: a?.b.c() is {a, Receiver.b.c()}.
type NullConditional struct {
	Extent
	X      Expr
	Access Expr
}

// Receiver stands for the non-null X of the nearest NullConditional.
type Receiver struct{ Extent }

// Call is Fun(Args). Aggregates and window functions are Calls of a Name.
type Call struct {
	Extent
	Fun      Expr
	Args     []Arg
	Distinct bool
	Within   []*SortKey // WITHIN GROUP (ORDER BY ...)
	Over     *Window
}

// Arg is [Name:] [out|ref] Value.
type Arg struct {
	Extent
	Name     *Ident
	Modifier string // "", "out" or "ref"
	Value    Expr
}

// Declaration is the `var x` or `int x` of an out argument.
type Declaration struct {
	Extent
	Type Type // nil for var
	Name Ident
}

// Default is default(Type). Type is nil for the DEFAULT argument of a U-SQL
// function, procedure or package.
type Default struct {
	Extent
	Type Type
}

// TypeOf is typeof(Type).
type TypeOf struct {
	Extent
	Type Type
}

// SizeOf is sizeof(Type).
type SizeOf struct {
	Extent
	Type Type
}

// Checked is checked(X), or unchecked(X) when On is false.
type Checked struct {
	Extent
	On bool
	X  Expr
}

// Unary is Op X, with Op one of + - ! ~. NOT is "!".
type Unary struct {
	Extent
	Op string
	X  Expr
}

// Increment is ++X, --X, X++ or X--.
type Increment struct {
	Extent
	Op      string // "++" or "--"
	Postfix bool
	X       Expr
}

// Binary is X Op Y, with Op one of * / % + - << >> < <= > >= == != & ^ | && ||
// and ??. AND is "&&" and OR is "||".
type Binary struct {
	Extent
	Op   string
	X, Y Expr
}

// Assign is Target = Value, or with an Op such as "+", Target += Value.
// It parses anywhere, also where == was meant.
type Assign struct {
	Extent
	Op            string
	Target, Value Expr
}

// Conditional is Cond ? Then : Else.
type Conditional struct {
	Extent
	Cond, Then, Else Expr
}

// Cast is (Type)X.
type Cast struct {
	Extent
	Type Type
	X    Expr
}

// Is is `X is Type`, or `X is Type Name`. C#'s `X is null` is an IsNull.
type Is struct {
	Extent
	X    Expr
	Type Type
	Name *Ident
}

// As is `X as Type`.
type As struct {
	Extent
	X    Expr
	Type Type
}

// IsNull is X IS [NOT] NULL.
type IsNull struct {
	Extent
	X   Expr
	Not bool
}

// In is X [NOT] IN (List).
type In struct {
	Extent
	X    Expr
	Not  bool
	List []Expr
}

// Like is X [NOT] LIKE Pattern [ESCAPE Escape].
type Like struct {
	Extent
	X       Expr
	Not     bool
	Pattern Expr
	Escape  Expr
}

// Between is X [NOT] BETWEEN Low AND High.
type Between struct {
	Extent
	X         Expr
	Not       bool
	Low, High Expr
}

// Case is CASE [Subject] WHEN ... THEN ... [ELSE Else] END.
type Case struct {
	Extent
	Subject Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct {
	Test, Result Expr
}

// New is new Type[(Args)] [Init].
type New struct {
	Extent
	Type Type
	Args []Arg
	Init *Initializer
}

// NewArray is new Elem[Sizes] [Init], new Elem[] Init, or new[] Init.
type NewArray struct {
	Extent
	Elem  Type // nil for new[]; an ArrayType in new int[2][]
	Rank  int
	Sizes []Expr
	Init  *Initializer
}

// NewAnonymous is new { Name = Value, x.Member, ... }.
type NewAnonymous struct {
	Extent
	Fields []*MemberInit
}

// Initializer is { Elements }. An element is an expression, an *Initializer,
// a *MemberInit or an *IndexInit. An Initializer is also the value of a
// declaration such as `int[] a = {1, 2}`.
type Initializer struct {
	Extent
	Elements []Expr
}

// MemberInit is Name = Value in braces. In an anonymous object a name that is
// not written is taken from the value.
type MemberInit struct {
	Extent
	Name  Ident
	Value Expr
}

// IndexInit is [Args] = Value in braces.
type IndexInit struct {
	Extent
	Args  []Arg
	Value Expr
}

// Lambda is Params => Body or Params => Block; the other is nil.
// An anonymous `delegate (Params) Block` is one too.
type Lambda struct {
	Extent
	Params []LambdaParam
	Body   Expr
	Block  *Block
}

// LambdaParam is [out|ref] [Type] Name.
type LambdaParam struct {
	Modifier string
	Type     Type
	Name     Ident
}

// Throw is `throw X` as an operand of ?: or ??, or as a lambda's body.
type Throw struct {
	Extent
	X Expr
}

// Linq is a query expression. Its first clause is a *LinqFrom and its last a
// *LinqSelect or *LinqGroup; any other of these two is followed by a *LinqInto.
type Linq struct {
	Extent
	Clauses []LinqClause
}

// LinqClause is one of the Linq... clause nodes.
type LinqClause interface {
	Node
	linqNode()
}

// LinqFrom is from [Type] Name in Source.
type LinqFrom struct {
	Extent
	Type   Type
	Name   Ident
	Source Expr
}

// LinqLet is let Name = Value.
type LinqLet struct {
	Extent
	Name  Ident
	Value Expr
}

// LinqWhere is where Cond.
type LinqWhere struct {
	Extent
	Cond Expr
}

// LinqJoin is join [Type] Name in Source on Outer equals Inner [into Into].
type LinqJoin struct {
	Extent
	Type         Type
	Name         Ident
	Source       Expr
	Outer, Inner Expr
	Into         *Ident
}

// LinqOrderBy is orderby Keys.
type LinqOrderBy struct {
	Extent
	Keys []*SortKey
}

// LinqSelect is select Value.
type LinqSelect struct {
	Extent
	Value Expr
}

// LinqGroup is group Value by Key.
type LinqGroup struct {
	Extent
	Value, Key Expr
}

// LinqInto is into Name, which starts a query over the result so far.
type LinqInto struct {
	Extent
	Name Ident
}

func (*Null) exprNode()            {}
func (*Bool) exprNode()            {}
func (*Integer) exprNode()         {}
func (*Real) exprNode()            {}
func (*Char) exprNode()            {}
func (*String) exprNode()          {}
func (*Interpolated) exprNode()    {}
func (*Name) exprNode()            {}
func (*Variable) exprNode()        {}
func (*Star) exprNode()            {}
func (*Paren) exprNode()           {}
func (*Member) exprNode()          {}
func (*Index) exprNode()           {}
func (*NullConditional) exprNode() {}
func (*Receiver) exprNode()        {}
func (*Call) exprNode()            {}
func (*Declaration) exprNode()     {}
func (*Default) exprNode()         {}
func (*TypeOf) exprNode()          {}
func (*SizeOf) exprNode()          {}
func (*Checked) exprNode()         {}
func (*Unary) exprNode()           {}
func (*Increment) exprNode()       {}
func (*Binary) exprNode()          {}
func (*Assign) exprNode()          {}
func (*Conditional) exprNode()     {}
func (*Cast) exprNode()            {}
func (*Is) exprNode()              {}
func (*As) exprNode()              {}
func (*IsNull) exprNode()          {}
func (*In) exprNode()              {}
func (*Like) exprNode()            {}
func (*Between) exprNode()         {}
func (*Case) exprNode()            {}
func (*New) exprNode()             {}
func (*NewArray) exprNode()        {}
func (*NewAnonymous) exprNode()    {}
func (*Initializer) exprNode()     {}
func (*MemberInit) exprNode()      {}
func (*IndexInit) exprNode()       {}
func (*Lambda) exprNode()          {}
func (*Throw) exprNode()           {}
func (*Linq) exprNode()            {}

func (*LinqFrom) linqNode()    {}
func (*LinqLet) linqNode()     {}
func (*LinqWhere) linqNode()   {}
func (*LinqJoin) linqNode()    {}
func (*LinqOrderBy) linqNode() {}
func (*LinqSelect) linqNode()  {}
func (*LinqGroup) linqNode()   {}
func (*LinqInto) linqNode()    {}
