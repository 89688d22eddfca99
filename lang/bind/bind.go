// Package bind turns a syntax tree into a typed plan.
//
// In its result every name is resolved and every conversion is explicit, so
// later stages know nothing of C# overloading.
//
// Bind, in script.go, gives each statement to a binder, which has a file for
// each construct: select.go, join.go, insert.go and so on. The other files
// go by the first word of their names:
//
//   - expr: C# expressions. An exprBinder knows no statement, and asks an
//     exprScope for columns and variables. What the library lacks, expr_host leaves to .NET.
//   - cell: the cells of a shell or a notebook.
//   - inspect: Inspect, which binds for an editor and goes on after mistakes.
package bind

import (
	"time"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
)

// Environment is what a script can ask about while it is compiled.
type Environment struct {
	// Evaluate computes an expression that uses no column, as a plan.Const holds it.
	Evaluate func(plan.Expr) (any, error)
	// Sift tries a condition on the values of each partition, which it knows as keys.
	Sift       func(condition plan.Expr, keys []*plan.Column, partitions []catalog.Partition) Sifted
	Library    types.Library
	Files      Files
	Formats    Formats
	Operators  Operators
	Remotes    Remotes           // may be nil
	Catalog    *catalog.Draft    // Bind makes the script's changes in it
	Parameters map[string]string // the text given for DECLARE EXTERNAL variables, by name without @
	Job        Job
	Now        value.DateTime // the run's
	Part       string         // what {*} stands for in the path of an output, if not 0000000
	Warn       func(*diag.Diagnostic)
	// Plan, if not nil, is the empty plan to fill in, so that the others can see
	// the assemblies and resources so far.
	Plan           *plan.Script
	RefuseUserCode bool
	// Host, if not nil, compiles the C# that Library lacks.
	Host Host
	// ReadFile returns the bytes of a file that Files has described.
	ReadFile func(path string) ([]byte, error)
	// Tolerate, if not nil, hears of each missing thing that binding can go on
	// without, and says whether it should. The plan is then not fit to run.
	Tolerate func(*diag.Lack) bool
	// Session, if not nil, has the cells before this one, and Bind adds to it.
	Session *Session

	inspector *inspector // set by Inspect
}

// Sifted has the indexes of the partitions for which a condition is not false.
type Sifted struct{ Passed, Threw []int }

// Files is the data root. Where the script is at fault, its errors are
// diagnostics with no span.
type Files interface {
	// Clean turns a path as a script has it into the form of plan.Path, leaving
	// {patterns} as they are. It refuses one that scripts may not reach.
	Clean(path string) (string, error)
	// Stat describes the file at a clean path, or gives nil if there is none.
	Stat(path string) (*FileInfo, error)
}

// FileInfo describes a file or a folder.
type FileInfo struct {
	Folder            bool
	Size              int64
	Created, Modified time.Time
}

// Formats are the extractors and outputters that a script can name.
type Formats interface {
	// Extractors and Outputters give each factory's parameters, by its full name.
	Extractors() map[string][]types.Param
	Outputters() map[string][]types.Param
	// CheckExtractor and CheckOutputter say why a call cannot read or write
	// these columns, with a diagnostic that has no span.
	CheckExtractor(call plan.Format, columns []*plan.Column) error
	CheckOutputter(call plan.Format, columns []*plan.Column) error
	// CheckPath says in the same way why an outputter cannot write a file of some name.
	CheckPath(call plan.Format, path string) error
}

// Operators are the processors, appliers, reducers and combiners that a script can name.
type Operators interface {
	// Params gives the parameters of each factory of a kind, by its full name.
	Params(kind plan.OperatorKind) map[string][]types.Param
	// UserCode reports whether a call runs code that the script brings.
	UserCode(call *plan.Operator) bool
	// Check says what is wrong with a call, with a diagnostic that has no span.
	// It may clear entries of Used.
	Check(call *plan.Operator) error
}

// Job is what @@JobInfo tells.
type Job struct {
	ID        value.Guid
	Name      string
	Submitter string
	Submitted time.Time
}
