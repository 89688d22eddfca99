// Package catalog describes databases and what they hold, as plain data, and
// what one script changes in them. It knows nothing of how they are stored.
//
// An Object that a Reader or a Draft has given out is never modified: a change
// is a new Object.
package catalog

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// The database and the schema that a script starts in. Master always exists,
// and so does each database's DefaultSchema: neither is stored.
const (
	Master        = "master"
	DefaultSchema = "dbo"
)

// Name is a path in the catalog: an object, a schema if Object is "", a
// database if Schema is "" too, or else the catalog itself. All kinds of object
// share the names of their schema. Case matters, and a part may be any text.
type Name struct{ Database, Schema, Object string }

// Parent returns the name of what holds n.
func (n Name) Parent() Name {
	switch {
	case n.Object != "":
		return Name{Database: n.Database, Schema: n.Schema}
	case n.Schema != "":
		return Name{Database: n.Database}
	}
	return Name{}
}

// Implied reports whether n is Master or a DefaultSchema.
func (n Name) Implied() bool {
	return n == Name{Database: Master} || n.Schema == DefaultSchema && n.Object == ""
}

// Last returns the name within the parent.
func (n Name) Last() string { return cmp.Or(n.Object, n.Schema, n.Database) }

// Compare orders names by their parts, so that a parent comes before its contents.
func (n Name) Compare(m Name) int {
	return cmp.Or(cmp.Compare(n.Database, m.Database), cmp.Compare(n.Schema, m.Schema), cmp.Compare(n.Object, m.Object))
}

// String returns the name as a script spells it.
func (n Name) String() string {
	var parts []string
	for _, part := range []string{n.Database, n.Schema, n.Object} {
		if part != "" {
			parts = append(parts, Quote(part))
		}
	}
	return strings.Join(parts, ".")
}

// Quote puts a part of a name in brackets, unless it is a plain word.
func Quote(part string) string {
	for i, r := range part {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return "[" + strings.ReplaceAll(part, "]", "]]") + "]"
		}
	}
	return part
}

// Kind is a kind of object, as messages call it.
type Kind string

// The kinds of object.
const (
	KindDatabase  Kind = "database"
	KindSchema    Kind = "schema"
	KindTable     Kind = "table"
	KindView      Kind = "view"
	KindFunction  Kind = "function"
	KindProcedure Kind = "procedure"
	KindPackage   Kind = "package"
	KindType      Kind = "type"
)

// Object is a database, a schema, or something in a schema.
type Object struct {
	Kind Kind
	Name Name
	// ID is new for each CREATE, and kept by RENAME.
	ID                value.Guid
	Created, Modified time.Time
	// Columns are those of a table or a type, or those that a view had when it was created.
	Columns []Column
	// Table is the rest of a table.
	Table *Table
	// External is the rest of a data source or an external table.
	External *External
	// Definition is the CREATE statement of a view, function, procedure or package.
	Definition string
	// Files are an assembly's DLL and then its additional files. One that only
	// gives a name to a built-in library has none.
	Files []AssemblyFile
}

// Column is a column of a table, a type or a view.
type Column struct {
	// ID counts from 1, and is not used again after DROP COLUMN.
	ID   int
	Name string
	Type *types.Type
}

// Reader shows one version of the stored catalog. It need not open anything
// before its first call, which a script that names no object never makes.
type Reader interface {
	// Get returns the object with this name, or nil.
	Get(name Name) (*Object, error)
	// List returns the names directly within parent, in any order.
	List(parent Name) ([]Name, error)
	// Read returns the bytes of a file of an assembly that Get has given.
	Read(file AssemblyFile) ([]byte, error)
}
