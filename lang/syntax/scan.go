package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/usql/usql/lang/diag"
)

// Decode makes a Source of a script file's bytes, which are UTF-8 unless a
// byte order mark says UTF-16.
func Decode(name string, data []byte) (*diag.Source, error) {
	if len(data) > MaxScriptBytes {
		return nil, tooLarge(name)
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, diag.DataErrorf(diag.Place{File: name}, "cannot decode the script: %v", err).
			WithFix("save it as UTF-8")
	}
	return &diag.Source{Name: name, Text: string(text)}, nil
}

func tooLarge(name string) error {
	return diag.DataErrorf(diag.Place{File: name}, "the script is larger than the limit of %d MiB", MaxScriptBytes>>20).
		WithFix("move its data into a file, and read that with EXTRACT")
}

// scanner is the lexer. It also pairs brackets, which caps their nesting and
// lets the parser look past a bracketed part in one step.
type scanner struct {
	source   *diag.Source
	offset   int
	count    int // of tokens so far
	comments []diag.Span
	open     []bracket
	closers  map[int]int // from the index of each ( to that of its )
	braces   int         // how many of open are {
	context  squareContext
}

// bracket is an opening ( [ { or the hole of an interpolated string.
type bracket struct {
	closer   byte
	token    int
	offset   int
	hole     bool
	verbatim bool // of a hole's string
}

// Next implements lexer.Lexer.
func (s *scanner) Next() (lexer.Token, error) {
	if err := s.skipBlank(); err != nil {
		return lexer.Token{}, err
	}
	start := s.offset
	if s.rest() == "" {
		if len(s.open) > 0 {
			return lexer.Token{}, s.unclosed()
		}
		return lexer.EOFToken(lexer.Position{Offset: start}), nil
	}
	if s.count == MaxTokens {
		return lexer.Token{}, s.errorf(start, 1, "the script has more than %d words and symbols", MaxTokens).
			WithFix("move its data into a file, and read that with EXTRACT")
	}
	kind, err := s.scan()
	token := lexer.Token{Type: kind, Value: s.source.Text[start:s.offset], Pos: lexer.Position{Offset: start}}
	if err != nil {
		return token, err
	}
	s.count++
	s.context.note(token)
	return token, nil
}

func (s *scanner) rest() string { return s.source.Text[s.offset:] }

// byteAt returns the byte that is ahead bytes away, or 0 past the end.
func (s *scanner) byteAt(ahead int) byte {
	if s.offset+ahead >= len(s.source.Text) {
		return 0
	}
	return s.source.Text[s.offset+ahead]
}

func (s *scanner) errorf(start, length int, format string, args ...any) *diag.Diagnostic {
	at := diag.Span{Source: s.source, Start: start, End: min(start+length, len(s.source.Text))}
	return diag.Errorf(at, format, args...)
}

func (s *scanner) skipBlank() error {
	for {
		s.skipWhile(isBlank)
		rest, length := s.rest(), 0
		switch {
		case strings.HasPrefix(rest, "//"):
			length = lineLength(rest)
		case strings.HasPrefix(rest, "/*"):
			if length = strings.Index(rest[2:], "*/") + 4; length < 4 {
				return s.errorf(s.offset, 2, "this comment is never closed").WithFix("end it with */")
			}
		default:
			return nil
		}
		s.comments = append(s.comments, diag.Span{Source: s.source, Start: s.offset, End: s.offset + length})
		s.offset += length
	}
}

func (s *scanner) skipWhile(keep func(rune) bool) {
	s.offset = len(s.source.Text) - len(strings.TrimLeftFunc(s.rest(), keep))
}

func lineLength(text string) int {
	if length := strings.IndexAny(text, "\r\n"); length >= 0 {
		return length
	}
	return len(text)
}

// isBlank includes the zero-width marks that pasting and joining files leave.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameStart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Nl, r)
}

func isNamePart(r rune) bool {
	return isNameStart(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Pc)
}

func (s *scanner) scan() (lexer.TokenType, error) {
	rest := s.rest()
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case isNameStart(r):
		return s.word(), nil
	case isDigit(rest[0]), r == '.' && isDigit(s.byteAt(1)):
		s.number()
		return tokenNumber, nil
	case r == '"', strings.HasPrefix(rest, `@"`):
		return tokenString, s.stringLiteral()
	case strings.HasPrefix(rest, `$"`), strings.HasPrefix(rest, `$@"`), strings.HasPrefix(rest, `@$"`):
		return tokenTemplate, s.template()
	case s.endsHole():
		return tokenTemplateRest, s.templateRest()
	case r == '\'':
		return tokenChar, s.charLiteral()
	case r == '@':
		return tokenVariable, s.variable()
	case r == '[' && s.context.quotesName(s.offset, rest):
		return tokenIdent, s.quotedName()
	}
	return tokenPunct, s.punctuation()
}

func (s *scanner) word() lexer.TokenType {
	start := s.offset
	s.skipWhile(isNamePart)
	word := s.source.Text[start:s.offset]
	if !s.context.afterDot() && (isReserved(word) || isCSharpKeyword(word)) {
		return tokenKeyword
	}
	return tokenIdent
}

