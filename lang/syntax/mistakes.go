package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/usql/usql/lang/diag"
)

// mistake is a place where the script does not go on as the parser wants.
type mistake struct {
	*parser
	want        string
	found, last *lexer.Token
}

// explain finds the likeliest cause. Most are habits from SQL.
func (m mistake) explain() *diag.Diagnostic {
	for _, cause := range []func() *diag.Diagnostic{
		m.otherDialect, m.trailingComma, m.trailingDot, m.keywordAsName, m.wrongCase, m.missingSemicolon,
		m.misplacedQuery, m.misspelling, m.missingWord,
	} {
		if err := cause(); err != nil {
			return err
		}
	}
	switch {
	case m.want == "":
		return m.plain().WithFix("remove it, or complete what comes before it")
	case m.want == aStatement:
		return m.plain().WithFix("a statement starts with @name =, DECLARE, OUTPUT or another upper-case keyword")
	case m.want == ";":
		return diag.Errorf(m.span(m.found), "unexpected %s", describe(m.found)).
			WithFix("end the statement before it with ; or put the clauses in their order")
	case m.last.Value == "":
		return m.plain().WithFix("start with %s", m.want)
	}
	return m.plain().WithFix("write %s after %s", m.want, describe(m.last))
}

func (m mistake) plain() *diag.Diagnostic {
	at := m.span(m.found)
	if m.found.EOF() && m.last.Value != "" {
		at = m.span(m.last)
	}
	if m.want == "" {
		return diag.Errorf(at, "unexpected %s", describe(m.found))
	}
	return diag.Errorf(at, "expected %s but found %s", m.want, describe(m.found))
}

func describe(t *lexer.Token) string {
	const longest = 40
	switch {
	case t.EOF():
		return "the end of the script"
	case t.Type == tokenPunct:
		return `"` + t.Value + `"`
	case t.Type == tokenTemplateRest:
		return `"` + t.Value[:1] + `"`
	case len(t.Value) > longest || lineLength(t.Value) < len(t.Value):
		return strings.ToValidUTF8(t.Value[:min(longest, lineLength(t.Value))], "") + "..."
	}
	return t.Value
}

// enclosingCall returns the name before the innermost ( that is still open.
func (m mistake) enclosingCall() *lexer.Token {
	for i := m.index() - 1; i > 0; i-- {
		if m.token(i).Value == "(" && m.closers[i] >= m.index() {
			return m.token(i - 1)
		}
	}
	return &lexer.Token{}
}

func (m mistake) otherDialect() *diag.Diagnostic {
	lacks := func(t *lexer.Token, what, fix string) *diag.Diagnostic {
		return diag.Errorf(m.span(t), "U-SQL has no %s", what).WithFix("%s", fix)
	}
	const fetch = "end the query with ORDER BY ... FETCH n ROWS"
	for _, back := range []int{1, 4} { // TOP n, TOP (n)
		if top := m.ahead(-back); m.want == "FROM" && strings.EqualFold(top.Value, "TOP") {
			return lacks(top, "TOP", fetch)
		}
	}
	found, call := strings.ToUpper(m.found.Value), m.enclosingCall()
	switch name := strings.ToUpper(call.Value); {
	case found == "LIMIT":
		return lacks(m.found, "LIMIT", fetch)
	case found == "AS" && (name == "CAST" || name == "TRY_CAST"):
		return lacks(call, name, "write a C# cast such as (int)x, or int.Parse(text) for a string")
	case m.found.Value == "SELECT" && (m.want == anExpression || m.want == "a comma or )"):
		return lacks(m.found, "subquery inside an expression", "name the query as a @rowset, and use JOIN, SEMIJOIN or ANTISEMIJOIN")
	case found == "WITH" && m.want == aStatement:
		return lacks(m.found, "WITH clause", "name each query in a statement of its own: @name = SELECT ...;")
	case m.found.Value == "NULL" && m.last.Value != "NOT":
		return lacks(m.found, "NULL outside IS NULL", "write null in lower case")
	case (found == "LEFT" || found == "RIGHT") && m.ahead(1).Value == "(":
		return lacks(m.found, found+" function", "use the string's Substring method")
	case found == "IF" && m.ahead(1).Value == "(" && m.want == anExpression:
		return lacks(m.found, "IF function", "write condition ? a : b")
	case m.found.Value == "RANGE" && call.Value == "OVER":
		return lacks(m.found, "RANGE frame", "use ROWS")
	case found == "NULLS" && m.ahead(1).Type == tokenIdent:
		return lacks(m.found, "NULLS FIRST or NULLS LAST", "nulls sort last; to put them first, sort by x != null before x")
	case m.found.Value == "," && m.ahead(1).Type == tokenVariable && (m.want == ";" || m.want == ")"):
		return lacks(m.found, "comma join", "write CROSS JOIN, or INNER JOIN ... ON")
	case m.found.Value == "USING" && m.ahead(1).Value == "(":
		return lacks(m.found, "JOIN ... USING", "write ON a.key == b.key")
	case found == "PRINT" && m.want == aStatement:
		return lacks(m.found, "PRINT", `use RAISE WARNING "text"; or OUTPUT`)
	case found == "WHILE" && m.want == aStatement:
		return lacks(m.found, "loops", "make a row for each step with CROSS APPLY EXPLODE(Enumerable.Range(0, n))")
	}
	return nil
}

