package datarules

import (
	"bytes"
	"encoding/base64"
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// encrypting takes further parameters as names and values in turn.
func encrypting(ruleType string, tags []string, params ...string) []schema.DataRule {
	all := map[string]string{"encrypt.kek.name": "billing", "encrypt.kms.type": "local-kms", "encrypt.kms.key.id": "main"}
	for pair := range slices.Chunk(params, 2) {
		all[pair[0]] = pair[1]
	}
	return []schema.DataRule{{Name: "hide", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: ruleType, Tags: tags, Params: all}}
}

func hidingFields(params ...string) schema.RuleSet {
	return schema.RuleSet{DomainRules: encrypting("ENCRYPT", []string{"PII", "SCAN", "ITEM"}, params...)}
}

// secrets are in the fields that hidingFields encrypts.
var secrets = []string{"-iban", "-scan", base64.StdEncoding.EncodeToString(sample().Scan), "-note", "-phone", "@example", "-item"}

func wantHidden(t *testing.T, messages [][]byte, texts ...string) {
	t.Helper()
	for _, message := range messages {
		for _, text := range texts {
			if bytes.Contains(message, []byte(text)) {
				t.Errorf("%q is in the clear in %q", text, message)
			}
		}
	}
}

// inBothOrders lets each peer be the one that creates the keys.
func (s *site) inBothOrders(t *testing.T, test func(*testing.T)) {
	for range s.peers {
		t.Run(s.peers[0].String()+" first", test)
		slices.Reverse(s.peers)
	}
}

func TestEachDecryptsTheOthersFields(t *testing.T) {
	s := newSite(t)
	s.inBothOrders(t, func(t *testing.T) {
		for _, algorithm := range []string{"AES128_GCM", "AES256_GCM", "AES256_SIV"} {
			for _, days := range []string{"0", "30"} {
				eachFormat(t, algorithm+"/"+days, nil, func(t *testing.T, format schema.Format) {
					set := hidingFields("encrypt.dek.algorithm", algorithm, "encrypt.dek.expiry.days", days, "encrypt.kek.name", s.peers[0].String())
					r := s.register(t, format, set, nil)
					messages := s.exchange(t, r, sample(), sample())
					wantHidden(t, messages, secrets...)
					if !bytes.Contains(messages[0], []byte("ada-name")) {
						t.Error("a field without a tag was changed")
					}
					// JSON has more than one spelling.
					if algorithm == "AES256_SIV" && format != schema.JSON && !bytes.Equal(messages[0], messages[1]) {
						t.Errorf("the messages differ:\n%q\n%q", messages[0], messages[1])
					}
					empty := sample(`{"iban": "", "scan": "", "note": null, "phones": [""], "lines": []}`)
					s.exchange(t, r, empty, empty)
				})
			}
		}
	})
}

func TestEncryptionInAContract(t *testing.T) {
	s := newSite(t)
	eachFormat(t, "maps", onlyAvro, func(t *testing.T, format schema.Format) {
		r := s.register(t, format, schema.RuleSet{DomainRules: encrypting("ENCRYPT", []string{"LABEL"})}, nil)
		wantHidden(t, s.exchange(t, r, sample(), sample()), "-label")
	})
	eachFormat(t, "tags and parameters from the metadata", nil, func(t *testing.T, format schema.Format) {
		rules := encrypting("ENCRYPT", []string{"T"})
		metadata := &schema.Metadata{Tags: map[string][]string{"**.name": {"T"}}, Properties: rules[0].Params}
		rules[0].Params = nil
		wantHidden(t, s.exchange(t, s.register(t, format, schema.RuleSet{DomainRules: rules}, metadata), sample(), sample()), "-name")
	})
	eachFormat(t, "conditions see the clear text", nil, func(t *testing.T, format schema.Format) {
		set := hidingFields()
		set.DomainRules = append(changed(holds("message.buyer.email.isEmail()"), func(r *schema.DataRule) { r.Mode = "WRITEREAD" }), set.DomainRules...)
		wantHidden(t, s.exchange(t, s.register(t, format, set, nil), sample(), sample()), secrets...)
	})
	eachFormat(t, "payload", nil, func(t *testing.T, format schema.Format) {
		set := hidingFields()
		set.EncodingRules = changed(encrypting("ENCRYPT_PAYLOAD", nil), func(r *schema.DataRule) { r.Name = "hideAll" })
		wantHidden(t, s.exchange(t, s.register(t, format, set, nil), sample(), sample()), "ada-name", "inv-1")
	})
	eachFormat(t, "rotation", nil, func(t *testing.T, format schema.Format) {
		r := s.register(t, format, hidingFields("encrypt.dek.expiry.days", "1"), nil)
		old := s.exchange(t, r, sample(), sample())
		later := r
		later.DaysAhead = 2
		// Its clock stays ahead, so Python makes a new key for each field.
		rotated := peertest.Must(s.peers[1].write(t, later, sample()))
		request := client.DEKVersionsRequest{KEKName: "billing", Subject: r.Topic + "-value"}
		if versions := peertest.Must(connect(t, r.Registry, "").DEKVersions(t.Context(), request)); len(versions) < 2 {
			t.Errorf("the key has the versions %v", versions)
		}
		for _, p := range s.peers {
			for _, message := range append(old, rotated, peertest.Must(stempel{}.write(t, r, sample()))) {
				wantRead(t, p, r, message, sample(), "after a rotation")
			}
		}
	})
}

func TestEncryptionWithNarrowKeys(t *testing.T) {
	s := newSite(t, servertest.WithAdminKey)
	s.inBothOrders(t, func(t *testing.T) {
		eachFormat(t, "grants", nil, func(t *testing.T, format schema.Format) {
			r := s.register(t, format, hidingFields("encrypt.kek.name", s.peers[0].String()), nil)
			as := func(role, subject string) route {
				narrow := r
				narrow.Key = s.server.NewKey(role+"-"+subject, role+":"+subject)
				return narrow
			}
			writer, reader, stranger := as("writer", r.Topic+"-value"), as("reader", r.Topic+"-value"), as("writer", r.Topic+"-other")
			for _, p := range s.peers {
				_, err := p.write(t, reader, sample())
				wantError(t, p, err, "403")
			}
			messages := s.exchange(t, writer, sample(), sample())
			wantHidden(t, messages, secrets...)
			for _, p := range s.peers {
				for _, message := range messages {
					wantRead(t, p, reader, message, sample(), "as a reader")
					_, err := p.read(t, stranger, message)
					wantError(t, p, err, "not found")
				}
			}
			request := client.DEKRequest{KEKName: s.peers[0].String(), Subject: r.Topic + "-value"}
			peertest.Must(connect(t, r.Registry, reader.Key).DEK(t.Context(), request))
			if _, err := connect(t, r.Registry, stranger.Key).DEK(t.Context(), request); err == nil {
				t.Error("a key for another subject can fetch the wrapped key")
			}
		})
	})
}
