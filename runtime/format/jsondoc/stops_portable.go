//go:build !amd64 || purego

package jsondoc

func markBlocks(marks, text []byte) { markBlocksPortable(marks, text) }
