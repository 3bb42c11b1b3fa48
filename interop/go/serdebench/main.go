// Command serdebench times Stempel's serializers beside confluent-kafka-go's and
// the bare codecs, with warm caches, against a Stempel that it starts. It prints
// Markdown, for the section serializers of the main benchmark.
//
//	cd interop/go && go run ./serdebench
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/sandbox"
	"github.com/stempel-registry/stempel/interop/go/serdebench/records"
)

func main() {
	var t timer
	flag.IntVar(&t.rounds, "rounds", 9, "timings of each contestant, of which the median counts")
	flag.DurationVar(&t.length, "time", 30*time.Millisecond, "length of one timing")
	flag.Parse()
	if t.rounds < 1 {
		log.Fatal("-rounds must be at least 1")
	}
	run(t, os.Stdout)
}

// must ends the run: a figure for a call that fails would mean nothing.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func run(t timer, out io.Writer) {
	url, stop := sandbox.Start()
	defer stop()
	c := clients{
		ours:   must(client.New(client.Options{URLs: []string{url}})),
		theirs: must(schemaregistry.NewClient(schemaregistry.NewConfig(url))),
	}
	defer c.ours.Close()
	defer c.theirs.Close()
	row := func(cells ...string) { must(fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))) }
	must(fmt.Fprintf(out, "CPU time for one message, as the median of %d interleaved rounds, and how many times as fast that is as confluent-kafka-go. "+
		"The small record has 10 fields, the large one 200, and a batch lists ten large ones.\n\n", t.rounds))
	row("Case", "Stempel, ns", "Against Confluent's", "With its `UseLatestVersion`", "Time over the bare codec's", "Allocations", "The codec's")
	must(fmt.Fprintln(out, "|---|"+strings.Repeat("--:|", 6)))
	sizes := [...]string{"small", "large", "batch"}
	jsonContests := func(topic string, validate bool) [3]contest {
		return [...]contest{
			jsonContest[records.Small](c, topic+"-small", validate), jsonContest[records.Large](c, topic+"-large", validate),
			jsonContest[records.Batch](c, topic+"-batch", validate),
		}
	}
	for _, format := range []struct {
		name   string
		bySize [3]contest
	}{
		{"Avro", [...]contest{
			avroContest[records.Small](c, "avro-small"), avroContest[records.Large](c, "avro-large"), avroContest[records.Batch](c, "avro-batch"),
		}},
		{"Protobuf", [...]contest{
			protoContest[records.SmallMessage](c, "proto-small"), protoContest[records.LargeMessage](c, "proto-large"),
			protoContest[records.BatchMessage](c, "proto-batch"),
		}},
		{"JSON", jsonContests("json", false)},
		{"Validated JSON", jsonContests("valid", true)},
	} {
		for i, size := range sizes {
			row(format.name+", encode "+size, t.row(format.bySize[i].encode))
		}
		for i, size := range sizes {
			row(format.name+", decode "+size, t.row(format.bySize[i].decode))
		}
	}
	const second, last = "Avro with a condition on field 2, encode ", "Avro with one on the last field, encode "
	row(second+"small", conditionRow[records.Small](t, c, "avro-small", condition{"Name1", "size(%s) > 0"}))
	row(second+"large", conditionRow[records.Large](t, c, "avro-large", condition{"Name1", "size(%s) > 0"}))
	row(last+"small", conditionRow[records.Small](t, c, "avro-small", condition{"Active9", "%s == true"}))
	row(last+"large", conditionRow[records.Large](t, c, "avro-large", condition{"Active199", "%s == true"}))
	must(fmt.Fprintln(out))
}
