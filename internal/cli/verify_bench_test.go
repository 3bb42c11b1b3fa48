package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// BenchmarkVerify runs two conditions in each format. The broker and the registry run in the same process.
func BenchmarkVerify(b *testing.B) {
	const records = 200_000
	var lines strings.Builder
	for i := range records {
		lines.WriteString(bill(i+1, hiddenIBAN, fmt.Sprint("order ", i)) + "\n")
	}
	for _, format := range formats.All() {
		b.Run(string(format), func(b *testing.B) {
			cluster, server := kfake.MustCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "bills")), servertest.Start(b)
			defer cluster.Close()
			variables := map[string]string{"STEMPEL_URL": server.URL, "STEMPEL_BROKERS": cluster.ListenAddrs()[0]}
			run := func(stdin string, args ...string) {
				var stderr strings.Builder
				if Run(b.Context(), args, Environment{strings.NewReader(stdin), io.Discard, &stderr, func(name string) string { return variables[name] }}) != exitFine {
					b.Fatal(&stderr)
				}
			}
			rules := &schema.RuleSet{EnableAt: "GATEWAY", DomainRules: []schema.DataRule{condition("positive", "message.cents > 0"), condition("named", "message.memo.startsWith('order')")}}
			content := client.Content{Format: format, Text: billSchemas[format], RuleSet: rules}
			if _, err := adminOf(b, server).Register(b.Context(), client.RegisterRequest{Subject: "bills-value", Content: content}); err != nil {
				b.Fatal(err)
			}
			run(lines.String(), "produce", "bills")
			for b.Loop() {
				run("", "verify", "bills")
			}
			b.ReportMetric(records*float64(b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
