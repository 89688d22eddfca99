package dataframe

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/child"
	"github.com/usql/usql/runtime/operator"
)

var (
	//go:embed host.py
	pythonHost string
	//go:embed host.R
	rHost string
)

func python() *language {
	return &language{
		name: "Python", inline: "pyScript", options: []types.Param{{Name: "pyVersion", Type: types.String}},
		programs: []string{"python3", "python"}, variable: "USQL_PYTHON", install: "Python 3 with pandas",
		settings: func(*operator.Call) (map[string]string, error) { return nil, nil },
		command: func(program, _ string) (child.Command, error) {
			// A fixed seed keeps the order of a set of strings the same from run to run.
			return child.Command{Path: program, Args: []string{"-u", "-c", pythonHost}, Env: []string{"PYTHONHASHSEED=0"}}, nil
		},
	}
}

func r() *language {
	return &language{
		name: "R", inline: "command", options: []types.Param{{Name: "rReturnType", Type: types.String}, {Name: "stringsAsFactors", Type: types.Bool}},
		programs: []string{"Rscript"}, variable: "USQL_RSCRIPT", install: "R",
		settings: rSettings, command: rCommand,
	}
}

func rSettings(call *operator.Call) (map[string]string, error) {
	printed := slices.EqualFunc(settable(call), []format.Column{{Name: "RowId", Type: types.Int}, {Name: "ROutput", Type: types.String}},
		func(a, b format.Column) bool { return a.Name == b.Name && a.Type.Plain() == b.Type })
	switch returns := format.Arg(call.Options, "rReturnType", ""); strings.ToLower(returns) {
	case "":
	case "dataframe":
		printed = false
	case "charactermatrix":
		if !printed {
			return nil, refuse("a charactermatrix gives the lines that R prints, in two columns").
				WithFix("write PRODUCE RowId int, ROutput string, with any READONLY columns")
		}
	default:
		return nil, refuse("there is no rReturnType %s", diag.Quote(returns)).WithFix(`write "dataframe" or "charactermatrix"`)
	}
	return map[string]string{"printed": strconv.FormatBool(printed), "factors": strconv.FormatBool(format.Arg(call.Options, "stringsAsFactors", false))}, nil
}

// rCommand has a shell move the two pipes aside, since R can neither do that nor write bytes to its standard output.
func rCommand(program, folder string) (child.Command, error) {
	if runtime.GOOS == "windows" {
		return child.Command{}, errors.New("operators in R do not run on Windows\n  fix: run the script in WSL, or on Linux or macOS")
	}
	host := filepath.Join(folder, "host.R")
	return child.Command{Path: "/bin/sh", Args: []string{"-c", `exec "$0" "$1" 3<&0 4>&1 </dev/null >&2`, program, host}, Env: []string{"TMPDIR=" + folder}},
		os.WriteFile(host, []byte(rHost), 0o600)
}
