// Api runs a script through the Go API, as docs/go-api.md shows it, with default options.
//
//	api SCRIPT DATA-ROOT
package main

import (
	"context"
	"log"
	"os"
	"slices"

	jsonextractors "github.com/usql/usql/extractors/json"
	parquetextractors "github.com/usql/usql/extractors/parquet"
	textextractors "github.com/usql/usql/extractors/text"
	jsonoutputters "github.com/usql/usql/outputters/json"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	textoutputters "github.com/usql/usql/outputters/text"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: api SCRIPT DATA-ROOT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path, dataRoot string) error {
	root, err := storage.Open(ctx, dataRoot)
	if err != nil {
		return err
	}
	defer root.Close()
	script, err := engine.ReadScript(ctx, path)
	if err != nil {
		return err
	}
	job, err := engine.Compile(ctx, root, script, engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), jsonextractors.Factories(), parquetextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), jsonoutputters.Factories(), parquetoutputters.Factories()),
	})
	if err != nil {
		return err
	}
	_, err = job.Run(ctx)
	return err
}
