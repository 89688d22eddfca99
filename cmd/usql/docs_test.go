//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/usql/usql/runtime/engine"
)

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

func manual() []string {
	return append(must(filepath.Glob("../../docs/*.md")), "../../README.md", "../../CHANGELOG.md")
}

func readText(path string) string { return string(must(os.ReadFile(path))) }

// TestGettingStarted follows the page as a reader would. In a transcript, ... stands for any lines.
func TestGettingStarted(t *testing.T) {
	page, folder := readText("../../docs/getting-started.md"), t.TempDir()
	blocks := codeBlock.FindAllStringSubmatchIndex(page, -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, at := range blocks {
		before, text := page[:at[0]], page[at[4]:at[5]]
		if name := regexp.MustCompile("Save this as `(.*)`:\\s*$").FindStringSubmatch(before); name != nil {
			check(os.WriteFile(filepath.Join(folder, name[1]), []byte(text), 0o666))
			continue
		}
		for _, step := range strings.Split("\n"+strings.TrimSpace(text), "\n$ ")[1:] {
			line, want, _ := strings.Cut(step, "\n")
			got := strings.TrimSpace(strings.ReplaceAll(follow(t, &folder, strings.Fields(line)), "\r", ""))
			if pattern := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*"); !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(got) {
				t.Errorf("%s prints\n%s\nand the page has\n%s", line, got, want)
			}
		}
	}
}

func follow(t *testing.T, folder *string, words []string) (output string) {
	switch words[0] {
	case "cd":
		*folder = filepath.Join(*folder, words[1])
		return ""
	case "cat":
		return readText(filepath.Join(*folder, words[1]))
	}
	command := exec.CommandContext(t.Context(), must(os.Executable()))
	command.Args, command.Dir = words, *folder
	printed, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, printed)
	}
	return string(printed)
}

func TestScriptsInTheManualParse(t *testing.T) {
	for _, path := range manual() {
		for _, block := range codeBlock.FindAllStringSubmatch(readText(path), -1) {
			if block[1] != "sql" {
				continue
			}
			if err := engine.CheckSyntax(t.Context(), engine.Script{Name: path, Text: []byte(block[2])}); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link, code := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]*))?\)`), regexp.MustCompile("`[^`\n]*`")
	for _, path := range manual() {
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
