package streams

import (
	"encoding/json"
	"os/exec"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/stempel-registry/stempel/interop/go/kafkatest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

// python is a running ../../python/peer.py, which describes the requests.
type python struct {
	peertest.Process
	normalize bool
}

type pythonRequest struct {
	Action      string         `json:"action"`
	Registry    string         `json:"registry"`
	Topic       string         `json:"topic"`
	Format      string         `json:"format"`
	Message     string         `json:"message"`
	KeySchema   string         `json:"keySchema"`
	ValueSchema string         `json:"valueSchema"`
	InHeader    bool           `json:"inHeader"`
	Normalize   bool           `json:"normalize"`
	Records     []pythonRecord `json:"records"`
	Offset      int            `json:"offset"`
	Count       int            `json:"count"`
}

type pythonRecord struct {
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
}

func startPython(t *testing.T) python {
	t.Helper()
	kafkatest.Broker(t)
	return python{Process: peertest.Start(t, exec.Command("python3", "../../python/peer.py"))}
}

// call returns a Python traceback as an error.
func (p python) call(t *testing.T, request pythonRequest) ([]pythonRecord, error) {
	t.Helper()
	var answer struct{ Records []pythonRecord }
	if err := p.Call(request, &answer); err != nil {
		return nil, err
	}
	if len(answer.Records) != request.Count {
		t.Fatalf("Python read %d records, want %d", len(answer.Records), request.Count)
	}
	return answer.Records, nil
}

func (p python) write(t *testing.T, r route, s sample) {
	request := pythonRequest{Action: "produce", Registry: r.registry, Topic: r.topic.Name, Format: string(s.format), InHeader: r.inHeader}
	if s.message != nil {
		request.Message = string(proto.MessageName(s.message))
		request.Normalize = p.normalize
		request.Records = []pythonRecord{{Value: peertest.Must(protojson.Marshal(s.message))}}
	} else {
		request.Records = []pythonRecord{{Value: peertest.Must(json.Marshal(s.order))}}
	}
	_, err := p.call(t, request)
	peertest.Check(t, err)
}

func (p python) read(t *testing.T, r route, like sample) sample {
	records, err := p.call(t, pythonRequest{
		Action: "consume", Registry: r.registry, Topic: r.topic.Name, Format: string(like.format),
		Message: string(proto.MessageName(like.message)), Count: 1,
	})
	peertest.Check(t, err)
	got := sample{format: like.format}
	if like.message != nil {
		got.message = like.message.ProtoReflect().New().Interface()
		peertest.Check(t, protojson.Unmarshal(records[0].Value, got.message))
	} else {
		peertest.Check(t, json.Unmarshal(records[0].Value, &got.order))
	}
	return got
}
