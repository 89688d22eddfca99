package syntax

import "github.com/usql/usql/lang/diag"

func (p *parser) skipEmptyStatements() {
	for p.at(";") {
		p.next()
	}
}

// atStatement reports whether the body of an IF or a routine goes on.
func (p *parser) atStatement() bool {
	return !p.peek().EOF() && !p.at("END") && !p.at("ELSE") && !p.at("ELSEIF")
}

func (p *parser) statement() Statement {
	if p.recovery != nil {
		return p.statementOrBroken()
	}
	return p.wholeStatement()
}

// wholeStatement parses a statement, its hints and its semicolon.
func (p *parser) wholeStatement() Statement {
	if p.blocks > MaxNesting {
		p.fail(diag.Errorf(p.span(p.peek()), "blocks are nested more than %d deep", MaxNesting).
			WithFix("join the conditions with AND, or use ELSEIF"))
	}
	parse := p.statementRule()
	if parse == nil {
		p.expected(aStatement)
		return nil
	}
	p.blocks++
	statement := parse(p)
	p.blocks--
	if p.at("OPTION") && p.ahead(1).Value == "(" {
		p.skip(p.closers[p.index()+1] + 1 - p.index())
	}
	if !p.peek().EOF() {
		p.expect(";")
	}
	return statement
}

// statementOf is the rule for the statement T.
func statementOf[T any, P interface {
	*T
	Statement
}](p *parser) Statement {
	return P(rule[T](p))
}

// statementRule returns the rule for the statement that starts here, or nil.
func (p *parser) statementRule() func(*parser) Statement {
	first, second := p.peek(), p.ahead(1)
	switch first.Value {
	case "DECLARE", "CREATE", "ALTER", "UPDATE", "EXPORT":
		return p.twoWordRule(first.Value, second.Value)
	case "SET":
		return statementOf[Set]
	case "IF":
		return statementOf[If]
	case "RAISE":
		return statementOf[Raise]
	case "USING":
		return statementOf[Using]
	case "USE":
		return statementOf[Use]
	case "REFERENCE":
		return statementOf[ReferenceAssembly]
	case "DEPLOY":
		return statementOf[Deploy]
	case "OUTPUT":
		return statementOf[Output]
	case "IMPORT":
		return statementOf[Import]
	case "RETURN":
		return statementOf[Return]
	case "DROP":
		return statementOf[Drop]
	case "RENAME":
		return statementOf[RenameTable]
	case "TRUNCATE":
		return statementOf[Truncate]
	case "INSERT":
		return statementOf[Insert]
	case "DELETE":
		return statementOf[Delete]
	case "MERGE":
		return statementOf[Merge]
	}
	switch {
	case first.Type == tokenIdent && second.Value == ".",
		(first.Type == tokenIdent || first.Type == tokenVariable) && second.Value == "(":
		return statementOf[ProcedureCall]
	case first.Type == tokenVariable, first.Value == "(" && second.Type == tokenVariable:
		return statementOf[Assignment]
	}
	return nil
}

func (p *parser) twoWordRule(verb, object string) func(*parser) Statement {
	switch verb + " " + object {
	case "CREATE DATABASE", "CREATE SCHEMA":
		return statementOf[CreateNamespace]
	case "CREATE TABLE", "CREATE EXTERNAL":
		return statementOf[CreateTable]
	case "CREATE CLUSTERED":
		return statementOf[CreateIndex]
	case "CREATE STATISTICS", "UPDATE STATISTICS":
		return statementOf[Statistics]
	case "CREATE TYPE", "DECLARE TYPE":
		return statementOf[CreateType]
	case "CREATE VIEW", "DECLARE VIEW":
		return statementOf[CreateView]
	case "CREATE ASSEMBLY", "DECLARE ASSEMBLY":
		return statementOf[CreateAssembly]
	case "CREATE DATA", "ALTER DATA", "CREATE CREDENTIAL", "ALTER CREDENTIAL":
		return statementOf[DataSource]
	case "CREATE FUNCTION", "CREATE PROCEDURE", "CREATE PACKAGE", "DECLARE FUNCTION", "DECLARE PROCEDURE", "DECLARE PACKAGE":
		return statementOf[CreateRoutine]
	case "EXPORT ASSEMBLY", "EXPORT SYSTEM":
		return statementOf[ReferenceAssembly]
	}
	switch verb {
	case "DECLARE", "EXPORT":
		return statementOf[Declare]
	case "UPDATE":
		return statementOf[Update]
	case "ALTER":
		return statementOf[AlterTable]
	}
	return func(p *parser) Statement {
		p.next()
		p.expected("TABLE, VIEW, FUNCTION, PROCEDURE, DATABASE or another kind of object")
		return nil
	}
}
