package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/spark"
)

// sparkFlags are what the flags of usql run say about a cluster.
type sparkFlags struct {
	spark.Config
	log string
}

func (s *sparkFlags) add(flags *pflag.FlagSet) {
	s.Conf = map[string]string{}
	flags.StringVar(&s.Master, "spark", "", "run on Apache Spark, with this `master`, such as yarn or spark://host:7077")
	flags.Func("spark-conf", "give Spark a setting, as `KEY=VALUE`; may be repeated", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok || key == "" {
			return errors.New("write it as KEY=VALUE")
		}
		s.Conf[key] = value
		return nil
	})
	flags.StringVar(&s.log, "spark-log", "", "keep what spark-submit prints in this `file`")
	binaryFlag(flags, &s.Binary)
}

func binaryFlag(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "spark-binary", "", "the `file` of this version of usql for the executors' system (default: this program)")
}

// use makes a job run where the flags say, and returns what ends that.
func (s *sparkFlags) use(j *job, script string) (stop func(), err error) {
	if s.Master == "" {
		if len(s.Conf) > 0 || s.log != "" || s.Binary != "" {
			return nil, usagef("--spark-conf, --spark-log and --spark-binary need --spark MASTER")
		}
		j.fitMemory(j.options.MemoryLimit)
		return func() {}, nil
	}
	s.Name = "usql " + filepath.Base(script)
	if s.log == "" {
		return j.useSpark(s.Config)
	}
	log, err := os.Create(s.log)
	if err != nil {
		return nil, usageError{err}
	}
	s.Log = log
	stopSpark, err := j.useSpark(s.Config)
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return func() { stopSpark(); _ = log.Close() }, nil
}

// useSpark makes the job run on Spark, which starts when there is work. The caller must call stop.
func (j *job) useSpark(wanted spark.Config) (stop func(), err error) {
	settings, err := j.settings()
	if err != nil {
		return nil, err
	}
	conf := map[string]string{}
	if j.options.MemoryLimit > 0 { // from which the driver works out the executors' overhead
		conf["spark.usql.taskMemory"] = strconv.FormatInt(j.options.MemoryLimit, 10)
	}
	maps.Copy(conf, settings.Spark.Conf)
	maps.Copy(conf, wanted.Conf)
	wanted.Conf = conf
	application := spark.New(wanted)
	if address := os.Getenv(spark.AddressVariable); address != "" {
		application = spark.Attach(address)
	}
	j.options.Cluster = application
	j.options.TaskSettings, err = json.Marshal(portableKeys(settings.Storage().Variables()))
	return application.Close, err
}

// portableKeys returns some environment variables, but not those that name this machine's
// files or identity, which would keep an executor from using its own.
func portableKeys(names []string) map[string]string {
	local, keys := regexp.MustCompile(`(_FILE|_PATH|_BUNDLE|_PROFILE)$|^AWS_(CONTAINER|ROLE)_`), map[string]string{}
	for _, name := range names {
		if !local.MatchString(name) {
			keys[name] = os.Getenv(name)
		}
	}
	return keys
}

// taskOptions returns the options of a task, whose settings are the environment variables with its job's keys.
func taskOptions(settings []byte) (engine.Options, error) {
	var keys map[string]string
	err := json.Unmarshal(settings, &keys)
	for name, value := range keys {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return newJob().options, err
}

func sparkCommand() *cobra.Command {
	command := group("spark", "Prepare jobs for Apache Spark")
	command.Long = "Prepare jobs for Apache Spark. Where spark-submit is at hand, usql run --spark MASTER is enough."
	command.AddCommand(bundleCommand(), &cobra.Command{
		Use:    "task",
		Short:  "Run one task of a job; executors call this",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   action(func(command *cobra.Command, _ []string) error { return runTask(command.Context()) }),
	})
	return command
}

func runTask(ctx context.Context) error {
	runtime.GOMAXPROCS(2) // Spark gives a task one core, and the collector needs a thread
	return engine.RunTask(ctx, engine.TaskHost{Options: taskOptions, Limit: tuneCollector}, os.Stdin, os.Stdout)
}

func bundleCommand() *cobra.Command {
	var folder, binary, settings string
	command := &cobra.Command{
		Use:     "bundle [SCRIPT...]",
		Short:   "Write the files for a platform where Spark jobs are submitted by hand",
		Long:    "Write a folder with a PySpark driver, usql itself, and scripts with their code-behind.\nThe driver's arguments are those of usql run.",
		Example: "  usql spark bundle report.usql --out bundle",
		RunE: action(func(command *cobra.Command, scripts []string) error {
			if binary == "" && runtime.GOOS != "linux" {
				return usagef("this usql is for %s; give the one for the cluster's system with --spark-binary", runtime.GOOS)
			}
			files, err := scriptFiles(command.Context(), scripts)
			if err != nil {
				return err
			}
			arguments := "SCRIPT --data-root URL"
			if len(scripts) > 0 {
				arguments = filepath.Base(scripts[0]) + " --data-root URL"
			}
			if settings != "" {
				if err := config.CheckNoSecrets(settings); err != nil {
					return usageError{err}
				}
				files, arguments = append(files, settings), arguments+" --config "+filepath.Base(settings)
			}
			names, err := spark.WriteBundle(folder, binary, files)
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Wrote %s. Submit it from there as:\n  spark-submit --files %s %s %s\n",
					folder, strings.Join(names, ","), spark.DriverName, arguments)
			}
			return err
		}),
	}
	command.Flags().StringVarP(&folder, "out", "o", "spark-bundle", "the `folder` to write")
	command.Flags().StringVar(&settings, "config", "", "also copy this `file` of settings, which must spell out no secret")
	binaryFlag(command.Flags(), &binary)
	return command
}

// scriptFiles adds each script's code-behind to the list.
func scriptFiles(ctx context.Context, scripts []string) (files []string, err error) {
	for _, path := range scripts {
		script, err := readScript(ctx, path)
		if err != nil {
			return nil, err
		}
		if script.CodeBehindName != "" {
			return nil, usagef("a bundle has no project to say that %s belongs to %s; rename it to %[2]s.cs", script.CodeBehindName, path)
		}
		if files = append(files, path); script.CodeBehind != nil {
			files = append(files, path+".cs")
		}
	}
	return files, nil
}
