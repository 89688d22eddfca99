package packing_test

import (
	"bytes"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/usql/usql/runtime/format/formattest"
	"github.com/usql/usql/runtime/format/packing"
)

func TestBlocksComeBackWithinTheirLimit(t *testing.T) {
	var packer packing.Packer
	for codec := packing.Snappy; codec < packing.LZ4; codec++ {
		for _, want := range [][]byte{{}, []byte("a"), bytes.Repeat([]byte("block "), 100_000)} {
			packed, err := packer.Pack(codec, want)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := packing.Unpack(codec, nil, packed, len(want)); err != nil || !bytes.Equal(got, want) || cap(got) < len(got)+packing.Slack {
				t.Errorf("codec %d, %d bytes: got %d (%v)", codec, len(want), len(got), err)
			}
			if _, err := packing.Unpack(codec, nil, packed, len(want)/2); len(want) > 0 && err == nil {
				t.Errorf("codec %d passed the limit", codec)
			}
		}
	}
}

func TestZstandardThatStatesNoSize(t *testing.T) {
	var packed bytes.Buffer
	want := bytes.Repeat([]byte("no size "), 400_001)
	w, _ := zstd.NewWriter(&packed)
	if _, err := w.Write(want); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, most := range []int{len(want), 1 << 30} {
		for room := 0; room < len(want); room += 70_001 {
			if got, err := packing.Unpack(packing.Zstd, make([]byte, room), packed.Bytes(), most); err != nil || !bytes.Equal(got, want) {
				t.Errorf("with room for %d bytes: got %d (%v)", room, len(got), err)
			}
		}
	}
}

func TestStatedSizesAreNotBelieved(t *testing.T) {
	for _, block := range []string{"\xff\xff\xff\xff\x01 snappy", "\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x20 zstd"} {
		for codec := packing.Snappy; codec <= packing.Bzip2; codec++ {
			formattest.Frugal(t, 32<<20, func() {
				if _, err := packing.Unpack(codec, nil, []byte(block), 1<<30); err == nil {
					t.Errorf("codec %d accepted %q", codec, block)
				}
			})
		}
	}
}

func TestHadoopLZ4(t *testing.T) {
	const ab, cde = "\x00\x00\x00\x03\x20ab", "\x00\x00\x00\x04\x30cde" // blocks of literals, after their sizes
	for packed, want := range map[string]string{
		"\x00\x00\x00\x02" + ab + "\x00\x00\x00\x03" + cde: "abcde",
		"\x00\x00\x00\x05" + ab + cde:                      "abcde",
		"\x00\x00\x00\x05" + ab + cde + "\x00\x00\x00\x00": "abcde", // Hadoop ends a long write with an empty frame
		"\x50abcde":                   "abcde",
		"\x00\x00\x00\x05" + ab:       "",
		"\x00\x00\x00\x04" + ab + cde: "",
	} {
		got, err := packing.Unpack(packing.HadoopLZ4, nil, []byte(packed), 5)
		if string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q gave %q (%v)", packed, got, err)
		}
	}
}
