package syntax

import "slices"

// NameParts returns the parts of a name with dots, or nil if x is more than that.
func NameParts(x Expr) (parts []string) {
	const mostParts = 16
	for range mostParts {
		switch part := x.(type) {
		case *Name:
			return slices.Insert(parts, 0, part.Name)
		case *Member:
			parts, x = slices.Insert(parts, 0, part.Name.Name), part.X
		default:
			return nil
		}
	}
	return nil
}

// Qualifier returns x as what can come before a column: a variable, or a name with dots. Else it returns nil.
func Qualifier(x Expr) []string {
	if variable, ok := x.(*Variable); ok && variable.Package == "" {
		return []string{variable.Name}
	}
	return NameParts(x)
}
