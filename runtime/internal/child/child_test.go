package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary play the child.
func TestMain(m *testing.M) {
	switch os.Getenv("USQL_TEST_CHILD") {
	case "":
		os.Exit(m.Run())
	case "echo":
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "crash":
		fmt.Fprintln(os.Stderr, "last words")
		os.Exit(3)
	case "chatter":
		fmt.Println("hello, world")
	case "hang":
		time.Sleep(time.Hour)
	}
}

func start(ctx context.Context, t *testing.T, role string, stderr io.Writer) *Process {
	t.Helper()
	p, err := Start(ctx, Command{Name: "the child", Path: os.Args[0], Env: []string{"USQL_TEST_CHILD=" + role}, Stderr: stderr})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

func TestFramesTravelWhole(t *testing.T) {
	p := start(t.Context(), t, "echo", nil)
	large := bytes.Repeat([]byte("0123456789"), 300_000)
	go func() { _, _ = p.Send('a'), p.Send('b', []byte("x"), large) }()
	for i, want := range [][]byte{nil, append([]byte("x"), large...)} {
		if kind, got, err := p.Receive(); err != nil || kind != 'a'+byte(i) || !bytes.Equal(got, want) {
			t.Fatalf("frame %d: kind %c, %d bytes, %v", i, kind, len(got), err)
		}
	}
}

func TestAnEarlyEndIsExplained(t *testing.T) {
	for role, want := range map[string]string{"crash": "(exit status 3)\nlast words", "chatter": "wrote to its standard output"} {
		_, _, err := start(t.Context(), t, role, nil).Receive()
		if _, ok := errors.AsType[*Exit](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", role, err)
		}
	}
}

func TestStderrIsPassedOn(t *testing.T) {
	var log bytes.Buffer
	start(t.Context(), t, "crash", &log).await(time.Minute)
	if log.String() != "last words\n" {
		t.Errorf("got %q", log.String())
	}
}

func TestCancellingKills(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := start(ctx, t, "hang", nil)
	cancel()
	if _, _, err := p.Receive(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
