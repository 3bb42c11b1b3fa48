package compat

import (
	"fmt"
	"iter"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// lineage holds the state of the rules that run from old to new.
type lineage struct {
	candidate, old side
	places         locator
	// claims holds the numbers that are new since the latest version, until an
	// older version explains them.
	claims []*claims
	// searched holds the versions before the latest in which they were looked for.
	searched     []schema.Version
	claimsAreNew func() bool
	fileOf       func(schema.Schema) File
	found        []schema.LineageDifference
	freed        []freedNumber
	fixes        *mender
	// walks holds the routes through the versions that have written a witness.
	walks map[protoreflect.FileDescriptor]*walk
}

// CompareLineage applies the rules that run from old to new only. It reads
// earlier only while the candidate has a number that no version so far used.
func CompareLineage(candidate File, compared, earlier iter.Seq[schema.Version], fileOf func(schema.Schema) File) []schema.LineageDifference {
	l := lineage{candidate: side{file: candidate.Descriptor}, places: locator{file: candidate}, fileOf: fileOf}
	reported := map[string]bool{}
	var latest schema.Version
	l.claimsAreNew = sync.OnceValue(func() bool { return l.claimsLieAbove(latest) })
	for version := range compared {
		if latest.Schema == nil {
			latest = version.Parsed()
			l.compareNames(latest, fileOf(latest.Schema), reported)
			l.compareLatest(latest, fileOf(latest.Schema))
			continue
		}
		if version.Schema != nil {
			l.compareNames(version, fileOf(version.Schema), reported)
		}
		l.trace(version, true)
	}
	if earlier != nil && l.hasOpenClaims() && !l.claimsAreNew() {
		for version := range earlier {
			if l.trace(version, false); !l.hasOpenClaims() {
				break
			}
		}
	}
	l.judgeClaims()
	l.offerReservations()
	return l.found
}

// compareNames refuses a new package and a removed message. Reported holds the
// local names that a newer version has shown to be gone, and "" for the package.
func (l *lineage) compareNames(version schema.Version, file File, reported map[string]bool) {
	old, now := file.Descriptor, l.candidate.file
	if old.Package() != now.Package() && !reported[""] {
		reported[""] = true
		l.add(version, schema.PackageChanged, "#/", now,
			fmt.Sprintf("The new schema has %s and %s has %s, so readers no longer find its types by name.", packageName(now), version, packageName(old)),
			fmt.Sprintf("Keep %s, or register the schema under a new subject.", packageName(old)))
	}
	holders := map[protoreflect.Descriptor]protoreflect.Descriptor{old: now}
	pairDeclared(old, now, func(was, is protoreflect.Descriptor) {
		message, isMessage := was.(protoreflect.MessageDescriptor)
		switch {
		case !isMessage:
		case is != nil:
			if message.Messages().Len() > 0 {
				holders[was] = is
			}
		case !reported[localName(was)]:
			reported[localName(was)] = true
			l.add(version, schema.MessageRemoved, pathOf(was), holders[was.Parent()],
				fmt.Sprintf("%s is declared in %s and not in the new schema, so readers no longer find it by name.", title(was), version),
				fmt.Sprintf("Keep message %s where it was, and mark it as deprecated.", was.Name()))
			l.last().Fix = l.mender().offer(func() { l.fixes.restore(file, was, holders[was.Parent()]) })
		}
	})
}

func packageName(file protoreflect.FileDescriptor) string {
	if file.Package() == "" {
		return "no package"
	}
	return "package " + string(file.Package())
}

// compareLatest notes the numbers that the candidate takes up, and warns of
// what it does to those of the latest version.
func (l *lineage) compareLatest(version schema.Version, file File) {
	l.old = side{file: file.Descriptor}
	oldScopes := file.scopes()
	scopes, paired := scopesOf(l.candidate.file), map[protoreflect.Descriptor]bool{}
	for next := 0; next < len(scopes); next++ {
		now := scopes[next]
		was := oldScopes[now.key].Descriptor
		var oldMembers []member
		if was != nil {
			oldMembers = l.old.members(was)
		}
		members := align(oldMembers, l.candidate.members(now.Descriptor))
		if taken := newClaims(now, &members); taken != nil {
			taken.noteReservations(&past{version, true, file}, was)
			if was != nil {
				taken.earlier = append(taken.earlier, was)
			}
			l.claims = append(l.claims, taken)
		}
		scopes = append(scopes, l.successors(now, &members, paired)...)
		if was != nil && now.anchor == nil {
			l.warnOfChanges(version, was, now.Descriptor, &members)
		}
	}
}

// warnOfChanges covers what breaks no reader of the binary form today.
func (l *lineage) warnOfChanges(version schema.Version, was, now protoreflect.Descriptor, members *alignment) {
	reserved := reservedIn(now)
	all := index{members: members.to}
	for _, old := range members.fromRest.members {
		if members.toRest.named(old.name).exists() {
			continue
		}
		if successor := members.toRest.numbered(old.number); successor.exists() {
			if !members.fromRest.named(successor.name).exists() && sameEncoding(old, successor) {
				l.warnOfRename(version, old, successor)
			}
		} else if !reserved.has(old.number) && !all.numbered(old.number).exists() {
			l.warnOfRemoval(version, old, now)
		}
	}
	if number, ok := reservedIn(was).firstFreed(reserved, &all); ok {
		l.add(version, schema.ReservationRemoved, fmt.Sprintf("%s/%d", pathOf(now), number), now,
			fmt.Sprintf("%s reserves number %d in %s and no longer does, so it could be given a new meaning.", title(now), number, version),
			"Keep the numbers reserved.")
	}
}

func (l *lineage) warnOfRename(version schema.Version, old, now member) {
	rule := schema.EnumConstChanged
	if now.field() != nil {
		rule = schema.FieldNameChanged
	}
	l.add(version, rule, pathOf(now.Descriptor), now.Descriptor,
		fmt.Sprintf("%s has the number of %s in %s, so one is read as the other.", title(now.Descriptor), old.name, version),
		fmt.Sprintf("If it is more than a new name, reserve %d and take a fresh number.", now.number))
}

func (l *lineage) warnOfRemoval(version schema.Version, old member, scope protoreflect.Descriptor) {
	rule := schema.FieldRemoved
	if enum, isEnum := scope.(protoreflect.EnumDescriptor); isEnum {
		if enum.IsClosed() {
			return
		}
		rule = schema.EnumConstNotReserved
	} else if old.field().IsExtension() || oneofOf(old.field()) != nil {
		return
	}
	l.add(version, rule, pathOf(old.Descriptor), scope,
		fmt.Sprintf("%s is in %s and not in the new schema, which leaves number %d free for a new meaning.", title(old.Descriptor), version, old.number),
		fmt.Sprintf("Add \"reserved %d;\" to %s.", old.number, scope.Name()))
	l.freed = append(l.freed, freedNumber{len(l.found) - 1, scope, old.number})
}

// freedNumber is a number that the warning at an index of found asks to reserve.
type freedNumber struct {
	warning int
	scope   protoreflect.Descriptor
	number  int32
}

// offerReservations adds them to a suggestion that a refusal calls for anyway.
func (l *lineage) offerReservations() {
	if l.fixes == nil {
		return
	}
	for _, freed := range l.freed {
		l.found[freed.warning].Fix = l.fixes.offer(func() { l.fixes.reserve(freed.scope, freed.number) })
	}
}

func (l *lineage) last() *schema.LineageDifference { return &l.found[len(l.found)-1] }

func (l *lineage) mender() *mender {
	if l.fixes == nil {
		l.fixes = newMender(&l.places)
	}
	return l.fixes
}

func (l *lineage) add(version schema.Version, rule schema.Rule, path string, at protoreflect.Descriptor, message, advice string) {
	l.found = append(l.found, schema.LineageDifference{Old: version, Difference: schema.Difference{
		Rule: rule, Path: path, Offset: l.places.offsetOf(at), Message: message, Advice: advice,
	}})
}
