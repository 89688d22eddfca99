// Package object is what all object stores share: retries, reading ahead and
// streamed uploads, written once over the few requests of a Client.
//
// No error from here holds a credential.
package object

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"
)

// Object describes an object, or a folder.
type Object struct {
	Key               string // a folder's has no last slash
	Folder            bool
	Size              int64
	Created, Modified time.Time
	// Version changes when the bytes do. A listing does not give it.
	Version string
}

// Condition is what a write expects to replace. The zero Condition takes anything.
type Condition struct {
	Absent  bool
	Version string
}

// Replacing expects a version, or with "" that there is no object.
func Replacing(version string) Condition { return Condition{version == "", version} }

// Range is some of an object's bytes.
type Range struct{ Offset, Length int64 }

func (r Range) end() int64 { return r.Offset + r.Length }

func (r Range) has(offset int64) bool { return r.Offset <= offset && offset < r.end() }

// Upload is an object that is being written in parts, and cannot be seen yet.
type Upload struct{ Key, ID string }

// Limits are a store's rules for the parts of an upload.
type Limits struct {
	SmallestPart int64 // but for the last
	MostParts    int
}

// Client makes single requests to one bucket or container, and retries none.
// A refusal is an *Error, and any other error is from the network.
type Client interface {
	Stat(ctx context.Context, key string) (Object, error)
	// Get reads a range, of the given version unless that is "". The Object has the whole size.
	Get(ctx context.Context, key, version string, r Range) (Object, io.ReadCloser, error)
	// List gives one page of the keys that start with prefix, with those that have a further slash as folders.
	List(ctx context.Context, prefix, token string, most int32) (page []Object, next string, err error)
	Put(ctx context.Context, key string, data []byte, c Condition) (version string, err error)
	// Copy makes a whole copy, or none, of an object of at most 256 MiB.
	Copy(ctx context.Context, from, to string, c Condition) error
	Delete(ctx context.Context, key string) error
	// MakeFolder writes the marker by which the store's own tools know a folder.
	MakeFolder(ctx context.Context, key string) error

	Limits() Limits
	Begin(ctx context.Context, key string) (Upload, error)
	// PutPart and CopyPart number parts from 1.
	PutPart(ctx context.Context, u Upload, number int32, data []byte) (tag string, err error)
	CopyPart(ctx context.Context, u Upload, number int32, from string, r Range) (tag string, err error)
	Complete(ctx context.Context, u Upload, tags []string, c Condition) error
	Abort(ctx context.Context, u Upload) error
	// Uploads lists the open uploads that need an Abort, among the keys that start with prefix.
	Uploads(ctx context.Context, prefix string) ([]Upload, error)
}

// WholeSize gives an object's size from the headers of an answer to a Get.
func WholeSize(asked Range, contentRange string, contentLength *int64) (int64, error) {
	if contentRange == "" && asked.Offset == 0 && contentLength != nil && *contentLength >= 0 {
		return *contentLength, nil
	}
	sent, total, _ := strings.Cut(contentRange, "/")
	size, err := strconv.ParseInt(total, 10, 64)
	if err != nil || size < 0 || !strings.HasPrefix(sent, "bytes "+strconv.FormatInt(asked.Offset, 10)+"-") {
		return 0, &Error{Reason: "the store did not send the range of bytes that was asked for"}
	}
	return size, nil
}

// Value is what an SDK's optional field holds, or the zero value.
func Value[T any](field *T) (value T) {
	if field != nil {
		value = *field
	}
	return value
}
