package format

// Rejecter is an Extractor with the string parameter rejects. When a script
// gives it, the extractor leaves bad rows out, whichever columns are used, and
// the engine reads the files a second time to write those rows to that path.
type Rejecter interface {
	Extractor
	// Rejects returns an extractor of the rows left out, with the columns
	// file string, line long, reason string and row string.
	Rejects() Extractor
}
