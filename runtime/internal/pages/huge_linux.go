package pages

import "golang.org/x/sys/unix"

// adviseHuge asks for the huge pages that hold a range of the heap. Go maps
// its heap in aligned 4 MiB steps, so they are all its own. It is only advice.
func adviseHuge(start, size uintptr) {
	const hugePage = 2 << 20
	first, end := start&^(hugePage-1), (start+size+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, first, end-first, unix.MADV_HUGEPAGE)
}
