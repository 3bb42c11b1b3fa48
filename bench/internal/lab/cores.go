package lab

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/prometheus/procfs"
)

// cores are those that the benchmark was started on. Pinned servers share the
// first, and their load has the last.
var cores = sync.OnceValues(func() ([]string, error) {
	self, err := procfs.Self()
	if err != nil {
		return nil, err
	}
	status, err := self.NewStatus()
	var numbers []string
	for _, number := range status.CpusAllowedList {
		numbers = append(numbers, strconv.FormatUint(number, 10))
	}
	return numbers, err
})

// serverCommand places a server itself, since it would inherit the load's core.
func (l *Lab) serverCommand(pinned bool, program string, arguments ...string) (*exec.Cmd, error) {
	allowed, err := cores()
	if err != nil {
		return nil, err
	}
	if pinned {
		allowed = allowed[:1]
	}
	return l.Command("taskset", append([]string{"-c", strings.Join(allowed, ","), program}, arguments...)...), nil
}

// PinLoad keeps this process off the pinned servers' core until unpin is called, or
// the section ends. Make PostgreSQL stores before, or PostgreSQL is pinned too.
func (l *Lab) PinLoad() (unpin func(), err error) {
	allowed, err := cores()
	if err != nil {
		return nil, err
	}
	unpin = func() {
		_ = moveTo(allowed) // it has just worked
		runtime.SetDefaultGOMAXPROCS()
	}
	l.Cleanup(unpin)
	runtime.GOMAXPROCS(1)
	return unpin, moveTo(allowed[len(allowed)-1:])
}

func moveTo(cores []string) error {
	output, err := exec.Command("taskset", "-a", "-p", "-c", strings.Join(cores, ","), strconv.Itoa(os.Getpid())).CombinedOutput()
	if err != nil {
		return fmt.Errorf("taskset: %w: %s", err, output)
	}
	return nil
}

// Hardware describes the machine in a sentence.
func Hardware() (string, error) {
	system, err := procfs.NewDefaultFS()
	if err != nil {
		return "", fmt.Errorf("the benchmark needs Linux: %w", err)
	}
	processors, err := system.CPUInfo()
	if err != nil {
		return "", err
	}
	memory, err := system.Meminfo()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d cores of %s, %s GB of memory, %s/%s, %s.", runtime.NumCPU(), processors[0].ModelName,
		Count(float64(*memory.MemTotalBytes)/1e9), runtime.GOOS, runtime.GOARCH, runtime.Version()), nil
}
