package database

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/usql/usql/lang/types"
	"github.com/usql/usql/lang/value"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/vector"
)

// No server checks this dialect, so these tests go as far as what its driver is given.

func sqlServerColumn(name, declared string) column {
	c := column{name: name, declared: declared}
	c.classify(sqlServer{})
	return c
}

func TestSQLServerGetsOnlyWhatItsDriverKeeps(t *testing.T) {
	at := func(year, millisecond int) time.Time {
		return time.Date(year, 1, 2, 3, 4, 5, millisecond*1e6, time.UTC)
	}
	for _, c := range []struct {
		declared string
		t        *types.Type
		given    any
		want     any // or a misfit
	}{
		{"tinyint", types.Int, int32(255), int64(255)},
		{"tinyint", types.Int, int32(-1), outOfRange},
		{"bit", types.Bool, true, true},
		{"decimal(5,2)", types.Decimal, value.NewDecimal(-15000, 4), "-1.5"},
		{"smallmoney", types.Int, int32(214749), outOfRange},
		{"nvarchar(1)", types.String, "😀", tooLong},
		{"nvarchar(max)", types.String, "😀", "😀"},
		{"varchar(9)", types.String, "é", notASCII},
		{"binary(2)", types.Bytes, []byte{1}, tooShort},
		{"varbinary(max)", types.Bytes, []byte{}, []byte{}},
		{"datetime2(2)", types.DateTime, value.DateTimeFromTime(at(2024, 1)), tooFine},
		{"datetime", types.DateTime, value.DateTimeFromTime(at(2024, 997)), at(2024, 997)},
		{"datetime", types.DateTime, value.DateTimeFromTime(at(2024, 998)), inexactTime},
		{"datetime", types.DateTime, value.DateTimeFromTime(at(1752, 0)), inexactTime},
		{"uniqueidentifier", types.Guid, value.Guid{1, 2, 3, 4, 5, 6, 7, 8, 9}, []byte{4, 3, 2, 1, 6, 5, 8, 7, 9, 15: 0}},
	} {
		v, to := vector.New(c.t), sqlServerColumn("c", c.declared)
		v.SetConstant(1, c.given)
		encoded, why := (&encoder{wire: valueWire{native: true}}).value(nil, &to, v, 0)
		var got any = why
		if why == fits {
			if err := eachBatch(bytes.NewReader(encoded), 1, 1, func(row []any) error { got = row[0]; return nil }); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%v in a %s gave %#v, want %#v", c.given, c.declared, got, c.want)
		}
	}
}

func TestSQLServerSelection(t *testing.T) {
	day := []any{value.DateTimeFromTime(time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC))}
	columns := []column{sqlServerColumn("a]b", "nvarchar(9)"), sqlServerColumn("old", "datetime"), sqlServerColumn("new", "datetime2(7)")}
	q, _ := (&session{traits: sqlServer{}.traits()}).selection("[dbo].[t]", columns, &format.Input{Used: []bool{true, false, true}, Predicates: []format.Predicate{
		{Column: 0, Op: format.Equal, Values: []any{"it's", "b"}}, {Column: 0, Op: format.Less, Values: []any{"z"}},
		{Column: 1, Op: format.Less, Values: day}, {Column: 2, Op: format.Less, Values: day},
	}})
	const want = "SELECT [a]]b], [new] FROM [dbo].[t] WHERE [a]]b] IN (@p1, @p2) AND [new] < '2024-01-02 00:00:00'"
	if q.text != want || !reflect.DeepEqual(q.args, []any{"it's", "b"}) {
		t.Errorf("got %s with %q", q.text, q.args)
	}
}

func TestSQLServerAddress(t *testing.T) {
	for options, valid := range map[string]bool{"database=shop": true, "database=shop&encrypt=what": false} {
		c, err := Find(func(string) (string, error) { return "sqlserver://sa:s3cret@127.0.0.1?" + options, nil }, "db")
		if err != nil || c.Database() != "shop" {
			t.Fatalf("%s gave %v", options, err)
		}
		if _, err := c.dialect.connector(c, true); (err == nil) != valid || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s gave %v", options, err)
		}
	}
}

func TestSQLServerEncryptsUnlessToldNotTo(t *testing.T) {
	type safety struct{ encrypted, checked bool }
	for address, want := range map[string]safety{
		"db?Database=shop":                             {true, true},
		"db/instance?Database=shop":                    {true, true},
		"db?Database=shop&TrustServerCertificate=true": {true, false},
		"db?Database=shop&Encrypt=disable":             {false, false},
		"127.0.0.1?Database=shop":                      {true, false},
		"127.0.0.1?Database=shop&encrypt=true":         {true, true},
	} {
		config, err := sqlServerConfig("sqlserver://sa@" + address)
		got := safety{config.Encryption == msdsn.EncryptionRequired, config.TLSConfig != nil && !config.TLSConfig.InsecureSkipVerify}
		if err != nil || got != want || config.Database != "shop" {
			t.Errorf("%s gave %+v in %q, %v", address, got, config.Database, err)
		}
	}
}
