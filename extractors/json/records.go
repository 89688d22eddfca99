package json

import (
	"bytes"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format/jsondoc"
)

// frame is where a position between records stands in the arrays around them.
type frame struct {
	depth                  int
	afterValue, afterComma bool
	wrapping
}

const byteOrderMark = "\uFEFF"

// guess parses objects from the first brace on, up to the end of the text. They
// are kept if nothing but white space, or nothing but commas, lies between them.
// After a brace inside a record that soon fails, and it tries the next.
func (p *part) guess(i int) {
	d := &p.document
	for text := d.Text; ; d.Nodes = d.Nodes[:0] {
		brace := bytes.IndexByte(text[i:], '{')
		if brace < 0 {
			return
		}
		if i = p.guessFrom(i + brace); i == len(text) {
			return
		}
		p.guessed = p.guessed[:0]
	}
}

// guessFrom returns how far the text reads as records.
func (p *part) guessFrom(i int) int {
	d := &p.document
	for text := d.Text; i < len(text) && text[i] == '{'; {
		id, end := d.Parse(i)
		if id == jsondoc.None {
			return max(end, i+1)
		}
		p.guessed, i = append(p.guessed, id), d.SkipSpace(end)
		comma := i < len(text) && text[i] == ','
		if len(p.guessed) == 1 {
			p.guessedCommas = comma
		} else if comma != p.guessedCommas {
			return i
		}
		if comma {
			i = d.SkipSpace(i + 1)
		}
	}
	return i
}

// findRecords reads the text from a position between records, and returns where an unfinished one starts.
func (p *part) findRecords(f *frame, i int) (cut int, err error) {
	text := p.document.Text
	for {
		next := p.document.SkipSpace(i)
		if next == len(text) {
			return p.endOfText(f, i)
		}
		i = next
		switch c := text[i]; {
		case f.open > 0:
			if next, err = p.stepInWrapper(f, i); next == i {
				return i, err
			}
			i = next
		case c == ',' && f.depth > 0 && f.afterValue:
			*f, i = frame{depth: f.depth, afterComma: true}, i+1
		case c == ']' && f.depth > 0 && (!f.afterComma || p.jsonNet):
			*f, i = frame{depth: f.depth - 1, afterValue: true}, i+1
		case f.depth > 0 && f.afterValue:
			return i, p.errorAt(i, "invalid JSON: an element of the array is followed by neither , nor ]").WithFix("put a comma between the elements")
		case c == ',' && f.afterValue:
			return i, p.errorAt(i, "invalid JSON: a comma outside any array").WithFix("put [ and ] around the objects, or remove the commas between them")
		case c == '[' && (f.depth == 0 || p.jsonNet && f.depth < jsondoc.MaxDepth):
			*f, i = frame{depth: f.depth + 1}, i+1
		case f.depth == 0 && bytes.HasPrefix(text[i:], []byte(byteOrderMark)): // also where files were joined
			i += len(byteOrderMark)
		case !p.Last && len(text)-i < len(byteOrderMark) && c == byteOrderMark[0]:
			return i, nil
		default:
			if next, err = p.takeValue(f, i); next > i {
				*f, i = frame{depth: f.depth, afterValue: true}, next
			} else if err == nil && c == '{' && p.wrappers != nil && len(text)-i >= p.partSize {
				*f, i = frame{depth: f.depth, wrapping: wrapping{open: 1}}, i+1
			} else {
				return i, err
			}
		}
	}
}

// endOfText deals with text that has only white space and comments from i on.
func (p *part) endOfText(f *frame, i int) (cut int, err error) {
	text := p.document.Text
	if p.Last && f.open > 0 {
		return i, p.errorAt(i, "the JSON ends in the middle of the object around the rows").WithFix("it may be truncated; get a whole copy")
	} else if p.Last && f.depth > 0 {
		return i, p.errorAt(i, "the file ends before its array is closed").WithFix("it may be truncated; get a whole copy, or add the closing ]")
	}
	if comment := bytes.IndexByte(text[i:], '/'); comment >= 0 && !p.Last {
		return i + comment, nil
	}
	return len(text), nil
}

// takeValue reads the value at i, and the guessed records if it is one of them.
// It returns where they end, or i if the value is unfinished or wrong.
func (p *part) takeValue(f *frame, i int) (end int, err error) {
	d := &p.document
	for len(p.guessed) > p.passed && int(d.Nodes[p.guessed[p.passed]].Start) < i {
		p.passed++
	}
	if run := p.guessed[p.passed:]; len(run) > 0 && int(d.Nodes[run[0]].Start) == i && p.guessedCommas == (f.depth > 0 || f.inRows) {
		p.records = append(p.records, run...)
		return int(d.Nodes[run[len(run)-1]].End), nil
	}
	if p.jsonNet && d.Text[i] == '[' && !f.inRows {
		return i, p.errorAt(i, "the JSON is nested deeper than the limit of %d levels", jsondoc.MaxDepth).WithFix("flatten the data where it is made")
	}
	id, end, err := p.parseValue(i)
	switch {
	case id == jsondoc.None:
		return i, err
	case d.Nodes[id].Kind == jsondoc.Object || f.inRows:
		p.records = append(p.records, id)
	case !p.jsonNet:
		return i, p.errorAt(i, "a row must be a JSON object, not %s", diag.Quote(string(d.Text[i:min(end, i+256)]))).
			WithFix("give each row as {...}; or read lines with Extractors.Text, and take them apart with JsonFunctions.JsonTuple")
	}
	return end, nil
}

// parseValue gives None if the value at i is wrong, or unfinished.
func (p *part) parseValue(i int) (id jsondoc.ID, end int, err error) {
	d := &p.document
	switch id, end = d.Parse(i); {
	case end == len(d.Text) && !p.Last && (id == jsondoc.None || d.Nodes[id].Kind == jsondoc.Number):
		return jsondoc.None, i, nil
	case id == jsondoc.None:
		return id, i, p.syntaxError(i, end)
	case end-i > p.recordLimit:
		return jsondoc.None, i, p.longRecordError(i)
	}
	return id, end, nil
}

func (p *part) syntaxError(start, stop int) error {
	problem := p.document.Explain(start, stop)
	if stop == len(p.document.Text) {
		stop = start
	}
	return p.errorAt(stop, "%s", problem.Message).WithFix("%s", problem.Fix)
}
