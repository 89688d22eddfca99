package syntax

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/usql/usql/lang/diag"
)

// IsNotebook reports whether a file's name is that of a Jupyter notebook.
func IsNotebook(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".ipynb") }

// notebook is the part of Jupyter's format 4 that running needs.
type notebook struct {
	Format   int `json:"nbformat"`
	Metadata struct {
		Kernel struct {
			Language string `json:"language"`
		} `json:"kernelspec"`
		Info struct {
			Name string `json:"name"`
		} `json:"language_info"`
	} `json:"metadata"`
	Cells []struct {
		Type   string   `json:"cell_type"`
		Source cellText `json:"source"`
	} `json:"cells"`
}

// language is "" if the notebook does not say. VS Code may save no kernel.
func (n notebook) language() string {
	return strings.Replace(strings.ToLower(cmp.Or(n.Metadata.Kernel.Language, n.Metadata.Info.Name)), "u-sql", "usql", 1)
}

// IsUSQLNotebook reports whether a file is a notebook that says it is in U-SQL.
func IsUSQLNotebook(file *diag.Source) bool {
	n, err := readNotebook(file)
	return err == nil && n.language() != ""
}

// cellText is saved as a string or as a list of lines.
type cellText string

// UnmarshalJSON takes either form.
func (t *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = cellText(strings.Join(lines, ""))
	return nil
}

func readNotebook(file *diag.Source) (n notebook, _ error) {
	place := diag.Place{File: file.Name}
	if err := json.Unmarshal([]byte(file.Text), &n); err != nil {
		return n, diag.DataErrorf(place, "this is not a notebook: %v", err).WithFix("save it again from Jupyter, or name a script .usql")
	}
	if n.Format != 4 {
		return n, diag.DataErrorf(place, "this is not a notebook of format 4").WithFix("save it again from Jupyter")
	}
	if language := n.language(); language != "" && language != "usql" {
		return n, diag.DataErrorf(place, "the notebook's language is %s", diag.Quote(language)).WithFix("choose the U-SQL kernel for it, and save it")
	}
	return n, nil
}

// ParseNotebook parses the code cells of a notebook's file as one script, and
// returns the first mistake of each. Cells of every kind are counted, from 1.
func ParseNotebook(file *diag.Source) (*Script, error) {
	n, err := readNotebook(file)
	if err != nil {
		return nil, err
	}
	script := &Script{Source: &diag.Source{Name: file.Name}}
	var code []string
	var mistakes []error
	for i, cell := range n.Cells {
		if cell.Type != "code" {
			continue
		}
		parsed, err := ParseCell(&diag.Source{Name: fmt.Sprintf("%s (cell %d)", file.Name, i+1), Text: string(cell.Source)})
		if err != nil {
			mistakes = append(mistakes, err)
			continue
		}
		script.Cells, script.Statements = append(script.Cells, parsed.Statements), append(script.Statements, parsed.Statements...)
		code = append(code, parsed.Source.Text)
	}
	script.Source.Text = strings.Join(code, "\n")
	return script, errors.Join(mistakes[:min(len(mistakes), MaxMistakes)]...)
}

// StripNotebook returns a notebook's file with only its code, since outputs may hold data.
func StripNotebook(file *diag.Source) (string, error) {
	n, err := readNotebook(file)
	if err != nil {
		return "", err
	}
	for i := range n.Cells {
		if n.Cells[i].Type != "code" {
			n.Cells[i].Source = ""
		}
	}
	text, err := json.MarshalIndent(n, "", " ")
	return string(text), err
}
