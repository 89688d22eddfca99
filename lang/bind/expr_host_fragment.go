package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
)

// fragment is C# for the Host, in pieces that know their place in the script.
type fragment struct{ pieces []piece }

// piece is text, or a parameter that takes the value of arg.
type piece struct {
	at   diag.Span
	text string
	arg  plan.Expr
}

func (f *fragment) write(at diag.Span, text string) {
	f.pieces = append(f.pieces, piece{at: at, text: text})
}

// assemble names the parameters, and returns the text and their arguments.
func (f *fragment) assemble() (string, []plan.Expr) {
	var text strings.Builder
	var args []plan.Expr
	columns := map[*plan.Column]string{}
	for i := range f.pieces {
		p := &f.pieces[i]
		if ref, ok := p.arg.(*plan.ColumnRef); ok && columns[ref.Column] != "" {
			p.text = columns[ref.Column]
		} else if p.arg != nil {
			p.text, args = plan.HostedParam(len(args)), append(args, p.arg)
			if ok {
				columns[ref.Column] = p.text
			}
		}
		text.WriteString(p.text)
	}
	return text.String(), args
}

// locate finds the script's span for some bytes of the assembled text.
func (f *fragment) locate(start, end int) (at diag.Span, ok bool) {
	for _, p := range f.pieces {
		part := p.at
		if p.arg == nil && p.text == p.at.Text() {
			part.Start, part.End = part.Start+min(max(start, 0), len(p.text)), part.Start+min(max(end, 0), len(p.text))
		}
		if !ok && start >= 0 && start < len(p.text) {
			at, ok = part, true
		} else if ok && end > 0 && part.Source == at.Source {
			at.End = max(at.End, part.End)
		}
		start, end = start-len(p.text), end-len(p.text)
	}
	return at, ok
}

// explain puts a problem on the script's line, in its words.
func (f *fragment) explain(problem *CodeProblem, whole diag.Span) error {
	at, ok := f.locate(problem.Start, problem.End)
	if !ok { // it is a method, or gives no value, which the code around it may want
		return &foreign{cause: diag.Errorf(whole, "this gives no value").WithFix("call a method that returns one, with ( )")}
	}
	var names []string
	for _, p := range f.pieces {
		if p.arg != nil {
			names = append(names, p.text, p.at.Text())
		}
	}
	failure := problem.At(at)
	failure.Message = strings.NewReplacer(names...).Replace(failure.Message)
	return failure
}

// lacks reports whether a problem is that .NET does not know a name either.
func (f *fragment) lacks(problem *CodeProblem, name diag.Span) bool {
	at, ok := f.locate(problem.Start, problem.End)
	return ok && at.Source == name.Source && at.Start == name.Start &&
		slices.Contains([]string{"CS0103", "CS0117", "CS0246", "CS1061"}, problem.Code)
}
