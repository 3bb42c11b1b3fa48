package vendors

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/interop/go/peertest"
	"github.com/stempel-registry/stempel/schema"
)

// message is what a peer is given to write or read, and what it answers.
type message struct {
	// Value is the record, for Avro and JSON.
	Value json.RawMessage `json:"value,omitempty"`
	// Type and Protobuf are a Protobuf message's full name and its bare encoding.
	Type     string `json:"message"`
	Protobuf []byte `json:"protobuf"`
	// Data is what goes on the wire, for Azure with ContentType.
	Data        []byte `json:"data"`
	ContentType string `json:"contentType"`
}

// topic is a schema's place and text.
type topic struct {
	// Group is Glue's registry and Azure's group.
	Group  string        `json:"group"`
	Name   string        `json:"name"`
	Format schema.Format `json:"format"`
	Schema string        `json:"schema"`
	// Descriptor is a FileDescriptorProto, which stands in for generated code.
	Descriptor []byte `json:"descriptor"`
	Compress   bool   `json:"compress"`
}

func (at topic) subject() string { return ":." + at.Group + ":" + at.Name }

// peer is a vendor's serializer in a process of its own: a JSON line in, a JSON
// line out. Each request starts with empty caches, and a write auto-registers.
type peer struct {
	peertest.Process
	url, certificate string
	// jsonType is the only content type that the peer takes for JSON, if that is not the usual one.
	jsonType string
}

func startPeer(t *testing.T, url, certificate string, command ...string) peer {
	t.Helper()
	cache := os.Getenv("INTEROP_CACHE")
	if cache == "" {
		t.Fatal("INTEROP_CACHE is not set: use interop/run")
	}
	process := exec.Command(command[0], command[1:]...)
	process.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(cache, "node", "node_modules"), "CLASSPATH="+filepath.Join(cache, "java", "*"))
	return peer{Process: peertest.Start(t, process), url: url, certificate: certificate}
}

func gluePeers(t *testing.T, url string) map[string]peer {
	t.Helper()
	peers := map[string]peer{"Glue Python": startPeer(t, url, "", "python3", "../../python/cloud_peer.py", "glue")}
	if _, err := os.Stat(filepath.Join(os.Getenv("INTEROP_CACHE"), "java")); err != nil && os.Getenv("CI") == "" {
		t.Run("Glue Java", func(t *testing.T) { t.Skip("needs Java and Maven") })
		return peers
	}
	peers["Glue Java"] = startPeer(t, url, "", "java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1",
		"-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "../../java/GluePeer.java")
	return peers
}

func azurePeers(t *testing.T, url, certificate string) map[string]peer {
	t.Helper()
	python := startPeer(t, url, certificate, "python3", "../../python/cloud_peer.py", "azure")
	python.jsonType = "application/json;serialization=Json"
	return map[string]peer{"Azure Python": python, "Azure JavaScript": startPeer(t, url, certificate, "node", "../../node/azure-peer.js")}
}

func (p peer) write(at topic, m message) (message, error) { return p.call("write", at, m) }

func (p peer) read(at topic, m message) (message, error) {
	if id, isJSON := strings.CutPrefix(m.ContentType, "application/json+"); isJSON && p.jsonType != "" {
		m.ContentType = p.jsonType + "+" + id
	}
	return p.call("read", at, message{Data: m.Data, ContentType: m.ContentType})
}

// call returns the peer's exception as an error.
func (p peer) call(action string, at topic, m message) (message, error) {
	request := struct {
		Action      string `json:"action"`
		URL         string `json:"url"`
		Certificate string `json:"certificate"`
		topic
		message
	}{action, p.url, p.certificate, at, m}
	var answer message
	err := p.Call(request, &answer)
	return answer, err
}
