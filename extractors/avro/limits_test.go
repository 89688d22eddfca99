package avro_test

import (
	"fmt"
	"strings"
	"testing"
)

// TestSmallFilesStaySmall has files whose few bytes state huge sizes, counts or nesting.
func TestSmallFilesStaySmall(t *testing.T) {
	record := func(name string, types ...string) string {
		for i, kind := range types {
			types[i] = fmt.Sprintf(`{"name":"f%d","type":%s}`, i, kind)
		}
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(types, ","))
	}
	doubling := record("R0", `"null"`)
	for i := 1; i < 40; i++ {
		doubling = record(fmt.Sprint("R", i), doubling, fmt.Sprintf(`"R%d"`, i-1))
	}
	const huge, deep = "\xfe\xff\xff\xff\x07", 100_000
	for name, file := range map[string][]byte{
		"doubling records": container(doubling, "null", 1, nil),
		"endless record":   container(record("R", `"R"`), "null", 1, nil),
		"deep schema":      container(record("R", strings.Repeat(`{"type":"array","items":`, deep)+`"int"`+strings.Repeat("}", deep)), "null", 0, nil),
		"huge fixed":       container(record("R", `{"type":"fixed","name":"F","size":2000000000}`), "null", 1, []byte{0}),
		"huge precision":   container(record("R", `{"type":"bytes","logicalType":"decimal","precision":2000000000,"scale":1999999999}`), "null", 1, []byte{2, 1}),
		"many nulls":       container(record("R", `{"type":"array","items":"null"}`), "null", 1, []byte(huge+"\x00")),
		"snappy claim":     container(record("R", `"int"`), "snappy", 1, []byte("\xff\xff\xff\x7f12345678")),
		"zstandard claim":  container(record("R", `"int"`), "zstandard", 1, []byte("\x28\xb5\x2f\xfd\xa0\x00\x00\x00\x0f12345678")),
	} {
		t.Run(name, func(t *testing.T) { readEveryWay(t, file) })
	}
}
