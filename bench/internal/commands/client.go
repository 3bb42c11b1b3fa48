package commands

import (
	"cmp"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/client"
)

// call is one question, asked by each client. Both must give the number.
type call struct {
	name         string
	want         int
	ours, theirs func() (int, error)
}

// clientCalls times one call at a time, by turns, with the server's share included.
func clientCalls(l *lab.Lab) error {
	calls, err := prepareCalls(l)
	if err != nil {
		return err
	}
	table := l.Table("Call", "The Go client", "franz-go's `sr`", "Ratio")
	defer table.Print()
	for _, c := range calls {
		var times [2][]time.Duration
		for began := time.Now(); len(times[0]) == 0 || time.Since(began) < l.Duration(500*time.Millisecond); {
			for i, ask := range []func() (int, error){c.ours, c.theirs} {
				start := time.Now()
				got, err := ask()
				times[i] = append(times[i], time.Since(start))
				if err := cmp.Or(err, load.Same("the answer", got, c.want)); err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
			}
		}
		ours, theirs := load.Median(times[0]), load.Median(times[1])
		table.Row(c.name, lab.Time(ours), lab.Time(theirs), lab.Number(float64(theirs)/float64(ours)))
	}
	return nil
}

func prepareCalls(l *lab.Lab) ([]call, error) {
	const versions = 10
	server, err := l.Serve(lab.Options{})
	if err != nil {
		return nil, err
	}
	subjects, err := l.Fill(server, l.Size(1000, 2), versions)
	if err != nil {
		return nil, err
	}
	ours, ourErr := clientOf(l, server)
	theirs, theirErr := sr.NewClient(sr.URLs(server.URL))
	if err := cmp.Or(ourErr, theirErr); err != nil {
		return nil, err
	}
	ctx, name := l.Context, subjects[0].Name
	latest, err := ours.Latest(ctx, name)
	content, theirContent := client.Content{Text: latest.Text}, sr.Schema{Schema: latest.Text}
	id := func(found client.Schema, err error) (int, error) { return found.ID, err }
	theirID := func(found sr.SubjectSchema, err error) (int, error) { return found.ID, err }
	return []call{
		{"by id", len(latest.Text), func() (int, error) {
			found, err := ours.SchemaByID(ctx, client.IDRequest{ID: latest.ID})
			return len(found.Text), err
		}, func() (int, error) {
			found, err := theirs.SchemaByID(ctx, latest.ID)
			return len(found.Schema), err
		}},
		{"latest", latest.ID,
			func() (int, error) { return id(ours.Latest(ctx, name)) },
			func() (int, error) { return theirID(theirs.SchemaByVersion(ctx, name, client.Latest)) }},
		{"lookup", latest.ID,
			func() (int, error) {
				return id(ours.Lookup(ctx, client.LookupRequest{Subject: name, Content: content}))
			},
			func() (int, error) { return theirID(theirs.LookupSchema(ctx, name, theirContent)) }},
		{"register a known schema, for its id", latest.ID,
			func() (int, error) {
				return id(ours.Register(ctx, client.RegisterRequest{Subject: name, Content: content}))
			},
			func() (int, error) { return theirs.RegisterSchema(ctx, name, theirContent, -1, -1) }},
		{"list 10 versions", versions,
			func() (int, error) { return counted(ours.Versions(ctx, client.VersionsRequest{Subject: name})) },
			func() (int, error) { return counted(theirs.SubjectVersions(ctx, name)) }},
		{"list " + lab.Count(len(subjects)) + " subjects", len(subjects),
			func() (int, error) { return counted(ours.Subjects(ctx, client.SubjectsRequest{})) },
			func() (int, error) { return counted(theirs.Subjects(ctx)) }},
		{"list " + lab.Count(versions*len(subjects)) + " schemas", versions * len(subjects), func() (count int, err error) {
			for _, err = range ours.Schemas(ctx, client.SchemasRequest{}) {
				count++
			}
			return count, err
		}, func() (int, error) { return counted(theirs.AllSchemas(ctx)) }},
	}, err
}

func counted[Item any](items []Item, err error) (int, error) { return len(items), err }
