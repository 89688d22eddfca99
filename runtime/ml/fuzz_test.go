package ml

import (
	"bytes"
	"math"
	"os"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/vector"
)

// FuzzRead describes each model that is accepted, and has it predict.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"linear", "trees"} {
		file, err := os.ReadFile("testdata/format-1/" + name + ".model")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	const start = `{"usqlModel":1,"features":[{"column":"a","view":"number"},{"column":"b","view":"category","categories":["red"]}],`
	f.Add([]byte(start + `"label":{"classes":["x","y"]},"linear":{"means":[0,0],"deviations":[1,1],"weights":[1,2,3,4,5,6]}}`))
	f.Add([]byte(start + `"forest":{"edges":[[1,2],[]],"base":[0],"trees":[{"forks":[],"leaves":[1]}]}}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		formattest.Frugal(t, 16<<20+2000*uint64(len(file)), func() {
			if model, err := Read("m.model", bytes.NewReader(file)); err == nil {
				model.Describe()
				predictSome(t, model)
			}
		})
	})
}

func predictSome(t *testing.T, model *Model) {
	call := &operator.Call{Output: []format.Column{{Name: "prediction", Type: types.Double}}, ReadOnly: []bool{false}}
	if len(model.Label.Classes) > 0 {
		call.Output[0].Type = types.String
	}
	in := &vector.Batch{}
	for _, feature := range model.Features {
		kind, values := types.DateTime.OrNull(), []any{nil, value.DateTime(0), value.DateTime(value.MaxTicks)}
		switch feature.View {
		case Number:
			kind, values = types.Double.OrNull(), []any{nil, 1.5, math.Inf(-1)}
		case Category:
			kind, values = types.String, []any{nil, "red", ""}
		}
		column := vector.New(kind)
		for _, x := range values {
			column.Set(int32(column.Grow(1)), x)
		}
		call.Input, in.Columns = append(call.Input, format.Column{Name: feature.Column, Type: kind}), append(in.Columns, column)
	}
	in.SelectAll(3)
	p := &prediction{Model: model, answer: -1, probability: -1}
	if p.matchFeatures(call) != nil || p.matchOutputs(call) != nil {
		return
	}
	if out, err := newPredictor(p, call).Process(t.Context(), in); err != nil || out.Clone().Len() != in.Len() {
		t.Errorf("no prediction for each row (%v)", err)
	}
}
