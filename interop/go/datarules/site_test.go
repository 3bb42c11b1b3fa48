package datarules

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// invoice fits the three schemas of ../../schemas/billing.
type invoice struct {
	ID     string            `avro:"id" json:"id"`
	Text   string            `avro:"text" json:"text"`
	Total  int32             `avro:"total" json:"total"`
	Rate   float64           `avro:"rate" json:"rate"`
	Paid   bool              `avro:"paid" json:"paid"`
	IBAN   string            `avro:"iban" json:"iban"`
	Scan   []byte            `avro:"scan" json:"scan"`
	Note   *string           `avro:"note" json:"note"`
	Phones []string          `avro:"phones" json:"phones"`
	Labels map[string]string `avro:"labels" json:"labels"`
	Buyer  buyer             `avro:"buyer" json:"buyer"`
	Lines  []line            `avro:"lines" json:"lines"`
}

type buyer struct {
	Name  string `avro:"name" json:"name"`
	Email string `avro:"email" json:"email"`
}

type line struct {
	Item  string `avro:"item" json:"item"`
	Count int32  `avro:"count" json:"count"`
}

// edit is a JSON object whose members replace the sample's, in nested objects too.
type edit string

func sample(edits ...edit) invoice {
	value := invoice{
		ID: "inv-1", Text: "text", Total: 120, Rate: 0.5, Paid: true, IBAN: "de02-iban", Scan: []byte("\xff\x00-scan"), Note: new("grüße-note"),
		Phones: []string{"a-phone", "b-phone"}, Labels: map[string]string{"team": "red-label"},
		Buyer: buyer{"ada-name", "ada@example.com"}, Lines: []line{{"nut-item", 2}, {"bolt-item", 3}},
	}
	for _, e := range edits {
		peertest.Must(0, json.Unmarshal([]byte(cmp.Or(e, "{}")), &value))
	}
	return value
}

// String tells null from empty only in the note, as Protobuf does.
func (i invoice) String() string {
	type plain invoice
	note := peertest.Must(json.Marshal(i.Note))
	i.Note = nil
	return fmt.Sprintf("%+v note:%s", plain(i), note)
}

var (
	allFormats = []schema.Format{schema.Avro, schema.Protobuf, schema.JSON}
	notJSON    = []schema.Format{schema.Avro, schema.Protobuf}
	onlyAvro   = []schema.Format{schema.Avro}
	onlyProto  = []schema.Format{schema.Protobuf}
	onlyJSON   = []schema.Format{schema.JSON}
)

func schemaText(format schema.Format) string {
	extension := map[schema.Format]string{schema.Avro: "avsc", schema.Protobuf: "proto", schema.JSON: "json"}[format]
	return string(peertest.Must(os.ReadFile("../../schemas/billing/invoice." + extension)))
}

type site struct {
	server *servertest.Server
	peers  []peer
	topics int
}

func newSite(t *testing.T, adjust ...func(*server.Config)) *site {
	t.Parallel()
	return &site{server: servertest.Start(t, adjust...), peers: []peer{stempel{}, startPython(t)}}
}

// register gives a new topic the contract, which the registry must accept.
func (s *site) register(t *testing.T, format schema.Format, set schema.RuleSet, metadata *schema.Metadata) route {
	t.Helper()
	s.topics++
	r := route{Registry: s.server.URL, Secret: "the secret of a test: ü", Format: format, Topic: fmt.Sprint("invoices-", s.topics)}
	content := client.Content{Format: format, Text: schemaText(format), RuleSet: &set, Metadata: metadata}
	_, err := connect(t, r.Registry, s.server.Token).Register(t.Context(), client.RegisterRequest{Subject: r.Topic + "-value", Content: content})
	peertest.Check(t, err)
	return r
}

// exchange has each peer write the value, and each read what each wrote. It returns the messages.
func (s *site) exchange(t *testing.T, r route, value, want invoice) (messages [][]byte) {
	t.Helper()
	for _, writer := range s.peers {
		message, err := writer.write(t, r, value)
		if err != nil {
			t.Fatalf("%s cannot write: %v", writer, err)
		}
		messages = append(messages, message)
		for _, reader := range s.peers {
			wantRead(t, reader, r, message, want, "from "+writer.String())
		}
	}
	return messages
}

func wantRead(t *testing.T, reader peer, r route, message []byte, want invoice, origin string) {
	t.Helper()
	if got, err := reader.read(t, r, message); err != nil {
		t.Errorf("%s cannot read %s: %v", reader, origin, err)
	} else if got.String() != want.String() {
		t.Errorf("%s read %s\n got %s\nwant %s", reader, origin, got, want)
	}
}

func wantError(t *testing.T, who peer, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got error %v, want one with %q", who, err, cause)
	}
}

func eachFormat(t *testing.T, name string, only []schema.Format, test func(*testing.T, schema.Format)) {
	if only == nil {
		only = allFormats
	}
	for _, format := range only {
		t.Run(string(format)+"/"+name, func(t *testing.T) { test(t, format) })
	}
}
