// Package ml has ML.Train, an outputter that writes a model of its rows, and
// ML.Predict, a processor that applies one.
package ml

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/internal/learn"
)

// magic is how a model's file starts.
const magic = `{"usqlModel":`

const (
	formatVersion = 1
	maxFileBytes  = 1 << 30
)

// Model is what a model's file holds, as JSON.
type Model struct {
	Version  int       `json:"usqlModel"`
	Label    Label     `json:"label"`
	Features []Feature `json:"features"`
	Report   Report    `json:"report"`
	// It has one of these.
	Forest *learn.Forest `json:"forest,omitempty"`
	Linear *learn.Linear `json:"linear,omitempty"`
}

// Label is what a model predicts.
type Label struct {
	Column string `json:"column"`
	Type   string `json:"type"`
	// Classes are empty for a regression, whose scores count Deviations from the Mean.
	Classes   []string `json:"classes,omitempty"`
	Mean      float64  `json:"mean,omitempty"`
	Deviation float64  `json:"deviation,omitempty"`
}

func (l *Label) task() learn.Task { return learn.Task(len(l.Classes)) }

func (l *Label) quantity(score float64) float64 { return l.Mean + score*l.Deviation }

func (m *Model) learned() learn.Model {
	if m.Forest != nil {
		return m.Forest
	}
	return m.Linear
}

// table returns the features as the learners see them, without values.
func (m *Model) table() []learn.Feature {
	table := make([]learn.Feature, len(m.Features))
	for i, feature := range m.Features {
		table[i].Levels = feature.levels()
	}
	return table
}

func (m *Model) write(to io.Writer) error {
	file, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if len(file) >= maxFileBytes {
		return diag.Errorf(diag.Span{}, "the model would be larger than 1 GiB").WithFix("ask for fewer trees or leaves")
	}
	_, err = to.Write(append(file, '\n'))
	return err
}

// Read reads a model's file. Path names it in messages.
func Read(path string, from io.Reader) (*Model, error) {
	refuse := func(cause, fix string) error {
		return diag.DataErrorf(diag.Place{File: path}, "%s", cause).WithFix("%s", fix)
	}
	var file bytes.Buffer
	if _, err := io.CopyN(&file, from, 4096); err != nil && err != io.EOF {
		return nil, err
	}
	if !IsModel(file.Bytes()) {
		return nil, refuse("the file is not a model", "name a file that ML.Train has written")
	}
	if _, err := file.ReadFrom(io.LimitReader(from, maxFileBytes)); err != nil {
		return nil, err
	}
	m := &Model{}
	err := json.Unmarshal(bytes.TrimPrefix(file.Bytes(), byteOrderMark), m)
	switch {
	case m.Version > formatVersion:
		return nil, refuse(fmt.Sprintf("the model has format %d, and this usql reads up to %d", m.Version, formatVersion), "use a newer usql")
	case err != nil:
		return nil, refuse("the model is damaged: "+err.Error(), "train it again")
	case !m.check():
		return nil, refuse("the model is damaged: its parts do not fit together", "train it again")
	}
	return m, nil
}

var byteOrderMark = []byte("\uFEFF")

// IsModel reports whether a file that starts with head is meant as a model, even if an editor has laid it out anew.
func IsModel(head []byte) bool {
	head = bytes.TrimPrefix(head[:min(len(head), 64)], byteOrderMark)
	return bytes.HasPrefix(bytes.Join(bytes.Fields(head), nil), []byte(magic))
}

func (m *Model) check() bool {
	classes := len(m.Label.Classes)
	return m.Version > 0 && (m.Forest == nil) != (m.Linear == nil) && classes != 1 && classes <= maxClasses &&
		len(m.Features) > 0 && !slices.ContainsFunc(m.Features, func(f Feature) bool { return !f.check() }) &&
		m.learned().Check(m.table(), m.Label.task()) && m.Report.check(classes)
}
