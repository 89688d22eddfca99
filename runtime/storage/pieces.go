package storage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
)

var errShortPart = errors.New("storage: a part is shorter than its writer has reported")

// Piece is some bytes of a file that is being put together: a range of a part, or else Bytes.
type Piece struct {
	Part         string
	Offset, Size int64
	Bytes        []byte
}

// Literal returns the piece that is some bytes.
func Literal(data []byte) Piece { return Piece{Size: int64(len(data)), Bytes: data} }

// SizeOf sums the sizes of pieces.
func SizeOf(pieces []Piece) (size int64) {
	for _, piece := range pieces {
		size += piece.Size
	}
	return size
}

// cut returns the bytes from one offset to another.
func (p Piece) cut(from, to int64) Piece {
	if p.Part == "" {
		return Literal(p.Bytes[from:to])
	}
	return Piece{Part: p.Part, Offset: p.Offset + from, Size: to - from}
}

// JoinParts makes a new part out of pieces, end to end. The store copies them
// where it can, so that their bytes do not pass through this process either.
func (r *Root) JoinParts(ctx context.Context, token string, pieces []Piece) (name string, err error) {
	ctx, drop := context.WithCancel(ctx)
	defer drop()
	name = token + rand.Text()
	to, in, err := r.createPart(ctx, name)
	if err != nil {
		return "", err
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = r.appendPiece(ctx, to, in, pieces[i])
	}
	if err != nil {
		drop()
	}
	return name, cmp.Or(err, to.Close())
}

func (r *Root) appendPiece(ctx context.Context, to partWriter, in store, piece Piece) error {
	if piece.Part != "" {
		at, err := r.locatePart(ctx, piece.Part)
		if err != nil {
			return err
		} else if at.store == in {
			return to.borrow(at.path, piece.Offset, piece.Size)
		}
	}
	from := r.ReadPieces(ctx, []Piece{piece})
	defer from.Close()
	_, err := io.Copy(to, from)
	return err
}

// ReadPieces reads pieces end to end, with one part open at a time.
func (r *Root) ReadPieces(ctx context.Context, pieces []Piece) io.ReadCloser {
	return &pieceReader{ctx: ctx, root: r, pieces: pieces}
}

type pieceReader struct {
	ctx    context.Context
	root   *Root
	pieces []Piece // those after the current one
	file   File    // of the current one, if it is a part's
	rest   io.LimitedReader
}

func (p *pieceReader) Read(buffer []byte) (int, error) {
	for p.rest.N == 0 {
		if err := p.advance(); err != nil {
			return 0, err
		}
	}
	n, err := p.rest.Read(buffer)
	if err == io.EOF && p.rest.N > 0 {
		err = errShortPart
	} else if err == io.EOF {
		err = nil
	}
	return n, err
}

func (p *pieceReader) advance() (err error) {
	if _ = p.Close(); len(p.pieces) == 0 { // it was only read
		return io.EOF
	}
	piece := p.pieces[0]
	var from io.Reader = bytes.NewReader(piece.Bytes)
	if piece.Part != "" {
		if p.file, err = p.root.OpenPart(p.ctx, piece.Part); err != nil {
			return err
		}
		from = io.NewSectionReader(p.file, piece.Offset, piece.Size)
	}
	p.pieces, p.rest = p.pieces[1:], io.LimitedReader{R: from, N: piece.Size}
	return nil
}

func (p *pieceReader) Close() (err error) {
	if p.file != nil {
		err, p.file = p.file.Close(), nil
	}
	return err
}
