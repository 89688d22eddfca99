// Package sparktest tests usql on a real Spark with two executors, all on
// loopback addresses. It is apart from package cli because it takes minutes.
package sparktest
