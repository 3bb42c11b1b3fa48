package registry

import (
	"slices"
	"sync"
)

// A DEK follows its subject's grants. A KEK has no subject and may serve many teams,
// so it follows its DEKs, the rules that name it, and its holders: the patterns that
// its creator could write to. One with no holders was provided for all.

// writingGrants is empty for a caller that writes everywhere.
func (c *Caller) writingGrants() (grants []Grant) {
	if c.may(Writer, anySubject) {
		return nil
	}
	for _, grant := range c.Grants {
		if grant.role >= Writer {
			grants = append(grants, Grant{Writer, grant.context, grant.subject})
		}
	}
	return grants
}

// spans reports whether the caller has a role over all that a grant's pattern matches.
// Only a star matches a star, so the pattern can be taken for a name.
func (c *Caller) spans(role Role, grant Grant) bool {
	return c.may(role, Name{string(grant.context), string(grant.subject)})
}

// ownsKEK takes nil for a KEK that is missing, so that a refusal does not tell.
func (s *Snapshot) ownsKEK(caller *Caller, kek *KEK) bool {
	if caller.may(Owner, anySubject) {
		return true
	}
	if kek == nil || len(kek.Holders) == 0 || slices.ContainsFunc(kek.Holders, func(holder Grant) bool { return !caller.spans(Owner, holder) }) {
		return false
	}
	for dek := range s.deksOf(kek.Name) {
		if !caller.may(Owner, dek.Subject) {
			return false
		}
	}
	return true
}

// kekFilter tells which KEKs the snapshot's caller sees.
func (s *Snapshot) kekFilter() func(*KEK) bool {
	if s.caller == nil {
		return func(*KEK) bool { return true }
	}
	uses := sync.OnceValue(s.kekUses)
	return func(kek *KEK) bool {
		if slices.ContainsFunc(kek.Holders, func(holder Grant) bool { return s.caller.spans(Reader, holder) }) || s.hasDEK(kek.Name, WithDeleted) {
			return true
		}
		// Anyone can write a rule, so a name alone does not open another team's KEK.
		return slices.ContainsFunc(uses()[kek.Name], func(use kekUse) bool {
			return len(kek.Holders) == 0 || use.kmsKeyID == kek.KMSKeyID ||
				slices.ContainsFunc(kek.Holders, func(holder Grant) bool { return holder.covers(use.subject) })
		})
	}
}

// dekSieve shows a DEK to those who see its subject.
type dekSieve struct{ *Caller }

func (c dekSieve) Sift(_ string, dek *DEK) (*DEK, bool) { return dek, c.sees(dek.Subject) }

func (c dekSieve) Skip(_ string, dek *DEK) string {
	if next := c.nextAfter(dek.Subject); next != "" {
		return dek.KEK + separator + next
	}
	return ""
}
