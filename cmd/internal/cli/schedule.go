package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/client"
)

func scheduleCommand() *cobra.Command {
	return group("schedule", "Run scripts on a server by the clock, when files arrive, or after one another",
		scheduleCreateCommand(), scheduleListCommand(), scheduleHistoryCommand(), scheduleRunCommand(), scheduleDeleteCommand(),
		scheduleCall("show NAME", "Show a schedule", http.MethodGet),
		scheduleCall("pause NAME", "Keep a schedule from firing", http.MethodPost, "pause"),
		scheduleCall("resume NAME", "Let a paused schedule fire again", http.MethodPost, "resume"))
}

func scheduleCreateCommand() *cobra.Command {
	var request api.ScheduleRequest
	var replace bool
	command := remoteCommand("create NAME SCRIPT", "Make a schedule, with a copy of a script", func(r *remote, args []string) error {
		if err := attachScript(r.Context(), &request.Job, args[1]); err != nil {
			return err
		}
		if request.Name = args[0]; replace {
			return r.showSchedule(http.MethodPut, client.Path("schedules", request.Name), request)
		}
		return r.showSchedule(http.MethodPost, client.Path("schedules"), request)
	})
	command.Long = "Make a schedule, with a copy of a script.\n" +
		"A parameter may use the scheduled time, as in {time}, {time:yyyy-MM-dd} or {time-1d:yyyy/MM/dd}, and the {file} that arrived."
	command.Example = "  usql schedule create daily report.usql --cron '30 2 * * *' --time-zone Europe/Berlin --param 'day={time-1d:yyyy-MM-dd}'\n" +
		"  usql schedule create load load.usql --files '/In/*.csv' --param 'input={file}'\n" +
		"  usql schedule create publish publish.usql --after daily,load"
	flags := command.Flags()
	flags.StringVar(&request.Cron, "cron", "", "run at the times of this `expression`, such as '0 6 * * MON-FRI' or @daily")
	flags.StringVar(&request.TimeZone, "time-zone", "UTC", "the `zone` of the cron expression and of {time}")
	flags.StringVar(&request.Files, "files", "", "run for each file that arrives and matches this `pattern`")
	flags.StringSliceVar(&request.After, "after", nil, "run when these `schedules` have all succeeded")
	flags.Var(decimalInt(&request.Retries, 0), "retries", "try `N` more times after a failure of the environment")
	flags.StringVar((*string)(&request.Overlap), "overlap", string(api.WaitOverlap), "the `rule` when the run before has not ended: wait, skip or allow")
	flags.StringVar((*string)(&request.Missed), "missed", "", "`which` to run of the times when no server ran: all, latest, none, or by default auto, which is all if {time} is used and else latest")
	flags.BoolVar(&request.Paused, "paused", false, "do not fire until it is resumed")
	flags.BoolVar(&replace, "replace", false, "replace a schedule of this name, and keep its history")
	submissionFlags(flags, &request.Job)
	return command
}

// scheduleCall makes a command whose answer is the schedule that it names.
func scheduleCall(use, short, method string, action ...string) *cobra.Command {
	return remoteCommand(use, short, func(r *remote, args []string) error {
		return r.showSchedule(method, client.Path("schedules", args[0])+client.Path(action...), nil)
	})
}

func (r *remote) showSchedule(method, path string, body any) error {
	s, err := client.Call[api.Schedule](r.Context(), r.client, method, path, body)
	if err != nil {
		return err
	}
	return r.show(s, func(to io.Writer) {
		field(to, "Schedule", s.Name)
		field(to, "Runs", triggers(&s))
		field(to, "Next", nextTime(&s))
		field(to, "Script", s.Job.ScriptName)
		field(to, "Cluster", s.Job.Cluster)
		describeParameters(to, s.Job.Parameters)
		field(to, "Rules", fmt.Sprintf("overlap %s, missed %s, retries %d", s.Overlap, s.Missed, s.Retries))
		field(to, "Owner", s.Owner)
		field(to, "Saved", moment(s.Updated))
		field(to, "Last run", lastRun(&s))
	})
}

