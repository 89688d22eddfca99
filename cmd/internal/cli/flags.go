package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/cmd/internal/msbuild"
	avroextractors "github.com/usql/usql/extractors/avro"
	excelextractors "github.com/usql/usql/extractors/excel"
	jsonextractors "github.com/usql/usql/extractors/json"
	parquetextractors "github.com/usql/usql/extractors/parquet"
	sqlextractors "github.com/usql/usql/extractors/sql"
	textextractors "github.com/usql/usql/extractors/text"
	xmlextractors "github.com/usql/usql/extractors/xml"
	avrooutputters "github.com/usql/usql/outputters/avro"
	chartoutputters "github.com/usql/usql/outputters/chart"
	exceloutputters "github.com/usql/usql/outputters/excel"
	jsonoutputters "github.com/usql/usql/outputters/json"
	parquetoutputters "github.com/usql/usql/outputters/parquet"
	sqloutputters "github.com/usql/usql/outputters/sql"
	textoutputters "github.com/usql/usql/outputters/text"
	xmloutputters "github.com/usql/usql/outputters/xml"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/ml"
	"github.com/usql/usql/runtime/storage"
)

// job is what the flags say about compiling and running a script.
type job struct {
	project
	options engine.Options

	everyMistake bool // compile goes on after the first
}

func newJob() *job {
	j := &job{options: engine.Options{
		Extractors: slices.Concat(textextractors.Factories(), avroextractors.Factories(), parquetextractors.Factories(), excelextractors.Factories(),
			jsonextractors.Factories(), xmlextractors.Factories(), sqlextractors.Factories()),
		Outputters: slices.Concat(textoutputters.Factories(), avrooutputters.Factories(), parquetoutputters.Factories(), exceloutputters.Factories(),
			jsonoutputters.Factories(), xmloutputters.Factories(), sqloutputters.Factories(), chartoutputters.Factories(), ml.Outputters()),
		Processors: ml.Processors(),
		Parameters: map[string]string{},
	}}
	j.options.Connections = j.connection
	return j
}

// compileFlags adds the flags that decide what a script means.
func (j *job) compileFlags(command *cobra.Command) {
	j.projectFlags(command)
	j.paramFlag(command.Flags())
	command.ValidArgsFunction = cobra.FixedCompletions([]string{"usql", "ipynb"}, cobra.ShellCompDirectiveFilterFileExt)
}

func (j *job) paramFlag(flags *pflag.FlagSet) {
	flags.Func("param", "set a DECLARE EXTERNAL variable, as `NAME=VALUE`; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if name = strings.TrimPrefix(name, "@"); !ok || name == "" {
			return errors.New("write it as NAME=VALUE")
		}
		j.options.Parameters[name] = value
		return nil
	})
}

// runFlags adds the flags that decide how a script runs.
func (j *job) runFlags(flags *pflag.FlagSet) {
	flags.Func("threads", "use `N` threads (default: one for each core)", func(text string) (err error) {
		j.options.Threads, err = parseCount(text)
		return err
	})
	flags.Func("memory-limit", "spill to disk beyond this `size`, such as 512MiB (default: 60% of the memory)", func(text string) (err error) {
		j.options.MemoryLimit, err = parseMemory(text)
		return err
	})
	flags.BoolVar(&j.options.Profile, "profile", false, "show rows, time and memory by operator")
}

func (j *job) appendFlag(flags *pflag.FlagSet) {
	flags.BoolVar(&j.options.AppendAgain, "append-again", false, "run although a run that failed may have appended its rows to a database")
}

func parseMemory(text string) (int64, error) {
	size, err := humanize.ParseBytes(text)
	if err != nil || size < 1<<20 || size > math.MaxInt64/4 {
		return 0, errors.New("give a size of 1MiB or more, such as 512MiB or 4GB")
	}
	return int64(size), nil
}

func parseCount(text string) (int, error) {
	const most = 1024
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 || count > most {
		return 0, fmt.Errorf("give a number from 1 to %d", most)
	}
	return count, nil
}

// open reads the script at path, and hands it to use while the data root is open.
func (j *job) open(ctx context.Context, path string, use func(*storage.Root, engine.Script) error) error {
	script, err := readScript(ctx, path)
	if err != nil {
		return err
	}
	root, err := j.openRoot(ctx)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root, script)
}

// compile is open for a compiled script.
func (j *job) compile(ctx context.Context, path string, use func(*engine.Job) error) error {
	return j.open(ctx, path, func(root *storage.Root, script engine.Script) error {
		compiled, err := engine.Compile(ctx, root, script, j.options)
		if err != nil && j.everyMistake {
			return engine.Mistakes(ctx, root, script, j.options, err)
		}
		if err != nil {
			return err
		}
		return use(compiled)
	})
}

func readScript(ctx context.Context, path string) (engine.Script, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return engine.Script{}, usagef("the script %s does not exist", path)
	case err == nil && info.IsDir():
		return engine.Script{}, usagef("%s is a folder, not a script", path)
	}
	script, err := engine.ReadScript(ctx, path)
	if err == nil && script.CodeBehind == nil {
		if code := msbuild.CodeBehind(path); code != "" {
			err = script.ReadCodeBehind(code)
		}
	}
	return script, err
}

// scripts demands at least one script, and with most above 0 no more than that.
func scripts(most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name a script, as in: %s job.usql", command.CommandPath())
		}
		if most > 0 && len(args) > most {
			return fmt.Errorf("%s takes one script, but got %q", command.Name(), args)
		}
		return nil
	}
}
