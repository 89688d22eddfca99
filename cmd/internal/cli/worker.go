package cli

import (
	"bytes"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/jobs/worker"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/spark"
)

const workerName = "job-process"

// workerCommand is the process in which the server compiles or runs a script.
func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    workerName,
		Hidden: true,
		RunE: action(func(command *cobra.Command, _ []string) error {
			log := command.ErrOrStderr()
			return worker.Serve(command.Context(), os.Stdin, command.OutOrStdout(), log,
				func(task *worker.Task) (engine.Options, func(), error) { return workerOptions(task, log) })
		}),
	}
}

func workerOptions(task *worker.Task, log io.Writer) (_ engine.Options, release func(), err error) {
	job := newJob()
	if job.loaded = &task.Settings; task.Submission.Cluster == "" {
		job.fitMemory(task.Submission.Limits.MemoryBytes)
		return job.options, func() {}, nil
	}
	tuneCollector(task.Submission.Limits.MemoryBytes)
	// The job's limit is this process's. That of a task is the operator's to set, like all that Spark is told.
	cluster, err := task.Settings.Cluster(task.Submission.Cluster)
	if err == nil {
		release, err = job.useSpark(spark.Config{
			Master: cluster.Master, Conf: cluster.Conf, Binary: cluster.Binary, Name: "usql " + task.Identity.ID, Log: sparkTrouble{log},
		})
	}
	return job.options, release, err
}

// sparkTrouble passes on Spark's warnings and errors, which come a line at a time.
type sparkTrouble struct{ to io.Writer }

func (s sparkTrouble) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte(" WARN ")) || bytes.Contains(line, []byte(" ERROR ")) {
		return s.to.Write(line)
	}
	return len(line), nil
}
