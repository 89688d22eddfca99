// Usql runs U-SQL scripts. See docs/command-line.md.
package main

import (
	"os"

	"github.com/usql/usql/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
