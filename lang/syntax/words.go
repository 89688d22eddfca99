package syntax

import "github.com/usql/usql/lang/diag"

// Words returns the text of each of a script's tokens: all of it but comments and spacing.
func Words(source *diag.Source) (words []string, err error) {
	s := &scanner{source: source}
	for {
		token, err := s.Next()
		if err != nil || token.EOF() {
			return words, err
		}
		words = append(words, token.Value)
	}
}

// WordsBefore counts the tokens before a place, which neither comments nor spacing change.
func WordsBefore(at diag.Span) (count int) {
	for s := (&scanner{source: at.Source}); ; count++ {
		if token, err := s.Next(); err != nil || token.EOF() || token.Pos.Offset >= at.Start {
			return count
		}
	}
}
