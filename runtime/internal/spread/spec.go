// Package spread runs a stage graph as waves of tasks on a cluster.
//
// The driver (Run) sees no rows but those of a remote format that tasks cannot reach.
// It cuts each stage's inputs into tasks, which run the stage's steps with the operators
// of package exec and send the rows to partitions. The tasks of a later wave each
// receive a partition, fill the stage's own sink with it, and go on with the steps
// of the stage that reads it.
//
// Tasks have ordinals, in the order of their rows. Receivers take blocks in that
// order, and partitions are ranges of hashes or keys, so rows keep the order
// that they have on one machine. A task's output depends only on its input.
package spread

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/internal/catalog"
	"github.com/usql/usql/runtime/internal/exec"
	"github.com/usql/usql/runtime/internal/stage"
	"github.com/usql/usql/runtime/storage"
)

// spec is what the tasks of a wave have in common. Both sides have the graph, so it names stages by id.
type spec struct {
	Source source
	Steps  []stepRef
	Sink   sink
	// Ordinal is that of the first task.
	Ordinal int
	// Seed and a task's index give its random numbers.
	Seed   [32]byte
	Memory int64
	// Addresses has the connection that the tasks use, if any.
	Addresses map[string]string
}

type stepRef struct{ Stage, Input, Step int }

type sourceKind uint8

const (
	fromTable    sourceKind = iota // a table that one task reads whole
	fromFiles                      // the task's share of an Extract
	fromParcel                     // the task's share of a remote Extract, which has been fetched
	fromSink                       // a partition that was sent to a stage's sink
	fromNumbered                   // one that was sent to a window which only numbers rows
	fromJoin                       // a partition of both sides of a join
	fromJoined                     // the joined rows of one task of the left side, or of the right
	fromMatches                    // what a broadcast join gives after all probing
	fromStash                      // the task's share of the rows that a stage has left in parcels

	// The tasks of these kinds send no rows.
	surveying   // they find places in a file of an Extract
	fetching    // they put those of a remote Extract in parcels
	cutting     // they find where a file's sections start
	compressing // they compress a stretch of a file
	joining     // they make files of their pieces
)

type source struct {
	Kind         sourceKind
	Stage, Input int
	Partitions   int
	// Positions says that the left rows of a join have theirs, and that joined rows keep them.
	Positions bool
	Matches   []byte
	// Before has, for each partition, the rows of those before it.
	Before []int64
}

type route uint8

const (
	toFirst    route = iota // all rows go to partition 0
	byTask                  // each task has a partition of its own
	byGroup                 // partial groups, by the hash of their keys
	byHash                  // by the hash of a window's partition or a join's keys
	byRange                 // by Bounds
	byPath                  // by the hash of an output file's name
	byPosition              // joined rows, by the task that they came from
	topRows                 // the rows that a FETCH may want go to partition 0
	toFiles                 // the rows are written
	toParcel                // the rows are put in order, and left for whoever writes a remote output
	toStaging               // the rows go to a staging area of a remote output
	toPlace                 // the place of one row is reported
	toStash                 // the rows are measured, and left for the tasks that write a file's sections
)

type sink struct {
	Route      route
	Stage      int
	Role       role
	Partitions int
	// Positions adds a column with each row's position.
	Positions bool
	// Bounds are the least sort key of each partition but the first.
	Bounds [][]byte
	// Hot are hashes whose left rows are dealt to all partitions, and whose right rows go to each.
	Hot []uint64
	// Lefts counts the tasks of a join's left side.
	Lefts int
	// Samples is about the number of keys to report. A Trial does only that, for a task's first rows.
	Samples int
	Trial   bool
	// Wanted is the position of the row whose place is asked for.
	Wanted int64
	// Token names the transaction for which files are written.
	Token string
	// Bare files lack the brackets and the compression that a later wave gives them.
	Bare bool
	// Needs, if not nil, are those that a format.Gauge has found in all rows of the file.
	Needs []byte
	// Staging is the plan of a format.Stager.
	Staging []byte
}

