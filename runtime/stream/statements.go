package stream

import (
	"slices"

	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/syntax"
)

func onlyAppends(at diag.Span, what string) error {
	return refuse(at, what, "its script runs again for every batch, so it may only add rows").WithFix("do this once, with usql run")
}

// checkStatements refuses those that would undo or fail the batches after the
// first. While a table is empty or missing, their effects would not show that.
func checkStatements(statements []syntax.Statement) error {
	for _, statement := range statements {
		if err := checkStatement(statement); err != nil {
			return err
		}
	}
	return nil
}

func checkStatement(statement syntax.Statement) error {
	switch s := statement.(type) {
	case *syntax.If:
		blocks := slices.Clone(s.Else)
		for _, branch := range s.Branches {
			blocks = append(blocks, branch.Body...)
		}
		return checkStatements(blocks)
	case *syntax.Truncate, *syntax.Delete, *syntax.Update, *syntax.Merge:
		return onlyAppends(s.Span(), "change or remove a table's rows")
	case *syntax.Drop:
		if s.Kind == "TABLE" || s.Kind == "SCHEMA" || s.Kind == "DATABASE" {
			return onlyAppends(s.At, "drop what holds rows")
		}
	case *syntax.CreateTable:
		if !s.IfNotExists || s.Query != nil {
			return refuse(s.At, "create a table in this way", "the table is there from the second batch on").
				WithFix("write CREATE TABLE IF NOT EXISTS with its columns, and then INSERT")
		}
	}
	return nil
}

// checkEffects catches the same in procedures, and a table that is both read and written.
func checkEffects(effects model.Effects, top diag.Span) error {
	for _, change := range effects.Changes {
		before, after := change.Before, change.After
		switch {
		case before != nil && before.Table != nil && (after == nil || after.ID != before.ID || len(after.Table.Files) != len(before.Table.Files)):
			return onlyAppends(top, "change or remove the rows of "+change.Name.String())
		case change.Write != nil && slices.Contains(effects.Scanned, change.Name):
			return refuse(change.Write.Output.Path.At, "read the table that it inserts into", "its results would depend on how files fall into batches").
				WithFix("insert into another table")
		}
	}
	return nil
}
