package csharptest

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/usql/usql/internal/need"
	"github.com/usql/usql/lang/types"
)

func requireMono(t *testing.T) {
	need.Programs(t, "csc", "mono")
}

// askMono gives each expression's result on each row, or nil if it is not valid C#.
func askMono(t *testing.T, codes []string, input table) [][]string {
	exe, refused := compileOracle(t, codes, input)
	mono := exec.CommandContext(t.Context(), "mono", exe)
	mono.Env, mono.Stderr = append(os.Environ(), "TZ=UTC"), os.Stderr
	out, err := mono.Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(out), "\n")
	for i, line := range lines {
		if name, bits, ok := strings.Cut(line, " bits "); ok && !strings.Contains(name, " ") {
			n, _ := strconv.ParseInt(bits, 10, 64)
			lines[i] = name + " " + show(types.Double, math.Float64frombits(uint64(n)))
		}
	}
	answers := make([][]string, len(codes))
	for i := range codes {
		if !refused[i] {
			answers[i], lines = lines[:len(input.rows)], lines[len(input.rows):]
		}
	}
	return answers
}

// compileOracle builds a program of those expressions that the compiler takes.
func compileOracle(t *testing.T, codes []string, input table) (exe string, refused map[int]bool) {
	folder, refused := t.TempDir(), map[int]bool{}
	source, exe := filepath.Join(folder, "questions.cs"), filepath.Join(folder, "oracle.exe")
	errorLine := regexp.MustCompile(`questions\.cs\((\d+),\d+\): error`)
	for {
		if err := os.WriteFile(source, []byte(oracleSource(codes, refused, input)), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(t.Context(), "csc", "-nologo", "-warn:0", "-out:"+exe, "testdata/oracle.cs", source).CombinedOutput()
		if err == nil {
			return exe, refused
		}
		before := len(refused)
		for _, match := range errorLine.FindAllStringSubmatch(string(out), -1) {
			line, _ := strconv.Atoi(match[1])
			refused[line-2] = true
		}
		if len(refused) == before {
			t.Fatalf("%v\n%s", err, out)
		}
	}
}

// oracleSource has the expressions one a line, from line 2.
func oracleSource(codes []string, refused map[int]bool, input table) string {
	var source, calls strings.Builder
	for _, namespace := range []string{
		"", ".Collections.Generic", ".Globalization", ".IO", ".Linq", ".Net", ".Security.Cryptography", ".Text", ".Text.RegularExpressions",
	} {
		fmt.Fprintf(&source, "using System%s; ", namespace)
	}
	source.WriteString("using Rx = System.Text.RegularExpressions; using Text = System.String; static partial class Oracle {\n")
	for i, code := range codes {
		if !refused[i] {
			fmt.Fprintf(&source, "static void Ask%d() => Ask(() => %s);", i, code)
			fmt.Fprintf(&calls, "Ask%d(); ", i)
		}
		source.WriteString("\n")
	}
	fmt.Fprintf(&source, "static void Run() { %s}\n", &calls)
	for _, column := range input.columns {
		fmt.Fprintf(&source, "static %s %s;\n", column.Type, column.Name)
	}
	source.WriteString("static Action[] Rows = {\n")
	for _, row := range input.rows {
		source.WriteString("() => { ")
		for i, column := range input.columns {
			fmt.Fprintf(&source, "%s = %s; ", column.Name, literal(column.Type, row[i]))
		}
		source.WriteString("},\n")
	}
	return source.String() + "};\n}\n"
}
