package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/engine"
	"github.com/usql/usql/runtime/stream"
)

func submitCommand() *cobra.Command {
	var submission api.Submission
	var start starting
	var streaming streamRequest
	command := remoteCommand("submit SCRIPT", "Run a script on a job server", func(r *remote, args []string) (err error) {
		if submission.Stream, err = streaming.options(); err != nil {
			return err
		}
		if err := attachScript(r.Context(), &submission, args[0]); err != nil {
			return err
		}
		return start.job(r, client.Path("jobs"), submission)
	})
	command.Long = "Send a script and its code-behind to a job server, and print the job's id.\n" +
		"With --checkpoint it is a stream, which the server keeps running until it is stopped.\nThe server's token is " + tokenVariable + "."
	command.Example = "  usql submit report.usql --param day=2024-01-20 --wait\n" +
		"  usql submit report.usql --cluster big\n" +
		"  usql submit clicks.usql --checkpoint clicks --watermark time=10m"
	command.Flags().StringVar(&submission.Name, "name", "", "the job's `name` (default: the script's)")
	submissionFlags(command.Flags(), &submission)
	start.flags(command.Flags())
	streaming.add(command.Flags())
	return command
}

// streamRequest is what the flags of usql submit say about a stream.
type streamRequest struct {
	given stream.Options
	flags *pflag.FlagSet
}

func (s *streamRequest) add(to *pflag.FlagSet) {
	s.flags = pflag.NewFlagSet("stream", pflag.ContinueOnError)
	streamFlags(s.flags, &s.given)
	to.AddFlagSet(s.flags)
}

// options returns nil if no flag asks for a stream.
func (s *streamRequest) options() (*api.StreamOptions, error) {
	asked := ""
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			asked = flag.Name
		}
	})
	switch {
	case asked == "":
		return nil, nil
	case s.given.Checkpoint == "":
		return nil, usagef("--%s is for a stream; name its checkpoint, as in: --checkpoint clicks", asked)
	case s.given.Interval == 0:
		return nil, usagef("--interval must be more than zero")
	}
	return api.StreamOptionsOf(s.given), nil
}

func submissionFlags(flags *pflag.FlagSet, submission *api.Submission) {
	submission.Parameters = map[string]string{}
	(&job{options: engine.Options{Parameters: submission.Parameters}}).paramFlag(flags)
	flags.StringVar((*string)(&submission.Priority), "priority", "", "the `level` in the queue: urgent, high, normal or low (default: normal)")
	flags.StringVar(&submission.Cluster, "cluster", "", "run on the server's Spark cluster with this `name`")
	const servers = "the server's"
	limitFlags(flags, &submission.Limits, servers, servers, servers)
}

// limitFlags adds the limits of a job, given the words for their defaults.
func limitFlags(flags *pflag.FlagSet, limits *api.Limits, threads, memory, seconds string) {
	flags.Func("threads", "give a job `N` threads (default: "+threads+")", func(text string) (err error) {
		limits.Threads, err = parseCount(text)
		return err
	})
	flags.Func("memory-limit", "a job spills to disk beyond this `size`, and fails far beyond it (default: "+memory+")", func(text string) (err error) {
		limits.MemoryBytes, err = parseMemory(text)
		return err
	})
	flags.Func("time-limit", "a job fails after running for this `duration` (default: "+seconds+")", func(text string) error {
		limit, err := time.ParseDuration(text)
		if limits.Seconds = limit.Seconds(); err != nil || limit <= 0 {
			return errors.New("give a time such as 90s, 15m or 2h")
		}
		return nil
	})
}

// attachScript puts a script and its code-behind into a submission.
func attachScript(ctx context.Context, submission *api.Submission, path string) error {
	script, err := readScript(ctx, path)
	if err != nil {
		return err
	}
	submission.ScriptName = path
	if submission.Script, err = sourceText(ctx, script); err != nil || script.CodeBehind == nil {
		return err
	}
	code, err := syntax.Decode(path+".cs", script.CodeBehind)
	if err == nil {
		submission.CodeBehind = []api.File{{Name: code.Name, Text: code.Text}}
	}
	return err
}

