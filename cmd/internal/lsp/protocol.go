package lsp

// The parts of the Language Server Protocol, version 3.17, that the server uses.

// position counts from 0, and its characters are UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type location struct {
	URI   string    `json:"uri"`
	Range textRange `json:"range"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}

// params has the fields of every message that the server takes.
type params struct {
	TextDocument struct {
		URI     string
		Version int
		Text    string
	}
	ContentChanges []struct {
		Range *textRange
		Text  string
	}
	Position position
	ID       *requestID // of the request to cancel

	RootURI          string
	WorkspaceFolders []struct{ URI string }
	Capabilities     struct {
		TextDocument struct {
			Hover struct{ ContentFormat []string }
		}
	}
}

// object is a result that has too few uses to deserve a type.
type object = map[string]any

const (
	incrementalSync  = 2
	severityError    = 1
	severityWarning  = 2
	notInitialized   = -32002
	requestCancelled = -32800
)

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

type completionItem struct {
	Label      string   `json:"label"`
	Kind       int      `json:"kind"`
	Detail     string   `json:"detail,omitempty"`
	SortText   string   `json:"sortText"`
	FilterText string   `json:"filterText"`
	TextEdit   textEdit `json:"textEdit"`
}

// The kinds of completionItem.
const (
	kindMethod   = 2
	kindFunction = 3
	kindField    = 5
	kindVariable = 6
	kindClass    = 7
	kindModule   = 9
	kindProperty = 10
	kindKeyword  = 14
	kindStruct   = 22
)
