package catalog

import (
	model "github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/value"
)

// external is the stored form of a model.External.
type external struct {
	Credential string `json:"credential,omitempty"`
	Database   string `json:"database,omitempty"`
	Source     string `json:"source,omitempty"` // its key
	SourceID   id     `json:"sourceId,omitzero"`
	Location   string `json:"location,omitempty"`
}

func externalOf(e *model.External) *external {
	if e == nil {
		return nil
	}
	stored := &external{Credential: e.Credential, Database: e.Database, SourceID: id(e.SourceID), Location: e.Location}
	if e.Source != (model.Name{}) {
		stored.Source = keyOf(e.Source)
	}
	return stored
}

// external undoes externalOf.
func (r *record) external() (e *model.External, err error) {
	stored := r.External
	if stored == nil {
		return nil, expect(r.Kind != model.KindDataSource && r.Kind != model.KindExternalTable, string(r.Kind), "its kind")
	}
	e = &model.External{Credential: stored.Credential, Database: stored.Database, SourceID: value.Guid(stored.SourceID), Location: stored.Location}
	if r.Kind == model.KindExternalTable || stored.Source != "" {
		e.Source, err = nameOf(stored.Source)
	}
	return e, err
}
