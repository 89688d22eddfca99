package kernel

import (
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

func TestAFrameThatIsTooLargeEndsOnlyItsConnection(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(registerTransports())
	router, dealer := zmq4.NewRouter(t.Context()), zmq4.NewDealer(t.Context())
	defer router.Close()
	defer dealer.Close()
	check(router.Listen(connection{IP: "127.0.0.1"}.endpoint(0)))

	stray, err := net.Dial("tcp", router.Addr().String())
	check(err)
	defer stray.Close()
	greeting := make([]byte, greetingBytes)
	copy(greeting, "\xFF\x00\x00\x00\x00\x00\x00\x00\x00\x7F\x03\x00NULL")
	_, err = stray.Write(append(greeting, 6, 0x7F, 0, 0, 0, 0, 0, 0, 0))
	check(err)
	_, _ = io.Copy(io.Discard, stray) // until it is closed, or reset

	check(dealer.Dial("tcp://" + router.Addr().String()))
	frames := [][]byte{[]byte("short"), {}, bytes.Repeat([]byte("long"), 50_000)}
	check(dealer.Send(zmq4.NewMsgFrom(frames...)))
	message, err := router.Recv()
	check(err)
	if !slices.EqualFunc(message.Frames[1:], frames, bytes.Equal) {
		t.Error("the frames have changed on the way")
	}
}

func TestPrintingKeepsCharactersWholeAndIsBounded(t *testing.T) {
	var shown []string
	p := &printer{show: func(text string) { shown = append(shown, text) }}
	for _, part := range []string{"a\xE2", "\x82", "\xACb"} {
		_, _ = p.Write([]byte(part))
	}
	if want := []string{"a", "", "€b"}; !slices.Equal(shown, want) {
		t.Errorf("got %q, want %q", shown, want)
	}
	for range 4 {
		_, _ = p.Write(make([]byte, maxPrinted/2))
	}
	if all := strings.Join(shown, ""); len(all) > maxPrinted+100 || strings.Count(all, "is not shown") != 1 {
		t.Errorf("%d bytes are shown", len(all))
	}
}
