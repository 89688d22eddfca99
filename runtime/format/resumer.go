package format

// Resumer is an Extractor that can start at Input.Start. With it, a stream
// follows a file that grows. Other extractors are given only finished files.
type Resumer interface {
	Extractor
	// RowEnd returns the bytes that end each row of a file that starts with
	// head, or "" if that file can be read only as a whole.
	RowEnd(head []byte) string
}