// role tells apart the kinds of rows that are sent for one stage.
type role uint32

const (
	ownRows role = iota
	groupStates
	leftRows
	joinedRows
	roles
)

type channel uint32

func (r role) of(stageID int) channel { return channel(stageID)*channel(roles) + channel(r) }

// share is what one task of a wave has to itself.
type share struct {
	Files   []file
	Portion *exec.Portion
	Parcels parcelRange
	Split   int64   // the number that its first has on one machine
	Splits  []int64 // the rows in each of a parcel's, if a sample goes by them
	Survey  survey
	Sizes   sizes // by which it cuts what it fetches

	Stashes []stash
	Stretch storage.Stretch
	Drafts  []draft
}

type file struct {
	Path     string
	Size     int64
	Virtuals []byte
}

// survey asks for the marks First to Last of those that cut a file into Cuts
// portions. If From is nil, the first is guessed.
type survey struct {
	Cuts, First, Last int
	From              *format.Mark
	// Count asks for the number of splits, even if the whole file must be read for it.
	Count bool
}

// report is what a task tells the driver.
type report struct {
	Failure   *diag.Diagnostic
	Bug       *diag.Bug
	Unreached unreached
	Warnings  []*diag.Diagnostic
	Opened    []version

	SentRows, SentBytes int64
	SentWeight          int64 // the bytes of those rows in memory
	Checksum            uint32
	// Samples are keys or hashes, each of which stands for Stride rows.
	Samples [][]byte
	Stride  int64
	Matches map[int][]byte // by the id of a broadcast join's stage
	Written []written

	// Parts are those at which a surveyed file can be cut, and Splits those that one machine makes of it.
	Parts, Splits int64
	Marks         []format.Mark
	Place         diag.Place // of a wanted row

	Fetched fetched

	Cuts       []int64 // the rows at which the tasks of a file's sections start
	Needs      []byte
	Compressed storage.Checksum

	// Pipeline is the work of the source and of each step. Filling is that of the sink that was the source.
	Pipeline                       []exec.Work
	Filling, Sink                  exec.Work
	FilesRead, RowsRead, BytesRead int64
	PeakMemory, Spilled            int64
}

func (r *report) err() error {
	switch {
	case r.Failure != nil:
		return r.Failure
	case r.Bug != nil:
		return r.Bug
	case r.Unreached != "":
		return r.Unreached
	}
	return nil
}

// written is a part of an output file, a whole file of a table, a parcel, or a staging area.
type written struct {
	Path, Part  string
	Rows, Bytes int64
	Report      string
	Table       catalog.Written
	Weight      int64 // of a parcel's rows in memory
	// Sizes and Needs are what a format.Gauge has said of a parcel's rows.
	Sizes storage.Piece
	Needs []byte
}

func (w *written) piece() storage.Piece { return storage.Piece{Part: w.Part, Size: w.Bytes} }

// Encode turns plain data into bytes for another process.
func Encode(data any) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(data)
	return buffer.Bytes(), err
}

// Decode undoes Encode.
func Decode(encoded []byte, into any) error {
	return gob.NewDecoder(bytes.NewReader(encoded)).Decode(into)
}

// Shape sums up a graph, so that two processes can tell that theirs are the same.
func Shape(graph *stage.Graph) [sha256.Size]byte {
	var text []byte
	for _, s := range graph.Stages {
		for _, input := range s.Inputs {
			text = fmt.Appendf(text, "%T", input.Table)
			for _, step := range input.Steps {
				text = fmt.Appendf(text, "%T", step.Node)
			}
		}
		for _, column := range s.Sink.Columns {
			text = fmt.Appendln(text, column.ID, column.Name, column.Type)
		}
		text = fmt.Appendln(text, s.Sink.Kind)
	}
	return sha256.Sum256(text)
}
