package store

import "errors"

const (
	// A batch is small enough to stay in the processor's cache.
	batchBytes = 128 << 10
	batches    = 4
)

type batch struct {
	entries []Entry
	values  []byte
}

var errVisitEnded = errors.New("the visitor has failed")

// ReadAhead runs a long read on a goroutine of its own, so that another core can
// fetch entries while this one visits them. The read must yield no tombstone.
func ReadAhead(read func(Visitor) (Head, error), visit Visitor) (Head, error) {
	spare, full, ended := make(chan batch, batches), make(chan batch, batches), make(chan struct{})
	for range batches {
		spare <- batch{values: []byte{}} // an empty value must not turn nil
	}
	var head Head
	var readErr error
	go func() {
		defer close(full)
		b := <-spare
		head, readErr = read(func(entry Entry) error {
			b.values = append(b.values, entry.Value...)
			entry.Value = b.values[len(b.values)-len(entry.Value):]
			if b.entries = append(b.entries, entry); len(b.values) < batchBytes {
				return nil
			}
			full <- b
			select {
			case b = <-spare:
				return nil
			case <-ended:
				b = batch{}
				return errVisitEnded
			}
		})
		full <- b
	}()
	var visitErr error
	for b := range full {
		for i := 0; i < len(b.entries) && visitErr == nil; i++ {
			if visitErr = visit(b.entries[i]); visitErr != nil {
				close(ended)
			}
		}
		if visitErr == nil {
			spare <- batch{b.entries[:0], b.values[:0]}
		}
	}
	if visitErr != nil {
		return Head{}, visitErr
	}
	return head, readErr
}