func (m mistake) trailingComma() *diag.Diagnostic {
	ends := m.found.EOF() || m.found.Type == tokenPunct && strings.Contains(");]", m.found.Value) ||
		isReserved(m.found.Value) && m.ahead(1).Value != "," && m.ahead(1).Value != "FROM" && !isTypeKeyword(m.ahead(1).Value)
	if m.last.Value != "," || !ends {
		return nil
	}
	return diag.Errorf(m.span(m.last), "nothing follows this comma before %s", describe(m.found)).WithFix("remove the comma")
}

// trailingDot is for a keyword that was taken for a member's name, as in: SELECT name. FROM
func (m mistake) trailingDot() *diag.Diagnostic {
	dot := m.ahead(-2)
	if dot.Value != "." || !isReserved(m.last.Value) || end(dot) == m.last.Pos.Offset {
		return nil
	}
	return diag.Errorf(m.span(dot), "nothing follows this dot before %s", m.last.Value).WithFix("write a name after the dot, or remove it")
}

func (m mistake) keywordAsName() *diag.Diagnostic {
	next := m.ahead(1)
	if m.want == "" && (m.last.Value == "," || m.last.Value == "(") {
		m.want = aName // participle does not say so of a list whose items look ahead
	}
	usedAsName := m.want == aName || m.want == anExpression && m.found.Value != "case" &&
		(next.Value == "," || next.Value == "FROM" || next.Value == "AS" || next.Value == "==")
	if m.found.Type != tokenKeyword || !usedAsName || m.found.Value == "FROM" && next.Type == tokenVariable {
		return nil
	}
	return m.plain().WithFix("%s is a keyword; as a name, write it in brackets: [%[1]s]", m.found.Value)
}

func (m mistake) wrongCase() *diag.Diagnostic {
	for _, t := range []*lexer.Token{m.last, m.found} {
		upper := strings.ToUpper(t.Value)
		keyword := isReserved(upper) || t == m.found && (isContextual(upper) || upper == "PARTITION" || slices.Contains(strings.Fields(strings.ReplaceAll(m.want, ",", " ")), upper))
		// The word before may be a fine name or C# keyword. It is suspect if it was taken for an operand.
		suspect := t == m.found || t.Type == tokenIdent && m.ahead(-2).Value != "." && m.ahead(-2).Value != "AS" &&
			startsExpression(m.found) && m.found.Type != tokenPunct || t.Type == tokenIdent && m.found.Value == "*"
		if keyword && suspect && upper != t.Value && (t.Type == tokenIdent || t.Type == tokenKeyword) {
			return diag.Errorf(m.span(t), "keywords are upper case in U-SQL, so %s is not one", t.Value).WithFix("write %s", upper)
		}
	}
	return nil
}

func (m mistake) missingSemicolon() *diag.Diagnostic {
	startsLine := strings.ContainsAny(m.source.Text[end(m.last):m.found.Pos.Offset], "\r\n")
	follows := m.found.Type == tokenKeyword || startsLine || m.ahead(1).Value == "=" || m.found.Value == "}"
	if m.want != ";" || !follows || m.statementRule() == nil && m.atStatement() && m.found.Value != "}" {
		return nil
	}
	return diag.Errorf(m.span(m.last), "this statement does not end with a semicolon").WithFix("add ; after %s", describe(m.last))
}