// sourceText decodes a script. JSON would silently replace bytes that are not
// UTF-8, so such a script must first pass the parser, as it would under usql run.
func sourceText(ctx context.Context, script engine.Script) (string, error) {
	source, err := syntax.Decode(script.Name, script.Text)
	switch {
	case err != nil:
		return "", err
	case syntax.IsNotebook(script.Name):
		return syntax.StripNotebook(source)
	case source.Text == "":
		return "", diag.DataErrorf(diag.Place{File: script.Name}, "the script is empty")
	case !utf8.ValidString(source.Text):
		err = engine.CheckSyntax(ctx, script)
	}
	return source.Text, err
}

// starting is what the flags say about a request that makes a job.
type starting struct {
	wait bool
	key  string
}

func (s *starting) flags(flags *pflag.FlagSet) {
	flags.BoolVar(&s.wait, "wait", false, "show the job's progress, and exit as usql run would; Ctrl-C cancels it")
	flags.StringVar(&s.key, "idempotency-key", "", "if this `key` was used in the last day, give that job and make no other")
}

// job makes a job, prints its id, and waits for it if asked to.
func (s *starting) job(r *remote, path string, body any) error {
	job, err := client.Create[*api.JobDetail](r.Context(), r.client, path, s.key, body)
	if err != nil {
		return err
	}
	if !s.wait {
		return r.show(job, func(to io.Writer) { fmt.Fprintln(to, job.ID) })
	}
	return r.await(job.ID, true)
}

// await does for a job what usql run does, on standard error. If it is this
// command's own, its id is printed first, and an interruption cancels it.
func (r *remote) await(id string, own bool) error {
	if own && !r.json {
		fmt.Fprintln(r.OutOrStdout(), id)
	}
	console, warned := newConsole(r.ErrOrStderr()), map[string]bool{}
	job, err := r.client.Follow(r.Context(), id, client.Follower{Job: func(job *api.JobDetail) {
		for _, d := range job.Diagnostics {
			if d.Warning && !warned[d.Text] {
				warned[d.Text] = true
				console.say(printable(d.Text))
			}
		}
		if console.terminal && job.State == api.Running {
			console.progress(progressOf(job))
		}
	}})
	console.close()
	if own && r.Context().Err() != nil {
		r.abandon(id)
	}
	if err != nil {
		return err
	}
	if err := r.show(job, func(io.Writer) {}); err != nil {
		return err
	}
	return r.conclusion(job)
}

func (r *remote) abandon(id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), time.Minute)
	defer cancel()
	if _, err := client.Call[api.JobDetail](ctx, r.client, http.MethodPost, client.Path("jobs", id, "cancel"), nil); err != nil {
		r.PrintErrf("usql: job %s could not be cancelled: %s\n", id, printable(err.Error()))
	}
}

// conclusion says how a job ended, and gives the exit code for that.
func (r *remote) conclusion(job *api.JobDetail) error {
	switch {
	case job.State == api.Succeeded:
		if !r.json {
			r.PrintErr(printable(summaryOf(job)))
		}
		return nil
	case job.State == api.Cancelled:
		r.PrintErrln("usql: the job was cancelled")
		return exit(exitInterrupted)
	case job.Fault == api.EnvironmentFault:
		return errors.New(job.Error)
	case job.Fault == api.ScriptFault && len(job.Diagnostics) > 0:
		r.PrintErrln(printable(job.Diagnostics[len(job.Diagnostics)-1].Text))
	default:
		r.PrintErrln("usql:", printable(job.Error))
	}
	return exit(exitScript)
}

func summaryOf(job *api.JobDetail) string {
	const mostOutputs = 10
	text := fmt.Sprintf("Read %s\nWrote %s\n", amount(engine.Amount(job.Read)), amount(engine.Amount(job.Written)))
	for i, output := range job.Outputs {
		if i == mostOutputs {
			text += "  and more, which usql job show lists\n"
			break
		}
		text += "  " + describeOutput(output) + "\n" + output.Report
	}
	return text + "Done in " + duration(job.Ended.Sub(job.Queued)) + "\n"
}

func progressOf(job *api.JobDetail) engine.Progress {
	p := engine.Progress{Read: engine.Amount(job.Read), Written: engine.Amount(job.Written), InputBytes: job.InputBytes, Stages: int64(len(job.Stages))}
	for _, stage := range job.Stages {
		if stage.State != api.Queued {
			p.Stage = int64(stage.ID)
		}
	}
	return p
}
