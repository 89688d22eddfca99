package eval

import (
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/internal/builtin"
)

// Check returns what Compile would refuse among a script's expressions, so that no run need start.
func Check(script *plan.Script, run *builtin.Run) error {
	var pending []plan.Node
	for _, rowset := range script.Rowsets() {
		pending = append(pending, rowset.Input)
	}
	for _, output := range script.Outputs {
		pending = append(pending, output.Input)
	}
	for i := 0; i < len(pending); i++ {
		for _, input := range pending[i].Inputs() {
			pending = append(pending, *input)
		}
		for _, e := range plan.Expressions(pending[i]) {
			if *e == nil || !plan.Contains(*e, mayBeRefused) {
				continue
			}
			if _, err := New(run).Compile(*e, plan.PlacesIn(plan.ColumnsOf(*e))); err != nil {
				return err
			}
		}
	}
	return nil
}

func mayBeRefused(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && changedArrays(call) != nil || mayHoldLambda(e.Type())
}