func (m mistake) misplacedQuery() *diag.Diagnostic {
	switch word := m.found.Value; {
	case m.want == aStatement && startsQuery(word):
		return diag.Errorf(m.span(m.found), "a query cannot stand alone").
			WithFix("name it, as in @result = %s ...; and write it with OUTPUT @result TO ...", word)
	case m.want == aStatement && m.found.Type == tokenIdent && m.ahead(1).Value == "=":
		return m.plain().WithFix("a rowset's name starts with an at sign: @%s", word)
	case m.want == aVariable && m.found.Type == tokenIdent:
		return m.plain().WithFix("a variable's name starts with an at sign: @%s", word)
	case m.want == aQuery && m.last.Value == "=" && m.atExpression():
		return m.plain().WithFix("a single value is declared: DECLARE %s = ...;", m.ahead(-2).Value)
	case m.want == aRowset && m.found.Type == tokenString:
		return m.plain().WithFix("read a file with EXTRACT ... FROM %s USING Extractors.Csv()", describe(m.found))
	case m.want == aRowset && startsQuery(word):
		return m.plain().WithFix("put the query in parentheses, and name it: (%s ...) AS name", word)
	case (word == "FETCH" || word == "OFFSET") && (m.want == ";" || m.want == ")" || m.want == "USING"):
		return diag.Errorf(m.span(m.found), "%s is out of place", word).WithFix("write ORDER BY ... OFFSET n ROWS FETCH n ROWS, in this order")
	case (word == "UNION" || word == "INTERSECT" || word == "EXCEPT") && (m.want == ";" || m.want == ")"):
		return diag.Errorf(m.span(m.found), "%s is out of place", word).
			WithFix("ORDER BY goes after the last query; to order or limit only this one, put it in parentheses")
	}
	return nil
}

func (m mistake) misspelling() *diag.Diagnostic {
	keywords := strings.Fields("SELECT EXTRACT FROM WHERE GROUP HAVING ORDER OUTPUT USING DECLARE DISTINCT JOIN INNER " +
		"UNION FETCH OFFSET VALUES CREATE INSERT REFERENCE PARTITION BETWEEN DESC " + m.want)
	for _, t := range []*lexer.Token{m.found, m.last} {
		if t.Type != tokenIdent || len(t.Value) < 4 || isContextual(t.Value) || t.Value != strings.ToUpper(t.Value) {
			continue
		}
		if nearest := diag.Nearest(t.Value, keywords); nearest != t.Value && len(nearest) > 3 && nearest == strings.ToUpper(nearest) {
			return diag.Errorf(m.span(t), "%s is not a keyword", t.Value).WithFix("did you mean %s?", nearest)
		}
	}
	return nil
}

func (m mistake) missingWord() *diag.Diagnostic {
	name := m.found.Type == tokenIdent
	switch {
	case m.want == "FROM" && name:
		return m.plain().WithFix("write AS before %s if it is an alias, or a comma if it is the next column", describe(m.found))
	case m.want == "FROM" && (m.found.EOF() || m.found.Value == ";" || m.found.Value == ")"):
		return m.plain().WithFix("a query needs FROM; for a single row, write FROM (VALUES (1)) AS t(x)")
	case name && (m.want == ";" || m.want == ")") && (m.last.Type == tokenVariable || m.last.Value == ")"),
		name && (m.last.Type == tokenIdent || m.last.Type == tokenVariable) && slices.Contains([]string{"SET", "USING", "ON", "WHERE"}, m.ahead(1).Value):
		return diag.Errorf(m.span(m.found), "unexpected %s", describe(m.found)).WithFix("an alias needs AS: write AS %s", describe(m.found))
	case m.want == "USING":
		return m.plain().WithFix("name the format, as in USING Extractors.Csv() or USING Outputters.Csv()")
	case m.want == "= or "+aType:
		return diag.Errorf(m.span(m.last), "the column %s has no type", describe(m.last)).WithFix("write one after it, as in %s string", describe(m.last))
	case m.want == "=" && m.found.Value == ";":
		return m.plain().WithFix("a variable gets its value where it is declared: DECLARE @name int = 1;")
	case m.want == aName && (m.found.Type == tokenString || m.found.Type == tokenChar):
		return m.plain().WithFix("quote a name with brackets: [%s]", strings.Trim(describe(m.found), `"'@`))
	case m.want == "FROM" && m.found.Value == "(":
		return m.plain().WithFix("columns have C# types, such as string, int, decimal and DateTime, with no size")
	}
	return nil
}
