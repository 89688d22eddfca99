package syntax

import (
	"io"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// A token's Value is its text exactly as written, and of its Pos only Offset
// is set. So no literal or [quoted name] ever equals a keyword.
const (
	tokenIdent    lexer.TokenType = iota + 1 // also words that are keywords only in their place
	tokenKeyword                             // a reserved word of U-SQL or C#
	tokenVariable                            // @name or @@name
	tokenNumber
	tokenChar
	tokenString
	tokenTemplate     // $"text{ or a whole $"text"
	tokenTemplateRest // [:format]}text{ or [:format]}text"
	tokenPunct
)

// symbols tells participle the token types that the grammar's tags name.
type symbols struct{}

func (symbols) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Ident": tokenIdent, "Variable": tokenVariable, "Number": tokenNumber,
	}
}

func (symbols) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	source, err := Decode(name, data)
	return &scanner{source: source}, err
}

func end(t *lexer.Token) int { return t.Pos.Offset + len(t.Value) }

// identName removes the brackets from a [quoted name].
func identName(text string) string {
	if text[0] != '[' {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], "]]", "]")
}

// isReserved reports whether word is a U-SQL keyword that cannot be a name.
func isReserved(word string) bool {
	switch word {
	case "ALL", "AND", "ANTISEMIJOIN", "APPLY", "AS", "ASC", "BEGIN", "BETWEEN", "BY", "CASE", "COMBINE",
		"CREATE", "CROSS", "DECLARE", "DEFAULT", "DESC", "DISTINCT", "DROP", "ELSE", "ELSEIF", "END", "EXCEPT",
		"EXTRACT", "FETCH", "FROM", "FULL", "GROUP", "HAVING", "IF", "IN", "INNER", "INSERT", "INTERSECT",
		"INTO", "IS", "JOIN", "LEFT", "LIKE", "NOT", "NULL", "OFFSET", "ON", "OR", "ORDER", "OUTER", "OUTPUT",
		"OVER", "PIVOT", "PRESORT", "PROCESS", "PRODUCE", "READONLY", "REDUCE", "REQUIRED", "RIGHT", "SELECT",
		"SEMIJOIN", "SET", "SORTED", "THEN", "TO", "UNION", "UNPIVOT", "USING", "VALUES", "WHEN", "WHERE", "WITH":
		return true
	}
	return false
}

// isContextual reports whether word is a U-SQL keyword that can also be a
// name, and that a name may follow or that may follow an expression.
func isContextual(word string) bool {
	switch word {
	case "ALTER", "ASSEMBLY", "COLUMN", "DATABASE", "DELETE", "DEPLOY", "ESCAPE", "EXISTS", "EXPIRATION", "EXPORT",
		"EXTERNAL", "FOLLOWING", "FOR", "FUNCTION", "IMPORT", "INDEX", "MERGE", "OPTION", "PACKAGE", "PRECEDING",
		"PROCEDURE", "RAISE", "REFERENCE", "ROW", "ROWS", "SAMPLE", "SCHEMA", "SOURCE", "STATISTICS", "TABLE",
		"TRUNCATE", "TYPE", "UPDATE", "USE", "VIEW":
		return true
	}
	return false
}

func isTypeKeyword(word string) bool {
	switch word {
	case "bool", "byte", "char", "decimal", "double", "float", "int", "long", "object", "sbyte", "short",
		"string", "uint", "ulong", "ushort":
		return true
	}
	return false
}

func isCSharpKeyword(word string) bool {
	switch word {
	case "abstract", "as", "base", "break", "case", "catch", "checked", "class", "const", "continue", "default",
		"delegate", "do", "else", "enum", "event", "explicit", "extern", "false", "finally", "fixed", "for",
		"foreach", "goto", "if", "implicit", "in", "interface", "internal", "is", "lock", "namespace", "new",
		"null", "operator", "out", "override", "params", "private", "protected", "public", "readonly", "ref",
		"return", "sealed", "sizeof", "stackalloc", "static", "struct", "switch", "this", "throw", "true", "try",
		"typeof", "unchecked", "unsafe", "using", "virtual", "void", "volatile", "while":
		return true
	}
	return isTypeKeyword(word)
}

// isLinqWord reports whether word is a keyword inside a LINQ query.
func isLinqWord(word string) bool {
	switch word {
	case "from", "let", "where", "join", "on", "equals", "into", "orderby", "ascending", "descending",
		"select", "group", "by":
		return true
	}
	return false
}
