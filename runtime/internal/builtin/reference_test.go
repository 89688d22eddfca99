package builtin

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
)

var rewriteReference = flag.Bool("update", false, "rewrite docs/functions.md")

func TestFunctionReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/functions.md"
	want := functionReference()
	if *rewriteReference {
		if err := os.WriteFile(path, []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v); run go test ./runtime/internal/builtin -run Reference -update", path, err)
	}
}

func functionReference() string {
	var index []string
	var body strings.Builder
	names := slices.SortedFunc(slices.Values(Library().TypeNames()), func(a, b string) int {
		return strings.Compare(types.SimpleName(a), types.SimpleName(b))
	})
	for _, name := range names {
		simple := types.SimpleName(name)
		index = append(index, fmt.Sprintf("[%s](#%s)", simple, strings.ToLower(simple)))
		fmt.Fprintf(&body, "\n## %s\n\n`%s`\n", simple, Library().byName[name].declaration)
		for i, e := range Library().Entries(name) {
			if i == 0 {
				body.WriteString("\n| Member | Example | Result |\n| --- | --- | --- |\n")
			}
			fmt.Fprintf(&body, "| %s | %s | %s |\n", codeCell(e.Signature), codeCell(e.Example.Code), codeCell(e.Example.Result))
		}
	}
	return "# Function reference\n\nThe .NET types and members that [expressions](expressions.md) can use. " +
		"This page is generated from the library, and the tests run each example.\n\n" + strings.Join(index, ", ") + "\n" + body.String()
}

func codeCell(code string) string {
	if code = strings.ReplaceAll(code, "|", `\|`); strings.Contains(code, "`") {
		return "`` " + code + " ``"
	}
	return "`" + code + "`"
}
