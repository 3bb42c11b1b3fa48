package commands

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// events is one record of eight fields in each format.
var events = []struct {
	topic string
	client.Content
}{
	{"avro", client.Content{Format: schema.Avro, Text: `{"type":"record","name":"Event","fields":[
		{"name":"id","type":"int"},{"name":"customer","type":"string"},{"name":"email","type":"string"},
		{"name":"amount","type":"double"},{"name":"quantity","type":"int"},{"name":"paid","type":"boolean"},
		{"name":"status","type":{"type":"enum","name":"Status","symbols":["NEW","SENT"]}},{"name":"city","type":"string"}]}`}},
	{"protobuf", client.Content{Format: schema.Protobuf, Text: `syntax = "proto3"; message Event {
		int32 id = 1; string customer = 2; string email = 3; double amount = 4; int32 quantity = 5; bool paid = 6;
		enum Status { NEW = 0; SENT = 1; } Status status = 7; string city = 8; }`}},
	{"json", client.Content{Format: schema.JSON, Text: `{"type":"object","additionalProperties":false,"properties":{
		"id":{"type":"integer"},"customer":{"type":"string"},"email":{"type":"string"},"amount":{"type":"number"},
		"quantity":{"type":"integer"},"paid":{"type":"boolean"},"status":{"enum":["NEW","SENT"]},"city":{"type":"string"}}}`}},
}

// conditions bind the topic, but no producer runs them.
var conditions = &schema.RuleSet{EnableAt: "GATEWAY", DomainRules: []schema.DataRule{
	{Name: "positive", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.quantity > 0"},
	{Name: "named", Kind: "CONDITION", Mode: "WRITE", Type: "CEL", Expr: "message.customer.startsWith('c-')"},
}}

func messages(s *stage) error {
	var lines strings.Builder
	for i := range s.size {
		fmt.Fprintf(&lines, `{"id":%d,"customer":"c-%x","email":"u%d@example.org","amount":%d.%02d,"quantity":%d,"paid":true,"status":"SENT","city":"Malmö"}`+"\n",
			i, int64(i)*2654435761, i, i%1000, i%97, 1+i%9)
	}
	registry, err := clientOf(s.Lab, s.server)
	if err := errors.Join(err, s.write("events.jsonl", lines.String())); err != nil {
		return err
	}
	last := fmt.Sprintf("u%d@example.org", s.size-1)
	for _, event := range events {
		subject := event.topic + "-value"
		event.RuleSet = conditions
		if _, err := registry.Register(s.Context, client.RegisterRequest{Subject: subject, Content: event.Content}); err != nil {
			return err
		}
		broker, err := s.broker(event.topic)
		if err != nil {
			return err
		}
		topic, count := event.topic+" --brokers "+broker, lab.Count(s.size)
		jobs := []job{
			{name: "`produce`", args: "produce " + topic + " events.jsonl", says: fmt.Sprint("Records written: ", s.size, ".")},
			{name: "`consume`", args: "consume " + topic, lines: s.size, says: last},
			{name: "`verify`, two conditions", args: "verify " + topic, says: "Rule named (CEL)\n  " + count + "  passed"},
		}
		if event.Format == schema.Avro {
			jobs = append(jobs,
				job{name: "`verify --latest`", args: "verify --latest " + topic, says: "rejects 0 of " + count},
				job{name: "`consume --envelope`", args: "consume --envelope " + topic, lines: s.size, says: last},
				job{name: "`encode`", args: "encode events.jsonl --subject " + subject, lines: s.size, into: "events.base64"},
				job{name: "`decode`", args: "decode events.base64", lines: s.size, says: last},
			)
		}
		for i := range jobs {
			jobs[i].name, jobs[i].needs = jobs[i].name+", "+event.topic, linear
		}
		if err := s.do(jobs...); err != nil {
			return err
		}
	}
	return nil
}
