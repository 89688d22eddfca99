package kernel

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/usql/usql/cmd/internal/preview"
	"github.com/usql/usql/cmd/internal/session"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/runtime/engine"
)

func (k *kernel) shellReply(ctx context.Context, r *request) object {
	aborted := k.aborting > 0
	k.aborting = max(0, k.aborting-1)
	switch r.kind {
	case "execute_request":
		if aborted {
			return object{"status": "aborted", "execution_count": k.count}
		}
		return k.execute(ctx, r)
	case "complete_request":
		return k.complete(ctx, r)
	case "inspect_request":
		text, data := k.session.Describe(ctx, r.content.Code, r.offset()), object{}
		if text != "" {
			data["text/plain"] = text
		}
		return object{"status": "ok", "found": text != "", "data": data, "metadata": object{}}
	case "is_complete_request":
		return completeness(r.content.Code)
	case "history_request":
		return object{"status": "ok", "history": []any{}}
	case "comm_info_request":
		return object{"status": "ok", "comms": object{}}
	case "comm_open": // widgets open one, and wait until they hear that nothing is at this end
		k.publish(r, "comm_close", object{"comm_id": r.content.Comm, "data": object{}})
	}
	return k.commonReply(r)
}

func completeness(code string) object {
	_, err := syntax.ParseCell(&diag.Source{Text: code})
	switch {
	case err != nil && !syntax.Unfinished(&diag.Source{Text: code}):
		return object{"status": "invalid"}
	case session.Ends(code) || session.IsValue(code):
		return object{"status": "complete"}
	}
	return object{"status": "incomplete", "indent": ""}
}

func (k *kernel) complete(ctx context.Context, r *request) object {
	code := r.content.Code
	found := k.session.Complete(ctx, code, r.offset())
	start, end := utf8.RuneCountInString(code[:found.Start]), utf8.RuneCountInString(code[:found.End])
	matches, details := []string{}, []object{}
	for _, item := range found.Items {
		matches = append(matches, item.Text)
		details = append(details, object{"start": start, "end": end, "text": item.Text, "type": item.Kind, "signature": item.Detail})
	}
	return object{"status": "ok", "matches": matches, "cursor_start": start, "cursor_end": end, "metadata": object{"_jupyter_types_experimental": details}}
}

// output is what a cell shows to the clients.
type output struct {
	kernel *kernel
	parent *request
}

func (o output) publish(kind string, content object) {
	if !o.parent.content.Silent {
		o.kernel.publish(o.parent, kind, content)
	}
}

func (o output) print(stream, text string) {
	if text != "" {
		o.publish("stream", object{"name": stream, "text": text})
	}
}

func (o output) display(data object) {
	o.publish("display_data", object{"data": data, "metadata": object{}, "transient": object{}})
}

func (k *kernel) execute(ctx context.Context, r *request) object {
	if r.content.StoreHistory && !r.content.Silent {
		k.count++
	}
	out := output{k, r}
	out.publish("execute_input", object{"code": r.content.Code, "execution_count": k.count})
	k.session.Options.UserOutput = &printer{show: func(text string) { out.print("stdout", text) }}
	k.session.Options.Warn = func(warning *diag.Diagnostic) { out.print("stderr", warning.Error()+"\n") }
	result, err := k.session.Run(ctx, &diag.Source{Name: fmt.Sprintf("In [%d]", k.count), Text: r.content.Code})
	if err != nil {
		return k.fail(out, err)
	}
	for _, shown := range result.Shown {
		out.display(object{"text/plain": preview.Text(shown), "text/html": preview.HTML(shown)})
	}
	if out.print("stdout", session.Written(result.Result)); result.Result != nil {
		k.showPictures(ctx, out, result.Result.Outputs)
	}
	return object{"status": "ok", "execution_count": k.count, "payload": []any{}, "user_expressions": object{}}
}

func (k *kernel) fail(out output, err error) object {
	name, message := "Error", err.Error()
	if d, blamed := errors.AsType[*diag.Diagnostic](err); blamed {
		message = d.Message
	} else if errors.Is(err, session.ErrInterrupted) {
		name = "Interrupted"
	}
	failure := object{"ename": name, "evalue": message, "traceback": strings.Split(err.Error(), "\n")}
	out.publish("error", failure)
	if out.parent.content.StopOnError && !out.parent.content.Silent {
		time.Sleep(100 * time.Millisecond) // the cells that were sent with this one may still be on their way
		k.aborting = len(k.queue)
	}
	failure["status"], failure["execution_count"] = "error", k.count
	return failure
}

// showPictures shows the first charts that a cell has written.
func (k *kernel) showPictures(ctx context.Context, out output, files []engine.Output) {
	const most, largest = 10, 2 << 20 // Jupyter's server drops output beyond a few megabytes at once
	shown := 0
	for _, file := range files {
		extension := strings.ToLower(path.Ext(file.Path))
		if extension != ".svg" && extension != ".png" || shown == most {
			continue
		}
		shown++
		if file.Bytes > largest {
			out.print("stderr", diag.Quote(file.Path)+" is too large to show here; a .png is smaller\n")
			continue
		}
		switch picture, err := k.session.Read(ctx, file.Path); {
		case err != nil:
			out.print("stderr", err.Error()+"\n")
		case extension == ".svg":
			out.display(object{"text/plain": file.Path, "image/svg+xml": string(picture)})
		default:
			out.display(object{"text/plain": file.Path, "image/png": picture})
		}
	}
}
