package bind

import (
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
)

// exprScope gives an expression what the statement around it defines: columns,
// aliases, variables, aggregates and window functions.
type exprScope interface {
	// resolve binds a node if it is the statement's, and else gives nil, nil.
	// It is asked, before C#'s own rules apply, about each
	//   - Name that no lambda declares, each Variable and each Star;
	//   - Member of such a Name or of a Variable, as t.Id or @@JobInfo.Name;
	//   - Call of such a Name or Member, as SUM(x) or FILE.URI(), and Call with
	//     DISTINCT, WITHIN GROUP or OVER.
	// It may bind other expressions, and may be asked about a node twice.
	resolve(node syntax.Expr) (plan.Expr, error)
	// unknown is the error for a name that is no column, type or namespace.
	unknown(name *syntax.Name) *diag.Diagnostic
}
