package syntax

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// The parser is its own oracle here: what may come next is what it does not refuse.

// maxTrialBytes bounds the text that is parsed to answer one question.
const maxTrialBytes = 4 << 20

// trials parses variants of a statement, until its budget is spent.
type trials struct{ spent int }

// refusal returns the first token that the parser refuses in text, which is
// the empty one at its end if it takes all. Whole is set if nothing is missing.
func (t *trials) refusal(text string) (refused diag.Span, whole bool) {
	const overhead = 200
	if t.spent += len(text) + overhead; t.exhausted() {
		return refused, false
	}
	s := newLenientScanner(&diag.Source{Text: text})
	err := parseFrom(s.scanner, s, func(p *parser) {
		if p.script(); p.err == nil {
			p.failedAt = p.index()
		}
		refused = p.span(p.token(p.failedAt))
	})
	return refused, err == nil && s.faults == nil
}

func (t *trials) exhausted() bool { return t.spent > maxTrialBytes }

func (t *trials) takes(text string) bool {
	refused, _ := t.refusal(text)
	return refused.Start == len(text)
}

// bridge returns the words to add to start so that it is done.
func (t *trials) bridge(start string, fillers []string, done func(string) bool) (added string, ok bool) {
	const mostWords = 24
	for range mostWords {
		if done(start + added) {
			return added, true
		}
		i := slices.IndexFunc(fillers, func(filler string) bool { return t.takes(start + added + " " + filler) })
		if i < 0 {
			break
		}
		added += " " + fillers[i]
	}
	return "", false
}

// join returns the words that let token follow start.
func (t *trials) join(start, token string) (added string, ok bool) {
	fits := func(text string) bool { return t.takes(text + " " + token) }
	if fits(start + " ,") {
		return " ,", true
	}
	return t.bridge(start, strings.Fields(") ] } END x WHEN THEN : AS"), fits)
}

// Mend makes an unfinished statement parse, by adding the words that it lacks
// and dropping those that fit nowhere. It keeps the token that starts at
// offset, and returns where that is in the result. If that token cannot stand
// where it is, ok is false and only the text before it is mended.
func Mend(text string, offset int) (mended string, moved int, ok bool) {
	t := &trials{}
	for {
		refused, _ := t.refusal(text)
		switch {
		case t.exhausted(), refused.Start <= offset && offset < refused.End:
			return text, offset, false
		case refused.Start == len(text):
			fillers := strings.Fields("END ) ] } FROM USING x TO PRODUCE WHEN THEN : ; BY JOIN BEGIN AS ON = @x AND (")
			ending, ok := t.bridge(text+"\n", fillers, func(text string) bool { _, whole := t.refusal(text); return whole })
			return text + "\n" + ending + ";", offset, ok
		}
		before, rest := text[:refused.Start], text[refused.End:]
		if added, joined := t.join(before, refused.Text()); joined && added != "" {
			before += added + " " + refused.Text()
		} else {
			before += " "
		}
		if refused.Start < offset {
			offset += len(before) - refused.End
		}
		text = before + rest
	}
}

// CanFollow reports whether a word can come after the start of a statement.
func CanFollow(start, word string) bool { return new(trials).takes(start + " " + word) }

// keywords lists the words and phrases that are worth offering.
const keywords = `ADD,ALL,ALTER TABLE,AND,ANTISEMIJOIN,APPLY,AS,ASC,ASSEMBLY,BEGIN,BETWEEN,BY,CASE,CLUSTERED,COLUMN,COMBINE,CONST,
CREATE,CROSS APPLY,CROSS JOIN,CURRENT ROW,DATA SOURCE,DATABASE,DECLARE,DELETE,DEPLOY RESOURCE,DESC,DISTINCT,DISTRIBUTED BY,DROP,ELSE,
ELSEIF,END,ERROR,ESCAPE,EXCEPT,EXISTS,EXPLODE,EXPORT,EXTERNAL,EXTRACT,FETCH,FIRST,FOLLOWING,FOR,FROM,FULL OUTER JOIN,FUNCTION,GROUP BY,
HASH,HAVING,IF,IF EXISTS,IF NOT EXISTS,IMPORT PACKAGE,IN,INDEX,INNER JOIN,INSERT INTO,INTERSECT,INTO,IS NOT NULL,IS NULL,JOIN,LEFT OUTER JOIN,
LIKE,LOCATION,MATCHED,MERGE INTO,NOT,NULL,OFFSET,ON,ONLY,OR,ORDER BY,OUTER APPLY,OUTER UNION,OUTPUT,OVER,PACKAGE,PARTITION,PARTITION BY,
PARTITIONED BY,PIVOT,PRECEDING,PRESORT,PROCEDURE,PROCESS,PRODUCE,RAISE,RANGE,READONLY,REDUCE,REFERENCE ASSEMBLY,RENAME TABLE,REQUIRED,
RETURN,RETURNS,RIGHT OUTER JOIN,ROUND ROBIN,ROWS,SAMPLE,SCHEMA,SELECT,SEMIJOIN,SET,SORTED BY,STATISTICS,TABLE,THEN,TO,TRUNCATE TABLE,TYPE,
UNBOUNDED,UNIFORM,UNION,UNION ALL,UNPIVOT,UPDATE,USE DATABASE,USE SCHEMA,USING,VALUES,VIEW,WARNING,WHEN,WHERE,WITH,WITHIN GROUP,
false,new,null,true`

// Keywords returns the keywords that can follow the start of a statement, and
// that begin with prefix in any letter case.
func Keywords(start, prefix string) (fitting []string) {
	if strings.HasSuffix(strings.TrimSpace(start), ".") {
		return nil // after a dot, every word is a name
	}
	t := &trials{}
	takesName := t.takes(start + " x")
	for keyword := range strings.SplitSeq(strings.ReplaceAll(keywords, "\n", ""), ",") {
		if !strings.HasPrefix(strings.ToLower(keyword), strings.ToLower(prefix)) || !t.takes(start+" "+keyword) {
			continue
		}
		if strings.HasSuffix(keyword, " EXISTS") && !takesName {
			continue // it would be an IF statement's condition
		}
		// Any word that is not reserved fits where a name does. It counts if the parser treats it otherwise.
		first, rest, _ := strings.Cut(keyword, " ")
		differs := func(next string) bool { return t.takes(start+" "+keyword+next) != t.takes(start+" x "+rest+next) }
		if !takesName || Quote(first) != first || differs("") || differs(" x") || differs(" @x") {
			fitting = append(fitting, keyword)
		}
	}
	return fitting
}
