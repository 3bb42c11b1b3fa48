package commands

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/client"
)

func longHistory(s *stage) error {
	subjects, err := s.Fill(s.server, 1, s.size)
	if err != nil {
		return err
	}
	name, last := subjects[0].Name, fmt.Sprint(s.size, " of ", subjects[0].Name)
	return s.do(
		job{name: "`versions`", needs: linear, args: "versions " + name, repeatable: true, lines: s.size + 1},
		job{name: "`delete`", needs: linear, args: "delete " + name, says: last},
		job{name: "`undelete`", needs: linear, args: "undelete " + name, lines: s.size},
		job{args: "delete " + name},
		job{name: "`delete --permanent`", needs: linear, args: "delete --permanent " + name, says: last},
	)
}

func wholeRegistry(s *stage) error {
	const versionsEach = 10
	subjects, err := s.Fill(s.server, s.size/versionsEach, versionsEach)
	if err != nil {
		return err
	}
	name, count := subjects[0].Name, len(subjects)
	versions := count * versionsEach
	err = s.do(
		job{name: "`get`", needs: constant, args: "get --format json " + name, repeatable: true, says: `"version": 10`},
		job{name: "`config`", needs: constant, args: "config " + name, repeatable: true, says: "BACKWARD"},
		job{name: "`mode`", needs: constant, args: "mode " + name, repeatable: true, says: "READWRITE"},
		job{name: "`subjects`", needs: linear, args: "subjects", repeatable: true, lines: count},
		job{name: "`subjects --long`", needs: linear, args: "subjects --long", repeatable: true, lines: count + 1},
		job{name: "`search`, the first, and all match", needs: linear, args: "search event_id", says: subjects[count-1].Name},
		job{name: "`audit --limit 0`", needs: linear, args: "audit --limit 0", repeatable: true, lines: versions + 1},
		job{name: "`watch --since 0 --once`", needs: linear, args: "watch --since 0 --once", repeatable: true, lines: versions},
		job{name: "`backup`", needs: linear, args: "backup registry.backup", says: "Backed up"},
	)
	if err != nil {
		return err
	}
	topic, err := s.asTopic()
	if err != nil {
		return err
	}
	postgres, err := s.Postgres()
	if err != nil {
		return err
	}
	restored, copied := fmt.Sprintf("versions: %d,", versions), fmt.Sprint("Copied ", versions, " versions")
	for _, into := range []struct {
		store lab.Store
		jobs  []job
	}{
		{"", []job{{name: "`restore`", args: "restore registry.backup", says: restored}}},
		{postgres, []job{{name: "`restore`, into PostgreSQL", args: "restore registry.backup", says: restored}}},
		{"", []job{
			{name: "`migrate`, from Stempel", args: "migrate --from " + s.server.URL, says: copied},
			{name: "`migrate --verify`", args: "migrate --verify --from " + s.server.URL, says: "holds the same"},
		}},
		{"", []job{{name: "`migrate`, through Confluent's API", args: "migrate --from " + s.asConfluent(), says: copied}}},
		{"", []job{{name: "`migrate`, from a topic", args: "migrate --from " + topic, says: copied}}},
	} {
		if err := s.doOnEmpty(into.store, into.jobs); err != nil {
			return err
		}
	}
	return s.do(job{name: "`key create`", needs: constant, args: "key create operator --grant admin", lines: 1})
}

func (s *stage) doOnEmpty(store lab.Store, jobs []job) error {
	return lab.Run(s.Context, s.Settings, func(l *lab.Lab) error {
		target, err := l.Serve(lab.Options{Store: store})
		if err != nil {
			return err
		}
		for i := range jobs {
			jobs[i].needs, jobs[i].args = linear, jobs[i].args+" --url "+target.URL
		}
		return s.do(jobs...)
	})
}

// asConfluent serves the registry without its own API.
func (s *stage) asConfluent() string {
	const idleConnections = 32
	address, _ := url.Parse(s.server.URL) // the lab made it
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: idleConnections}
	routes := http.NewServeMux()
	routes.Handle("/", proxy)
	routes.Handle("/stempel/", http.NotFoundHandler())
	front := httptest.NewServer(routes)
	s.Cleanup(front.Close)
	return front.URL
}

// asTopic writes the registry's versions as Confluent's registry stores them.
func (s *stage) asTopic() (source string, err error) {
	const name = "_schemas"
	broker, err := s.broker(name)
	if err != nil {
		return "", err
	}
	registry, err := clientOf(s.Lab, s.server)
	if err != nil {
		return "", err
	}
	var records []*kgo.Record
	for version, err := range registry.Schemas(s.Context, client.SchemasRequest{}) {
		if err != nil {
			return "", err
		}
		value, err := json.Marshal(version)
		if err != nil {
			return "", err
		}
		key := fmt.Appendf(nil, `{"keytype":"SCHEMA","subject":%q,"version":%d,"magic":1}`, version.Subject, version.Version)
		records = append(records, &kgo.Record{Topic: name, Key: key, Value: value})
	}
	producer, err := kgo.NewClient(kgo.SeedBrokers(broker))
	if err != nil {
		return "", err
	}
	defer producer.Close()
	return "kafka://" + broker, producer.ProduceSync(s.Context, records...).FirstErr()
}

// broker starts one in this process.
func (s *stage) broker(topics ...string) (address string, err error) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, topics...))
	if err != nil {
		return "", err
	}
	s.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0], nil
}
