package schema

import (
	"strings"
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, " 15M ": 15 * time.Minute, "1h30m": 90 * time.Minute, "1d 12h": 36 * time.Hour, "1.5h": 90 * time.Minute,
		"500ms": 500 * time.Millisecond, "PT15M": 15 * time.Minute, "P1DT1S": 24*time.Hour + time.Second,
		"": 0, "15": 0, "0s": 0, "-1h": 0, "daily": 0, "P1M": 0, "P": 0, "106752d": 0, "106751d24h": 0, "99999999999999999999s": 0,
	} {
		if got, err := ParseDuration(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	f.Add("1d2h3m4s")
	f.Add("P1DT1H")
	f.Fuzz(func(t *testing.T, text string) {
		if age, err := ParseDuration(text); err == nil {
			if again, err := ParseDuration(age.String()); age <= 0 || again != age {
				t.Errorf("%q gives %v, and that %v, %v", text, age, again, err)
			}
		}
	})
}

func TestOnlyPrefixedTermsAreValidated(t *testing.T) {
	plain := &Metadata{Properties: map[string]string{"owner": "ann\n", "freshness": "daily", "email": "secret"}, Sensitive: []string{"email"}}
	if err := plain.ValidateTerms(); err != nil || plain.Terms() != (Terms{Owner: "ann\n"}) || strings.Contains(plain.Terms().Referral(), "\n") {
		t.Errorf("%+v, %v", plain.Terms(), err)
	}
	for name, value := range map[string]string{
		OwnerProperty: "ann\n", ContactProperty: " ", FreshnessProperty: "daily", ChangeProcedureProperty: strings.Repeat("x", 4097), "stempel:onwer": "ann",
	} {
		if err := (&Metadata{Properties: map[string]string{name: value}}).ValidateTerms(); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
