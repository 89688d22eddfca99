package lsp

import (
	"context"
	"encoding/json"
	"errors"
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
	conn      *jsonrpc2.Conn
	published chan string
	ended     chan error
}

func connect(t *testing.T) *client {
	ours, theirs := net.Pipe()
	c := &client{T: t, published: make(chan string, 100), ended: make(chan error, 1)}
	go func() { c.ended <- (&Server{Log: log.Default()}).Serve(t.Context(), theirs, theirs) }()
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
