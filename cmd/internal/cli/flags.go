package cli

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/runtime/engine"
)

// job is what the flags say about compiling and running a script.
type job struct {
	project
	options engine.Options

	everyMistake bool // compile goes on after the first
}

func newJob() *job {
	j := &job{options: builtIn()}
	j.options.Parameters, j.options.Connections = map[string]string{}, j.connection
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

// decimal is the value of an integer flag. Those of pflag read 010 as eight, and refuse 08.
type decimal int

func decimalInt(to *int, otherwise int) pflag.Value {
	*to = otherwise
	return (*decimal)(to)
}

func (*decimal) Type() string     { return "decimal" }
func (d *decimal) String() string { return strconv.Itoa(int(*d)) }

func (d *decimal) Set(text string) error {
	number, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("give a whole number, such as 10")
	}
	*d = decimal(number)
	return nil
}

// parseSize refuses a comma that does not part thousands, since humanize drops them all and reads 1,5GB as 15GB.
func parseSize(text string) (uint64, error) {
	if strings.Contains(text, ",") && !regexp.MustCompile(`^\d{1,3}(,\d{3})+([^,\d][^,]*)?$`).MatchString(text) {
		return 0, strconv.ErrSyntax
	}
	return humanize.ParseBytes(text)
}

func parseMemory(text string) (int64, error) {
	size, err := parseSize(text)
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
