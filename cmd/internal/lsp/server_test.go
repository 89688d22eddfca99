package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
)

// client talks to a Server as an editor does.
type client struct {
	*testing.T
	server    *Server
	conn      *jsonrpc2.Conn
	published chan string
	ended     chan error
}

func connect(t *testing.T) *client {
	ours, theirs := net.Pipe()
	c := &client{T: t, server: &Server{Log: log.Default()}, published: make(chan string, 100), ended: make(chan error, 1)}
	go func() { c.ended <- c.server.Serve(t.Context(), theirs, theirs) }()
	c.conn = jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(ours, jsonrpc2.VSCodeObjectCodec{}), c)
	t.Cleanup(func() { c.conn.Close() })
	return c
}

func (c *client) Handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) {
	c.published <- string(*request.Params)
}

func (c *client) notify(method, params string) {
	if err := c.conn.Notify(c.Context(), method, json.RawMessage(params)); err != nil {
		c.Fatal(err)
	}
}

// ask checks that the result or the error has a phrase.
func (c *client) ask(method, params, want string) {
	c.Helper()
	var result json.RawMessage
	if err := c.conn.Call(c.Context(), method, json.RawMessage(params), &result); err != nil {
		result = []byte(err.Error())
	}
	c.want(string(result), want)
}

func (c *client) want(got, phrase string) {
	c.Helper()
	if !strings.Contains(got, phrase) {
		c.Errorf("%s is not in %s", phrase, got)
	}
}

func (c *client) open(folder, text string) (id string) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/") + "/a b.usql"}
	quoted, _ := json.Marshal(text)
	id = `"textDocument":{"uri":"` + uri.String() + `"`
	c.notify("textDocument/didOpen", `{`+id+`,"version":1,"text":`+string(quoted)+`}}`)
	return id
}

func TestPositionsCountUTF16(t *testing.T) {
	c := connect(t)
	c.ask("initialize", `{}`, `"positionEncoding":"utf-16"`)
	id := c.open(t.TempDir(), "\uFEFFDECLARE @é = \"😀\"; DECLARE @a = @no;\r\n// 😀\rDECLARE @b = \"😀\" + @é;\n")
	c.want(<-c.published, `{"end":{"character":36,"line":0},"start":{"character":33,"line":0}}`)
	at := `{` + id + `},"position":{"line":2,"character":21}}`
	c.ask("textDocument/definition", at, `{"start":{"line":0,"character":9},"end":{"line":0,"character":11}}`)
	c.ask("textDocument/hover", at, `{"kind":"plaintext","value":"(variable) @é string = `)
	c.ask("textDocument/completion", at, `"textEdit":{"range":{"start":{"line":2,"character":20},"end":{"line":2,"character":22}},"newText":"@é"}`)
	c.ask("textDocument/formatting", at, `"newText":"`+"\uFEFF"+`DECLARE @é = \"😀\";\r\nDECLARE @a`)
	c.ask("textDocument/hover", `{`+id+`},"position":{"line":99,"character":-1}}`, "null")

	c.notify("textDocument/didChange", `{`+id+`,"version":2},"contentChanges":[
		{"range":{"start":{"line":0,"character":34},"end":{"line":0,"character":36}},"text":"😀"},
		{"range":{"start":{"line":0,"character":34},"end":{"line":0,"character":36}},"text":"é"}]}`)
	c.want(<-c.published, `"diagnostics":[],`)
	c.notify("textDocument/didChange", `{`+id+`,"version":3},"contentChanges":[{"text":"@a = ;"}]}`)
	c.want(<-c.published, `expected a query`)
	c.ask("textDocument/formatting", at, `[]`)
	c.notify("textDocument/didClose", `{`+id+`}}`)
	c.want(<-c.published, `"diagnostics":[],`)
}

func TestValuesStayTextInMarkdown(t *testing.T) {
	c := connect(t)
	c.ask("initialize", `{"capabilities":{"textDocument":{"hover":{"contentFormat":["markdown"]}}}}`, "usql")
	id := c.open(t.TempDir(), "DECLARE @s = \"```\";")
	c.ask("textDocument/hover", `{`+id+`},"position":{"line":0,"character":9}}`, "\"``````usql\\n")
}

func TestBadSettingsHideNoError(t *testing.T) {
	c, folder := connect(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "usql.toml"), []byte("nonsense = 1"), 0o666); err != nil {
		t.Fatal(err)
	}
	c.ask("initialize", `{}`, "usql")
	c.open(folder, "@a = SELECT * FROM Stored; DECLARE @b = @no;")
	got := <-c.published
	c.want(got, "there is no variable @no")
	c.want(got, "there is no setting nonsense")
	if strings.Contains(got, "Stored") {
		t.Errorf("the catalog is unknown, yet got %s", got)
	}
}

