package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgramPages unmaps the pages of the program's file. Initialising the
// libraries maps most of it, with their neighbours, and serving needs few of them
// again. Those come back from the page cache, and the system can reuse the rest.
func releaseProgramPages() {
	mappings, _ := os.ReadFile("/proc/self/smaps") // without it they stay
	for _, m := range unchangedMappings(string(mappings)) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

// unchangedMappings are those of files, read-only, in which nothing would be lost:
// no page differs from the file, as it does after a relocation or a breakpoint.
func unchangedMappings(smaps string) (unchanged []mapping) {
	var current mapping
	var isReadOnlyFile bool
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.start, &current.end)
			isReadOnlyFile = err == nil && !strings.Contains(fields[1], "w") && len(fields) > 5 && strings.HasPrefix(fields[5], "/")
		case fields[0] == "Anonymous:":
			isReadOnlyFile = isReadOnlyFile && fields[1] == "0"
		case fields[0] == "Swap:" && fields[1] == "0" && isReadOnlyFile:
			unchanged = append(unchanged, current)
		}
	}
	return unchanged
}
