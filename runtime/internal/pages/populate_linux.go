package pages

import "golang.org/x/sys/unix"

// populate maps all of an array's pages in one call. It is only advice: on an
// older kernel, or a range that is not aligned, they fault in one at a time.
//
// Huge pages would be faster still on a busy machine, but cost far more than
// they save on a virtual one that has handed its free memory back to the host.
func populate(array []byte) { _ = unix.Madvise(array, unix.MADV_POPULATE_WRITE) }
