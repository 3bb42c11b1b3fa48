package encrypt

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/internal/serdetest"
	"github.com/stempel-registry/stempel/serde/rules"
)

type payment struct {
	IBAN  string `avro:"iban"`
	Scan  []byte `avro:"scan"`
	Cents int64  `avro:"cents"`
}

const paymentSchema = `{"type": "record", "name": "Payment", "fields": [
	{"name": "iban", "type": "string", "confluent:tags": ["PII"]},
	{"name": "scan", "type": "bytes", "confluent:tags": ["PII"]},
	{"name": "cents", "type": "long", "confluent:tags": ["MONEY"]}]}`

var (
	sample   = payment{IBAN: "DE02-secret", Scan: []byte("\xff-secret"), Cents: 7}
	localKMS = serdetest.Must(Local("the secret of a test"))
	daily    = map[string]string{expiryParam: "1"}
)

// site is a registry whose topic "t" has one rule, and a clock that can be put forward.
type site struct {
	testing.TB
	server *servertest.Server
	client *client.Client
	ahead  atomic.Int64
}

func newRule(params map[string]string) schema.DataRule {
	all := map[string]string{kekParam: "kek", kmsTypeParam: "local-kms", kmsKeyParam: "main"}
	maps.Copy(all, params)
	return schema.DataRule{Name: "hide", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: "ENCRYPT", Tags: []string{"PII"}, Params: all}
}

func newSite(t testing.TB, rule schema.DataRule) *site {
	s := &site{TB: t, server: servertest.Start(t)}
	s.client = serdetest.Connect(t, s.server.URL)
	set := &schema.RuleSet{DomainRules: []schema.DataRule{rule}}
	if rule.Type == "ENCRYPT_PAYLOAD" {
		set = &schema.RuleSet{EncodingRules: set.DomainRules}
	}
	serdetest.Must(s.client.Register(t.Context(), client.RegisterRequest{Subject: "t-value", Content: client.Content{Text: paymentSchema, RuleSet: set}}))
	return s
}

func (s *site) rules(services []KMS) serde.Option {
	now := func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }
	return serde.WithRules(rules.New(with(now, services)))
}

func (s *site) writer(services ...KMS) func() ([]byte, error) {
	serializer := serdetest.Must(avroserde.NewSerializer[*payment](s.client, paymentSchema, serde.UseLatest(), s.rules(services)))
	return func() ([]byte, error) { return serializer.Append(s.Context(), nil, "t", &sample) }
}

func (s *site) read(message []byte, services ...KMS) (payment, error) {
	return serdetest.Must(avroserde.NewDeserializer[payment](s.client, paymentSchema, s.rules(services))).Decode(s.Context(), "t", message)
}

func (s *site) wantSample(messages ...[]byte) {
	s.Helper()
	for _, message := range messages {
		if bytes.Contains(message, []byte("secret")) {
			s.Errorf("in the clear: %q", message)
		}
		if got, err := s.read(message, localKMS); err != nil || fmt.Sprint(got) != fmt.Sprint(sample) {
			s.Errorf("read %v, %v", got, err)
		}
	}
}

func (s *site) wantVersions(want ...int) {
	s.Helper()
	got, err := s.client.DEKVersions(s.Context(), client.DEKVersionsRequest{KEKName: "kek", Subject: "t-value"})
	if !slices.Equal(got, want) {
		s.Errorf("the key has the versions %v (%v), want %v", got, err, want)
	}
}

func (s *site) deleteDEK(permanent bool) {
	selection := client.DEKSelection{KEKName: "kek", Subject: "t-value"}
	serdetest.Must(0, s.client.DeleteDEK(s.Context(), client.DeleteDEKRequest{DEKSelection: selection, Permanent: permanent}))
}

func wantError(t testing.TB, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "-secret") {
		t.Errorf("got error %v, want one with %q and no value", err, cause)
	}
}

// hookedKMS is the local one, after a hook that may fail.
type hookedKMS func(wrapping bool, key KMSKey) error

func (hookedKMS) Type() string { return "local-kms" }

func (h hookedKMS) Wrap(ctx context.Context, key KMSKey, dataKey []byte) ([]byte, error) {
	if err := h(true, key); err != nil {
		return nil, err
	}
	return localKMS.Wrap(ctx, key, dataKey)
}

func (h hookedKMS) Unwrap(ctx context.Context, key KMSKey, wrapped []byte) ([]byte, error) {
	if err := h(false, key); err != nil {
		return nil, err
	}
	return localKMS.Unwrap(ctx, key, wrapped)
}

func TestAlgorithms(t *testing.T) {
	for algorithm := range keySizes {
		for _, kind := range []string{"ENCRYPT", "ENCRYPT_PAYLOAD"} {
			t.Run(kind+"/"+string(algorithm), func(t *testing.T) {
				rule := newRule(map[string]string{algorithmParam: string(algorithm)})
				rule.Type = kind
				s := newSite(t, rule)
				first, second := serdetest.Must(s.writer(localKMS)()), serdetest.Must(s.writer(localKMS)())
				s.wantSample(first, second)
				if same := bytes.Equal(first, second); same != (algorithm == client.AES256SIV) {
					t.Errorf("two messages are the same: %v", same)
				}
				first[len(first)-3] ^= 1
				_, err := s.read(first, localKMS)
				wantError(t, err, "the value was changed")
			})
		}
	}
}

