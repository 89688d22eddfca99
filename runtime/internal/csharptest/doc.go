// Package csharptest tests C# expressions from script to result: against
// recorded results and errors, and against real C# on Mono.
//
// The comparison with Mono needs csc and mono on the PATH. A long run is
//
//	go test ./runtime/internal/csharptest -run Random -results 200000 -seed 7
package csharptest
