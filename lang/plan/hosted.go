package plan

import (
	"slices"
	"strconv"
	"strings"
)

// Hosted is the Name of a Format that is the user's C#, and that of its one
// argument, a HostedOperator. No script can spell it.
const Hosted = ".NET"

// HostedOperator makes an extractor, an outputter or another operator in .NET.
type HostedOperator struct {
	// Call has a Member with a Unit, and constant arguments.
	Call *Call `json:"-"`
}

// HostedParam is what the Signature of a member with a Unit calls a parameter.
func HostedParam(i int) string { return "__" + strconv.Itoa(i) + "_" }

// Stateful reports whether a node runs C# that may carry something from row to
// row, so that one thread must give it all the rows, in order.
func Stateful(n Node) bool {
	if operate, ok := n.(*Operate); ok {
		hosted, ok := operate.Operator.Args[Hosted].(HostedOperator)
		return ok && hosted.Call.Member.Stateful
	}
	return slices.ContainsFunc(Expressions(n), func(e *Expr) bool {
		return Contains(*e, func(part Expr) bool {
			call, ok := part.(*Call)
			return ok && call.Member.Stateful
		})
	})
}

// format spells what follows USING.
func (s speller) format(name string, args map[string]any) string {
	if operator, ok := args[Hosted].(HostedOperator); ok {
		return s.hosted(operator.Call)
	}
	return name
}

// hosted spells a call that runs in .NET.
func (s speller) hosted(e *Call) string {
	var pairs []string
	for i, arg := range e.Args {
		pairs = append(pairs, HostedParam(i), s.expr(arg, primary))
	}
	return words(".NET{"+strings.NewReplacer(pairs...).Replace(e.Member.Signature)+"}", wordIf(e.Member.Stateful, "[keeps state: one thread]"))
}