func TestRacingProducersShareOneKey(t *testing.T) {
	const producers = 8
	s := newSite(t, newRule(daily))
	for _, versions := range [][]int{{1}, {1, 2}} {
		// None may store its key until each has made one.
		var wrapping, done sync.WaitGroup
		wrapping.Add(producers)
		racing := hookedKMS(func(wraps bool, _ KMSKey) error {
			if wraps {
				wrapping.Done()
				wrapping.Wait()
			}
			return nil
		})
		messages := make([][]byte, producers)
		for i := range messages {
			done.Go(func() { messages[i] = serdetest.Must(s.writer(racing)()) })
		}
		done.Wait()
		s.wantSample(messages...)
		s.wantVersions(versions...)
		s.ahead.Store(int64(25 * time.Hour))
	}
}

func TestExpiry(t *testing.T) {
	s := newSite(t, newRule(daily))
	var isDown atomic.Bool
	write := s.writer(hookedKMS(func(wraps bool, _ KMSKey) error {
		if wraps && isDown.Load() {
			return errors.New("down")
		}
		return nil
	}))
	var messages [][]byte
	writeAt := func(ahead time.Duration, versions ...int) {
		t.Helper()
		s.ahead.Store(int64(ahead))
		messages = append(messages, serdetest.Must(write()), serdetest.Must(write()))
		s.wantVersions(versions...)
	}
	writeAt(0, 1)
	writeAt(23*time.Hour, 1)
	isDown.Store(true)
	writeAt(25*time.Hour, 1)
	isDown.Store(false)
	writeAt(26*time.Hour, 1, 2)
	s.wantSample(messages...)

	s.server.Stop()
	s.ahead.Store(int64(99 * time.Hour))
	if _, err := write(); err != nil {
		t.Errorf("with the registry away: %v", err)
	}
}

func TestDeletedKeys(t *testing.T) {
	s := newSite(t, newRule(nil))
	message := serdetest.Must(s.writer(localKMS)())
	s.deleteDEK(false)
	s.wantSample(message)
	_, err := s.writer(localKMS)()
	wantError(t, err, "is deleted")
	s.deleteDEK(true)
	_, err = s.read(message, localKMS)
	wantError(t, err, `fetching the AES256_GCM key of subject "t-value"`)

	s = newSite(t, newRule(daily))
	message = serdetest.Must(s.writer(localKMS)())
	s.deleteDEK(false)
	s.wantSample(message, serdetest.Must(s.writer(localKMS)()))
	s.wantVersions(2)
}

func TestNothingIsWrittenInTheClear(t *testing.T) {
	for cause, change := range map[string]func(*schema.DataRule){
		"use AES128_GCM":           func(r *schema.DataRule) { r.Params[algorithmParam] = "ROT13" },
		"use a number of days":     func(r *schema.DataRule) { r.Params[expiryParam] = "-1" },
		kekParam + " is missing":   func(r *schema.DataRule) { r.Params = nil },
		"to create it":             func(r *schema.DataRule) { delete(r.Params, kmsKeyParam) },
		`no KMS of type "other"`:   func(r *schema.DataRule) { r.Params[kmsTypeParam] = "other" },
		"not LONG":                 func(r *schema.DataRule) { r.Tags = []string{"MONEY"} },
		"can be conditions":        func(r *schema.DataRule) { r.Kind = "CONDITION" },
		`no KMS of type "ignored"`: func(r *schema.DataRule) { r.Params[kmsTypeParam], r.OnFailure = "ignored", "NONE" },
	} {
		rule := newRule(nil)
		change(&rule)
		_, err := newSite(t, rule).writer(localKMS)()
		wantError(t, err, cause)
	}
}

func TestEveryChoiceOfSchemaEncryptsOrRefuses(t *testing.T) {
	s := newSite(t, newRule(nil))
	for _, choice := range [][]serde.Option{nil, {serde.LookupOnly()}, {serde.UseLatest()}, {serde.UseSchema(serde.ID(1))}} {
		write := func(options ...serde.Option) ([]byte, error) {
			serializer := serdetest.Must(avroserde.NewSerializer[*payment](s.client, paymentSchema, slices.Concat(choice, options)...))
			return serializer.Append(t.Context(), nil, "t", &sample)
		}
		s.wantSample(serdetest.Must(write(s.rules([]KMS{localKMS}))))
		_, err := write()
		serdetest.WantError(t, err, serde.ErrRule, "hide")
		_, err = write(serde.WithRules(rules.New()))
		serdetest.WantError(t, err, serde.ErrRule, "hide")
	}
}

