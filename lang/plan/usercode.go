package plan

import "github.com/usql/usql/lang/diag"

// Assembly is .NET code that a script references.
type Assembly struct {
	At    diag.Span // of the first REFERENCE
	Name  string    // in the catalog, or with @ if DECLARE made it
	Image []byte
	Files []AssemblyFile // its ADDITIONAL_FILES
}

// AssemblyFile is a file that is deployed with an assembly.
type AssemblyFile struct {
	Name string
	Data []byte
}

// Resource is a file of the data root that user code opens by its bare Name.
type Resource struct {
	At         diag.Span
	Name, Path string
}
