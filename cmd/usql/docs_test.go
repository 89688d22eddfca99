//go:build unix

// The tests of the manual. docs/contributing.md says what they hold each kind of example to.

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/cmd/internal/config"
)

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func manual() []string {
	return append(must(filepath.Glob("../../docs/*.md")), "../../README.md")
}

func readText(path string) string { return string(must(os.ReadFile(path))) }

// example is a fenced block of a page.
type example struct {
	language, text string
	file           string // that the page tells its reader to save it as
}

func examples(path string) (found []example) {
	page, saveAs := readText(path), regexp.MustCompile("Save this as `([^`]*)`:\\s*$")
	for _, at := range codeBlock.FindAllStringSubmatchIndex(page, -1) {
		block := example{language: page[at[2]:at[3]], text: page[at[4]:at[5]]}
		if name := saveAs.FindStringSubmatch(page[:at[0]]); name != nil {
			block.file = name[1]
		}
		found = append(found, block)
	}
	return found
}

func TestTheManualsSettingsLoad(t *testing.T) {
	for _, path := range manual() {
		for _, block := range examples(path) {
			if block.language != "toml" {
				continue
			}
			for _, variable := range regexp.MustCompile(`\$\{(\w+)\}`).FindAllStringSubmatch(block.text, -1) {
				t.Setenv(variable[1], "value")
			}
			file := filepath.Join(t.TempDir(), config.Name)
			check(os.WriteFile(file, []byte(block.text), 0o666))
			if _, err := config.Read(file); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestTheManualsGoIsThatOfExamples(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	var compiled string
	for _, file := range must(filepath.Glob("../../*/*/example*_test.go")) {
		compiled += squeeze(readText(file))
	}
	for _, path := range manual() {
		for _, block := range examples(path) {
			if block.language == "go" && !strings.Contains(compiled, squeeze(block.text)) {
				t.Errorf("%s has Go that is in no example*_test.go:\n%s", path, block.text)
			}
		}
	}
}

func TestTheManualsMapHasEveryPage(t *testing.T) {
	readme := readText("../../README.md")
	for _, path := range must(filepath.Glob("../../docs/*.md")) {
		if !strings.Contains(readme, "](docs/"+filepath.Base(path)+")") {
			t.Errorf("README.md has no link to %s", path)
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link, code := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]*))?\)`), regexp.MustCompile("`[^`\n]*`")
	for _, path := range append(manual(), "../../CHANGELOG.md", "../../testdata/bench/README.md") {
		prose := code.ReplaceAllString(codeBlock.ReplaceAllString(readText(path), ""), "")
		for _, found := range link.FindAllStringSubmatch(prose, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchors(target), found[2]) {
				t.Errorf("%s has a broken link: %s", path, found[0])
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(path string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w\- ]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(readText(path), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
