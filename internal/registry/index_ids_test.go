package registry

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"
)

// contextsOfOneHash finds two among some 80,000 names.
func contextsOfOneHash() []string {
	seen := map[slot]string{}
	for i := 0; ; i++ {
		context := fmt.Sprint(".c", i)
		if other, taken := seen[slotOf(context, 0)]; taken {
			return []string{other, context}
		}
		seen[slotOf(context, 0)] = context
	}
}

// The contexts' hashes and the digests' first bytes all collide here.
func TestTheIndexesOfIDsAgreeWithAScan(t *testing.T) {
	contexts, random := append(contextsOfOneHash(), DefaultContext), rand.New(rand.NewPCG(1, 1))
	s := emptySnapshot(new(DefaultSettings()))
	var schemas []*Schema
	var versions []*Version
	for step := range 2000 {
		context, id, content := contexts[random.IntN(3)], random.IntN(4), byte(random.IntN(2))
		name := Name{context, string(rune('a' + random.IntN(3)))}
		sameness, guid := digest{19: content}, uuid.UUID{15: content}
		isAsked := func(stored *Schema) bool { return stored.Context == context && stored.ID == id }
		switch i := slices.IndexFunc(schemas, isAsked); {
		case i < 0:
			schemas = append(schemas, &Schema{Context: context, ID: id, GUID: guid, sameness: sameness, sequence: int64(step)})
			s.schemas.set(numberedKey(context, id), schemas[len(schemas)-1])
		case random.IntN(6) > 0:
			versions = append(versions, &Version{Subject: name, Number: step, Schema: schemas[i], UUID: uuid.New()})
			putVersion(versions[len(versions)-1]).applyTo(s)
		default:
			for _, v := range where(versions, func(v *Version) bool { return isAsked(v.Schema) }) {
				setVersion{subject: v.Subject, number: v.Number}.applyTo(s)
			}
			s.schemas.set(numberedKey(context, id), nil)
			schemas, versions = slices.Delete(schemas, i, i+1), where(versions, func(v *Version) bool { return !isAsked(v.Schema) })
		}
		slices.SortFunc(schemas, func(a, b *Schema) int { return cmp.Compare(a.key(), b.key()) })
		slices.SortFunc(versions, func(a, b *Version) int { return cmp.Compare(a.key(), b.key()) })

		for _, context := range contexts {
			var withID, newest *Schema
			highest := 0
			for _, stored := range where(schemas, func(stored *Schema) bool { return stored.Context == context }) {
				if highest = stored.ID; stored.ID == id {
					withID = stored
				}
				if stored.sameness == sameness && (newest == nil || stored.sequence > newest.sequence) {
					newest = stored
				}
			}
			holders := where(versions, func(v *Version) bool { return v.Subject.Context == context && v.Schema.ID == id })
			inSubject := where(holders, func(v *Version) bool { return v.Subject.Subject == name.Subject })
			narrowed := s.For(holding(t.Context(), "reader::*:"+name.Subject))
			for read, agrees := range map[string]bool{
				"by id":                s.schemas.withID(context, id) == withID,
				"by sameness":          s.schemas.withSameness(context, sameness) == newest,
				"by GUID":              slices.Equal(s.ByGUID(guid), where(schemas, func(stored *Schema) bool { return stored.GUID == guid })),
				"highest id":           s.HighestID(context) == highest,
				"holders":              slices.Equal(slices.Collect(s.holders.in(Name{Context: context}, id)), holders),
				"holders in a subject": slices.Equal(slices.Collect(s.holders.in(Name{context, name.Subject}, id)), inSubject),
				"holders in a grant":   slices.Equal(slices.Collect(narrowed.holders.in(Name{Context: context}, id)), inSubject),
				"by id in a grant":     (narrowed.schemas.withID(context, id) != nil) == (len(inSubject) > 0),
			} {
				if !agrees {
					t.Fatalf("step %d, context %s: %s", step, context, read)
				}
			}
		}
	}
}

func TestALongSubjectIsFoundByDigestInEachFork(t *testing.T) {
	name, wanted := ParseName("a"), digest{19: 1}
	add := func(s *Snapshot, number int, submission digest) {
		putVersion(&Version{Subject: name, Number: number, Schema: &Schema{ID: number}, UUID: uuid.New(), submission: submission}).applyTo(s)
	}
	base := emptySnapshot(new(DefaultSettings()))
	for number := 1; number <= 2*lastScanned; number++ {
		add(base, number, digest{19: byte(number % 30)})
	}
	added, removed := base.fork(), base.fork()
	add(added, 100, wanted)
	setVersion{subject: name, number: 31}.applyTo(removed)
	for s, want := range map[*Snapshot][]int{base: {61, 31, 1}, added: {100, 61, 31, 1}, removed: {61, 1}} {
		var got []int
		for v := range s.subject(name).bearing(wanted) {
			got = append(got, v.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got versions %v, want %v", got, want)
		}
	}
}

func where[Item any](items []Item, keep func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !keep(item) })
}