func TestLifecycle(t *testing.T) {
	c := connect(t)
	c.ask("textDocument/hover", `{}`, "-32002")
	c.ask("initialize", `{"rootUri":null}`, "hoverProvider")
	c.ask("textDocument/rename", `{}`, "-32601")
	c.ask("textDocument/hover", `{"position":"here"}`, "-32602")
	c.ask("textDocument/hover", `{"textDocument":{"uri":"untitled:1"}}`, "is not open")
	c.ask("shutdown", `null`, "null")
	c.ask("textDocument/hover", `{}`, "-32600")
	c.notify("exit", `null`)
	if err := <-c.ended; err != nil {
		t.Error(err)
	}

	c = connect(t)
	c.conn.Close()
	if err := <-c.ended; !errors.Is(err, ErrAbandoned) {
		t.Error(err)
	}
}

// piped gives a server all its messages at once, and returns what it says.
func piped(t *testing.T, messages ...string) (string, error) {
	var in, out strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&in, "content-length: %d\r\n\r\n%s", len(message), message)
	}
	err := (&Server{Log: log.Default()}).Serve(t.Context(), strings.NewReader(in.String()), &out)
	return out.String(), err
}

func TestEveryRequestIsAnsweredBeforeTheEnd(t *testing.T) {
	start := []string{
		`{"id":1,"method":"initialize","params":{}}` + "\n",
		`{nope`, `[]`, `null`, `{"id":7}`,
		`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","text":"DECLARE @a = 1; DECLARE @b = @no;"}}}`,
		`{"id":2,"method":"textDocument/hover","params":{"textDocument":{"uri":"untitled:1"},"position":{"character":9}}}`,
	}
	for _, end := range [][]string{nil, {`{"method":"exit"}`}, {`{"id":3,"method":"shutdown"}`, `{"method":"exit"}`}} {
		said, err := piped(t, append(start, end...)...)
		if shutDown := len(end) == 2; shutDown != (err == nil) || shutDown != strings.HasSuffix(said, `{"id":3,"result":null,"jsonrpc":"2.0"}`) {
			t.Errorf("%s ends with %v after %s", end, err, said)
		}
		for _, phrase := range []string{"hoverProvider", "-32700", "-32600", `"id":7`, "there is no variable @no", "@a int = 1"} {
			(&client{T: t}).want(said, phrase)
		}
	}
}

func TestCancelling(t *testing.T) {
	c := connect(t)
	c.ask("initialize", `{}`, "usql")
	id := c.open(t.TempDir(), "DECLARE @a = 1;")
	<-c.published
	for range cap(c.server.turns) {
		c.server.turns <- struct{}{}
	}
	hover, err := c.conn.DispatchCall(t.Context(), "textDocument/hover", json.RawMessage(`{`+id+`}}`), jsonrpc2.PickID(jsonrpc2.ID{Num: 9}))
	if err != nil {
		t.Fatal(err)
	}
	c.notify("$/cancelRequest", `{"id":9}`)
	c.want(fmt.Sprint(hover.Wait(t.Context(), nil)), "-32800")
}

func TestPasswordsNeedNotBeSet(t *testing.T) {
	c, folder := connect(t), t.TempDir()
	const settings = "[mounts]\n'adl://lake' = '.'\n[connections]\nshop = 'postgres://me:${USQL_UNSET}@db/shop'"
	if err := os.WriteFile(filepath.Join(folder, "usql.toml"), []byte(settings), 0o666); err != nil {
		t.Fatal(err)
	}
	c.ask("initialize", `{}`, "usql")
	c.open(folder, `DECLARE @there = FILE.EXISTS("adl://lake/usql.toml");`)
	c.want(<-c.published, `"diagnostics":[],`)
}

func TestPathsOfURIs(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///a%20b/%24/c.usql": "/a b/$/c.usql", "file://wsl%24/Ubuntu/a.usql": "//wsl$/Ubuntu/a.usql", "untitled:Untitled-1": "",
	} {
		if got := filepath.ToSlash(pathOf(uri)); got != want {
			t.Errorf("%s is %q, want %q", uri, got, want)
		}
	}
}

func TestAnAnswerHasTheIDOfItsRequest(t *testing.T) {
	for _, id := range []string{"0", "-1", "-2147483648", "9223372036854775807", "18446744073709551615", `"-1"`, `"18446744073709551615"`} {
		for _, method := range []string{"initialize", "textDocument/hover"} { // a result and an error
			said, _ := piped(t, `{"id":`+id+`,"method":"`+method+`","params":{}}`)
			(&client{T: t}).want(said, `"id":`+id+`,`)
		}
	}
}

func TestCancellingANegativeID(t *testing.T) {
	c := connect(t)
	c.ask("initialize", `{}`, "usql")
	cancelled := make(chan int64, 2)
	c.server.mu.Lock()
	for _, id := range []int64{0, -9} {
		c.server.cancels[jsonrpc2.ID{Num: uint64(id)}] = func() { cancelled <- id }
	}
	c.server.mu.Unlock()
	c.notify("$/cancelRequest", `{"id":1.5}`)
	c.notify("$/cancelRequest", `{"id":-9}`)
	if id := <-cancelled; id != -9 {
		t.Errorf("request %d was cancelled", id)
	}
}
