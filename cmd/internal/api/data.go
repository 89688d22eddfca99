package api

import "time"

// Entry is a file or a folder.
type Entry struct {
	Name     string    `json:"name"`
	Path     string    `json:"path" doc:"Such as /In/a.csv, or adl://store/a.csv under a mount. It has no patterns and no escapes."`
	Folder   bool      `json:"folder"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified,omitzero" doc:"A folder in an object store has none."`
}

// Place names a folder: a mount, or one to make.
type Place struct {
	Path string `json:"path"`
}

// Preview is a way to read a file, and its first rows.
type Preview struct {
	Columns   []PreviewColumn `json:"columns"`
	Rows      [][]*string     `json:"rows" doc:"Each value as text, cut at 1,000 bytes. The rows end before 4 MiB."`
	More      bool            `json:"more" doc:"The file has further rows."`
	Statement string          `json:"statement" doc:"The EXTRACT that reads the file, or the PROCESS that applies a model."`
	Report    string          `json:"report,omitempty" doc:"For a model's file, which has no rows, what the model is and how good."`
	Error     *Diagnostic     `json:"error,omitempty" doc:"Why the statement could read no further."`
}

// PreviewColumn is a column of a Preview.
type PreviewColumn struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Numeric bool   `json:"numeric"`
}

// LinkRequest asks for a link to a file.
type LinkRequest struct {
	Path    string `json:"path"`
	Seconds int64  `json:"seconds,omitempty" doc:"How long it works: a day by default, and 30 days at most."`
}

// Link lets anyone download one file. It ends early if the file changes, or with the token that made it.
type Link struct {
	URL     string    `json:"url" doc:"From the server's top, as in /api/v1/links/..."`
	Expires time.Time `json:"expires"`
}
