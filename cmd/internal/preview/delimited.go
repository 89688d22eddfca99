package preview

import (
	"bytes"
	"encoding/csv"
	"path"
	"slices"
	"strings"

	"github.com/usql/usql/extractors/text"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format/transcode"
)

// sample is the start of a text file.
type sample struct {
	text     string
	whole    bool
	encoding *value.Encoding // nil if the extractor needs none
}

// decode works out the encoding of a file's first bytes.
func (p *Preview) decode(head []byte, whole bool) (s sample, err error) {
	encoding, mark := transcode.ByteOrderMark(head, value.UTF8)
	if mark == 0 && len(head) >= 2 && 4*bytes.Count(head, []byte{0}) > len(head) && (head[0] == 0) != (head[1] == 0) {
		if encoding = value.Unicode; head[0] == 0 {
			encoding = value.BigEndianUnicode
		}
		s.encoding = encoding
	}
	text, _, ok := encoding.DecodeStrict(nil, head[mark:], whole)
	if !ok && mark == 0 && encoding == value.UTF8 {
		if s.encoding, err = value.EncodingByCodePage(1252); err != nil {
			return s, err
		}
		text = s.encoding.Decode(nil, head)
		p.note("The file is not UTF-8, and Windows-1252 is a guess. If accented letters look wrong, try another code page.")
	}
	s.text, s.whole = string(text), whole
	if blank(s.text) {
		return s, p.refuse("the file has no text to show", "check that it is the file you mean")
	} else if strings.Count(s.text, "\x00") > 1+len(s.text)/1000 {
		return s, p.refuse("this is neither text nor a format that usql reads", "convert it to CSV, JSON, XML, Parquet, Avro or .xlsx")
	}
	return s, nil
}

// split cuts the sample into records, without the last if that may be cut off.
func (s sample) split(delimiter rune) (records []record) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s.text)
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
	for inside := 0; ; { // the line ends inside fields
		fields, err := reader.Read()
		if err != nil || !s.whole && len(records) > 0 && reader.InputOffset() == int64(len(text)) {
			return records
		}
		line, _ := reader.FieldPos(0)
		if len(fields) > 1 || !blank(fields[0]) {
			records = append(records, record{line - 1 - inside, fields})
		}
		inside += strings.Count(strings.Join(fields, ""), "\n")
	}
}

func fieldCount(r record) int { return len(r.fields) }

// guessDelimiter takes the one that gives the most rows one width. A comma comes
// last, since it is also in numbers and sentences.
func (p *Preview) guessDelimiter(s sample) (best rune, records []record) {
	best, share := ',', 0.0
	for _, delimiter := range "\t;|\x01," {
		split := s.split(delimiter)
		wide := slices.DeleteFunc(slices.Clone(split), func(r record) bool { return len(r.fields) == 1 })
		_, count := commonest(wide, fieldCount)
		switch fits := float64(count) / float64(len(split)); {
		case fits > share && (fits > 0.5 || count > 1 && len(split) < 12 && len(split[len(split)-1].fields) > 1):
			best, share, records = delimiter, fits, split
		case fits == share && share > 0:
			p.note("The delimiter is ambiguous: %s also fits every row.", literal(uint16(delimiter)))
		}
	}
	if records != nil {
		return best, records
	}
	for _, delimiter := range ",\t;|\x01" { // a single column
		if best = delimiter; !strings.ContainsRune(s.text, delimiter) {
			break
		}
	}
	return best, s.split(best)
}

func (p *Preview) guessDelimited(s sample) {
	delimiter, records := p.guessDelimiter(s)
	switch delimiter {
	case ',':
		p.extractor = "Extractors.Csv"
	case '\t':
		p.extractor = "Extractors.Tsv"
	default:
		p.extractor = "Extractors.Text"
		p.pass("delimiter", uint16(delimiter))
	}
	if s.encoding != nil {
		p.pass("encoding", s.encoding)
	}
	width, _ := commonest(slices.DeleteFunc(slices.Clone(records), func(r record) bool { return len(r.fields) == 1 }), fieldCount)
	width = max(width, 1)
	titles := titleRows(records, width)
	table := slices.DeleteFunc(slices.Clone(records[titles:]), func(r record) bool { return len(r.fields) != width })
	if len(table) == 0 {
		return
	}
	for i, field := range table[0].fields {
		table[0].fields[i] = text.HeaderName(field)
	}
	data := p.takeHeader(table, titles > 0)
	if width > 1 && slices.Contains(p.args, argument{"header", true}) { // the extractor skips a spreadsheet's empty rows
		data = slices.DeleteFunc(slices.Clone(data), func(r record) bool { return strings.Join(r.fields, "") == "" })
	}
	// With a single column, an empty line is a row too.
	gaps := width == 1 && table[len(table)-1].before-table[0].before >= len(table)
	p.guessTypes(data, delimiter == ';', s.whole, gaps)
	if odd := len(records) - titles - len(table); odd > 0 {
		p.note("%d of the first %d rows have another number of fields, so rejects sets such rows aside.", odd, len(records))
		p.pass("rejects", scriptPath("rejects/"+path.Base(p.path)+".rejects.csv"))
	}
}

func (p *Preview) guessTypes(data []record, european, whole, gaps bool) {
	columns := make([][]string, len(p.columns))
	for c := range columns {
		columns[c] = column(data, c)
	}
	s := spelling{null: guessNull(columns)}
	if s.null != "" {
		p.pass("nullEscape", s.null)
	}
	if s.comma = p.guessComma(columns, s, european); s.comma {
		p.pass("decimalSeparator", uint16(','))
	}
	if s.dates = p.guessDates(columns, s, european || s.comma); s.dates != "" {
		p.pass("dateTimeFormat", s.dates)
	}
	for c, fields := range columns {
		p.columns[c].Type = settle(typeOf(fields, s), gaps || slices.ContainsFunc(fields, s.isNull), whole)
		if s.null != "" && p.columns[c].Type == types.String && slices.Contains(fields, s.null) {
			p.note("nullEscape also makes %s null in the string column %s. If it is text there, leave nullEscape out and read strings.", literal(s.null), p.columns[c].Name)
		}
		p.noteOutlier(p.columns[c], present(fields, s), s)
	}
	p.noteSample(len(data), whole)
}
