package syntax

import (
	"strings"
	"unicode"

	"github.com/alecthomas/participle/v2/lexer"
)

// squareContext remembers enough of the tokens so far to tell whether a [
// quotes a name, or is an indexer or an array mark.
type squareContext struct {
	last, beforeLast lexer.Token
	afterOperand     bool // last ends an operand or a type
	inNew            bool // in the type after new
	inCast           bool // since a ( that may start a cast, all was part of a type
	inGenericCall    bool // the latest ( came right after a >
	afterCast        bool // last is the ) of what may be a cast
	inHeader         bool // in the parameters and results of a function, procedure or package
	inLinq           bool // the statement has a LINQ query
}

func (c *squareContext) afterDot() bool { return c.last.Value == "." }

// note takes in the next token.
func (c *squareContext) note(t lexer.Token) {
	c.afterCast = c.inCast && t.Value == ")" && c.last.Value != "("
	c.inCast = t.Value == "(" && !c.afterOperand || c.inCast && partOfType(t)
	c.inNew = t.Value == "new" || c.inNew && partOfType(t) && t.Value != "["
	switch t.Value {
	case "FUNCTION", "PROCEDURE", "PACKAGE":
		c.inHeader = true
	case "(":
		c.inGenericCall = c.last.Value == ">" && end(&c.last) == t.Pos.Offset
	case "in":
		c.inLinq = true
	case "BEGIN", ";":
		c.inHeader, c.inLinq = false, false
	}
	c.afterOperand = c.endsOperand(t)
	c.last, c.beforeLast = t, c.last
}

func partOfType(t lexer.Token) bool {
	return t.Type == tokenIdent || isTypeKeyword(t.Value) || t.Type == tokenPunct && strings.Contains(".<>,?[]::", t.Value)
}

func (c *squareContext) endsOperand(t lexer.Token) bool {
	switch t.Type {
	case tokenIdent:
		return c.afterDot() || !isContextual(t.Value) && (!c.inLinq || !isLinqWord(t.Value))
	case tokenKeyword:
		return isTypeKeyword(t.Value)
	case tokenVariable:
		return !c.inHeader
	case tokenTemplate, tokenTemplateRest:
		return !strings.HasSuffix(t.Value, "{")
	case tokenPunct:
		return t.Value == ")" && (!c.afterCast || !c.lastLooksLikeType()) || t.Value == "]" || t.Value == "}"
	}
	return true
}

// lastLooksLikeType tells the cast in (DateTime)[a column] from the operand in (array)[i].
func (c *squareContext) lastLooksLikeType() bool {
	return c.last.Type != tokenIdent || !c.inGenericCall && unicode.IsUpper(rune(c.last.Value[0]))
}

// quotesName reports whether the [ that starts rest, at offset, quotes a name.
func (c *squareContext) quotesName(offset int, rest string) bool {
	const longestLook = 256
	inside, after, _ := strings.Cut(rest[1:min(len(rest), longestLook)], "]")
	switch {
	case inside == "" && strings.HasPrefix(after, "]") && !c.afterOperand && !c.inNew:
		return true // the name starts with an escaped ]
	case strings.Trim(inside, ", ") == "":
		return false
	case c.afterDot():
		return true
	case c.afterOperand, c.inNew:
		return false
	case c.last.Value == "?" && end(&c.last) == offset && end(&c.beforeLast) == c.last.Pos.Offset:
		// a?[i] is an indexer, but c?[x]:[y] chooses between two names.
		return !isLiteral(inside) && strings.HasPrefix(strings.TrimSpace(after), ":")
	case c.afterCast, c.last.Type == tokenIdent && end(&c.last) == offset:
		return !isLiteral(inside)
	case c.last.Value == "{", c.last.Value == ",":
		// { ["key"] = value } is an index initializer.
		after = strings.TrimSpace(after)
		return !isLiteral(inside) || !strings.HasPrefix(after, "=") || strings.HasPrefix(after, "==")
	}
	return true
}

func isLiteral(text string) bool {
	return text[0] == '"' || text[0] == '\'' || strings.Trim(text, "0123456789") == ""
}
