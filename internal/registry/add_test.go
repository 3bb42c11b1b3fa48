package registry

import "testing"

func TestTheEmptySubjectSupersedesOnlyItsOwnVersions(t *testing.T) {
	for _, context := range []string{"", ":.dev:"} {
		r := openRegistry(t, openStore(t))
		for _, subject := range []string{context, context + "orders"} {
			wantID(t, r, registration(subject, `"int"`), 1)
			must(r.DeleteSubject(t.Context(), ParseName(subject), false))
		}
		wantID(t, r, registration(context, `"int"`), 1)
		s := r.snapshot()
		if s.subject(ParseName(context+"orders")).version(1) == nil {
			t.Errorf("registering under %q removed a version of another subject", context)
		}
		if own := s.subject(ParseName(context)).all(); len(own) != 1 || own[0].Number != 2 {
			t.Errorf("%q has %v, want version 2 alone", context, own)
		}
		if count := r.Stats().Versions; count != 2 {
			t.Errorf("%d versions are counted, want 2: the superseded one is gone", count)
		}
	}
}
