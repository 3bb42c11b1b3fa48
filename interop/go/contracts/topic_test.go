package contracts

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/kafkatest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

const (
	invoiceFields = `{"name":"id","type":"long"},{"name":"customer","type":"string"},{"name":"cents","type":"long"},
		{"name":"currency","type":"string"},{"name":"iban","type":"string","confluent:tags":["PII"]},{"name":"note","type":["null","string"],"default":null}`
	secret = "NL91ABNA0417164300"
)

func invoiceWith(fields string) string {
	return `{"type":"record","name":"Invoice","fields":[` + fields + `]}`
}

var (
	conditions = []schema.DataRule{
		{Name: "positive", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.cents > 0"},
		{Name: "currency", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.currency in ['EUR', 'SEK']"},
	}
	encryption = schema.DataRule{Name: "hide", Kind: "TRANSFORM", Mode: "WRITEREAD", Type: "ENCRYPT", Tags: []string{"PII"}, Params: map[string]string{"encrypt.kek.name": "k"}}
)

// kind is what is planted at an offset.
type kind int

const (
	sound kind = iota
	secondVersion
	tombstone
	unframed
	undecodable
	unknownID
	otherSubject
	negative
	wrongCurrency
	inTheClear
	withNote
	kinds
)

// planted is a topic of invoices, and what was put where.
type planted struct {
	url, broker, topic string
	offsets            [kinds][]int64
}

// plant gives about one message in a hundred each kind. All are two hours old, and the contract allows one.
func plant(t testing.TB, messages int, rules ...schema.DataRule) *planted {
	p := &planted{broker: kafkatest.Broker(t), topic: kafkatest.NewTopic(t).Name, url: servertest.Start(t).URL}
	registry, err := client.New(client.Options{URLs: []string{p.url}})
	peertest.Check(t, err)
	defer registry.Close()
	register := func(subject string, content client.Content) []byte {
		registered, err := registry.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: content})
		peertest.Check(t, err)
		return serde.ID(int32(registered.ID)).Append(nil)
	}
	first := register(p.topic+"-value", client.Content{
		Text: invoiceWith(invoiceFields), RuleSet: &schema.RuleSet{DomainRules: rules},
		Metadata: &schema.Metadata{Properties: map[string]string{schema.FreshnessProperty: "1h"}},
	})
	second := register(p.topic+"-value", client.Content{Text: invoiceWith(invoiceFields + `,{"name":"paid","type":"boolean","default":false}`)})
	prefixes := map[kind][]byte{
		secondVersion: second, unknownID: serde.ID(4711).Append(nil), otherSubject: register("refunds-value", client.Content{Text: `"string"`}), unframed: []byte(secret),
	}

	producer, err := kgo.NewClient(kgo.SeedBrokers(p.broker), kgo.DefaultProduceTopic(p.topic), kgo.UnknownTopicRetries(-1),
		kgo.MetadataMinAge(20*time.Millisecond), kgo.MaxBufferedRecords(50_000), kgo.ProducerBatchCompression(kgo.NoCompression()))
	peertest.Check(t, err)
	defer producer.Close()
	failed := make(chan error, 1)
	noteFailure := func(_ *kgo.Record, err error) {
		if err != nil && len(failed) == 0 {
			failed <- err
		}
	}
	source := rand.NewChaCha8([32]byte{})
	random, written, ciphertext := rand.New(source), time.Now().Add(-2*time.Hour), make([]byte, 28+len(secret))
	for offset := range int64(messages) {
		k := kind(random.IntN(100))
		if k >= kinds {
			k = sound
		}
		p.offsets[k] = append(p.offsets[k], offset)
		prefix, ok := prefixes[k]
		if !ok {
			prefix = first
		}
		_, _ = source.Read(ciphertext)
		producer.Produce(context.Background(), &kgo.Record{Value: invoice(k, prefix, offset, ciphertext), Timestamp: written}, noteFailure)
	}
	peertest.Check(t, producer.Flush(t.Context()))
	if len(failed) > 0 {
		t.Fatal(<-failed)
	}
	return p
}

func invoice(k kind, prefix []byte, id int64, ciphertext []byte) []byte {
	cents, currency, iban := 1+id%100_000, "EUR", base64.StdEncoding.EncodeToString(ciphertext)
	switch k {
	case tombstone:
		return nil
	case negative:
		cents = -cents
	case wrongCurrency:
		currency = "XXX"
	case inTheClear:
		iban = secret
	}
	value := binary.AppendVarint(append(make([]byte, 0, 128), prefix...), id)
	value = binary.AppendVarint(appendString(value, fmt.Sprint("customer-", id%5000)), cents)
	value = appendString(appendString(value, currency), iban)
	switch k {
	case undecodable:
		return value
	case withNote:
		return appendString(append(value, 2), "late")
	case secondVersion:
		return append(value, 0, 1)
	}
	return append(value, 0)
}

func appendString(dst []byte, text string) []byte {
	return append(binary.AppendVarint(dst, int64(len(text))), text...)
}

func (p *planted) verify(t testing.TB, more ...string) *exec.Cmd {
	program := os.Getenv("INTEROP_STEMPEL")
	if program == "" {
		t.Fatal("INTEROP_STEMPEL names no program: use interop/run")
	}
	return exec.CommandContext(t.Context(), program, append([]string{"verify", p.topic, "--url", p.url, "--brokers", p.broker, "--format", "json"}, more...)...)
}
