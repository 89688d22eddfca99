package regex

// The states that every automaton has. No byte leaves the first three.
const (
	failed = iota
	matched
	undecided // it met a character that only the machine can judge
	initial
)

// automaton tells whether a text has a match, with one lookup for each byte.
type automaton struct {
	next  [1 << 16]uint8 // by state<<8 | byte
	final [256]uint8     // the verdict if the text ends in a state
}

// Each lookup waits for the one before it, so several texts are read in step.
const (
	lanes  = 4
	stride = 48 // bytes between looks at whether a verdict is in
)

// judge sets verdicts[row] to failed, matched or undecided.
func (a *automaton) judge(texts []string, rows []int32, verdicts []uint8) {
	var (
		rest   [lanes]string
		states [lanes]uint8
		owners = [lanes]int32{-1, -1, -1, -1}
	)
	for {
		n := stride
		for lane := range lanes {
			if states[lane] < initial || rest[lane] == "" {
				if owners[lane] >= 0 {
					verdicts[owners[lane]] = a.final[states[lane]]
				}
				if len(rows) == 0 {
					a.finish(&rest, &states, &owners, verdicts)
					return
				}
				owners[lane], rest[lane], states[lane], rows = rows[0], texts[rows[0]], initial, rows[1:]
			}
			n = min(n, len(rest[lane]))
		}
		a.advance(&rest, &states, n)
	}
}

func (a *automaton) advance(rest *[lanes]string, states *[lanes]uint8, n int) {
	next, w, x, y, z := &a.next, rest[0][:n], rest[1][:n], rest[2][:n], rest[3][:n]
	p, q, r, s := states[0], states[1], states[2], states[3]
	for i := range n {
		p, q = next[uint(p)<<8+uint(w[i])], next[uint(q)<<8+uint(x[i])]
		r, s = next[uint(r)<<8+uint(y[i])], next[uint(s)<<8+uint(z[i])]
	}
	states[0], states[1], states[2], states[3] = p, q, r, s
	for lane := range rest {
		rest[lane] = rest[lane][n:]
	}
}

// finish reads the last texts one at a time.
func (a *automaton) finish(rest *[lanes]string, states *[lanes]uint8, owners *[lanes]int32, verdicts []uint8) {
	for lane, row := range owners {
		state, text := states[lane], rest[lane]
		for i := 0; i < len(text) && state >= initial; i++ {
			state = a.next[uint(state)<<8+uint(text[i])]
		}
		if row >= 0 {
			verdicts[row] = a.final[state]
		}
	}
}

// The machine skips to likely starts far faster than an automaton reads, but
// each attempt costs as much as reading bytesPerAttempt. The first rows show which wins.
const (
	sampleRows      = 256
	bytesPerAttempt = 96
)

// Tester is IsMatch for batches of texts. The zero Tester is ready to use.
type Tester struct {
	re           *Regex
	matcher      Matcher
	tested, size int
	automaton    *automaton
	verdicts     []uint8
}

// Test sets found[row] for each row of texts, which are known to be ASCII if
// ascii is set. It calls proceed before each search that may be slow, and
// returns the row of the first error.
func (t *Tester) Test(re *Regex, texts []string, ascii bool, rows []int32, found []bool, proceed func(row int32) error) (int32, error) {
	if t.re != re {
		t.re, t.automaton, t.tested, t.size, t.matcher.machine.attempts = re, nil, 0, 0, 0
	}
	if t.tested >= sampleRows && t.automaton == nil && re.program != nil && t.matcher.machine.attempts*bytesPerAttempt > t.size {
		t.automaton = re.program.automaton()
	}
	if t.automaton != nil {
		t.verdicts = append(t.verdicts[:0], make([]uint8, len(texts))...)
		t.automaton.judge(texts, rows, t.verdicts)
	}
	for _, row := range rows {
		if t.automaton != nil && t.verdicts[row] != undecided {
			found[row] = t.verdicts[row] == matched
			continue
		}
		err := proceed(row)
		if err == nil {
			t.tested, t.size = t.tested+1, t.size+len(texts[row])
			t.matcher.Reset(re, texts[row], ascii)
			found[row], err = t.matcher.IsMatch()
		}
		if err != nil {
			return row, err
		}
	}
	return -1, nil
}
