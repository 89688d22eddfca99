package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/usql/usql/cmd/internal/session"
	"github.com/usql/usql/lang/diag"
)

const help = `End a statement with ; to run it. A query, a @rowset or a value on its own is shown.
Tab completes, Up and Ctrl-R recall, Ctrl-C stops a query, and Ctrl-D or exit leaves.
`

// Interact edits and runs statements on the process's terminal until the user leaves. Report gets each failure.
func (s *Shell) Interact(ctx context.Context, report func(error)) error {
	editor := s.newEditor(ctx)
	if history, err := openHistory(); err != nil {
		report(fmt.Errorf("the history will not be kept: %w", err))
	} else {
		editor.History.Add("history", history)
	}
	fmt.Fprint(s.Out, help)
	for count := 1; ctx.Err() == nil; {
		text, err := editor.Readline()
		if err == nil {
			remember(editor.History.Current(), text)
		}
		switch word := command(text); {
		case errors.Is(err, readline.ErrInterrupt):
		case errors.Is(err, io.EOF), word == "exit", word == "quit":
			return nil
		case err != nil:
			return err
		case word == "help":
			fmt.Fprint(s.Out, help)
		case word != "":
			if err := s.Run(ctx, &diag.Source{Name: fmt.Sprint("input ", count), Text: text}); err != nil {
				report(err)
			}
			count++
		}
	}
	return nil
}

func command(text string) string { return strings.Trim(text, " \t\r\n;") }

func (s *Shell) newEditor(ctx context.Context) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("usql"))
	editor.Prompt.Primary(func() string { return "usql> " })
	// Probing loses the keys that come with the terminal's answer, and converting garbles letters such as é.
	for option, on := range map[string]bool{"enable-bracketed-paste": true, "completion-ignore-case": true, "cursor-position-probe": false, "convert-meta": false} {
		_ = editor.Config.Set(option, on) // it cannot fail
	}
	mendKeys(editor)
	editor.AcceptMultiline = func(line []rune) bool {
		text := string(line)
		return session.Ends(text) || strings.HasSuffix(text, "\n\n") || // two empty lines run anything
			slices.Contains([]string{"exit", "quit", "help"}, command(text)) || !strings.Contains(text, "\n") && session.IsValue(text)
	}
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		before := string(line[:cursor])
		found := s.Session.Complete(ctx, string(line), len(before))
		var items []readline.Completion
		for _, item := range found.Items {
			items = append(items, readline.Completion{Value: item.Text, Display: item.Text, Description: item.Detail})
		}
		completions := readline.CompleteRaw(items).NoSpace().DisplayList()
		// The editor replaces all back to a blank, unless it is told where the word starts.
		if completions.PREFIX = before[found.Start:]; completions.PREFIX != "" {
			return completions
		}
		return completions.Prefix(before[strings.LastIndexAny(before, " \t\n")+1:])
	}
	return editor
}

// mendKeys makes keys do what they do in GNU Readline.
func mendKeys(editor *readline.Shell) {
	// Only Linux's /etc/inputrc binds these, and a user's own file replaces that.
	for keys, action := range map[string]string{"\x1b[1~": "beginning-of-line", "\x1b[3~": "delete-char", "\x1b[4~": "end-of-line"} {
		if _, bound := editor.Config.Binds["emacs"][keys]; !bound {
			_ = editor.Config.Bind("emacs", keys, action, false) // it cannot fail
		}
	}
	// The editor's own command spells é as ^[i unless output-meta is set, drops the marks that come
	// with a letter, and moves the cursor by a character's width, so too far after 東.
	insertASCII := editor.Keymap.Commands()["self-insert"]
	editor.Keymap.Register(map[string]func(){"self-insert": func() {
		if typed := editor.Keys.Caller(); slices.ContainsFunc(typed, func(r rune) bool { return r >= utf8.RuneSelf }) {
			editor.History.SkipSave() // so that undoing takes back a run of typing
			editor.Cursor().InsertAt(typed...)
		} else {
			insertASCII()
		}
	}})
}
