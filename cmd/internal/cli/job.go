package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
	"github.com/usql/usql/lang/diag"
)

func jobCommand() *cobra.Command {
	return group("job", "List, inspect and control the jobs of a server",
		jobListCommand(), jobShowCommand(), jobLogsCommand(), jobWaitCommand(), jobCancelCommand(), jobRerunCommand())
}

func jobListCommand() *cobra.Command {
	query, most, age := url.Values{}, 0, time.Duration(0)
	command := remoteCommand("list", "List jobs, the newest first", func(r *remote, _ []string) error {
		if age > 0 {
			query.Set("since", time.Now().Add(-age).Format(time.RFC3339))
		}
		return showList(r, client.List[api.Job](r.Context(), r.client, client.Path("jobs"), query), most, "ID KIND STATE QUEUED TIME SUBMITTER NAME",
			func(job api.Job) []any {
				return []any{job.ID, job.Kind, job.State, moment(job.Queued), runTime(&job), job.Submitter, job.Name}
			})
	})
	for name, usage := range map[string]string{
		"state":     "only jobs in these `states`: queued, running, succeeded, failed, cancelled",
		"kind":      "only jobs of this `kind`: batch, stream or spark",
		"name":      "only jobs whose name has this `text` in it",
		"submitter": "only the jobs of the token with this `name`",
		"schedule":  "only the jobs of the schedule with this `name`",
	} {
		command.Flags().Func(name, usage, func(text string) error { query.Add(name, text); return nil })
	}
	command.Flags().DurationVar(&age, "since", 0, "only jobs queued within this `duration`, such as 24h")
	limitFlag(command, &most)
	return command
}

func limitFlag(command *cobra.Command, most *int) {
	command.Flags().Var(decimalInt(most, 50), "limit", "list at most `N`; 0 lists all")
}

// runTime is how long a job's last attempt has run.
func runTime(job *api.Job) string {
	if job.Started.IsZero() || job.State == api.Queued {
		return ""
	}
	return duration(max(0, cmp.Or(job.Ended, time.Now()).Sub(job.Started)))
}

func jobShowCommand() *cobra.Command {
	return remoteCommand("show ID", "Show a job, with its stages and outputs", func(r *remote, args []string) error {
		job, err := client.Call[*api.JobDetail](r.Context(), r.client, http.MethodGet, client.Path("jobs", args[0]), nil)
		if err != nil {
			return err
		}
		return r.show(job, func(to io.Writer) {
			describeJob(to, job)
			describeReport(to, &job.Report)
		})
	})
}

func describeJob(to io.Writer, job *api.JobDetail) {
	field(to, "Job", job.ID)
	field(to, "Name", job.Name)
	field(to, "State", job.State)
	field(to, "Fault", job.Fault)
	field(to, "Error", job.Error)
	field(to, "Cluster", job.Cluster)
	if job.Stream != nil {
		describeStream(to, job.Stream)
	}
	field(to, "Submitter", job.Submitter)
	field(to, "Schedule", job.Schedule)
	field(to, "Rerun of", job.RerunOf)
	describeParameters(to, job.Parameters)
	field(to, "Priority", job.Priority)
	limits := size(job.Limits.MemoryBytes) + ", " + diag.Count(job.Limits.Threads, "thread")
	if job.Limits.Seconds > 0 {
		limits += ", " + api.Duration(job.Limits.Seconds).String()
	}
	field(to, "Limits", limits)
	field(to, "Queued", moment(job.Queued))
	if job.Attempts > 0 {
		field(to, "Started", fmt.Sprintf("%s (attempt %d, on %s)", moment(job.Started), job.Attempts, job.Server))
		field(to, "Time", runTime(&job.Job))
	}
	if job.Attempts > 0 && job.Kind != api.Spark { // the server does not see what executors use
		field(to, "CPU time", fmt.Sprintf("%s (%.0f%% of its threads)", duration(api.Duration(job.CPUSeconds)), 100*job.Efficiency))
		field(to, "Memory", size(job.PeakMemory))
	}
	field(to, "Ended", moment(job.Ended))
}

