package migrate

import (
	"context"
	"crypto/sha256"

	"github.com/stempel-registry/stempel/client"
)

// exporter reads all of a Stempel registry, and again only once that has been written to.
type exporter struct {
	last State
	// digests is set for the target, whose texts are only compared: it keeps their [digestOf].
	digests bool
}

// digestOf leaves an empty text empty.
func digestOf(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return string(sum[:])
}

func (e *exporter) read(ctx context.Context, registry *client.Client, progress func(versions int)) (State, error) {
	// The feed's head moves with every commit. It is taken first, so that a write in
	// mid-reading leads to another reading.
	head, err := registry.Changes(ctx, client.ChangesRequest{Since: "now"})
	if err != nil {
		return State{}, err
	}
	if head.Next == e.last.Revision {
		return e.last, nil
	}
	e.last = State{}
	state := State{Revision: head.Next}
	for record, err := range registry.Export(ctx) {
		if err != nil {
			return State{}, err
		}
		if version := record.Schema; version != nil && e.digests {
			version.Text, version.Submitted = digestOf(version.Text), digestOf(version.Submitted)
		}
		if state.Records = append(state.Records, record); record.Kind == client.VersionKind {
			progress(1)
		}
	}
	e.last = state
	return state, nil
}
