package cli

import (
	"bytes"
	"context"
	"encoding/pem"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type topicRig struct {
	messageRig
	cluster *kfake.Cluster
}

func newTopicRig(t *testing.T, options ...kfake.Opt) topicRig {
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"), kfake.DefaultNumPartitions(1))...)
	must(t, err)
	t.Cleanup(cluster.Close)
	r := topicRig{newMessageRig(t), cluster}
	r.variables["STEMPEL_BROKERS"] = cluster.ListenAddrs()[0]
	return r
}

func (r topicRig) kafka(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(r.cluster.ListenAddrs()...), kgo.DefaultProduceTopic("orders"))...)
	must(r.T, err)
	r.Cleanup(client.Close)
	return client
}

func TestProduceAndConsume(t *testing.T) {
	r := newTopicRig(t)
	r.prints("", "consume orders", "")
	r.fails(firstOrder+secondOrder, "produce orders", 0, "", "Records written: 2.")
	r.prints("", "consume orders", firstOrder+secondOrder)
	r.prints("", "consume orders --from -1", secondOrder)
	r.prints("", "consume orders --until 1 -p 0", firstOrder)
	r.prints("", "consume orders --group g --count 1", firstOrder)
	if status, stderr := r.runWith(t.Context(), nil, closedPipe(t), "consume orders --group g --follow"); status != 0 || stderr != "" {
		t.Errorf("a closed pipe gives %d: %s", status, stderr)
	}
	r.prints("", "consume orders --group g", secondOrder)
	r.fails(firstOrder, "produce orders --subject=", 2, "", "--subject is empty")
	r.fails(firstOrder, "produce orders --id=", 2, "", "--id is empty")
	r.fails("", "consume orders --group=", 2, "", "--group is empty")
	r.fails("", "consume nothing", 2, "", `no topic "nothing"`)
	r.fails(firstOrder, "produce nothing --id 1", 2, "", "--create-topic")
	r.fails(firstOrder, "produce orders -p 4", 2, "", "no partition 4")
}

func TestEnvelopesSurviveATopic(t *testing.T) {
	r := newTopicRig(t)
	r.ok("", "register orders-key key.avsc")
	const start = `"timestamp":"2020-01-02T03:04:05.678Z",`
	const lines = `{"partition":0,"offset":0,` + start + `"headers":[{"key":"a","value":"\u009b"},{"key":"a","value":""},{"key":"b","base64":"/w=="},{"key":"c"}],"key":"text","valueSchema":1,"value":{"id":1,"note":"a"}}
{"partition":0,"offset":1,` + start + `"keySchema":2,"key":{"id":7},"value":null}
{"partition":0,"offset":2,` + start + `"keyBase64":"AAAAAAAAAAc=","value":null}
{"partition":0,"offset":3,` + start + `"key":"","value":null}
{"partition":0,"offset":4,` + start + `"key":null,"value":null}
`
	r.ok(lines, "produce orders --envelope")
	r.prints("", "consume orders --envelope", lines)
	r.prints("", "consume orders --until 2", firstOrder+"null\n")
	if got := r.ok("", "consume orders --envelope --raw-keys --from 1 -n 1"); !strings.Contains(got, `"keyBase64":"AAAAAAIO"`) {
		t.Errorf("--raw-keys prints %s", got)
	}

	r.ok("", "register copy-key key.avsc")
	r.ok(lines, "produce copy --envelope --subject orders-value --framing header --create-topic")
	guid := regexp.MustCompile(`Schema":("[0-9a-f-]{36}"|\d)`)
	got := r.ok("", "consume copy --envelope")
	if guid.ReplaceAllString(got, "") != guid.ReplaceAllString(lines, "") || strings.Count(got, `Schema":"`) != 2 {
		t.Errorf("with header framing:\n%s", got)
	}
	records := r.kafka(kgo.ConsumeTopics("copy")).PollRecords(t.Context(), 1).Records()
	if first := records[0]; string(first.Value) != "\x02\x02a" || first.Headers[4].Key != "__value_schema_id" {
		t.Errorf("the record is %+v", first)
	}
	r.fails(`{"key":"k"}`+"\n"+firstOrder, "produce orders --envelope --keep-going", 1, "", `line 1: the envelope has no "value"`, "line 2: not an envelope")
}

func TestACopyKeepsItsProtobufType(t *testing.T) {
	r := newTopicRig(t)
	r.ok("", "register protos order.proto")
	const produce = "produce orders --envelope --subject protos --key-subject protos"
	r.ok(`{"key":{},"value":{}}`, produce+" --message Order.Line --key-message Order.Line")
	line := r.ok("", "consume orders --envelope")
	if !strings.Contains(line, `"keyMessage":[0,0]`) || !strings.Contains(line, `"valueMessage":[0,0]`) {
		t.Errorf("the envelope is %s", line)
	}
	r.fails(line, produce+" --key-message Order.Line", 2, "", "with --message")
	r.fails(line, produce+" --message Order.Line", 2, "", "with --key-message")
	r.ok(line, produce+" --message Order.Line --key-message Order.Line")
}

