package text

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/usql/usql/runtime/format"
)

func drain(b *testing.B, e *extractor, in *format.Input) {
	r, err := e.Open(context.Background(), in)
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	for err == nil {
		_, err = r.Next(context.Background())
	}
	if err != io.EOF {
		b.Fatal(err)
	}
}

func BenchmarkExtract(b *testing.B) {
	const types = "int string string DateTime decimal? double"
	for _, c := range []struct {
		name, row string
		rows      int
		args      args
	}{
		{"plain", "%d,Ada Lovelace,Sales,2014-05-%02d,%.2f,%.6f\n", 200_000, nil},
		{"CRLF", "%d,Ada Lovelace,Sales,2014-05-%02d,%.2f,%.6f\r\n", 200_000, nil},
		{"all quoted", `"%d","Ada Lovelace","Sales","2014-05-%02d","%.2f","%.6f"` + "\n", 200_000, nil},
		{"doubled quotes", `%d,"Ada ""A"" L",Sales,2014-05-%02d,%.2f,%.6f` + "\n", 200_000, nil},
		{"stray quotes", `%d,Ada 5" Lovel,Sales,2014-05-%02d,%.2f,%.6f` + "\n", 200_000, nil},
		{"accents", "%d,Zoë Lovelace,Sales,2014-05-%02d,%.2f,%.6f\n", 200_000, nil},
		{"nullEscape and silent", "%d,Ada Lovelace,NULL,2014-05-%02d,%.2f,%.6f\n", 200_000, args{"nullEscape": "NULL", "silent": true}},
		{"rowDelimiter", "%d,Ada Lovelace,Sales,2014-05-%02d,%.2f,%.6f\r\n", 200_000, args{"rowDelimiter": "\r\n"}},
		{"escapes", "%d,Ada#, Lovelace,Sales,2014-05-%02d,%.2f,%.6f\n", 200_000, args{"escapeCharacter": uint16('#')}},
		{"tiny file", "%d,Ada Lovelace,Sales,2014-05-%02d,%.2f,%.6f\n", 10, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			var data []byte
			for i := range c.rows {
				data = fmt.Appendf(data, c.row, i, 1+random.IntN(28), 200_000*random.Float64(), 100*random.Float64())
			}
			e := textExtractor(b, schema(types), format.Options{Args: c.args})
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				drain(b, e, &format.Input{At: bytes.NewReader(data), Size: int64(len(data))})
			}
		})
	}
}
