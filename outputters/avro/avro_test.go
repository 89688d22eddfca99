package avro

import (
	"bytes"
	"cmp"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/packing"
	"github.com/usql/usql/runtime/vector"
)

// fileOf returns a file of one row with one byte[].
func fileOf(t *testing.T, codec packing.Codec, value []byte) ([]byte, error) {
	var file bytes.Buffer
	o := &outputter{columns: []format.Column{{Name: "body", Type: types.Bytes}}, codec: codec}
	w, batch := o.newWriter("/out.avro", &file), vector.NewBatch([]*types.Type{types.Bytes})
	batch.Columns[0].Reset(1)
	batch.Columns[0].SetStr(0, string(value))
	batch.SelectAll(1)
	err := cmp.Or(w.Write(t.Context(), batch), w.Close())
	return file.Bytes(), err
}

func TestNoBlockHoldsTheSyncMarker(t *testing.T) {
	inner, err := fileOf(t, packing.None, []byte("plain"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fileOf(t, packing.None, inner); err == nil || !strings.Contains(err.Error(), "sync marker") {
		t.Errorf("a file within one of the same schema gave: %v", err)
	}
	if _, err := fileOf(t, packing.Snappy, inner); err != nil {
		t.Errorf("with another compression: %v", err)
	}
}
