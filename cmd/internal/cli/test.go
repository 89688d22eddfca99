package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/golden"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/storage"
)

// suite is what the flags of usql test say.
type suite struct {
	update, verbose bool
	pattern, junit  string
	store           string
	parallel        int
	timeout         time.Duration
}

func testCommand() *cobra.Command {
	s := suite{parallel: runtime.GOMAXPROCS(0)}
	command := &cobra.Command{
		Use:   "test [FOLDER...]",
		Short: "Run scripts on sample data and compare their outputs with expected files",
		Long: `Run every case at or under each folder. A case is a folder that holds:

  script.usql           the script; several *.usql files run in order of name
  input/                copied to make the data root
  expected/             the files that the run adds or changes
  usql.toml             [mounts] to input/ or folders in it
  args                  more arguments for usql run, one a line
  expected-error.txt    phrases of the error that the last script must give
  expected-warning.txt  phrases of the warnings that it must give

An OUTPUT without ORDER BY may have its rows in any order.`,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE:              action(s.run),
	}
	flags := command.Flags()
	flags.BoolVar(&s.update, "update", false, "make the expected files match what the scripts write")
	flags.StringVar(&s.pattern, "run", "", "run only the cases whose names match this `regexp`")
	flags.StringVar(&s.junit, "junit", "", "also write the results to this `file`, as JUnit XML")
	flags.StringVar(&s.store, "data-root", "", "make each case's data root under this `folder` or URL (default: a temporary folder)")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "also list the cases that pass")
	flags.DurationVar(&s.timeout, "timeout", 10*time.Minute, "fail a case that takes longer")
	flags.Func("parallel", "run `N` cases at once (default: one for each core)", func(text string) (err error) {
		s.parallel, err = parseCount(text)
		return err
	})
	return command
}

func (s *suite) run(command *cobra.Command, folders []string) error {
	start, ctx, out := time.Now(), command.Context(), command.OutOrStdout()
	cases, err := s.find(folders)
	if err != nil {
		return err
	}
	base := newJob()
	base.options.MemoryLimit = tuneCollector(0) / int64(min(s.parallel, len(cases)))
	var outcomes []golden.Outcome
	failed := 0
	runner := base.runner(s.update)
	runner.Store = s.store
	for _, pending := range s.start(ctx, runner, cases) {
		outcome := <-pending
		if ctx.Err() == nil {
			s.show(out, outcome)
		}
		outcomes, failed = append(outcomes, outcome), failed+min(1, len(outcome.Problems))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%d passed, %d failed\n", len(cases)-failed, failed)
	if err := s.writeJUnit(outcomes, time.Since(start)); err != nil || failed == 0 {
		return err
	}
	return exit(exitScript)
}

func (s *suite) find(folders []string) ([]golden.Case, error) {
	pattern, err := regexp.Compile(s.pattern)
	if err != nil {
		return nil, usagef("--run: %v", err)
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var cases []golden.Case
	for _, folder := range folders {
		if info, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
			return nil, usagef("%s is not a folder", folder)
		}
		found, err := golden.Find(folder)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, usagef("there is no case in %s; a case is a folder with a script.usql", folder)
		}
		for _, c := range found {
			if len(folders) > 1 {
				c.Name = filepath.ToSlash(filepath.Clean(c.Folder))
			}
			cases = append(cases, c)
		}
	}
	if cases = slices.DeleteFunc(cases, func(c golden.Case) bool { return !pattern.MatchString(c.Name) }); len(cases) == 0 {
		return nil, usagef("no case matches --run %s", s.pattern)
	}
	return cases, nil
}

// start runs the cases in the background. Each channel gives one case's outcome.
func (s *suite) start(ctx context.Context, runner golden.Runner, cases []golden.Case) []chan golden.Outcome {
	outcomes := make([]chan golden.Outcome, len(cases))
	for i := range outcomes {
		outcomes[i] = make(chan golden.Outcome, 1)
	}
	go func() {
		var running errgroup.Group
		running.SetLimit(s.parallel)
		for i, c := range cases {
			running.Go(func() error {
				outcomes[i] <- s.test(ctx, runner, c)
				return nil
			})
		}
	}()
	return outcomes
}

func (s *suite) test(ctx context.Context, runner golden.Runner, c golden.Case) golden.Outcome {
	if ctx.Err() != nil {
		return golden.Outcome{Case: c}
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	outcome := runner.Test(ctx, c)
	if len(outcome.Problems) > 0 && ctx.Err() != nil {
		outcome.Problems = []string{fmt.Sprintf("no answer in %v; --timeout gives it longer", s.timeout)}
	}
	return outcome
}

func (s *suite) show(to io.Writer, outcome golden.Outcome) {
	verdict := "ok  "
	switch {
	case len(outcome.Problems) > 0:
		verdict = "FAIL"
	case len(outcome.Updates) == 0 && !s.verbose:
		return
	}
	fmt.Fprintf(to, "%s %s (%s)\n", verdict, printable(outcome.Case.Name), duration(outcome.Time))
	for _, detail := range slices.Concat(outcome.Updates, outcome.Problems) {
		fmt.Fprintln(to, "    "+strings.ReplaceAll(printable(strings.TrimSpace(detail)), "\n", "\n      "))
	}
}

func (s *suite) writeJUnit(outcomes []golden.Outcome, elapsed time.Duration) error {
	if s.junit == "" {
		return nil
	}
	text, err := golden.JUnit(outcomes, elapsed)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(s.junit), 0o777)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(s.junit, text, 0o666)
}

// runner runs cases as j, with each one's own arguments on top.
func (j *job) runner(update bool) golden.Runner {
	run := func(ctx context.Context, script, root string, args []string, warn func(*diag.Diagnostic)) (*engine.Result, error) {
		mounts, err := caseMounts(filepath.Dir(script), root)
		if err != nil {
			return nil, err
		}
		own := job{project: project{loaded: &config.File{DataRoot: root, Mounts: mounts}}, options: j.options}
		own.options.Parameters, own.options.Warn = maps.Clone(j.options.Parameters), warn
		own.options.Connections = scratchConnections(root)
		flags := pflag.NewFlagSet("args", pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		own.paramFlag(flags)
		own.runFlags(flags)
		if err := flags.Parse(args); err != nil {
			return nil, fmt.Errorf("args: %w; it takes one argument a line", err)
		}
		if flags.NArg() > 0 {
			return nil, fmt.Errorf("args: %q is not a flag", flags.Arg(0))
		}
		return own.run(ctx, script)
	}
	return golden.Runner{Run: run, Update: update}
}

// caseMounts moves the mounts of a case's own usql.toml from its input to the copy. No case reaches real data.
func caseMounts(folder, root string) (map[string]string, error) {
	path := filepath.Join(folder, config.Name)
	if _, err := os.Stat(path); err != nil {
		return nil, nil
	}
	file, err := config.Read(path)
	if err != nil {
		return nil, err
	}
	for name, location := range file.Mounts {
		inner, err := filepath.Rel(filepath.Join(filepath.Dir(file.Path), "input"), location)
		if err != nil || !filepath.IsLocal(inner) {
			return nil, fmt.Errorf(`%s: the mount %s is outside the case's input; write "input" or "input/FOLDER"`, config.Name, name)
		}
		file.Mounts[name] = storage.Join(root, filepath.ToSlash(inner))
	}
	return file.Mounts, nil
}