func TestKEKMustBeTheRules(t *testing.T) {
	for cause, kek := range map[string]client.KEK{
		`KMS type "other"`:   {Name: "kek", KMSType: "other", KMSKeyID: "main"},
		`KMS key id "other"`: {Name: "kek", KMSType: "local-kms", KMSKeyID: "other"},
	} {
		s := newSite(t, newRule(nil))
		serdetest.Must(s.client.CreateKEK(t.Context(), kek))
		_, err := s.writer(localKMS)()
		wantError(t, err, cause)
	}
}

func TestAlternateKeysAndFewCalls(t *testing.T) {
	s := newSite(t, newRule(nil))
	alternates := map[string]string{alternatesProperty: " spare, ,last"}
	serdetest.Must(s.client.CreateKEK(t.Context(), client.KEK{Name: "kek", KMSType: "local-kms", KMSKeyID: "main", KMSProps: alternates}))
	var asked []string
	working := "none"
	write := s.writer(hookedKMS(func(_ bool, key KMSKey) error {
		if asked = append(asked, key.ID); key.ID != working {
			return errors.New("down")
		}
		return nil
	}))
	for range 3 {
		_, err := write()
		wantError(t, err, `KMS key "last": down`)
		// The failure must still be remembered on a slow machine.
		s.ahead.Add(int64(-time.Minute))
	}
	working = "spare"
	s.ahead.Store(int64(failureTTL))
	s.wantSample(serdetest.Must(write()), serdetest.Must(write()))
	if got, want := strings.Join(asked, " "), "main spare last main spare main spare"; got != want {
		t.Errorf("the KMS was asked for %s, want %s", got, want)
	}
}

func TestConsumerWithoutTheKey(t *testing.T) {
	other := serdetest.Must(Local("another"))
	s := newSite(t, newRule(nil))
	_, err := s.read(serdetest.Must(s.writer(localKMS)()), other)
	wantError(t, err, "wrapped with another secret")

	lenient := newRule(nil)
	lenient.OnFailure = "ERROR,NONE"
	s = newSite(t, lenient)
	message := serdetest.Must(s.writer(localKMS)())
	got := serdetest.Must(s.read(message))
	if got.Cents != sample.Cents || got.IBAN == "" || !bytes.Contains(message, []byte(got.IBAN)) {
		t.Errorf("read %v, want the ciphertext", got)
	}
}

func TestValuesThatAreNoCiphertext(t *testing.T) {
	s := newSite(t, newRule(daily))
	serdetest.Must(s.writer(localKMS)())
	rule := rules.Rule{DataRule: newRule(daily), Contract: serde.Contract{Phase: serde.Reading, Client: s.client, Subject: "t-value"}}
	decrypt := serdetest.Must(fieldExecutor{executor{time.Now, map[string]KMS{"local-kms": localKMS}}}.Bind(t.Context(), rule))
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for value, cause := range map[string]string{
		"DE02-secret":                  "not base64",
		"":                             "a key's version",
		encode("\x01\x00\x00\x00\x01"): "a key's version",
		encode("\x00\x00\x00\x00\x00"): "a key's version",
		encode("\x00\xff\xff\xff\xff"): "a key's version",
		encode("\x00\x00\x00\x00\x02"): "fetching",
		encode("\x00\x00\x00\x00\x01"): "the value was changed",
	} {
		_, err := decrypt(t.Context(), &rules.Field{Type: "STRING"}, value)
		wantError(t, err, cause)
	}
	_, err := Local("")
	wantError(t, err, "empty")
}

// Stempel shares no KEK, so a mock stands in for a registry that does.
func TestKeyInTheClearIsTakenOnlyFromASharedKEK(t *testing.T) {
	material := base64.StdEncoding.EncodeToString(serdetest.Must(newMaterial(client.AES256GCM)))
	for _, shared := range []bool{true, false} {
		registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case !strings.Contains(r.URL.Path, "/deks/"):
				_, _ = fmt.Fprintf(w, `{"name": "kek", "kmsType": "local-kms", "kmsKeyId": "main", "shared": %v}`, shared)
			case r.Method == http.MethodGet && shared:
				http.Error(w, `{"error_code": 40470}`, http.StatusNotFound)
			default:
				_, _ = fmt.Fprintf(w, `{"version": 1, "keyMaterial": %q}`, material)
			}
		}))
		t.Cleanup(registry.Close)
		contract := serde.Contract{Phase: serde.Writing, Client: serdetest.Connect(t, registry.URL), Subject: "t-value"}
		encrypt := serdetest.Must(executor{now: time.Now}.bind(rules.Rule{DataRule: newRule(nil), Contract: contract}))
		if _, err := encrypt(t.Context(), sample.Scan); !shared {
			wantError(t, err, "no KMS")
		} else if err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkTwoFields(b *testing.B) {
	for algorithm := range keySizes {
		b.Run(string(algorithm), func(b *testing.B) {
			write := newSite(b, newRule(map[string]string{algorithmParam: string(algorithm)})).writer(localKMS)
			serdetest.Must(write())
			b.ReportAllocs()
			for b.Loop() {
				serdetest.Must(write())
			}
		})
	}
}
