// Command serdebench times Stempel's serializers beside confluent-kafka-go's and
// the bare codecs, with warm caches, against a Stempel that it starts.
//
//	cd interop/go && go run ./serdebench
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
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
	run(t)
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

func run(t timer) {
	directory := must(os.MkdirTemp("", "serdebench"))
	defer os.RemoveAll(directory)
	config := server.DefaultConfig()
	config.Listen, config.Store = "127.0.0.1:0", filepath.Join(directory, "stempel.db")
	ctx, cancel := context.WithCancel(context.Background())
	registry := must(server.Open(ctx, config, slog.New(slog.DiscardHandler)))
	ended := make(chan error)
	go func() { ended <- registry.Run(ctx) }()
	defer func() {
		cancel()
		check(<-ended)
	}()

	c := clients{
		ours:   must(client.New(client.Options{URLs: []string{registry.URL()}})),
		theirs: must(schemaregistry.NewClient(schemaregistry.NewConfig(registry.URL()))),
	}
	fmt.Println("CPU time in ns for one message, and how many times faster Stempel is than Confluent's client.")
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(out, "\t\t\tStempel\tConfluent\ttimes\twith UseLatestVersion\ttimes\tbare codec\tStempel/bare\tallocations\tbare's\t")
	for _, f := range []struct {
		name         string
		small, large contest
	}{
		{"Avro", avroContest[records.Small](c, "avro-small"), avroContest[records.Large](c, "avro-large")},
		{"Protobuf", protoContest[records.SmallMessage](c, "proto-small"), protoContest[records.LargeMessage](c, "proto-large")},
		{"JSON", jsonContest[records.Small](c, "json-small", false), jsonContest[records.Large](c, "json-large", false)},
		{"JSON, validated", jsonContest[records.Small](c, "valid-small", true), jsonContest[records.Large](c, "valid-large", true)},
	} {
		fmt.Fprintf(out, "%s\tencode\tsmall\t%s\n", f.name, t.row(f.small.encode))
		fmt.Fprintf(out, "%s\tencode\tlarge\t%s\n", f.name, t.row(f.large.encode))
		fmt.Fprintf(out, "%s\tdecode\tsmall\t%s\n", f.name, t.row(f.small.decode))
		fmt.Fprintf(out, "%s\tdecode\tlarge\t%s\n", f.name, t.row(f.large.decode))
	}
	fmt.Fprintf(out, "Avro, condition on field 2\tencode\tsmall\t%s\n", conditionRow[records.Small](t, c, "avro-small", condition{"Name1", "size(%s) > 0"}))
	fmt.Fprintf(out, "Avro, condition on field 2\tencode\tlarge\t%s\n", conditionRow[records.Large](t, c, "avro-large", condition{"Name1", "size(%s) > 0"}))
	fmt.Fprintf(out, "Avro, condition on the last field\tencode\tsmall\t%s\n", conditionRow[records.Small](t, c, "avro-small", condition{"Active9", "%s == true"}))
	fmt.Fprintf(out, "Avro, condition on the last field\tencode\tlarge\t%s\n", conditionRow[records.Large](t, c, "avro-large", condition{"Active199", "%s == true"}))
	check(out.Flush())
}
