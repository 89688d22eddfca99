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