// number takes any letters that follow too; the parser judges them.
func (s *scanner) number() {
	start := s.offset
	s.skipWhile(isNamePart)
	if s.byteAt(0) == '.' && isDigit(s.byteAt(1)) {
		s.offset++
		s.skipWhile(isNamePart)
	}
	text := strings.ToLower(s.source.Text[start:s.offset])
	signed := (s.byteAt(0) == '+' || s.byteAt(0) == '-') && isDigit(s.byteAt(1))
	if signed && strings.HasSuffix(text, "e") && !strings.HasPrefix(text, "0x") {
		s.offset++
		s.skipWhile(isNamePart)
	}
}

func (s *scanner) variable() error {
	start := s.offset
	if s.offset++; s.byteAt(0) == '@' {
		s.offset++
	}
	name := s.offset
	if s.skipWhile(isNamePart); s.offset == name {
		return s.errorf(start, 1, "a name must follow @").WithFix(`write a variable as @name, and a raw string as @"text"`)
	}
	return nil
}

func (s *scanner) quotedName() error {
	start := s.offset
	for s.offset++; s.byteAt(0) != ']' || s.byteAt(1) == ']'; s.offset++ {
		if s.atLineEnd() {
			return s.errorf(start, s.offset-start, "this [quoted name] is never closed").WithFix("end it with ]")
		}
		if s.byteAt(0) == ']' {
			s.offset++
		}
	}
	s.offset++
	return s.checkEncoding(start)
}

func (s *scanner) atLineEnd() bool {
	return s.rest() == "" || s.byteAt(0) == '\n' || s.byteAt(0) == '\r'
}

func (s *scanner) punctuation() error {
	start, rest := s.offset, s.rest()
	length := punctuationLength(rest)
	s.offset += length
	switch text := rest[:length]; text {
	case "":
		return s.strayCharacter()
	case "(", "[", "{":
		return s.push(bracket{closer: ")]}"[strings.Index("([{", text)], offset: start})
	case ")", "]", "}":
		return s.pop(start)
	case "<>":
		return s.errorf(start, 2, "U-SQL has no <> operator").WithFix("write !=")
	case "--":
		if s.braces == 0 {
			return s.errorf(start, 2, "-- does not start a comment in U-SQL").WithFix("write //")
		}
	case ";":
		if s.braces == 0 && len(s.open) > 0 {
			return s.unclosed()
		}
	}
	return nil
}

// punctuationLength leaves each > alone, since it may close type arguments.
func punctuationLength(text string) int {
	switch text[:min(3, len(text))] {
	case "<<=", "??=":
		return 3
	}
	switch text[:min(2, len(text))] {
	case "==", "!=", "<=", "&&", "||", "??", "=>", "<<", "++", "--", "::", "<>",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return 2
	}
	if strings.IndexByte("()[]{}<>.,;:?=+-*/%&|^!~", text[0]) >= 0 {
		return 1
	}
	return 0
}

func (s *scanner) push(b bracket) error {
	if len(s.open) == MaxNesting {
		return s.errorf(b.offset, 1, "brackets are nested more than %d deep", MaxNesting).
			WithFix("compute the inner part in a statement of its own")
	}
	if b.closer == '}' && !b.hole {
		s.braces++
	}
	b.token = s.count
	s.open = append(s.open, b)
	return nil
}

func (s *scanner) pop(offset int) error {
	closer := s.source.Text[offset]
	if len(s.open) == 0 {
		return s.errorf(offset, 1, "this %c closes nothing", closer).WithFix("remove it, or add the bracket that it closes")
	}
	top := s.open[len(s.open)-1]
	switch {
	case top.closer != closer:
		return s.unclosed()
	case closer == '}':
		s.braces--
	case closer == ')':
		if s.closers == nil {
			s.closers = map[int]int{}
		}
		s.closers[top.token] = s.count
	}
	s.open = s.open[:len(s.open)-1]
	return nil
}

func (s *scanner) unclosed() error {
	top := s.open[len(s.open)-1]
	return s.errorf(top.offset, 1, "this %c is never closed", s.source.Text[top.offset]).WithFix("add the missing %c", top.closer)
}

func (s *scanner) strayCharacter() error {
	r, size := utf8.DecodeRuneInString(s.rest())
	if r == utf8.RuneError && size == 1 {
		return s.notUTF8(s.offset)
	}
	err := s.errorf(s.offset, size, "unexpected character %s (%U)", diag.Quote(string(r)), r)
	switch r {
	case 0:
		return err.WithFix("this looks like UTF-16 without a byte order mark; save the script as UTF-8")
	case '“', '”', '„', '«', '»':
		return err.WithFix(`write the plain double quote " instead of this typographic one`)
	case '‘', '’':
		return err.WithFix(`write plain quotes instead of typographic ones: "text" or 'c'`)
	case '–', '—', '−':
		return err.WithFix("write the plain minus sign -")
	case '`':
		return err.WithFix("quote a name with brackets, as in [my column]")
	case '#':
		return err.WithFix("start a comment with //, and a rowset's name with @")
	}
	return err.WithFix("remove it, or put it in a string or a [quoted name]")
}

// checkEncoding refuses bytes that are not UTF-8 in the token so far. Only
// comments may hold them, since anywhere else they would change the result.
func (s *scanner) checkEncoding(start int) error {
	text := s.source.Text[start:s.offset]
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			return s.notUTF8(start + i)
		}
	}
	return nil
}

func (s *scanner) notUTF8(offset int) error {
	return s.errorf(offset, 1, "the byte 0x%02X is not valid UTF-8", s.source.Text[offset]).WithFix("save the script as UTF-8")
}
