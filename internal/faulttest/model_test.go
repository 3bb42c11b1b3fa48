//go:build linux

package faulttest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"
)

type verb string

const (
	register      verb = "register"
	deleteVersion verb = "delete version"
	deleteSubject verb = "delete subject"
	setLevel      verb = "set level"
	readLevel     verb = "read level"
	readLatest    verb = "read latest"
	readVersions  verb = "read versions"
)

func (v verb) reads() bool { return v == readLevel || v == readLatest || v == readVersions }

// content stands for the schema that [record] makes of it.
type content struct{ valueType, label string }

func (c content) text() string { return record(c.valueType, c.label) }

func (c content) canRead(writer content) bool {
	return c.valueType == writer.valueType || c.valueType == "long" && writer.valueType == "int"
}

type operation struct {
	verb    verb
	subject string
	content content
	number  int
	level   string
	// deep makes a delete permanent, and a list take in soft-deleted versions.
	deep bool
}

// An outcome is the part of an answer that the model predicts.
const (
	unknownOutcome = "unknown"
	done           = "done"
)

func refusal(code int) string { return fmt.Sprint("error ", code) }

// send runs an operation, and returns the answer with its outcome.
func (o operation) send(n *node) (got answer, outcome string) {
	subject := "/subjects/" + o.subject
	switch o.verb {
	case register:
		got = n.register(o.subject, o.content.text())
		outcome = fmt.Sprint(got.Version)
	case deleteVersion:
		got = n.delete(fmt.Sprintf("%s/versions/%d?permanent=%t", subject, o.number, o.deep))
		outcome = got.body
	case deleteSubject:
		got = n.delete(fmt.Sprintf("%s?permanent=%t", subject, o.deep))
		outcome = got.body
	case setLevel:
		got, outcome = n.setLevel(o.subject, o.level), done
	case readLevel:
		got = n.get("/config/" + o.subject)
		outcome = got.Level
	case readLatest:
		got = n.get(subject + "/versions/latest")
		outcome = fmt.Sprint(got.Version, got.Schema)
	case readVersions:
		got = n.get(fmt.Sprintf("%s/versions?deleted=%t", subject, o.deep))
		outcome = got.body
	}
	switch {
	case got.unknown():
		return got, unknownOutcome
	case !got.ok():
		return got, refusal(got.Code)
	}
	return got, outcome
}

type version struct {
	number  int
	content content
	deleted bool
}

// subject is the model: what a registry that took one request at a time would hold.
type subject struct {
	versions []version
	level    string
}

var model = porcupine.Model{
	Init: func() any { return subject{} },
	Step: func(state, input, output any) (bool, any) {
		next := state.(subject)
		next.versions = slices.Clone(next.versions)
		expected := next.apply(input.(operation))
		// A write with an unknown outcome never returns, so it may also come after all others.
		return output == expected || output == unknownOutcome, next
	},
	Equal: func(a, b any) bool {
		return a.(subject).level == b.(subject).level && slices.Equal(a.(subject).versions, b.(subject).versions)
	},
}

func (s *subject) shown(withDeleted bool) []version {
	return slices.DeleteFunc(slices.Clone(s.versions), func(v version) bool { return v.deleted && !withDeleted })
}

func numbers(versions []version) string {
	listed := make([]string, len(versions))
	for i, v := range versions {
		listed[i] = fmt.Sprint(v.number)
	}
	return "[" + strings.Join(listed, ",") + "]"
}

func (s *subject) apply(o operation) (outcome string) {
	switch o.verb {
	case register:
		return s.register(o.content)
	case deleteVersion:
		return s.deleteVersion(o.number, o.deep)
	case deleteSubject:
		return s.delete(o.deep)
	case setLevel:
		s.level = o.level
		return done
	case readLevel:
		return cmp.Or(s.level, refusal(40408))
	}
	shown := s.shown(o.verb == readVersions && o.deep)
	switch {
	case len(shown) == 0:
		return refusal(40401)
	case o.verb == readVersions:
		return numbers(shown)
	}
	latest := shown[len(shown)-1]
	return fmt.Sprint(latest.number, latest.content.text())
}

func (s *subject) register(c content) string {
	earlier := s.shown(false)
	if i := slices.IndexFunc(earlier, func(v version) bool { return v.content == c }); i >= 0 {
		return fmt.Sprint(earlier[i].number)
	}
	switch s.level {
	case "NONE":
		earlier = nil
	case "", "BACKWARD":
		earlier = earlier[max(len(earlier)-1, 0):]
	}
	if slices.ContainsFunc(earlier, func(v version) bool { return !c.canRead(v.content) }) {
		return refusal(40901)
	}
	number := 1
	if len(s.versions) > 0 {
		number += s.versions[len(s.versions)-1].number
	}
	s.versions = append(slices.DeleteFunc(s.versions, func(v version) bool { return v.content == c }), version{number: number, content: c})
	return fmt.Sprint(number)
}

func (s *subject) deleteVersion(number int, permanent bool) string {
	i := slices.IndexFunc(s.versions, func(v version) bool { return v.number == number })
	switch {
	case len(s.versions) == 0:
		return refusal(40401)
	case i < 0:
		return refusal(40402)
	case s.versions[i].deleted && !permanent:
		return refusal(40406)
	case !permanent:
		s.versions[i].deleted = true
	case !s.versions[i].deleted:
		return refusal(40407)
	case len(s.versions) == 1:
		*s = subject{}
	default:
		s.versions = slices.Delete(s.versions, i, i+1)
	}
	return fmt.Sprint(number)
}

func (s *subject) delete(permanent bool) string {
	going, isLive := s.shown(permanent), len(s.shown(false)) > 0
	switch {
	case len(s.versions) == 0:
		return refusal(40401)
	case len(going) == 0:
		return refusal(40404)
	case permanent && isLive:
		return refusal(40405)
	case permanent:
		*s = subject{}
	}
	for i := range s.versions {
		s.versions[i].deleted = true
	}
	return numbers(going)
}
