package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/usql/usql/cmd/internal/assist"
	"github.com/usql/usql/cmd/internal/config"
	"github.com/usql/usql/cmd/internal/msbuild"
	"github.com/usql/usql/lang/bind"
	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/layout"
)

// features has the requests about a document, by method.
func features() map[string]func(s *Server, ctx context.Context, d *document, offset int) (any, error) {
	return map[string]func(*Server, context.Context, *document, int) (any, error){
		"textDocument/completion": (*Server).complete,
		"textDocument/hover":      (*Server).hover,
		"textDocument/definition": (*Server).definition,
		"textDocument/formatting": (*Server).format,
	}
}

// script puts a document in its project. It is usable even if usql.toml is not, which the error tells.
func (s *Server) script(d *document) (assist.Script, error) {
	script, path := assist.Script{Name: d.Name, Text: d.Text, Options: s.Options}, pathOf(d.uri)
	folder := s.workspaceOf(path)
	nearest := folder
	if path != "" {
		_, err := os.Stat(path + ".cs")
		script.HasCodeBehind, nearest = err == nil || msbuild.CodeBehind(path) != "", filepath.Dir(path)
	}
	settings, err := config.FindStorage(nearest)
	if err != nil {
		script.Storage.DataRoot = os.DevNull // no folder, so no file or table is called missing
		return script, err
	}
	if settings.Path != "" {
		folder = filepath.Dir(settings.Path)
	}
	script.Storage = settings.Storage()
	script.Storage.DataRoot = cmp.Or(settings.DataRoot, folder)
	return script, nil
}

// workspaceOf gives the folder in which the user most likely runs a script.
func (s *Server) workspaceOf(path string) string {
	for _, folder := range s.folders {
		if within, err := filepath.Rel(folder, path); path == "" || err == nil && filepath.IsLocal(within) {
			return folder
		}
	}
	return filepath.Dir(path)
}

func (s *Server) diagnose(ctx context.Context, d *document) []diagnostic {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	script, unsettled := s.script(d)
	found, failure := script.Diagnose(ctx)
	if err := errors.Join(unsettled, failure); err != nil {
		found = append(found, &diag.Diagnostic{Warning: true, Message: "the script is not fully checked: " + err.Error()})
	}
	diagnostics := make([]diagnostic, len(found))
	for i, one := range found {
		at := one.Span.Outermost()
		diagnostics[i] = diagnostic{d.rangeOf(at.Start, at.End), severityError, "usql", one.Message}
		if one.Warning {
			diagnostics[i].Severity = severityWarning
		}
		if at != one.Span {
			line, _ := one.Span.Source.Position(one.Span.Start)
			diagnostics[i].Message += fmt.Sprintf("\nin %s, line %d", one.Span.Source.Name, line)
		}
		if one.Fix != "" {
			diagnostics[i].Message += "\nfix: " + one.Fix
		}
	}
	return diagnostics
}

func (s *Server) complete(ctx context.Context, d *document, offset int) (any, error) {
	script, _ := s.script(d) // the diagnostics tell
	completion, err := script.Complete(ctx, offset)
	replaced, typed := d.rangeOf(completion.Start, completion.End), d.Text[completion.Start:offset]
	items := make([]completionItem, len(completion.Items))
	for i, item := range completion.Items {
		items[i] = completionItem{
			Label: strings.TrimSpace(item.Text), Kind: itemKind(item.Kind), Detail: item.Detail,
			SortText: fmt.Sprintf("%05d", i), FilterText: filterText(item, typed), TextEdit: textEdit{replaced, item.Text},
		}
	}
	// The list depends on whether the word starts with @, so an empty word's is not final.
	return object{"isIncomplete": typed == "", "items": items}, err
}

// filterText spells an item as the user began to, since clients drop those that do not start so.
func filterText(item assist.Item, typed string) string {
	lead := typed[:len(typed)-len(strings.TrimLeft(typed, "@["))]
	return lead + strings.TrimLeft(item.Name, "@")
}

func itemKind(kind bind.SymbolKind) int {
	switch kind {
	case assist.Keyword:
		return kindKeyword
	case bind.SymbolColumn:
		return kindField
	case bind.SymbolVariable, bind.SymbolLocal:
		return kindVariable
	case bind.SymbolMethod:
		return kindMethod
	case bind.SymbolProperty, bind.SymbolParameter:
		return kindProperty
	case bind.SymbolClass:
		return kindClass
	case bind.SymbolAggregate, bind.SymbolFormat, bind.SymbolKind(catalog.KindFunction), bind.SymbolKind(catalog.KindProcedure):
		return kindFunction
	case bind.SymbolRowset, bind.SymbolAlias, bind.SymbolKind(catalog.KindTable), bind.SymbolKind(catalog.KindView):
		return kindStruct
	}
	return kindModule
}

func (s *Server) describe(ctx context.Context, d *document, offset int) (*assist.Description, error) {
	script, _ := s.script(d) // the diagnostics tell
	return script.Describe(ctx, offset)
}

func (s *Server) hover(ctx context.Context, d *document, offset int) (any, error) {
	description, err := s.describe(ctx, d, offset)
	if description == nil {
		return nil, err
	}
	contents := object{"kind": "plaintext", "value": description.Text}
	if s.markdown {
		fence := "```"
		for strings.Contains(description.Text, fence) { // names and values stay text
			fence += fence
		}
		contents = object{"kind": "markdown", "value": fence + "usql\n" + description.Text + "\n" + fence}
	}
	return object{"contents": contents, "range": d.rangeOf(description.Start, description.End)}, nil
}

func (s *Server) definition(ctx context.Context, d *document, offset int) (any, error) {
	description, err := s.describe(ctx, d, offset)
	if description == nil || description.Defined.Source == nil {
		return nil, err
	}
	return location{d.uri, d.rangeOf(description.Defined.Start, description.Defined.End)}, nil
}

// format is silent about a mistake of syntax: it may run at each save, and the diagnostics show it.
func (s *Server) format(_ context.Context, d *document, _ int) (any, error) {
	formatted, err := layout.FormatFile(d.Name, []byte(d.Text))
	if mistake, ok := errors.AsType[*diag.Diagnostic](err); ok && mistake.Span.Source != nil || string(formatted) == d.Text && err == nil {
		return []textEdit{}, nil
	}
	return []textEdit{{d.rangeOf(0, len(d.Text)), string(formatted)}}, err
}
