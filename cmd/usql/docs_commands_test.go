//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// usqlIn runs the program in a folder, and returns all that it prints.
func usqlIn(t *testing.T, folder, input string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	command.Args[0], command.Dir, command.Stdin = "usql", folder, strings.NewReader(input)
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	printed, err := command.CombinedOutput()
	return string(printed), err
}

// usage is what a command's --help lists.
type usage struct {
	flags, aliases []string
	commands       map[string]*usage
}

func readUsage(t *testing.T, words ...string) *usage {
	help := must(usqlIn(t, "", "", append(words, "--help")...))
	u := &usage{commands: map[string]*usage{}}
	_, flags, _ := strings.Cut(help, "\nFlags:\n")
	for _, line := range regexp.MustCompile(`(?m)^ +(-\w, )?--[\w-]+`).FindAllString(flags, -1) {
		u.flags = append(u.flags, strings.Fields(strings.ReplaceAll(line, ",", ""))...)
	}
	if list := regexp.MustCompile(`Available Commands:\n((?:  .*\n)+)`).FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			name := strings.Fields(line)[0]
			command := readUsage(t, append(slices.Clone(words), name)...)
			for _, name := range append(command.aliases, name) {
				u.commands[name] = command
			}
		}
	}
	if aliases := regexp.MustCompile(`Aliases:\n  (.*)`).FindStringSubmatch(help); aliases != nil {
		u.aliases = strings.Split(aliases[1], ", ")
	}
	return u
}

func (u *usage) allFlags() []string {
	flags := slices.Clone(u.flags)
	for name, command := range u.commands {
		if name != "completion" { // which cobra provides, and its --help explains
			flags = append(flags, command.allFlags()...)
		}
	}
	return flags
}

// unknown returns the first word of a command line that should be a command or a flag, and is not.
func (u *usage) unknown(words []string) string {
	if len(words) > 0 && len(u.commands) > 0 && regexp.MustCompile(`^[a-z]+$`).MatchString(words[0]) {
		if command := u.commands[words[0]]; command != nil {
			return command.unknown(words[1:])
		}
		return words[0]
	}
	for _, word := range words {
		if word == "--" {
			break
		}
		if flag := regexp.MustCompile(`^\[?(--?[a-z][\w-]*)`).FindStringSubmatch(word); flag != nil && !slices.Contains(u.flags, flag[1]) {
			return flag[1]
		}
	}
	return ""
}

// commandLines finds the arguments of usql in a page's blocks, indented lines and spans of code.
func commandLines(page string) (lines [][]string) {
	page = strings.ReplaceAll(page, "\\\n", " ")
	code := regexp.MustCompile("(?m)^    .*|`[^`]*`").FindAllString(codeBlock.ReplaceAllString(page, ""), -1)
	for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
		if block[1] == "sh" || strings.HasPrefix(block[2], "$ ") {
			code = append(code, strings.Split(block[2], "\n")...)
		}
	}
	call := regexp.MustCompile(`(?:^\s*|\$ |\$\(|[&|] |; do |go run \./cmd/)usql ([^&|;#)]*)`)
	for _, text := range code {
		for _, found := range call.FindAllStringSubmatch(strings.Trim(text, "`"), -1) {
			lines = append(lines, strings.Fields(found[1]))
		}
	}
	return lines
}

func TestTheManualsCommandsAndFlagsAreTheProgramsOwn(t *testing.T) {
	t.Parallel()
	program, whole := readUsage(t), ""
	for _, path := range manual() {
		page := readText(path)
		for _, words := range commandLines(page) {
			if word := program.unknown(words); word != "" {
				t.Errorf("%s has usql %s, but there is no %s", path, strings.Join(words, " "), word)
			}
		}
		whole += page
	}
	if n := len(commandLines(whole)); n < 100 {
		t.Errorf("found only %d command lines", n)
	}
	flags := program.allFlags()
	for _, flag := range slices.Compact(slices.Sorted(slices.Values(flags))) {
		if strings.HasPrefix(flag, "--") && !regexp.MustCompile(flag+`[^\w-]`).MatchString(whole) {
			t.Errorf("the manual does not mention %s", flag)
		}
	}
	for _, found := range regexp.MustCompile("\\| `(--[\\w-]+)").FindAllStringSubmatch(whole, -1) {
		if !slices.Contains(flags, found[1]) {
			t.Errorf("a table of the manual has %s, which no command takes", found[1])
		}
	}
}
