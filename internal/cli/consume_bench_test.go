package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// BenchmarkConsume reads 10-field Avro records. The broker and the registry run in the same process.
func BenchmarkConsume(b *testing.B) {
	const records = 300_000
	const event = `{"type":"record","name":"Event","fields":[
		{"name":"id","type":"long"},{"name":"customer","type":"string"},{"name":"email","type":"string"},
		{"name":"amount","type":"double"},{"name":"quantity","type":"int"},{"name":"paid","type":"boolean"},
		{"name":"status","type":{"type":"enum","name":"Status","symbols":["NEW","SENT"]}},{"name":"city","type":"string"},
		{"name":"note","type":["null","string"],"default":null},{"name":"at","type":"long"}]}`
	cluster := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "events"))
	defer cluster.Close()
	variables := map[string]string{"STEMPEL_URL": servertest.Start(b).URL, "STEMPEL_BROKERS": cluster.ListenAddrs()[0]}
	run := func(b *testing.B, stdin string, args ...string) {
		var stderr strings.Builder
		if Run(b.Context(), args, Environment{strings.NewReader(stdin), io.Discard, &stderr, func(name string) string { return variables[name] }}) != exitFine {
			b.Fatal(&stderr)
		}
	}
	path := filepath.Join(b.TempDir(), "event.avsc")
	if err := os.WriteFile(path, []byte(event), 0o600); err != nil {
		b.Fatal(err)
	}
	run(b, "", "register", "events-value", path)
	var lines []byte
	for i := range records {
		lines = fmt.Appendf(lines, `{"id":%d,"customer":"c-%x","email":"u%d@example.org","amount":%d.%02d,"quantity":%d,"paid":true,"status":"SENT","city":"Malmö","note":null,"at":%d}`+"\n",
			i, int64(i)*2654435761, i, i%1000, i%97, i%9, 1_700_000_000_000+int64(i))
	}
	run(b, string(lines), "produce", "events")
	for _, flag := range []string{"--envelope=false", "--envelope=true"} {
		b.Run(flag[2:], func(b *testing.B) {
			for b.Loop() {
				run(b, "", "consume", "events", flag)
			}
			b.ReportMetric(records*float64(b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