func describeStream(to io.Writer, status *api.StreamStatus) {
	field(to, "Restart", moment(status.Restart))
	field(to, "Checkpoint", status.Checkpoint)
	if !status.Watermark.IsZero() {
		field(to, "Watermark", status.Watermark.UTC().Format(time.DateTime)) // as the data has it
		field(to, "Lag", api.Duration(status.LagSeconds).Round(time.Second))
		field(to, "Open windows", humanize.Comma(status.OpenWindows))
	}
	field(to, "Late rows", humanize.Comma(status.LateRows))
	last := "none yet"
	if b := status.LastBatch; b != nil {
		last = fmt.Sprintf("%d, at %s: read %s in %s, wrote %s (%s)", b.Number, moment(b.Committed),
			diag.Count(b.Read.Rows, "row"), diag.Count(b.Read.Files, "file"), diag.Count(b.WrittenRows, "row"), duration(api.Duration(b.Seconds)))
	}
	field(to, "Last batch", last)
}

func describeParameters(to io.Writer, parameters map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		field(to, "Parameter", name+"="+parameters[name])
	}
}

func describeOutput(output api.Output) string {
	name := cmp.Or(output.Path, "table "+output.Table)
	if output.Database != "" {
		name = "database table " + output.Database
	}
	return fmt.Sprintf("%s (%s)", name, diag.Count(output.Rows, "row"))
}

func describeReport(to io.Writer, report *api.Report) {
	for _, output := range report.Outputs {
		field(to, "Wrote", describeOutput(output))
	}
	if report.Stages != nil {
		fmt.Fprintln(to, "\nSTAGE\tSTATE\tROWS IN\tROWS OUT\tREAD\tWRITTEN\tTIME\tENDS IN")
	}
	for _, s := range report.Stages {
		cells(to, s.ID, s.State, humanize.Comma(s.RowsIn), humanize.Comma(s.RowsOut), size(s.BytesRead), size(s.BytesWritten),
			duration(api.Duration(s.Seconds)), s.Operators[len(s.Operators)-1])
	}
	for _, diagnostic := range report.Diagnostics {
		fmt.Fprintf(to, "\n%s\n", strings.ReplaceAll(diagnostic.Text, "\t", " "))
	}
}

func jobLogsCommand() *cobra.Command {
	var follow bool
	command := remoteCommand("logs ID", "Print a job's log", func(r *remote, args []string) error {
		text := func(line api.LogLine) string { return line.Time.Local().Format("15:04:05.000  ") + line.Text }
		if follow {
			_, err := r.client.Follow(r.Context(), args[0], client.Follower{Log: func(line api.LogLine) {
				if r.json {
					_ = json.NewEncoder(r.OutOrStdout()).Encode(line) // as with any other line that is printed
				} else {
					fmt.Fprintln(r.OutOrStdout(), printable(text(line)))
				}
			}})
			return err
		}
		lines := client.List[api.LogLine](r.Context(), r.client, client.Path("jobs", args[0], "log"), nil)
		return showList(r, lines, 0, "", func(line api.LogLine) []any { return []any{text(line)} })
	})
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the job ends; with --json, print an object on each line")
	return command
}

func jobWaitCommand() *cobra.Command {
	return remoteCommand("wait ID", "Wait for a job, and exit as usql run would", func(r *remote, args []string) error {
		return r.await(args[0], false)
	})
}

func jobCancelCommand() *cobra.Command {
	command := remoteCommand("cancel ID", "Stop a job or a stream, and wait until it has", func(r *remote, args []string) error {
		job, err := client.Call[*api.JobDetail](r.Context(), r.client, http.MethodPost, client.Path("jobs", args[0], "cancel"), nil)
		if err == nil && !job.State.Ended() {
			job, err = r.client.Follow(r.Context(), job.ID, client.Follower{})
		}
		if err != nil {
			return err
		}
		return r.show(job, func(to io.Writer) {
			if job.State == api.Cancelled {
				fmt.Fprintln(to, "Cancelled", job.ID)
			} else {
				fmt.Fprintf(to, "Job %s had already %s\n", job.ID, job.State)
			}
		})
	})
	command.Aliases = []string{"stop"}
	return command
}

func jobRerunCommand() *cobra.Command {
	var start starting
	command := remoteCommand("rerun ID", "Run a job's script again as a new job, and print its id", func(r *remote, args []string) error {
		return start.job(r, client.Path("jobs", args[0], "rerun"), nil)
	})
	command.Long, command.Aliases = command.Short+".\nA stream goes on from its checkpoint.", []string{"start"}
	start.flags(command.Flags())
	return command
}
