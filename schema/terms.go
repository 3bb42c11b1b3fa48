package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The metadata properties that hold a contract's terms. The prefix keeps their
// validation away from what teams already store under plain names.
const (
	OwnerProperty           = termPrefix + "owner"
	ContactProperty         = termPrefix + "contact"
	FreshnessProperty       = termPrefix + "freshness"
	ChangeProcedureProperty = termPrefix + "changeProcedure"

	termPrefix = "stempel:"
)

const longestName, longestProcedure = 256, 4096

// Terms are the parts of a contract that concern people. Any may be empty.
type Terms struct {
	Owner   string `json:"owner,omitzero"`
	Contact string `json:"contact,omitzero"`
	// Freshness is how old a topic's newest message may be: a duration such as 15m, 7d or PT15M.
	Freshness       string `json:"freshness,omitzero"`
	ChangeProcedure string `json:"changeProcedure,omitzero"`
}

// Terms reads each term from its property, or else from a plain name in common
// use. Sensitive properties are left out, and so is a freshness that is no duration.
func (m *Metadata) Terms() Terms {
	if m == nil || len(m.Properties) == 0 {
		return Terms{}
	}
	terms := Terms{
		Owner:           m.firstPublic(OwnerProperty, "owner"),
		Contact:         m.firstPublic(ContactProperty, "contact", "owner_email", "email"),
		Freshness:       m.firstPublic(FreshnessProperty, "freshness"),
		ChangeProcedure: m.firstPublic(ChangeProcedureProperty, "changeProcedure"),
	}
	if _, ok := readDuration(terms.Freshness); !ok {
		terms.Freshness = ""
	}
	return terms
}

func (m *Metadata) firstPublic(names ...string) string {
	for _, name := range names {
		if value := m.Properties[name]; value != "" && !slices.Contains(m.Sensitive, name) {
			return value
		}
	}
	return ""
}

// MaxAge returns the freshness as a duration, or 0 if none is promised.
func (t Terms) MaxAge() time.Duration {
	age, _ := readDuration(t.Freshness)
	return age
}

// Referral tells whom to talk to about a change, or is empty. Values are quoted,
// since those under plain names can hold anything.
func (t Terms) Referral() string {
	var sentences []string
	switch {
	case t.Owner != "" && t.Contact != "":
		sentences = append(sentences, fmt.Sprintf("Talk to the owner, %.*q, at %.*q.", longestName, t.Owner, longestName, t.Contact))
	case t.Owner != "":
		sentences = append(sentences, fmt.Sprintf("Talk to the owner, %.*q.", longestName, t.Owner))
	case t.Contact != "":
		sentences = append(sentences, fmt.Sprintf("Talk to the owner at %.*q.", longestName, t.Contact))
	}
	if t.ChangeProcedure != "" {
		sentences = append(sentences, fmt.Sprintf("The change procedure is %.*q.", longestName, strings.TrimSpace(t.ChangeProcedure)))
	}
	return strings.Join(sentences, " ")
}

// ValidateTerms checks the properties that start with "stempel:", and no others.
func (m *Metadata) ValidateTerms() error {
	if m == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(m.Properties)) {
		if err := ValidateTerm(name, m.Properties[name]); err != nil {
			return fmt.Errorf("property %.100q: %w", name, err)
		}
	}
	return nil
}

// ValidateTerm checks one property.
func ValidateTerm(name, value string) (err error) {
	switch {
	case name == OwnerProperty, name == ContactProperty:
		err = validateWords(value, longestName, "")
	case name == ChangeProcedureProperty:
		err = validateWords(value, longestProcedure, "\r\n\t")
	case name == FreshnessProperty:
		_, err = ParseDuration(value)
	case strings.HasPrefix(name, termPrefix):
		err = fmt.Errorf("use %s, %s, %s or %s, or a name without the prefix", OwnerProperty, ContactProperty, FreshnessProperty, ChangeProcedureProperty)
	}
	return err
}

func validateWords(text string, longest int, allowedControls string) error {
	if length := utf8.RuneCountInString(text); length > longest || strings.TrimSpace(text) == "" {
		return fmt.Errorf("it must have from 1 to %d characters, and not only blanks", longest)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune(allowedControls, r) }) {
		return fmt.Errorf("%.100q has a control character", text)
	}
	return nil
}
