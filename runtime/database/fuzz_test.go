package database

import (
	"bytes"
	"errors"
	"math/big"
	"net/url"
	"strings"
	"testing"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/vector"
)

// FuzzText gives text to all that parses it here: as a cell, a type, a table's name, an address and a password.
func FuzzText(f *testing.F) {
	for _, cell := range []string{"1", "-12.50", "1e+20", "79228162514264337593543950335", "0.1234567890123456789", "NaN", "é",
		"2024-03-01 09:30:00.5+00", "0f8fad5b-d9cb-469f-a165-70867728950e"} {
		f.Add(cell, "numeric(20,4)", "[a]].b].c")
	}
	f.Add("sqlserver://u:p@h?database=d", "timestamp(3) with time zone", "p@ss/w:rd")
	f.Add("mysql://u@h/d?tls=true", "bigint(20) unsigned", "a.b")
	f.Fuzz(func(t *testing.T, cell, declared, name string) {
		for _, d := range []dialect{postgres{}, mysql{}, sqlServer{}, sqlite{}} {
			c := column{declared: declared}
			c.classify(d)
			checkCell(t, &c, cell)
		}
		if parsed, err := parseName(name); err == nil {
			quote := sqlServer{}.traits().quote
			if again, err := parseName(strings.TrimPrefix(quote(parsed.schema)+"."+quote(parsed.name), "[].")); err != nil || again != parsed {
				t.Fatalf("%q is %q, and once quoted %q, %v", name, parsed, again, err)
			}
		}
		checkPassword(t, cell, "")
		checkPassword(t, "postgres://u:s3cret"+name+"@h/d", "")
		checkPassword(t, "mysql://"+url.UserPassword("u", "s3cret"+name).String()+"@h/d", "s3cret"+name)
	})
}

func checkPassword(t *testing.T, address, password string) {
	c, err := Find(func(string) (string, error) { return address, nil }, "db")
	if c != nil {
		err = c.explain("connect", errors.New(password))
	}
	if err != nil && strings.Contains(err.Error(), "s3cret") || c == nil && password != "" {
		t.Fatalf("%q gave %v", address, err)
	}
}

// checkCell decodes a cell as each type. A whole number or a decimal must be exactly what the text says.
func checkCell(t *testing.T, c *column, cell string) {
	data := append([]byte(cell), make([]byte, vector.Slack)...)
	for _, to := range []*types.Type{types.Bool, types.Byte, types.Long, types.ULong, types.Float, types.Double, types.Decimal, types.Char, types.DateTime, types.Guid} {
		v := vector.New(to)
		if v.Reset(1); !decode(v, 0, &c.form, vector.Span{Len: uint32(len(cell))}, data) {
			continue
		}
		if accepts(c.class, to.Kind) {
			(&encoder{wire: copyWire{}}).value(nil, c, v, 0)
		}
		if !to.IsIntegral() && to != types.Decimal || to == types.Char {
			continue
		}
		if _, exponent, _ := strings.Cut(strings.ToLower(cell), "e"); len(exponent) <= 4 {
			got, _ := new(big.Rat).SetString(string(spell(nil, v, 0)))
			if want, ok := new(big.Rat).SetString(strings.TrimSpace(cell)); ok && got.Cmp(want) != 0 {
				t.Fatalf("%q was read as the %s %s", cell, to, spell(nil, v, 0))
			}
		}
		if to == types.Decimal {
			checkSQLiteKeeps(t, v)
		}
	}
}

// checkSQLiteKeeps passes a decimal through what the driver is given and gives back.
func checkSQLiteKeeps(t *testing.T, v *vector.Vector) {
	c := column{declared: sqlite{}.declare(types.KindDecimal)}
	c.classify(sqlite{})
	var stored []byte
	encoded, why := (&encoder{wire: valueWire{}}).value(nil, &c, v, 0)
	err := eachBatch(bytes.NewReader(encoded), 1, 1, func(row []any) error { return (&driverCell{column: &c, cell: &stored}).Scan(row[0]) })
	want := vector.Values[value.Decimal](v)[0]
	if got, ok := decodeDecimal(string(stored), &c.form); why != fits || err != nil || !ok || got.Cmp(want) != 0 {
		t.Fatalf("%v came back from SQLite as %s: %s, %v", want, stored, why, err)
	}
}
