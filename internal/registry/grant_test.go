package registry

import (
	"strings"
	"testing"
)

func TestWhatAPatternCovers(t *testing.T) {
	names := strings.Fields("orders orders-value a/b[1]-value :.team:orders-value :.team:x :.team-2:x :.team: :.:")
	for text, want := range map[string]string{
		"reader":                   strings.Join(names, " "),
		"reader:*":                 strings.Join(names, " "),
		"reader::*:":               strings.Join(names, " "),
		"ADMIN::*:*":               strings.Join(names, " "),
		"reader:orders":            "orders",
		"reader:Orders":            "",
		"reader:orders-*":          "orders-value",
		"reader:*-value":           "orders-value a/b[1]-value",
		"reader:a/b[1]*":           "a/b[1]-value",
		"reader:o*r*s":             "orders",
		"reader:orders*s":          "",
		"reader::.:*":              "orders orders-value a/b[1]-value :.:",
		"reader::.team:":           ":.team:orders-value :.team:x :.team:",
		"reader::.team:orders-*":   ":.team:orders-value",
		"reader::.team*:x":         ":.team:x :.team-2:x",
		"reader::*:orders-*":       "orders-value :.team:orders-value",
		"reader::.::.team:orders*": "",
	} {
		grant := must(ParseGrant(text))
		var covered []string
		for _, name := range names {
			if grant.covers(ParseName(name)) {
				covered = append(covered, name)
			}
		}
		if got := strings.Join(covered, " "); got != want {
			t.Errorf("%s covers %q; want %q", text, got, want)
		}
		if again, err := ParseGrant(grant.String()); again != grant {
			t.Errorf("%s is written as %s, which reads as %s, %v", text, grant, again, err)
		}
	}
}

func TestBadGrantsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "unknown role",
		"none:*":                               "unknown role",
		"orders-*":                             "unknown role",
		"reader:":                              "empty",
		"reader::team:*":                       "reader::.team:*",
		"reader::.team":                        "between colons",
		"reader:.team:*":                       "reader::.team:*",
		"reader:*:orders":                      "between colons",
		"reader: orders":                       "space",
		"reader:a\n":                           "control",
		"owner::.__GLOBAL:":                    "admin's alone",
		"admin:orders-*":                       "use owner",
		"admin::.team:*":                       "use owner",
		"reader:" + strings.Repeat("x", 1_025): "longer",
	} {
		if _, err := ParseGrant(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v; want %q", text, err, want)
		}
	}
}
