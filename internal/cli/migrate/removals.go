package migrate

import (
	"slices"

	"github.com/stempel-registry/stempel/client"
)

// orderRemovals lets a pass delete in several requests: referrers come first, and it is known
// which versions something that stays depends on.
func (p *plan) orderRemovals(target holdings) {
	if len(p.removals) == 0 {
		return
	}
	removed, held := hold(p.removals), make([]client.Record, len(p.removals))
	for i, removal := range p.removals {
		held[i] = *target.get(removal.RecordKey)
	}
	p.needed = map[client.RecordKey]bool{}
	need := func(referrer client.Record) {
		for _, key := range referents(referrer) {
			p.needed[key] = true
		}
	}
	for _, record := range target.records {
		if removed.get(record.RecordKey) == nil {
			need(record)
		}
	}
	p.removals = nil
	for _, record := range slices.Backward(inWritingOrder(held)) {
		if p.removals = append(p.removals, client.Record{RecordKey: record.RecordKey, Removed: true}); p.needed[record.RecordKey] {
			need(record)
		}
	}
}

// delivery sends a plan's records, for a dry run or for good.
type delivery struct {
	target *client.Client
	dryRun bool
	// records are the removals, and then the puts.
	records []client.Record
	// replaced has the puts whose removal must be in the same request.
	replaced, needed map[client.RecordKey]bool
}

// delivery pairs a replacement's two records in a dry run, which remembers nothing,
// and wherever a referrer would be left without the version in between.
func (m *Migration) delivery(p plan, dryRun bool) delivery {
	d := delivery{target: m.Target, dryRun: dryRun, replaced: map[client.RecordKey]bool{}, needed: p.needed}
	puts := hold(p.puts)
	for _, removal := range p.removals {
		if key := removal.RecordKey; puts.get(key) != nil && (dryRun || p.needed[key]) {
			d.replaced[key] = true
		} else {
			d.records = append(d.records, removal)
		}
	}
	d.records = append(d.records, p.puts...)
	return d
}

func (d delivery) request(batch []client.Record) client.ImportRequest {
	var removals []client.Record
	for _, record := range batch {
		if d.replaced[record.RecordKey] {
			removals = append(removals, client.Record{RecordKey: record.RecordKey, Removed: true})
		}
	}
	return client.ImportRequest{Records: append(removals, batch...), DryRun: d.dryRun}
}

// passes tells a clash that only a dry run has: with a referrer that another request removes.
func (d delivery) passes(record client.Record) bool {
	return d.dryRun && record.Removed && record.Kind == client.VersionKind && !d.needed[record.RecordKey]
}
