// The Go of the manual. TestTheManualsGoIsThatOfExamples holds the pages to this file.

package main_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	textextractors "github.com/usql/usql/extractors/text"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/operator"
	"github.com/usql/usql/runtime/spark"
	"github.com/usql/usql/runtime/storage"
	"github.com/usql/usql/runtime/stream"
)

// inProject does some work in a copy of the examples' files, and prints the files that match a pattern.
func inProject(outputs string, work func(context.Context) error) {
	must := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	home, err := os.Getwd()
	must(err)
	folder, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(folder)
	must(os.CopyFS(folder, os.DirFS("testdata/manual/go-api")))
	must(os.Chdir(folder))
	defer func() { must(os.Chdir(home)) }()
	must(work(context.Background()))
	paths, err := filepath.Glob(outputs)
	must(err)
	for _, path := range paths {
		written, err := os.ReadFile(path)
		must(err)
		fmt.Print(strings.ReplaceAll(string(written), "\r", ""))
	}
}

func textFormats() engine.Options {
	return engine.Options{Extractors: textextractors.Factories(), Outputters: textoutputters.Factories()}
}

func open(ctx context.Context, path string, use func(*storage.Root, engine.Script) error) error {
	script, err := engine.ReadScript(ctx, path)
	if err != nil {
		return err
	}
	root, err := storage.Open(ctx, "lake")
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root, script)
}

func run(ctx context.Context, path string, options engine.Options) error {
	return open(ctx, path, func(root *storage.Root, script engine.Script) error {
		job, err := engine.Compile(ctx, root, script, options)
		if err == nil {
			_, err = job.Run(ctx)
		}
		return err
	})
}

func Example() {
	inProject("lake/report.csv", func(ctx context.Context) error {
		root, err := storage.Open(ctx, "lake")
		if err != nil {
			return err
		}
		defer root.Close()

		script, err := engine.ReadScript(ctx, "report.usql")
		if err != nil {
			return err
		}
		job, err := engine.Compile(ctx, root, script, engine.Options{
			Extractors: textextractors.Factories(), // extractors/text
			Outputters: textoutputters.Factories(), // outputters/text
			Parameters: map[string]string{"day": "2024-01-20"},
		})
		if err != nil {
			return err
		}
		result, err := job.Run(ctx)
		if err == nil {
			fmt.Println(result.Read.Rows, "clicks")
		}
		return err
	})
	// Output:
	// 3 clicks
	// "/home",2
}

func Example_function() {
	inProject("lake/users.csv", func(ctx context.Context) error {
		options := textFormats()
		options.Functions = append(options.Functions, operator.Func1("Mail.User", func(address string) (string, error) {
			name, _, _ := strings.Cut(address, "@")
			return name, nil
		}))
		return run(ctx, "users.usql", options)
	})
	// Output: "sales"
}

// stopper takes what is logged, and stops a stream at its first line.
type stopper struct{ stop func() }

func (s stopper) Write(line []byte) (int, error) {
	s.stop()
	return len(line), nil
}

func Example_stream() {
	inProject("lake/counts/*.csv", func(ctx context.Context) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		log, engineOptions := log.New(stopper{stop}, "", 0), textFormats()
		return open(ctx, "clicks.usql", func(root *storage.Root, script engine.Script) error {
			options := stream.Options{Checkpoint: "clicks", Watermark: stream.Watermark{Column: "time", Delay: 5 * time.Minute}}
			err := stream.Run(ctx, root, script, engineOptions, options, func(b stream.Batch) {
				log.Println(b.Files, b.Rows, b.LateRows, b.Watermark, b.Lag, b.OpenWindows)
			})
			if ctx.Err() != nil {
				return nil
			}
			return err
		})
	})
	// Output: 10,2
}

// This one is only compiled, since it needs a cluster.
func Example_spark() {
	inProject("lake/report.csv", func(ctx context.Context) error {
		options := textFormats()
		application := spark.New(spark.Config{Master: "yarn"})
		defer application.Close()
		options.Cluster = application
		return run(ctx, "report.usql", options)
	})
}
