package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/store"
)

type sample struct {
	after                                        time.Duration
	requests, faults, retired                    int64
	versions, auditEntries, liveHeap, goroutines float64
	resident, size                               int64
	// history and others are bytes of keys and values.
	history, others int64
}

func (p *patient) sample(ctx context.Context, after time.Duration) (s sample, err error) {
	t := p.traffic
	s = sample{after: after, requests: t.requests, faults: t.faults.Load(), retired: t.retired.Load()}
	var open float64
	read := func(metrics []byte) error {
		return errors.Join(readGauge(metrics, "stempel_connections", &open),
			readGauge(metrics, "stempel_versions", &s.versions), readGauge(metrics, "stempel_audit_entries", &s.auditEntries),
			readGauge(metrics, "go_gc_heap_live_bytes", &s.liveHeap), readGauge(metrics, "go_goroutines", &s.goroutines))
	}
	// The last stretch's connections take a moment to close, and each has goroutines.
	for range 100 {
		if err = t.server.Ask(t.server.Request("/metrics", nil), read); err != nil || open == 1 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	usage, usageErr := p.server.Usage()
	size, sizeErr := p.server.Store.Size(ctx)
	s.resident, s.size = usage.Resident, size
	return s, errors.Join(err, usageErr, sizeErr, t.server.Ask(t.server.Request("/stempel/v1/backup", nil), s.weighRecords))
}

// historyKinds start the keys of audit entries and retired ids: see docs/backup.md.
const historyKinds = "aR"

func (s *sample) weighRecords(file []byte) error {
	_, err := backup.Read(bytes.NewReader(file), func(record store.Change) error {
		part := &s.others
		if strings.Contains(historyKinds, record.Key[:1]) {
			part = &s.history
		}
		*part += int64(len(record.Key) + len(record.Value))
		return nil
	})
	return err
}

func readGauge(metrics []byte, name string, into *float64) (err error) {
	for line := range bytes.Lines(metrics) {
		if value, found := bytes.CutPrefix(line, []byte(name+" ")); found {
			*into, err = strconv.ParseFloat(string(bytes.TrimSpace(value)), 64)
			return err
		}
	}
	return fmt.Errorf("no metric %s", name)
}

func (s sample) cells() []string {
	megabytes := func(n float64) string { return fmt.Sprintf("%.1f MB", n/1e6) }
	return []string{
		lab.Number(s.after.Minutes()) + " min", lab.Count(s.requests), lab.Count(s.faults), lab.Count(s.versions), lab.Count(s.retired), lab.Count(s.auditEntries),
		lab.Bytes(s.resident), megabytes(s.liveHeap), lab.Count(s.goroutines), megabytes(float64(s.size)),
		megabytes(float64(s.history)), megabytes(float64(s.others)), megabytes(float64(s.size - s.history - s.others)),
	}
}
