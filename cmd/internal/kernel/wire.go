package kernel

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

const (
	protocolVersion = "5.3"
	delimiter       = "<IDS|MSG>"
)

// object is a JSON object.
type object = map[string]any

// request is a message from a client.
type request struct {
	route   [][]byte // the frames that lead a reply back
	header  json.RawMessage
	kind    string
	content struct {
		Code         string `json:"code"`
		Cursor       int    `json:"cursor_pos"` // in code points
		Silent       bool   `json:"silent"`
		StoreHistory bool   `json:"store_history"`
		StopOnError  bool   `json:"stop_on_error"`
		Comm         string `json:"comm_id"`
		Restart      bool   `json:"restart"`
	}
}

// offset is the cursor in bytes.
func (r *request) offset() int {
	code := []rune(r.content.Code)
	return len(string(code[:max(0, min(r.content.Cursor, len(code)))]))
}

// wire signs and checks the messages of one connection.
type wire struct {
	key     []byte
	session string
}

func (w wire) sign(parts [][]byte) []byte {
	mac := hmac.New(sha256.New, w.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

// decode reads the frames after the delimiter: a signature, and then the header, parent, metadata and content that it signs.
func (w wire) decode(frames [][]byte) (_ *request, signature string, _ error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if at < 0 || len(frames) < at+6 {
		return nil, "", errors.New("frames are missing")
	}
	parts := frames[at+2 : at+6]
	if !hmac.Equal(frames[at+1], w.sign(parts)) {
		return nil, "", errors.New("its signature is wrong")
	}
	var header struct {
		Kind string `json:"msg_type"`
	}
	r := &request{route: frames[:at], header: parts[0]}
	r.content.StoreHistory, r.content.StopOnError = true, true
	err := errors.Join(json.Unmarshal(parts[0], &header), json.Unmarshal(parts[3], &r.content))
	r.kind = header.Kind
	return r, string(frames[at+1]), err
}

func (w wire) encode(route [][]byte, parent json.RawMessage, kind string, content object) ([][]byte, error) {
	header := object{
		"msg_id": rand.Text(), "session": w.session, "username": "usql", "msg_type": kind, "version": protocolVersion,
		"date": time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
	}
	parts := make([][]byte, 4)
	for i, part := range []any{header, parent, object{}, content} {
		var err error
		if parts[i], err = json.Marshal(part); err != nil {
			return nil, err
		}
	}
	return slices.Concat(route, [][]byte{[]byte(delimiter), w.sign(parts)}, parts), nil
}