func TestJSONFromOtherProducersStaysOnOneLine(t *testing.T) {
	r := newTopicRig(t)
	r.ok("", "register jsons order.json")
	const frame = "\x00\x00\x00\x00\x02"
	must(t, r.kafka().ProduceSync(t.Context(), kgo.StringRecord(frame+"{\r\n \"id\": \"\u009b\"\n}"), kgo.StringRecord(frame+"\x1b[2J")).FirstErr())
	r.fails("", "consume orders", 2, `{"id":"\u009b"}`+"\n", "offset 1")
}

func TestConsumeStopsAtABadMessage(t *testing.T) {
	r := newTopicRig(t)
	r.ok(firstOrder, "produce orders")
	must(t, r.kafka().ProduceSync(t.Context(), kgo.StringRecord("hello"), &kgo.Record{Value: []byte{}}).FirstErr())
	r.ok(secondOrder, "produce orders")
	r.fails("", "consume orders", 2, firstOrder, "partition 0, offset 1: message is not framed")
	r.fails("", "consume orders --group g", 2, firstOrder, "offset 1")
	r.fails("", "consume orders --group g --keep-going", 1, secondOrder, "offset 1", "offset 2", "left out: 2")
	r.prints("", "consume orders --group g", "")
}

func TestProduceNamesEachLineThatFailed(t *testing.T) {
	r := newTopicRig(t)
	r.fails(firstOrder+"{}\n"+secondOrder, "produce orders", 2, "", "line 2:", "Records written: 1.")
	large := `{"id":1,"note":"` + strings.Repeat("x", 1<<20) + `"}` + "\n"
	r.fails(large+secondOrder+large, "produce orders --keep-going", 1, "", "line 1: Kafka", "line 3: Kafka", "MESSAGE_TOO_LARGE", "Records written: 1.")
	r.prints("", "consume orders", firstOrder+secondOrder)

	refusing := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.Produce}, Err: kerr.TopicAuthorizationFailed, Count: -1})
	r.fails(firstOrder+secondOrder, "produce orders", 2, "", "line 1: Kafka", "line 2:", "TOPIC_AUTHORIZATION_FAILED", "Records written: 0.")
	refusing.Remove()
	r.cluster.ControlKey(int16(kmsg.Produce), func(kmsg.Request) (kmsg.Response, error, bool) {
		go r.cluster.Close()
		return nil, errors.New("gone"), true
	})
	r.fails(firstOrder, "produce orders --kafka-timeout 1s", 2, "", "line 1: Kafka", "Records written: 0.")
}

type cancelOnWrite struct {
	io.Writer
	cancel func()
}

func (w cancelOnWrite) Write(data []byte) (int, error) {
	defer w.cancel()
	return w.Writer.Write(data)
}

func TestAnInterruptEndsFollowing(t *testing.T) {
	r := newTopicRig(t)
	r.ok(firstOrder, "produce orders")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stdout bytes.Buffer
	if status, stderr := r.runWith(ctx, nil, cancelOnWrite{&stdout, cancel}, "consume orders --follow --group g"); status != 0 || stdout.String() != firstOrder {
		t.Errorf("%d, %q, %q", status, &stdout, stderr)
	}
	r.prints("", "consume orders --group g", "")
}

func TestKafkaWithTLSAndSASL(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	lender.TLS.NextProtos = nil
	r := newTopicRig(t, kfake.TLS(lender.TLS), kfake.EnableSASL(),
		kfake.Superuser("PLAIN", "ann", "secret"), kfake.Superuser("SCRAM-SHA-256", "ann", "secret"), kfake.Superuser("SCRAM-SHA-512", "ann", "secret"))
	must(t, os.WriteFile("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	r.variables["STEMPEL_KAFKA_USER"], r.variables["STEMPEL_KAFKA_PASSWORD"] = "ann", "secret"
	r.ok(firstOrder, "produce orders --kafka-ca-cert ca.pem --kafka-sasl plain")
	r.prints("", "consume orders --kafka-ca-cert ca.pem --kafka-sasl SCRAM-SHA-256", firstOrder)
	r.prints("", "consume orders --kafka-ca-cert ca.pem --kafka-sasl scram-sha-512", firstOrder)
	r.fails("", "consume orders --kafka-ca-cert ca.pem --kafka-sasl plain --kafka-password wrong --kafka-timeout 1s", 2, "", "cannot connect to Kafka")
	r.fails("", "consume orders --kafka-tls --kafka-sasl plain", 2, "", "certificate")
	r.fails("", "consume orders --kafka-ca-cert ca.pem", 2, "", "needs --kafka-sasl")
}
