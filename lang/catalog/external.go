package catalog

import (
	"strings"

	"github.com/usql/usql/lang/value"
)

// The kinds of object that lead to other databases. Data sources and credentials belong to a database, not to a schema.
const (
	KindDataSource    Kind = "data source"
	KindCredential    Kind = "credential" // only a name: secrets are in the user's configuration
	KindExternalTable Kind = "external table"
)

// External is the rest of a data source or an external table.
type External struct {
	// Credential, and the Database of its PROVIDER_STRING, are a data source's.
	Credential, Database string
	// The rest is an external table's. It reads whichever data source has the
	// name Source; SourceID is that of the one which it was created with.
	Source   Name
	SourceID value.Guid
	Location string
}

// NameOfKind returns where a data source or a credential is kept. Each kind has names of its own.
func NameOfKind(kind Kind, database, name string) Name {
	return Name{database, SystemSchema, string(kind) + "/" + name}
}

// OwnName returns the last part of an object's name, as a script has it.
func (o *Object) OwnName() string {
	if o.Kind == KindDataSource || o.Kind == KindCredential {
		return strings.TrimPrefix(o.Name.Object, string(o.Kind)+"/")
	}
	return o.Name.Object
}

// ExternalFormat is the extractor that reads a data source.
const ExternalFormat = "Extractors.Sql"

// The arguments that it then gets, which a script cannot give.
const (
	ArgSource     = "source"     // the data source's name
	ArgCredential = "credential" // its credential's
	ArgDatabase   = "database"   // the database that it asks for, or ""
	ArgQuery      = "query"      // true if the path is a query, and false if it is a table
)

func describeTables(o described, emit func(...any)) {
	switch o.Kind {
	case KindTable:
		describeObject(o, func(row ...any) { emit(append(row, false, nil)...) })
	case KindExternalTable:
		describeObject(o, func(row ...any) { emit(append(row, true, o.External.SourceID)...) })
	}
}
