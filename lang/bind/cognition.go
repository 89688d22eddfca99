package bind

import (
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// isCognition reports whether an assembly is one of Data Lake Analytics' cognitive extensions.
func isCognition(assembly string) bool {
	return slices.Contains([]string{
		"ImageCommon", "ImageEmotion", "ImageOcr", "ImageTagging", "FaceSdk", "TextCommon", "TextKeyPhrase", "TextSentiment",
	}, assembly)
}

// namesCognition reports whether a USING names one of their operators.
func namesCognition(written string) bool {
	return strings.HasPrefix(written, "Cognition.Text.") || strings.HasPrefix(written, "Cognition.Vision.")
}

func unsupportedCognition(what, name string, at diag.Span) error {
	return &diag.Lack{Need: diag.NeedService, Name: name, Err: diag.Errorf(at, "%s is not supported: the Cognition extensions ran Microsoft's own models", what).
		WithFix("run a model of your choice in an Extension.Python.Reducer, or in your own C#")}
}
