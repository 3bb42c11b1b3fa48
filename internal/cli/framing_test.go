package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestEncodeAndDecodeEveryFraming(t *testing.T) {
	r := newMessageRig(t)
	announced := r.run(firstOrder+secondOrder, "encode --subject orders-value --framing azure")
	contentType := strings.TrimSpace(strings.TrimPrefix(announced.stderr, "Content type: "))
	id := strings.TrimPrefix(contentType, "avro/binary+")
	for _, file := range []string{"", " --schema order.avsc"} {
		r.prints(announced.stdout, "decode --content-type "+contentType+file, firstOrder+secondOrder)
	}
	var mixed string
	for _, framing := range []string{"glue", "glue-zlib", "azure-prefix", "azure-beta"} {
		message := r.ok(firstOrder, "encode --subject orders-value --framing "+framing)
		r.prints(firstOrder, "encode --id "+id+" --framing "+framing, message)
		r.prints(firstOrder, "encode --schema order.avsc --id "+id+" --framing "+framing, message)
		if mixed += message; framing == "azure-prefix" {
			mixed += r.ok(firstOrder, "encode --id 1")
			r.prints(mixed, "decode --schema order.avsc", strings.Repeat(firstOrder, 4))
		}
	}
	r.prints(mixed, "decode", strings.Repeat(firstOrder, 5))
	r.fails(firstOrder, "encode --schema order.avsc --framing azure --id "+id, 0, strings.SplitAfter(announced.stdout, "\n")[0], contentType)
	r.fails(firstOrder, "encode --id 1 --framing glue", 2, "", "needs a subject")
	r.fails(firstOrder, "encode --schema order.avsc --id 1 --framing glue", 2, "", "a version's UUID")
	r.fails("", "decode --content-type text/plain", 2, "", "32 hex digits")
	r.fails("0300"+strings.Repeat("ab", 16)+"\n", "decode --binary hex --keep-going", 1, "", "No version has the UUID")
}

func TestATopicChangesRegistriesWhileItRuns(t *testing.T) {
	r := newTopicRig(t)
	r.ok("", "register orders-key key.avsc")
	const line = `{"headers":[{"key":"schemaId","value":"mine"}],"key":{"id":7},"value":{"id":1,"note":"a"}}`
	framings := []string{"glue", "glue-zlib", "azure", "azure-prefix", "azure-beta"}
	for _, framing := range framings {
		r.ok(line, "produce orders --envelope --framing "+framing)
	}
	shown := r.ok("", "consume orders --envelope")
	for i, framing := range framings {
		keys := strings.Replace(framing+`"`, `azure"`, `azure-prefix"`, 1)
		want := fmt.Sprintf(`"offset":%d,.*"headers":\[{"key":"schemaId","value":"mine"}\],"keySchema":"[-0-9a-f]{36}","keyFraming":"%s,"key":{"id":7},`+
			`"valueSchema":"[-0-9a-f]{36}","valueFraming":"%s","value":{"id":1,"note":"a"}}`, i, keys, framing)
		if !regexp.MustCompile(want).MatchString(shown) {
			t.Errorf("no %s in\n%s", framing, shown)
		}
	}
	r.ok(shown, "produce orders --envelope")
	r.prints("", "consume orders", strings.Repeat(firstOrder, 2*len(framings)))
	r.fails(strings.Replace(line, `"schemaId","value":"mine"`, `"content-type","value":"avro/binary+`+strings.Repeat("a", 32)+`"`, 1),
		"produce orders --envelope", 2, "", "would name another schema")
}

func TestACopyFromGlueKeepsItsProtobufType(t *testing.T) {
	r := newTopicRig(t)
	r.ok("", "register protos order.proto")
	const produce = "produce orders --envelope --subject protos"
	r.ok(`{"value":{}}`, produce+" --message Order.Line --framing glue")
	line := r.ok("", "consume orders --envelope")
	if !strings.Contains(line, `"valueMessage":[0,0]`) {
		t.Errorf("the envelope is %s", line)
	}
	r.fails(line, produce+" --framing glue", 2, "", "with --message")
	r.ok(line, produce+" --message Order.Line")
}
