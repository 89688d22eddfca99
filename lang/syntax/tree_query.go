package syntax

// SortKey is X [ASC|DESC].
type SortKey struct {
	Extent
	X          Expr
	Descending bool
}

// Window is what follows OVER.
type Window struct {
	Extent
	PartitionBy []Expr
	OrderBy     []*SortKey
}
