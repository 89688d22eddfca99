package api

import "github.com/usql/usql/lang/diag"

// DiagnosticOf describes d for a client.
func DiagnosticOf(d *diag.Diagnostic) Diagnostic {
	described := Diagnostic{
		Warning: d.Warning, Message: d.Message, Fix: d.Fix,
		DataFile: d.Place.File, DataLine: d.Place.Line, Text: d.Error(),
	}
	at := d.Span
	if at.Source == nil {
		return described
	}
	for at.Source.Caller.Source != nil { // a client has only the script's own text
		at = at.Source.Caller
	}
	described.File = at.Source.Name
	described.Line, described.Column = at.Source.Position(at.Start)
	described.EndLine, described.EndColumn = at.Source.Position(at.End)
	return described
}
