// Package queries has only tests: they run seeded random queries here and in
// DuckDB, and compare the rows.
//
//	go test ./runtime/engine/queries -queries 10000 -seed 1
package queries
