package csharptest

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// sample makes up the values of a column.
type sample struct{ *rand.Rand }

func (s sample) of(options ...string) string { return options[s.IntN(len(options))] }

func (s sample) word() string {
	if s.IntN(3) == 0 {
		return s.of("the", "of", "and", "a", "to", "was", "refund", "delivery", "quality", "needed")
	}
	word := ""
	for range 1 + s.IntN(3) {
		word += s.of("b", "ch", "d", "f", "gr", "k", "l", "m", "pl", "s", "st", "t", "w") + s.of("a", "e", "ea", "i", "o", "ou", "u")
	}
	return word + s.of("", "", "", "ly", "ed", "ng", "s", "r")
}

func (s sample) name() string {
	word := s.word()
	return strings.ToUpper(word[:1]) + word[1:]
}

func (s sample) words(most int, word func() string) string {
	words := make([]string, 5+s.IntN(most-4))
	for i := range words {
		words[i] = word()
	}
	return strings.Join(words, " ")
}

func (s sample) prose() string {
	return s.words(70, func() string {
		if s.IntN(10) == 0 {
			return s.word() + ". " + s.name()
		}
		return s.word()
	})
}

func (s sample) ip() string { return fmt.Sprintf("10.%d.%d.%d", s.IntN(256), s.IntN(256), s.IntN(256)) }

func (s sample) path() string {
	return fmt.Sprintf("/%s/%s-%d?q=%s%%20%s&page=%d", s.of("products", "api/v2/orders", "search"), s.word(), s.IntN(1000), s.word(), s.word(), s.IntN(20))
}

func (s sample) agent() string {
	return s.of("Mozilla/5.0 (X11; Linux x86_64; rv:109.0) Gecko/20100101 Firefox/117.0", "curl/8.4.0", "Mozilla/5.0 (compatible; ExampleBot/2.1)",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36")
}

func (s sample) stamp() string {
	return fmt.Sprintf("20%d-%02d-%02d %02d:%02d:%02d", 10+s.IntN(15), 1+s.IntN(12), 1+s.IntN(28), s.IntN(24), s.IntN(60), s.IntN(60))
}

func (s sample) orNull(x any) any {
	if s.IntN(2) == 0 {
		return nil
	}
	return x
}

// sampleTable has the columns that testdata/families.txt uses.
func sampleTable() (t table) {
	s := sample{rand.New(rand.NewPCG(1, 2))}
	t.rows = make([][]any, vector.MaxRows)
	column := func(name string, of *types.Type, next func() any) {
		t.columns = append(t.columns, format.Column{Name: name, Type: of})
		for i := range t.rows {
			t.rows[i] = append(t.rows[i], next())
		}
	}
	text := func(name string, next func() string) { column(name, types.String, func() any { return next() }) }
	text("body", s.prose)
	text("world", func() string {
		return s.words(70, func() string {
			return s.of("über", "città", "ニュース", "서울", "сегодня", "Москва", "phố", "καιρό", "the", "été", "東京", "Wetter")
		})
	})
	text("name", func() string { return s.name() + ", " + s.name() })
	text("place", func() string {
		return s.of("Zürich", "São Paulo", "Москва", "東京", "Kraków", "Paris") + " " + s.name()
	})
	text("email", func() string {
		return s.word() + "." + s.word() + s.of("@", "@", "@", " at ") + "example." + s.of("com", "org")
	})
	text("url", func() string { return s.of("https://www.", "http://shop.") + "example.com" + s.path() })
	text("ip", s.ip)
	text("agent", s.agent)
	text("line", func() string {
		return fmt.Sprintf(`%s - - [%s] "%s %s HTTP/1.1" %s %d "%s"`, s.ip(), s.stamp(), s.of("GET", "POST"), s.path(), s.of("200", "404", "500"), s.IntN(99999), s.agent())
	})
	text("stamp", s.stamp)
	text("american", func() string {
		return fmt.Sprintf("%d/%d/2019 %d:%02d:00 PM", 1+s.IntN(12), 1+s.IntN(28), 1+s.IntN(12), s.IntN(60))
	})
	text("digits", func() string { return fmt.Sprint(s.IntN(1000000)) })
	text("amount", func() string { return fmt.Sprintf("%d.%02d", s.IntN(10000), s.IntN(100)) })
	text("dirty", func() string { return s.of("", "n/a", fmt.Sprint(s.IntN(1000)), fmt.Sprint(s.IntN(1000))) })
	text("id", func() string { return fmt.Sprintf("%08x-1234-4abc-8def-%012x", s.Uint32(), s.Uint64()>>16) })
	text("json", func() string {
		return fmt.Sprintf(`{"id":%d,"type":"%s","user":{"name":"%s","tags":["a","b"]},"ok":true}`, s.IntN(99999), s.word(), s.name())
	})
	column("note", types.String, func() any { return s.orNull(s.word()) })
	column("n", types.Int, func() any { return s.Int32N(1000) })
	column("m", types.Int.OrNull(), func() any { return s.orNull(s.Int32N(1000)) })
	column("x", types.Double, func() any { return s.Float64() * 180 })
	column("price", types.Decimal, func() any { return value.NewDecimal(1+s.Int64N(10000000), 2) })
	column("at", types.DateTime, func() any { return value.DateTime(636e15 + s.Int64N(3e8)*1e7) })
	column("g", types.Guid, func() any { return value.Guid{byte(s.Uint32()), byte(s.Uint32()), 7, byte(s.Uint32())} })
	return t
}

// repeater is an extractor that gives one batch many times. It keeps the
// shortest time that one took, which other work on the machine disturbs least.
type repeater struct {
	batch    *vector.Batch
	left     int
	given    time.Time
	shortest time.Duration
}

func (r *repeater) Open(context.Context, *format.Input) (format.Reader, error) { return r, nil }

func (r *repeater) Next(context.Context) (*vector.Batch, error) {
	r.shortest, r.given = min(r.shortest, time.Since(r.given)), time.Now()
	if r.left--; r.left < 0 {
		return nil, io.EOF
	}
	return r.batch, nil
}

func (*repeater) Close() error { return nil }

// BenchmarkFamilies times the calls that scripts commonly make, as jobs that read and write nothing.
func BenchmarkFamilies(b *testing.B) {
	families, err := os.ReadFile("testdata/families.txt")
	if err != nil {
		b.Fatal(err)
	}
	input, r := sampleTable(), newRunner(b)
	batch := input.batch()
	for _, v := range batch.Columns {
		v.ASCII = v.Type == types.String && wtf8.IsASCII(v.Bytes)
	}
	for line := range strings.Lines(string(families)) {
		name, code, _ := strings.Cut(line, " ")
		b.Run(name, func(b *testing.B) {
			source := &repeater{batch: batch, left: b.N, shortest: time.Hour}
			job, err := r.compileFrom(code, input.columns, source, &results{discards: true})
			if err == nil {
				_, err = job.Run(r.ctx)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(source.shortest.Nanoseconds())/float64(len(input.rows)), "ns/row")
		})
	}
}
