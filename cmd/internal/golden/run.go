package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/engine"
)

// Runner runs cases. Many threads can use one at once.
type Runner struct {
	// Run does what `usql run SCRIPT --data-root ROOT ARGS...` does.
	Run func(ctx context.Context, script, root string, args []string, warn func(*diag.Diagnostic)) (*engine.Result, error)
	// Update makes the expected files match what the scripts write.
	Update bool
	// Store, unless it is "", is the folder or URL under which the cases get their data roots.
	Store string
}

// Outcome is what came of a case.
type Outcome struct {
	Case Case
	Time time.Duration
	// Problems are why it failed. Each starts with a line that can stand alone.
	Problems []string
	// Updates are the changes made to its folder.
	Updates []string
}

// Test runs a case in a data root of its own.
func (r Runner) Test(ctx context.Context, c Case) Outcome {
	start := time.Now()
	t := trial{Runner: r, Outcome: Outcome{Case: c}, outputs: map[string]engine.Output{}}
	var err error
	if t.root, err = os.MkdirTemp("", "usql-test-"); err == nil {
		run := t.run
		if r.Store != "" {
			run = t.runInStore
		}
		err = errors.Join(diag.Recover(func() error { return run(ctx) }), os.RemoveAll(t.root))
	}
	if err != nil {
		t.problemf("%v", err)
	}
	t.Time = time.Since(start)
	return t.Outcome
}

// trial is a case that is running.
type trial struct {
	Runner
	Outcome
	root     string
	remote   string // the data root, if root only mirrors it
	messages strings.Builder
	outputs  map[string]engine.Output
}

func (t *trial) problemf(format string, args ...any) {
	t.Problems = append(t.Problems, fmt.Sprintf(format, args...))
}

func (t *trial) run(ctx context.Context) error {
	args, argsErr := t.Case.lines(argsFile)
	failure, failureErr := t.Case.lines(errorFile)
	warnings, warningsErr := t.Case.lines(warningFile)
	if err := errors.Join(argsErr, failureErr, warningsErr, copyFolder(t.Case.path(inputFolder), t.root)); err != nil {
		return err
	}
	before, err := takeSnapshot(t.root)
	if err := errors.Join(err, t.upload(ctx)); err != nil {
		return err
	}
	for i, script := range t.Case.Scripts {
		if failure != nil && i == len(t.Case.Scripts)-1 {
			err = t.expectFailure(ctx, script, args, failure)
		} else {
			err = t.runScript(ctx, script, args)
		}
		if err != nil {
			return err
		}
	}
	t.expectPhrases(warningFile, warnings)
	if failure != nil {
		return nil
	}
	return t.expectFiles(ctx, before)
}

func (t *trial) runScript(ctx context.Context, script string, args []string) error {
	result, err := t.Run(ctx, script, cmp.Or(t.remote, t.root), args, func(warning *diag.Diagnostic) { t.note(warning) })
	if err != nil {
		return err
	}
	for _, output := range result.Outputs {
		t.outputs[output.Path] = output
	}
	return nil
}

// note keeps a message without the case's own paths, whose words must not satisfy a phrase.
func (t *trial) note(message error) string {
	const separator = string(filepath.Separator)
	text := strings.ReplaceAll(message.Error(), t.root, "")
	if folder := filepath.Clean(t.Case.Folder); folder != "." {
		text = strings.ReplaceAll(text, folder+separator, "")
	}
	t.messages.WriteString(text + "\n")
	return text
}

func (t *trial) expectPhrases(file string, phrases []string) {
	for _, phrase := range phrases {
		if !strings.Contains(strings.ToLower(t.messages.String()), strings.ToLower(phrase)) {
			t.problemf("no message has %q, which %s expects\n%s", phrase, file, t.messages.String())
		}
	}
}

func (t *trial) expectFailure(ctx context.Context, script string, args, phrases []string) error {
	before, err := t.snapshot(ctx)
	if err != nil {
		return err
	}
	err = t.runScript(ctx, script, args)
	if err == nil {
		return fmt.Errorf("%s succeeded, but %s expects it to fail", filepath.Base(script), errorFile)
	}
	if _, blamed := errors.AsType[*diag.Diagnostic](err); !blamed {
		return err
	}
	headline, _, _ := strings.Cut(t.note(err), "\n")
	t.expectPhrases(errorFile, phrases)
	if after, err := t.snapshot(ctx); err != nil || !maps.Equal(before, after) {
		return errors.Join(errors.New("the failed run changed the data root"), err)
	}
	if t.Update && len(phrases) == 0 {
		t.Updates = append(t.Updates, "wrote "+errorFile)
		return os.WriteFile(t.Case.path(errorFile), []byte(headline+"\n"), 0o666)
	}
	return nil
}

func (t *trial) expectFiles(ctx context.Context, before snapshot) error {
	after, afterErr := t.snapshot(ctx)
	expected, expectedErr := takeSnapshot(t.Case.path(expectedFolder))
	if err := errors.Join(afterErr, expectedErr); err != nil {
		return err
	}
	names := maps.Clone(before)
	maps.Copy(names, after)
	maps.Copy(names, expected)
	var problems, stale, obsolete []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		switch got, want := after[name], expected[name]; {
		case got == "" && before[name] != "":
			t.problemf("the input %s was lost", name)
		case got == "":
			problems, obsolete = append(problems, name+" was not written"), append(obsolete, name)
		case want == "" && got != before[name]:
			problems, stale = append(problems, name+" was written, but is not in "+expectedFolder), append(stale, name)
		case want != "" && got != want:
			difference, err := t.compare(ctx, name)
			if err != nil {
				return err
			}
			if difference != "" {
				problems, stale = append(problems, difference), append(stale, name)
			}
		}
	}
	if t.Update {
		return errors.Join(t.retire(obsolete), t.record(ctx, stale))
	}
	t.Problems = append(t.Problems, problems...)
	return nil
}
