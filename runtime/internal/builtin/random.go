package builtin

import (
	"crypto/rand"
	"encoding/binary"
	"io"
	"math"
)

// random is Knuth's subtractive generator with .NET's constants, so that a seed gives the same numbers.
type random struct {
	table     [56]int32 // from index 1
	near, far int
}

func newRandom(seed int32) *random {
	r := &random{far: 21}
	previous, next := 161803398-int32(min(max(int64(seed), -int64(seed)), math.MaxInt32)), int32(1)
	r.table[55] = previous
	for i := 1; i < 55; i++ {
		r.table[21*i%55] = next
		previous, next = next, subtractModulo(previous, next)
	}
	for range 4 {
		for i := 1; i <= 55; i++ {
			r.table[i] = subtractModulo(r.table[i], r.table[1+(i+30)%55])
		}
	}
	return r
}

func unseeded(source io.Reader) *random {
	var seed [4]byte
	_, _ = source.Read(seed[:]) // it never returns an error
	return newRandom(int32(binary.LittleEndian.Uint32(seed[:]) >> 1))
}

// drawn is map0 for a function of random bytes.
func drawn[R any](f func(random io.Reader) R) Prepare {
	return func(site *Site) Kernel {
		source := rand.Reader
		if site.Run.Random != nil {
			source = site.Run.Random
		}
		return map0(func() R { return f(source) })(site)
	}
}

func subtractModulo(a, b int32) int32 {
	if a -= b; a < 0 {
		a += math.MaxInt32
	}
	return a
}

// Clone implements Mutable.
func (r *random) Clone() any { return new(*r) }

func (r *random) next() int32 {
	r.near, r.far = r.near%55+1, r.far%55+1
	r.table[r.near] = min(subtractModulo(r.table[r.near], r.table[r.far]), math.MaxInt32-1)
	return r.table[r.near]
}

func (r *random) fraction() float64 { return float64(r.next()) * (1.0 / math.MaxInt32) }

func (r *random) between(low, high int32) (int32, error) {
	width := int64(high) - int64(low)
	switch {
	case width < 0:
		return 0, argumentOutOfRange("the lower limit %d is above the upper limit %d", low, high)
	case width <= math.MaxInt32:
		return low + int32(r.fraction()*float64(width)), nil
	}
	n := float64(r.next())
	if r.next()%2 == 0 {
		n = -n
	}
	return int32(int64((n+math.MaxInt32-1)/(2*math.MaxInt32-1)*float64(width)) + int64(low)), nil
}

func randomEntries() []Entry {
	return []Entry{
		impure(total("new Random()", drawn(unseeded), "new Random().Next(5) < 5", "true")),
		impure(total("new Random(int Seed)", map1(newRandom), "new Random(1).Next() == new Random(1).Next()", "true")),
		impure(total("int Random.Next()", map1((*random).next), "new Random(42).Next()", "1434747710")),
		impure(partial("int Random.Next(int maxValue)", try2(func(r *random, high int32) (int32, error) { return r.between(0, high) }), "new Random(42).Next(100)", "66")),
		impure(partial("int Random.Next(int minValue, int maxValue)", try3((*random).between), "new Random(42).Next(10, 20)", "16")),
		impure(total("double Random.NextDouble()", map1((*random).fraction), "Math.Round(new Random(42).NextDouble(), 4)", "0.6681")),
		changing("void Random.NextBytes(byte[] buffer)", map2(func(r *random, buffer []byte) struct{} {
			for i := range buffer {
				buffer[i] = byte(r.next())
			}
			return struct{}{}
		}), "var b = new byte[2]; new Random(42).NextBytes(b);", "b", "62,23"),
	}
}
