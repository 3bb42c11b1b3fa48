package cli

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileHasAreReleased(t *testing.T) {
	entry := func(header string, anonymous, swapped int) string {
		return fmt.Sprintf("%s\nRss: 64 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd mr\n", header, anonymous, swapped)
	}
	smaps := entry("1000-2000 r-xp 00000000 fe:00 7 /opt/my tools/stempel", 0, 0) +
		entry("2000-3000 r--p 00001000 fe:00 7 /relocated", 4, 0) +
		entry("3000-4000 r--p 00002000 fe:00 7 /relocated-and-swapped", 0, 4) +
		entry("4000-5000 rw-p 00003000 fe:00 7 /writable", 0, 0) +
		entry("5000-6000 r--p 00000000 00:00 0", 0, 0) +
		entry("6000-7000 r-xp 00000000 00:00 0 [vdso]", 0, 0)
	if got, want := unchangedMappings(smaps), []mapping{{0x1000, 0x2000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
