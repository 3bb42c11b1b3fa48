// Package soak holds a steady number of versions under mixed traffic, and shows
// whether anything grows.
package soak

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/bench/internal/lab"
)

// The soak is made of stretches, each on new connections. Those in marks end with a sample.
const stretches = 30

var marks = []int{5, 10, 20, 25, 30}

// patient is one server under the soak.
type patient struct {
	title   string
	server  *lab.Server
	traffic *traffic
	samples []sample
}

func Run(l *lab.Lab) error {
	length := l.Duration(l.Soak)
	retention := length / 6
	patients, err := start(l, retention)
	if err != nil {
		return err
	}
	failures := make([]error, len(patients))
	var group errgroup.Group
	for i, p := range patients {
		group.Go(func() error {
			if err := p.endure(l, length); err != nil {
				failures[i] = fmt.Errorf("%s: %w", p.title, err)
				l.Logf("%v", failures[i])
			}
			return nil
		})
	}
	_ = group.Wait() // one server's failure does not end the others
	l.Printf("Four servers run side by side, with access control on. Each starts %d visits a second: reads, lookups, lists, searches, tests and refusals "+
		"through all the APIs and the pages, sign-ins, changes of config, new schemas, and as many soft and permanent deletes. "+
		"Connections are replaced every %v. Before the clock starts, each subject is read and tested once. "+
		"The last three columns split the store's size. History is the audit entries and the retired ids, which are kept on purpose. "+
		"Overhead is indexes, free room, the tombstones of the last ten minutes, and SQLite's write-ahead log or PostgreSQL's catalog.", visitsPerSecond, length/stretches)
	table := l.Table("Store", "After", "Requests", "5xx", "Versions", "Ids retired", "Audit entries", "Resident", "Live heap", "Goroutines", "Size of the store", "History", "Other records", "Overhead")
	defer table.Print()
	for _, p := range patients {
		for _, s := range p.samples {
			table.Row(append([]string{p.title}, s.cells()...)...)
		}
	}
	return errors.Join(failures...)
}

func start(l *lab.Lab, retention time.Duration) (patients []*patient, err error) {
	for _, kind := range []struct {
		name  string
		store func() (lab.Store, error)
	}{{"SQLite", l.SQLite}, {"PostgreSQL", l.Postgres}} {
		for _, flags := range [][]string{nil, {"--audit-retention", retention.String()}} {
			p := &patient{title: kind.name}
			if flags != nil {
				p.title += fmt.Sprintf(", audit kept for %v", retention)
			}
			l.Logf("filling %s", p.title)
			store, err := kind.store()
			if err != nil {
				return nil, err
			}
			if p.server, err = l.ServeGuarded(lab.Options{Store: store, Flags: flags}); err != nil {
				return nil, err
			}
			if p.traffic, err = newTraffic(l, p.server); err != nil {
				return nil, fmt.Errorf("%s: %w", p.title, err)
			}
			patients = append(patients, p)
		}
	}
	return patients, nil
}

func (p *patient) endure(l *lab.Lab, length time.Duration) error {
	done, began := 0, time.Now()
	for _, mark := range marks {
		for ; done < mark; done++ {
			if err := p.traffic.run(length / stretches); err != nil {
				return err
			}
		}
		s, err := p.sample(l.Context, time.Since(began))
		if err != nil {
			return err
		}
		p.samples = append(p.samples, s)
		l.Logf("%s: %q", p.title, s.cells())
	}
	return p.traffic.firstFault()
}