func triggers(s *api.Schedule) string {
	var all []string
	if s.Cron != "" {
		all = append(all, fmt.Sprintf("at %s (%s)", s.Cron, s.TimeZone))
	}
	if s.Files != "" {
		all = append(all, "for each "+s.Files)
	}
	if s.After != nil {
		all = append(all, "after "+strings.Join(s.After, " and "))
	}
	if all == nil {
		return "when asked"
	}
	return strings.Join(all, "; ")
}

func nextTime(s *api.Schedule) string {
	if s.Paused {
		return "paused"
	}
	return moment(s.Next)
}

func lastRun(s *api.Schedule) string {
	if len(s.Recent) == 0 {
		return ""
	}
	state, _ := outcomeOf(s.Recent[0])
	return state + ", " + moment(s.Recent[0].Time)
}

// outcomeOf says what became of a run, and gives its job's id or the reason that it has none.
func outcomeOf(run api.Run) (state, detail string) {
	switch {
	case run.Job != nil:
		return string(run.Job.State), run.Job.ID
	case run.Skipped != "":
		return "skipped", run.Skipped
	}
	return "waiting", ""
}

func scheduleListCommand() *cobra.Command {
	return remoteCommand("list", "List the schedules", func(r *remote, _ []string) error {
		return showList(r, client.List[api.Schedule](r.Context(), r.client, client.Path("schedules"), nil), 0, "NAME RUNS NEXT LAST",
			func(s api.Schedule) []any { return []any{s.Name, triggers(&s), nextTime(&s), lastRun(&s)} })
	})
}

func scheduleHistoryCommand() *cobra.Command {
	var most int
	command := remoteCommand("history NAME", "List a schedule's runs, the newest first", func(r *remote, args []string) error {
		return showList(r, client.List[api.Run](r.Context(), r.client, client.Path("schedules", args[0], "runs"), nil), most, "TIME TRIGGER STATE JOB",
			func(run api.Run) []any {
				state, detail := outcomeOf(run)
				return []any{moment(run.Time), strings.TrimSpace(string(run.Trigger) + " " + run.File), state, detail}
			})
	})
	limitFlag(command, &most)
	return command
}

func scheduleRunCommand() *cobra.Command {
	var request api.RunRequest
	var start starting
	command := remoteCommand("run NAME", "Run a schedule now, and print the job's id", func(r *remote, args []string) error {
		run, err := client.Create[api.Run](r.Context(), r.client, client.Path("schedules", args[0], "run"), start.key, request)
		if err == nil && run.Job == nil {
			r.PrintErrln("The run waits for its turn.")
		}
		for err == nil && start.wait && run.Job == nil && run.Skipped == "" {
			time.Sleep(250 * time.Millisecond)
			run, err = client.Call[api.Run](r.Context(), r.client, http.MethodGet, client.Path("schedules", args[0], "runs", run.ID), nil)
		}
		switch {
		case err != nil:
			return err
		case run.Skipped != "":
			return errors.New("the run was skipped: " + run.Skipped)
		case start.wait:
			return r.await(run.Job.ID, true)
		}
		return r.show(run, func(to io.Writer) {
			if run.Job != nil {
				fmt.Fprintln(to, run.Job.ID)
			}
		})
	})
	command.Flags().Func("time", "the scheduled `time`, such as 2026-01-31T02:30:00+01:00 (default: now)", func(text string) (err error) {
		if request.Time, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("write it as 2026-01-31T02:30:00Z, or with an offset such as +01:00")
		}
		return nil
	})
	command.Flags().StringVar(&request.File, "file", "", "the `path` that {file} stands for")
	start.flags(command.Flags())
	return command
}

func scheduleDeleteCommand() *cobra.Command {
	return remoteCommand("delete NAME", "Delete a schedule and its history, but not its jobs", func(r *remote, args []string) error {
		_, err := client.Call[struct{}](r.Context(), r.client, http.MethodDelete, client.Path("schedules", args[0]), nil)
		return err
	})
}
