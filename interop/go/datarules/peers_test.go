package datarules

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
	"github.com/stempel-registry/stempel/serde/rules"
	"github.com/stempel-registry/stempel/serde/rules/encrypt"
)

// route is a topic with a contract, and what a client has to use it.
type route struct {
	Registry string        `json:"registry"`
	Key      string        `json:"key"`
	Secret   string        `json:"secret"`
	Format   schema.Format `json:"format"`
	Topic    string        `json:"topic"`
	// DaysAhead puts Python's clock forward.
	DaysAhead int `json:"daysAhead"`
}

type peer interface {
	fmt.Stringer
	// breach is a part of the error for a false condition.
	breach(schema.DataRule) string
	write(*testing.T, route, invoice) ([]byte, error)
	read(*testing.T, route, []byte) (invoice, error)
}

type stempel struct{}

func (stempel) String() string { return "Stempel" }

func (stempel) breach(rule schema.DataRule) string { return rule.Name }

func connect(t *testing.T, url, key string) *client.Client {
	c := peertest.Must(client.New(client.Options{URLs: []string{url}, Token: key}))
	t.Cleanup(c.Close)
	return c
}

func (r route) rules() serde.Option {
	return serde.WithRules(rules.New(encrypt.With(peertest.Must(encrypt.Local(r.Secret)))))
}

func (stempel) write(t *testing.T, r route, value invoice) ([]byte, error) {
	c, options := connect(t, r.Registry, r.Key), []serde.Option{serde.UseLatest(), r.rules()}
	if r.Format == schema.Protobuf {
		serializer := peertest.Must(serde.NewJSONSerializer(c, []serde.Transcoder{protoserde.Transcoder{}}, options...))
		return serializer.Append(t.Context(), nil, r.Topic, peertest.Must(json.Marshal(value)))
	}
	create := avroserde.NewSerializer[*invoice]
	if r.Format == schema.JSON {
		create = jsonserde.NewSerializer[*invoice]
	}
	return peertest.Must(create(c, schemaText(r.Format), options...)).Append(t.Context(), nil, r.Topic, &value)
}

func (stempel) read(t *testing.T, r route, message []byte) (value invoice, err error) {
	c := connect(t, r.Registry, r.Key)
	if r.Format == schema.Protobuf {
		decoded, err := peertest.Must(protoserde.NewDeserializer[proto.Message](c, r.rules())).Decode(t.Context(), r.Topic, message)
		if err == nil {
			peertest.Check(t, json.Unmarshal(peertest.Must(protojson.Marshal(decoded)), &value))
		}
		return value, err
	}
	create := avroserde.NewDeserializer[invoice]
	if r.Format == schema.JSON {
		create = jsonserde.NewDeserializer[invoice]
	}
	return peertest.Must(create(c, schemaText(r.Format), r.rules())).Decode(t.Context(), r.Topic, message)
}

// python is a running ../../python/rules_peer.py.
type python struct{ peertest.Process }

type pythonRequest struct {
	route
	Invoice *invoice `json:"invoice,omitempty"`
	Message []byte   `json:"message,omitempty"`
}

type pythonAnswer struct {
	Invoice invoice
	Message []byte
}

func startPython(t *testing.T) python {
	t.Helper()
	return python{peertest.Start(t, exec.Command("python3", "../../python/rules_peer.py"))}
}

func (python) String() string { return "Python" }

func (python) breach(schema.DataRule) string { return "RuleConditionError" }

func (p python) call(request pythonRequest) (answer pythonAnswer, err error) {
	err = p.Call(request, &answer)
	return answer, err
}

func (p python) write(_ *testing.T, r route, value invoice) ([]byte, error) {
	answer, err := p.call(pythonRequest{route: r, Invoice: &value})
	return answer.Message, err
}

func (p python) read(_ *testing.T, r route, message []byte) (invoice, error) {
	answer, err := p.call(pythonRequest{route: r, Message: message})
	return answer.Invoice, err
}
