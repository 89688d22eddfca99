package eval

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/runtime/vector"
)

// nearPowerOfTwo gives the numbers at which the fast paths change course, and others of every size.
func nearPowerOfTwo[T integer](random *rand.Rand) T {
	n := uint64(1)<<random.IntN(64) + random.Uint64N(5) - 2
	if random.IntN(3) == 0 {
		n = random.Uint64() >> random.IntN(64)
	}
	if random.IntN(3) == 0 {
		return -T(n)
	}
	return T(n)
}

func exactly[T integer](n T) *big.Int {
	if n < 0 {
		return big.NewInt(int64(n))
	}
	return new(big.Int).SetUint64(uint64(n))
}

func checkIntegers[T integer](t *testing.T, of *types.Type) {
	exact := map[plan.Op]func(z, x, y *big.Int) *big.Int{
		plan.Add: (*big.Int).Add, plan.Subtract: (*big.Int).Sub, plan.Multiply: (*big.Int).Mul, plan.Divide: (*big.Int).Quo,
		plan.Remainder: (*big.Int).Rem, plan.BitAnd: (*big.Int).And, plan.BitOr: (*big.Int).Or, plan.BitXor: (*big.Int).Xor,
	}
	random, out := rand.New(rand.NewPCG(1, 0)), single(of, T(0))
	for range 10_000 {
		x, y := nearPowerOfTwo[T](random), nearPowerOfTwo[T](random)
		a, b := single(of, x), single(of, y)
		b.Constant = random.IntN(2) == 0
		for op, compute := range exact {
			failed := numbersOf(of).binary(op, true, out, a, b, vector.All(1)) >= 0
			got, want := vector.Values[T](out)[0], (*big.Int)(nil)
			// In C#, the remainder fails whenever the quotient does.
			if divides := op == plan.Divide || op == plan.Remainder; !divides || y != 0 && fits[T](new(big.Int).Quo(exactly(x), exactly(y))) {
				want = compute(new(big.Int), exactly(x), exactly(y))
			}
			if failed != (want == nil || !fits[T](want)) || !failed && exactly(got).Cmp(want) != 0 {
				t.Fatalf("%s %d %s %d gives %d, failed %v; want %v", of, x, op, y, got, failed, want)
			}
		}
	}
}

func fits[T integer](n *big.Int) bool { return exactly(T(n.Int64())).Cmp(n) == 0 }

func TestIntegerArithmeticIsExact(t *testing.T) {
	checkIntegers[int32](t, types.Int)
	checkIntegers[uint32](t, types.UInt)
	checkIntegers[int64](t, types.Long)
	checkIntegers[uint64](t, types.ULong)
}

func TestRemainderIsMod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	edges := []float64{0, math.Copysign(0, -1), 0.1, -3, math.Inf(1), math.NaN(), math.MaxFloat64, math.SmallestNonzeroFloat64}
	anyFloat := func() float64 {
		return []float64{edges[random.IntN(len(edges))], float64(random.IntN(2000)-1000) / 100,
			math.Ldexp(random.NormFloat64(), random.IntN(120)-60), math.Float64frombits(random.Uint64())}[random.IntN(4)]
	}
	for i := range 50_000 {
		x, y := anyFloat(), anyFloat()
		if i%2 == 0 { // beside a multiple, the quotient may round up
			x = math.Nextafter(y*float64(nearPowerOfTwo[int64](random)), x)
		}
		if got, want := remainder(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%v %% %v gives %v, want %v", x, y, got, want)
		}
	}
}
