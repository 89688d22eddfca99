package value

import "strings"

// Culture is one of the two cultures that we format and parse with. The zero
// value is the one that scripts run under.
type Culture int32

// The supported cultures.
const (
	EnUS Culture = iota
	Invariant
)

// LookupCulture finds a culture by name. Others are refused, since reading
// their numbers and dates as en-US would give wrong values.
func LookupCulture(name string) (Culture, bool) {
	switch strings.ToLower(name) {
	case "":
		return Invariant, true
	case "en-us", "en":
		return EnUS, true
	}
	return 0, false
}

// pick returns the text for this culture.
func (c Culture) pick(enUS, invariant string) string {
	if c == Invariant {
		return invariant
	}
	return enUS
}

// Name returns the name that LookupCulture takes.
func (c Culture) Name() string { return c.pick("en-US", "") }

func (c Culture) String() string { return c.Name() }

// CurrencySymbol returns the sign that the C format writes.
func (c Culture) CurrencySymbol() string { return c.pick("$", "¤") }
