package operator_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/vector"
)

// gaps is a reducer that finds the longest time between a group's rows.
type gaps struct{ call *operator.Call }

func (g gaps) Reduce(ctx context.Context, in *operator.Groups, emit operator.Emit) error {
	return g.call.Collect(emit, func(out *operator.Output) error {
		for group := range in.Ends {
			longest, last := int64(0), vector.Values[int64](in.Batch.Columns[1])[in.Rows(group)[0]]
			err := in.Read(ctx, group, func(batch *vector.Batch, rows []int32) error {
				times := vector.Values[int64](batch.Columns[1])
				for _, row := range rows {
					longest, last = max(longest, times[row]-last), times[row]
				}
				return nil
			})
			if err != nil {
				return err
			}
			if err := out.Add(int32(group), longest); err != nil {
				return err
			}
		}
		return nil
	})
}

var longestGap = operator.Factory[operator.Reducer]{
	Name: "Visits.LongestGap",
	Check: func(_ context.Context, call *operator.Call) error {
		if len(call.Input) != 2 || call.Input[1].Type != types.Long {
			return diag.Errorf(diag.Span{}, "LongestGap takes a key and a long")
		}
		return nil
	},
	New: func(_ context.Context, call *operator.Call) (operator.Reducer, error) { return gaps{call}, nil },
}

// A script calls a scalar function and a reducer that are written in Go.
func Example() {
	const script = `
		@visits = SELECT Mail.User(Address) AS User, At
		          FROM (VALUES ("ann@a.example", 10L), ("bob@b.example", 5L), ("ann@c.example", 70L), ("ann@a.example", 25L)) AS v(Address, At);
		@gaps = REDUCE @visits PRESORT At ON User
		        PRODUCE User, Gap long
		        READONLY User
		        USING new Visits.LongestGap();
		OUTPUT @gaps TO "/gaps.csv" ORDER BY User USING Outputters.Csv(rowDelimiter: "\n");`
	user := operator.Func1("Mail.User", func(address string) (string, error) {
		name, _, _ := strings.Cut(address, "@")
		return name, nil
	})
	options := engine.Options{
		Outputters: textoutputters.Factories(),
		Functions:  []operator.Function{user},
		Reducers:   []operator.Factory[operator.Reducer]{longestGap},
	}

	ctx := context.Background()
	folder := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(folder)
	root := must(storage.Open(ctx, folder))
	defer root.Close()
	job := must(engine.Compile(ctx, root, engine.Script{Name: "gaps.usql", Text: []byte(script)}, options))
	must(job.Run(ctx))
	fmt.Printf("%s", must(os.ReadFile(filepath.Join(folder, "gaps.csv"))))
	// Output:
	// "ann",45
	// "bob",0
}

func must[T any](result T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return result
}
