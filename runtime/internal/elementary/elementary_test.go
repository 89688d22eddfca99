package elementary

import (
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

var table = flag.String("table", "testdata/values.txt", "lines of a function, two arguments and the rounded result")

var functions = map[string]func(x, y float64) float64{
	"pow": Pow, "atan2": Atan2,
	"exp": unary(Exp), "log": unary(Log), "log10": unary(Log10),
	"sin": unary(Sin), "cos": unary(Cos), "tan": unary(Tan),
	"asin": unary(Asin), "acos": unary(Acos), "atan": unary(Atan),
	"sinh": unary(Sinh), "cosh": unary(Cosh), "tanh": unary(Tanh),
}

func unary(f func(float64) float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

func TestCorrectlyRoundedValues(t *testing.T) {
	data, err := os.ReadFile(*table)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] == '#' {
			continue
		}
		var name string
		var x, y, want float64
		if _, err := fmt.Sscan(line, &name, &x, &y, &want); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if got := functions[name](x, y); got != want && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Errorf("%s(%v, %v) = %v, want %v", name, x, y, got, want)
		}
	}
}

func TestPowersOfTenAreExact(t *testing.T) {
	for n := -22; n <= 22; n++ {
		if power := math.Pow10(n); Pow(10, float64(n)) != power || Log10(power) != float64(n) {
			t.Errorf("10^%d = %v, whose logarithm is %v", n, Pow(10, float64(n)), Log10(power))
		}
	}
}

func Benchmark(b *testing.B) {
	for name, f := range functions {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f(float64(i&1023+1)/1025, 1.7)
			}
		})
	}
}
