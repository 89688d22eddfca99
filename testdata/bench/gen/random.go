package main

import "math/bits"

type rng struct{ state uint64 }

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func stream(name string, block int) rng {
	s := mix(*seed + 0x9e3779b97f4a7c15)
	for _, c := range []byte(name) {
		s = mix(s + uint64(c))
	}
	return rng{mix(s + uint64(block))}
}

func (r *rng) next() uint64 { r.state += 0x9e3779b97f4a7c15; return mix(r.state) }

// below is uniform in [0, n).
func (r *rng) below(n int) int { hi, _ := bits.Mul64(r.next(), uint64(n)); return int(hi) }

// between is uniform in [lo, hi].
func (r *rng) between(lo, hi int) int { return lo + r.below(hi-lo+1) }

func (r *rng) percent(p int) bool { return r.below(100) < p }

// leaning is in [0, n), and favours small values mildly.
func (r *rng) leaning(n int) int { return r.below(r.below(n) + 1) }

// zipf is in [0, n), with a chance of about 1/(k+1) for the value k.
func (r *rng) zipf(n int) int {
	for {
		lo := 1 << r.below(bits.Len(uint(n)))
		if k := lo + r.below(lo); k <= n {
			return k - 1
		}
	}
}

func (r *rng) pick(s []string) string    { return s[r.below(len(s))] }
func (r *rng) popular(s []string) string { return s[r.zipf(len(s))] }

// shuffled maps [0, n) onto itself in a scrambled order.
func shuffled(i, n int) int {
	half := (bits.Len(uint(n)) + 1) / 2
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		a, b := x>>half, x&mask
		for round := uint64(1); round <= 4; round++ {
			a, b = b, a^mix(b+round<<40+*seed<<44)&mask
		}
		if x = a<<half | b; x < uint64(n) {
			return int(x)
		}
	}
}
