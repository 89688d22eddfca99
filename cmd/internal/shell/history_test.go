package shell

import (
	"fmt"
	"strings"
	"testing"
)

func TestHistoryKeepsTheLatestInputs(t *testing.T) {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(variable, t.TempDir())
	}
	history, err := openHistory()
	write := func(input string) {
		if err == nil {
			_, err = history.Write(input)
		}
	}
	write(strings.Repeat("pasted ", 20_000))
	for i := range maxHistory + 5 {
		write(fmt.Sprint(i))
	}
	if err == nil {
		history, err = openHistory()
	}
	if err != nil {
		t.Fatal(err)
	}
	if oldest, _ := history.GetLine(0); oldest != "5" || history.Len() != maxHistory {
		t.Errorf("it has %d inputs, from %q", history.Len(), oldest)
	}
}
