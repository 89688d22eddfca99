package value

import (
	"fmt"
	"strings"
)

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
func LookupCulture(name string) (Culture, error) {
	switch strings.ToLower(name) {
	case "":
		return Invariant, nil
	case "en-us", "en":
		return EnUS, nil
	}
	return 0, fmt.Errorf(`the culture %q is not supported; use "en-US" or CultureInfo.InvariantCulture, with an explicit format`, name)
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

// CurrencySymbol returns the sign that the C format writes.
func (c Culture) CurrencySymbol() string { return c.pick("$", "¤") }
