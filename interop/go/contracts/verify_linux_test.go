package contracts

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// BenchmarkVerify times the whole process, on a topic and on one of ten times the size.
func BenchmarkVerify(b *testing.B) {
	for _, c := range []struct {
		name     string
		messages int
		rules    []schema.DataRule
	}{
		{"conditions/1M", 1_000_000, conditions},
		{"conditions/10M", 10_000_000, conditions},
		{"encryption/1M", 1_000_000, append(conditions, encryption)},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := plant(b, c.messages, c.rules...)
			var cpu time.Duration
			peak := 0
			for b.Loop() {
				command := p.verify(b)
				peertest.Check(b, command.Start())
				watched := make(chan int)
				go func() { watched <- peakKiB(command.Process.Pid) }()
				if err := command.Wait(); command.ProcessState.ExitCode() != 1 {
					b.Fatalf("no breach was found: %v", err)
				}
				cpu, peak = cpu+command.ProcessState.UserTime()+command.ProcessState.SystemTime(), max(peak, <-watched)
			}
			b.ReportMetric(float64(c.messages*b.N)/b.Elapsed().Seconds(), "messages/s")
			b.ReportMetric(float64(c.messages*b.N)/cpu.Seconds(), "messages/cpu-s")
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakKiB watches a process to its end. The figure that wait gives would include this one's own memory.
func peakKiB(pid int) (peak int) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		found := highWaterMark.FindSubmatch(status)
		if found == nil {
			return peak
		}
		peak, _ = strconv.Atoi(string(found[1]))
	}
}
