package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/stempel-registry/stempel/internal/cli/verify"
	"github.com/stempel-registry/stempel/schema"
)

// tallyLines lays out counts, right-aligned, with what each one counts.
type tallyLines struct {
	strings.Builder
	width int
}

func (t *tallyLines) line(format string, args ...any) { t.WriteString(plainLine(format, args...)) }

func (t *tallyLines) count(count int64, what string) {
	if count > 0 {
		t.line("  %*s  %s", t.width, humanize.Comma(count), what)
	}
}

func (t *tallyLines) tally(tally verify.Tally, what string) {
	places := make([]string, len(tally.Samples))
	for i, place := range tally.Samples {
		places[i] = fmt.Sprintf("%d:%d", place.Partition, place.Offset)
	}
	if tally.Count > int64(len(places)) {
		places = append(places, "...")
	}
	t.count(tally.Count, what+", at "+strings.Join(places, " "))
}

func verifyText(r *verify.Report) string {
	t := &tallyLines{width: len(humanize.Comma(r.Messages))}
	t.line("Topic %s, subject %s: %s", r.Topic, r.Subject, messageCount(r.Messages))
	for _, version := range r.Versions {
		deleted := ""
		if version.Deleted {
			deleted = ", deleted"
		}
		t.count(version.Messages, fmt.Sprintf("version %d (id %d%s)", version.Version, version.ID, deleted))
	}
	t.count(r.Tombstones, english.PluralWord(int(r.Tombstones), "tombstone", ""))
	t.tally(r.Unframed, "UNFRAMED")
	t.tally(r.Undecodable, "UNDECODABLE")
	t.tally(r.UnknownIDs.Tally, "UNKNOWN ID"+strangersText(r.UnknownIDs))
	t.tally(r.OtherSubjects.Tally, "OTHER SUBJECT"+strangersText(r.OtherSubjects))
	t.rules("Rule", r.Rules)
	t.freshness(r.Freshness)
	if trial := r.Candidate; trial != nil {
		t.line("Candidate %s rejects %s of %s", trial.Name, humanize.Comma(trial.Rejected.Count), messageCount(trial.Tried))
		t.tally(trial.Unreadable, "UNREADABLE with its schema")
		t.count(trial.NotTried, "not tried: the payload is encrypted, or its Protobuf type is in doubt")
		t.rules("Candidate's rule", trial.Rules)
	}
	t.line("%s", verdictText(r))
	return t.String()
}

func messageCount(count int64) string {
	return humanize.Comma(count) + " " + english.PluralWord(int(count), "message", "")
}

func strangersText(s verify.Strangers) string {
	var names []string
	unlisted := s.Count
	for _, stranger := range s.Schemas {
		name := cmp.Or(stranger.ID, "a GUID or UUID")
		if len(stranger.Subjects) > 0 {
			name = "id " + name + " of " + strings.Join(stranger.Subjects, " and ")
		}
		names, unlisted = append(names, name), unlisted-stranger.Count
	}
	if unlisted > 0 {
		names = append(names, "others")
	}
	return " (" + strings.Join(names, ", ") + ")"
}

func (t *tallyLines) rules(heading string, rules []*verify.RuleResult) {
	for _, rule := range rules {
		t.line("%s %s (%s)", heading, rule.Name, rule.Type)
		passed, failed := "passed", "FAILED"
		if strings.HasPrefix(strings.ToUpper(rule.Type), "ENCRYPT") {
			passed, failed = "passed by the form of ciphertext", "NOT ENCRYPTED"
		}
		if len(rule.InTheClear) > 0 {
			failed += " (" + strings.Join(rule.InTheClear, ", ") + ")"
		} else if rule.Errors > 0 {
			failed += fmt.Sprintf(" (%s by an error in the expression, or its cost)", humanize.Comma(rule.Errors))
		}
		t.count(rule.Passed, passed)
		t.tally(rule.Failed, failed)
		for _, omission := range rule.NotJudged {
			t.count(omission.Count, "not judged: "+omission.Reason)
		}
		if rule.Passed+rule.Failed.Count == 0 && len(rule.NotJudged) == 0 {
			t.line("  no message to judge")
		}
	}
}

func (t *tallyLines) freshness(f verify.Freshness) {
	newest := "the topic has no message with a usable time"
	if !f.Newest.IsZero() {
		newest = fmt.Sprintf("the newest message is from %s, %s ago", f.Newest.Format(time.RFC3339), time.Duration(f.AgeSeconds)*time.Second)
	}
	switch {
	case f.NotJudged != "":
		t.line("Freshness is not judged: %s", f.NotJudged)
	case f.Promised == "":
		t.line("Freshness is not promised")
	case f.Stale:
		t.line("Freshness %s is BROKEN: %s", f.Promised, newest)
	default:
		t.line("Freshness %s is kept: %s", f.Promised, newest)
	}
	t.count(f.InTheFuture, "dated in the future, and disregarded")
}

func verdictText(r *verify.Report) string {
	var sentences []string
	switch {
	case r.Breached:
		sentences = append(sentences, "The contract is breached.", schema.Terms{Owner: r.Owner, Contact: r.Contact}.Referral())
	case r.Messages == 0:
		sentences = append(sentences, "There was no message to judge.")
	default:
		sentences = append(sentences, "No breach was found.")
	}
	if r.Candidate != nil && r.Candidate.Rejected.Count > 0 {
		sentences = append(sentences, "The candidate rejects real messages.")
	}
	if !r.Complete {
		sentences = append(sentences, "Not all could be judged.")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}
