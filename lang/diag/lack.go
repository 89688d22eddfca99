package diag

// Need is a kind of thing that a script needs from outside its own text.
type Need string

// The kinds of need.
const (
	NeedFile       Need = "input file"
	NeedMount      Need = "mount"
	NeedAssembly   Need = "assembly"
	NeedObject     Need = "catalog object"
	NeedConnection Need = "connection" // to a database
	NeedProgram    Need = "program"    // such as the .NET SDK
	NeedService    Need = "unsupported extension"
)

// Lack is an error that says that something is not there, so that many scripts'
// errors can be counted by cause. It reads as, and blames what, Err does.
type Lack struct {
	Need Need
	Name string
	Err  error
}

func (l *Lack) Error() string { return l.Err.Error() }

// Unwrap returns Err.
func (l *Lack) Unwrap() error { return l.Err }
