package value

import (
	"slices"
	"testing"
)

func TestParseComposite(t *testing.T) {
	for format, want := range map[string][]CompositeItem{
		"":               nil,
		"a{{b}}":         {{"a{b}", -1, 0, ""}},
		"x{1 , -8 :N2}y": {{"x", 1, -8, "N2"}, {"y", -1, 0, ""}},
		"{{{0}}}":        {{"{", 0, 0, ""}, {"}", -1, 0, ""}},
		"{0:D}}}":        {{"", 0, 0, "D}"}},
	} {
		if got, err := ParseComposite(format); err != nil || !slices.Equal(got, want) {
			t.Errorf("ParseComposite(%q) = %v, %v", format, got, err)
		}
	}
	for _, format := range []string{"{", "}", "{}", "{ 0}", "{0", "{0,}", "{0:{}", "{name}", "{0,10000000}"} {
		if _, err := ParseComposite(format); err == nil {
			t.Errorf("ParseComposite(%q) has no error", format)
		}
	}
}
