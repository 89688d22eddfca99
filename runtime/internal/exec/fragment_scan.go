package exec

import (
	"context"
	"errors"
	"io"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/stage"
)

// Portion is the parts of a file from a mark up to, but without, the part End.
type Portion struct {
	From format.Mark
	End  int64
}

// Scan returns the source of some of an Extract's files, or of a portion of one.
func (f *Fragment) Scan(node *plan.Extract, files []plan.File, portion *Portion) *stage.Stage {
	return f.inlet(func(context.Context) (source, error) {
		s, err := f.scan(node, files)
		if err != nil {
			return nil, err
		}
		if portion != nil {
			s.extractor = portioned{s.extractor.(format.Splitter), *portion, f.job.Progress}
		}
		return s, nil
	})
}

func (f *Fragment) scan(node *plan.Extract, files []plan.File) (*scan, error) {
	from, err := newScan(f.job, node, &StageProgress{})
	if err != nil {
		return nil, err
	}
	s := from.(*scan)
	s.files = files
	return s, nil
}

// Survey opens a file that a scan Cuts, and hands look its parts, if its extractor has any.
func (f *Fragment) Survey(ctx context.Context, node *plan.Extract, file plan.File, look func(format.Parts) error) error {
	s, err := f.scan(node, nil)
	if err != nil {
		return err
	}
	if splitter, ok := s.extractor.(format.Splitter); ok {
		if err = s.cut(ctx, &file, splitter); err == nil {
			err = look(s.current.parts)
		}
	}
	return errors.Join(err, s.close())
}

// portioned is an extractor that reads only a portion of its one file.
type portioned struct {
	format.Splitter
	Portion
	progress *Progress
}

func (p portioned) Split(ctx context.Context, in *format.Input) (format.Parts, error) {
	parts, err := p.Splitter.Split(ctx, in)
	if err != nil {
		return nil, err
	}
	if p.From.Part > 0 {
		if err := parts.(format.Seeker).Seek(ctx, p.From); err != nil {
			return nil, errors.Join(err, parts.Close())
		}
		// The portion before it counts the file, and what had to be read again.
		p.progress.FilesRead.Store(0)
		p.progress.BytesRead.Store(0)
	}
	return &someParts{parts, p.End - p.From.Part}, nil
}

type someParts struct {
	format.Parts
	left int64
}

func (s *someParts) Next(ctx context.Context) (format.Reader, error) {
	if s.left--; s.left < 0 {
		return nil, io.EOF
	}
	return s.Parts.Next(ctx)
}
