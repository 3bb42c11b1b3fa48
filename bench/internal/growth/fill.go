package growth

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/stempel-registry/stempel/bench/internal/corpus"
	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

const usualBytes = 1000

// templates are schemas of the usual size, in the three formats by turns.
var templates = sync.OnceValue(func() []*corpus.Subject { return corpus.Subjects(6*len(corpus.Formats), usualBytes) })

// content is the body of a registration.
type content struct {
	Format     schema.Format      `json:"schemaType,omitzero"`
	Text       string             `json:"schema"`
	References []schema.Reference `json:"references,omitempty"`
}

// stamped is a template's nth schema, which can read those before it.
func stamped(template *corpus.Subject, n int) content {
	return content{Format: schema.Format(cmp.Or(template.Format.SchemaType, "AVRO")), Text: template.Text(n)}
}

// mixed is a schema of its own for each n.
func mixed(n int) content { return stamped(templates()[n%len(templates())], n+1) }

type version struct {
	subject string
	number  int
	content
	// api is the one that it is said to have come through.
	api string
}

// hold stores versions: in Stempel by import, which is quickest, and in the peer unchecked.
func (s *stage) hold(count int, nth func(n int) version) {
	if s.isPeer {
		s.setLevel("", schema.None)
		for n := 0; n < count && s.err == nil; n++ {
			v := nth(n)
			s.register(v.subject, v.content)
		}
		s.setLevel("", schema.Backward)
		return
	}
	s.importRecords(count, func(n int) client.Record {
		v := nth(n)
		s.lastID++
		return client.Record{
			RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: v.subject, Version: v.number},
			Schema:    &client.VersionRecord{Content: client.Content{Format: v.Format, Text: v.Text, References: v.References}, ID: new(s.lastID), API: v.api},
		}
	})
}

func (s *stage) importRecords(count int, nth func(n int) client.Record) {
	const batchBytes, batchRecords = 2 << 20, 2000
	for n := 0; n < count && s.err == nil; {
		batch := []byte(`{"records":[`)
		for end := min(count, n+batchRecords); n < end && len(batch) < batchBytes; n++ {
			batch = append(append(batch, s.encode(nth(n))...), ',')
		}
		answer := s.send("POST /stempel/v1/import", string(batch[:len(batch)-1])+"]}")
		if imported := read[struct{ Clashes, Unparsed items }](s, answer); len(imported.Clashes)+len(imported.Unparsed) > 0 {
			s.check(fmt.Errorf("an import gave %.500s", answer))
		}
	}
}

func (s *stage) register(subject string, c content) (id int) {
	id = read[struct{ ID int }](s, s.send("POST /subjects/"+subject+"/versions", s.encode(c))).ID
	if id <= 0 {
		s.check(fmt.Errorf("a registration under %s gave no id", subject))
	}
	return id
}

// add wants an id that is new.
func (s *stage) add(subject string, c content) {
	id := s.register(subject, c)
	if id <= s.lastID {
		s.check(fmt.Errorf("a new schema under %s has the old id %d", subject, id))
	}
	s.lastID, s.added = id, s.added+1
}

// setLevel takes "" for the whole registry.
func (s *stage) setLevel(subject string, level schema.Level) {
	path := "/config"
	if subject != "" {
		path += "/" + subject
	}
	s.untimed(func() { s.holds(s.send("PUT "+path, fmt.Sprintf(`{"compatibility":%q}`, level)), string(level)) })
}
