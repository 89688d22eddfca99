package text

import (
	"cmp"
	"context"
	"io"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/transcode"
)

// RowEnd implements format.Resumer. A row end that is escaped, or is in another encoding, cannot be told from its bytes.
func (e *extractor) RowEnd(head []byte) string {
	if encoding, _ := transcode.ByteOrderMark(head, e.Encoding); e.Escape != "" || encoding != value.UTF8 && encoding != value.ASCII {
		return ""
	}
	return cmp.Or(e.RowDelimiter, "\n")
}

// resume reads the file's header again, and learns how many of the rows to skip lie before its Start.
func (f *file) resume(ctx context.Context) error {
	before := *f.in
	before.Size, before.Start, before.Lines = before.Start, 0, 0
	head, err := f.newFile(&before)
	for err == nil && (head.first.skip > 0 || head.first.header) {
		err = head.skim(ctx)
	}
	if err != nil && err != io.EOF {
		return err
	}
	f.layout, f.first.skip, f.first.header = head.layout, head.first.skip, head.first.header
	return nil
}
