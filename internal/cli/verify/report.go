// Package verify holds the messages of a topic to their subject's contract.
//
// A report holds counts, offsets and the contract's own words. No part of a
// message gets into it, and so no error of a decoder or a rule, which may quote one.
package verify

import (
	"cmp"
	"slices"
	"time"
)

// Report is what a range of a topic holds, by the measure of a contract.
type Report struct {
	Topic   string `json:"topic"`
	Subject string `json:"subject"`
	Owner   string `json:"owner,omitzero"`
	Contact string `json:"contact,omitzero"`
	// Breached is set if the topic breaks the contract. What a candidate rejects does not count.
	Breached bool `json:"breached"`
	// Complete is unset if some rule, or the freshness, was not judged on all that it concerns.
	Complete bool `json:"complete"`

	// Messages is the sum of Tombstones, Versions, Unframed, Undecodable, UnknownIDs and OtherSubjects.
	Messages      int64          `json:"messages"`
	Tombstones    int64          `json:"tombstones"`
	Versions      []VersionCount `json:"versions"`
	Unframed      Tally          `json:"unframed"`
	Undecodable   Tally          `json:"undecodable"`
	UnknownIDs    Strangers      `json:"unknownIds"`
	OtherSubjects Strangers      `json:"otherSubjects"`

	Rules     []*RuleResult `json:"rules"`
	Freshness Freshness     `json:"freshness"`
	Candidate *Trial        `json:"candidate,omitzero"`
}

// VersionCount counts the messages that a version of the subject decodes.
type VersionCount struct {
	Version  int   `json:"version"`
	ID       int   `json:"id"`
	Deleted  bool  `json:"deleted,omitzero"`
	Messages int64 `json:"messages"`
}

// Place is where a message lies in its topic.
type Place struct {
	Partition int32 `json:"partition"`
	Offset    int64 `json:"offset"`
}

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Partition, other.Partition), cmp.Compare(p.Offset, other.Offset))
}

// Tally counts messages, and keeps the lowest places among them.
type Tally struct {
	Count   int64   `json:"count"`
	Samples []Place `json:"samples,omitempty"`
}

// message is a place, and how many of those a tally keeps.
type message struct {
	Place
	mostSamples int
}

// add gives the same samples in whatever order the partitions arrive.
func (t *Tally) add(m message) {
	t.Count++
	if at, _ := slices.BinarySearchFunc(t.Samples, m.Place, Place.compare); at < m.mostSamples {
		t.Samples = slices.Insert(t.Samples[:min(len(t.Samples), m.mostSamples-1)], at, m.Place)
	}
}

// Strangers are the messages that name a schema outside the subject.
type Strangers struct {
	Tally `json:",embed"`
	// Schemas has the first few of those schemas.
	Schemas []*Stranger `json:"schemas,omitempty"`
}

// Stranger is a schema outside the subject.
type Stranger struct {
	// ID is an id, a GUID or a version's UUID. It is shown only if the registry has
	// it or it is a number, since sixteen bytes that name nothing may be data.
	ID       string   `json:"id,omitzero"`
	Subjects []string `json:"subjects,omitempty"`
	Count    int64    `json:"count"`
}

// RuleResult is how the messages fared under the rules of one name and type.
type RuleResult struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Passed int64  `json:"passed"`
	Failed Tally  `json:"failed"`
	// Errors is how many of the failures came of an expression that gave no answer.
	Errors int64 `json:"errors,omitzero"`
	// InTheClear names the fields that an encryption rule found unencrypted.
	InTheClear []string    `json:"inTheClear,omitempty"`
	NotJudged  []*Omission `json:"notJudged,omitempty"`
}

// Omission counts the messages on which a rule was not judged for one reason.
type Omission struct {
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
}

func (r *RuleResult) omit(reason string) {
	at := slices.IndexFunc(r.NotJudged, func(o *Omission) bool { return o.Reason == reason })
	if at < 0 {
		at, r.NotJudged = len(r.NotJudged), append(r.NotJudged, &Omission{Reason: reason})
	}
	r.NotJudged[at].Count++
}

// Freshness compares the topic's newest message with the contract's promise.
type Freshness struct {
	// Promised is the contract's own text, and empty if it promises nothing.
	Promised   string    `json:"promised,omitzero"`
	Newest     time.Time `json:"newest,omitzero"`
	AgeSeconds int64     `json:"ageSeconds,omitzero"`
	Stale      bool      `json:"stale"`
	// NotJudged says why a promise was not judged.
	NotJudged string `json:"notJudged,omitzero"`
	// InTheFuture counts the messages whose time was disregarded.
	InTheFuture int64 `json:"inTheFuture,omitzero"`
}

// Trial is how the decodable messages of the subject would fare under a proposal.
type Trial struct {
	Name  string `json:"name"`
	Tried int64  `json:"tried"`
	// Rejected counts a message once, whatever the number of causes.
	Rejected Tally `json:"rejected"`
	// Unreadable is those that the proposed schema cannot read.
	Unreadable Tally `json:"unreadable"`
	// NotTried counts encrypted payloads, and Protobuf frames that fit several types.
	NotTried int64         `json:"notTried,omitzero"`
	Rules    []*RuleResult `json:"rules"`
}

func (r *Report) conclude() {
	r.Breached = r.Freshness.Stale || r.Unframed.Count+r.Undecodable.Count+r.UnknownIDs.Count+r.OtherSubjects.Count > 0
	r.Complete = r.Freshness.NotJudged == ""
	for _, rule := range r.Rules {
		r.Breached = r.Breached || rule.Failed.Count > 0
	}
	rules := r.Rules
	if r.Candidate != nil {
		r.Complete = r.Complete && r.Candidate.NotTried == 0
		rules = slices.Concat(rules, r.Candidate.Rules)
	}
	for _, rule := range rules {
		r.Complete = r.Complete && len(rule.NotJudged) == 0
	}
}
