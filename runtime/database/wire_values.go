package database

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
)

// valueWire is for drivers that take a row as Go values. Each is a tag and a
// word, which for text and bytes is the length of what follows.
type valueWire struct {
	// native says that the driver has times and Guids, which are otherwise text.
	native bool
}

const (
	tagNull byte = iota
	tagBool
	tagInteger
	tagFloat
	tagTime
	tagText
	tagBytes
)

func tagged(dst []byte, tag byte, word uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, tag), word)
}

func (valueWire) startRow(dst []byte, _ int) []byte { return dst }
func (valueWire) endRow(dst []byte) []byte          { return dst }
func (valueWire) null(dst []byte) []byte            { return tagged(dst, tagNull, 0) }

func (valueWire) boolean(dst []byte, b bool) []byte {
	return tagged(dst, tagBool, uint64(digitOf(b)-'0'))
}

func (valueWire) integer(dst []byte, n int64, _ int) []byte {
	return tagged(dst, tagInteger, uint64(n))
}

func (valueWire) float(dst []byte, f float64, _ int) []byte {
	return tagged(dst, tagFloat, math.Float64bits(f))
}

func (w valueWire) decimal(dst []byte, d value.Decimal) []byte {
	if w.native {
		d = d.Normalize() // go-mssqldb refuses even zeros beyond a column's scale
	}
	var buffer [32]byte
	return w.text(dst, wtf8.View(d.Append(buffer[:0])))
}

func (valueWire) text(dst []byte, s string) []byte {
	return append(tagged(dst, tagText, uint64(len(s))), s...)
}

func (valueWire) bytes(dst []byte, s string) []byte {
	return append(tagged(dst, tagBytes, uint64(len(s))), s...)
}

func (w valueWire) time(dst []byte, t value.DateTime, dateOnly bool) []byte {
	if w.native {
		return tagged(dst, tagTime, uint64(t))
	}
	var buffer [40]byte
	return w.text(dst, wtf8.View(appendTime(buffer[:0], t, dateOnly)))
}

func (w valueWire) guid(dst []byte, g value.Guid) []byte {
	if w.native {
		swapped := g.SwapBytes()
		return w.bytes(dst, wtf8.View(swapped[:]))
	}
	var buffer [36]byte
	return w.text(dst, wtf8.View(g.Append(buffer[:0])))
}

// eachBatch decodes a valueWire, and gives take the values of up to most rows at a time.
func eachBatch(rows io.Reader, width, most int, take func(values []any) error) error {
	const largest = 1 << 20 // bytes, well below what servers take at once
	from, values, size := bufio.NewReaderSize(rows, 64<<10), make([]any, 0, width*most), 0
	for {
		head, err := from.Peek(9)
		switch {
		case err == io.EOF && len(values) == 0:
			return nil
		case err == io.EOF:
			return take(values)
		case err != nil:
			return err
		}
		tag, word := head[0], binary.LittleEndian.Uint64(head[1:])
		_, _ = from.Discard(len(head)) // they are in the buffer
		var body []byte
		if tag >= tagText {
			body = make([]byte, word)
			if _, err := io.ReadFull(from, body); err != nil {
				return err
			}
		}
		values, size = append(values, untagged(tag, word, body)), size+len(body)
		if len(values) == width*most || size > largest && len(values)%width == 0 {
			if err := take(values); err != nil {
				return err
			}
			values, size = values[:0], 0
		}
	}
}

func untagged(tag byte, word uint64, body []byte) any {
	switch tag {
	case tagBool:
		return word == 1
	case tagInteger:
		return int64(word)
	case tagFloat:
		return math.Float64frombits(word)
	case tagTime:
		return value.DateTime(word).Time()
	case tagText:
		return wtf8.View(body)
	case tagBytes:
		return body
	}
	return nil
}

// inserts is the method of many-row INSERT statements with ? for each value. It calls check after each.
func inserts(verb string, to *table, columns []column, parameters int, check func(context.Context, *session) error) method {
	width := len(columns)
	most := max(1, parameters/width)
	return method{valueWire{}, func(ctx context.Context, s *session, rows io.Reader) error {
		text := func(count int) string {
			row := "(" + strings.Repeat("?,", width-1) + "?)"
			return verb + " INTO " + to.quoted + " (" + s.list(columns) + ") VALUES " + strings.Join(slices.Repeat([]string{row}, count), ",")
		}
		full, err := s.conn.PrepareContext(ctx, text(most))
		if err != nil {
			return err
		}
		defer full.Close()
		return eachBatch(rows, width, most, func(values []any) (err error) {
			if len(values) == width*most {
				_, err = full.ExecContext(ctx, values...)
			} else {
				_, err = s.conn.ExecContext(ctx, text(len(values)/width), values...)
			}
			if err != nil || check == nil {
				return err
			}
			return check(ctx, s)
		})
	}}
}
