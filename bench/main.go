// Bench measures registries that speak Confluent's API side by side, and checks
// every answer:
//
//	go run ./bench stempel=http://127.0.0.1:8081 peer=http://127.0.0.1:8082
//
// A key goes in the URL, as in http://NAME:SECRET@127.0.0.1:8081, and serves for
// every API.
//
// It registers subjects of its own and leaves them there, so give it servers
// that hold nothing of value.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// settings are what the command line asks for.
type settings struct {
	targets      []*target // the registries, with the ceiling before them
	workloads    []workload
	formats      []format
	connections  int
	subjects     int
	schemaBytes  int
	rounds       int
	newVersions  int
	duration     time.Duration
	timeout      time.Duration
	serveCeiling string
	flooder      endpoint // has a URL only for the flood
	idle         int
	floodBytes   int
}

func main() {
	err := run(os.Args[1:], os.Stdout, os.Stderr)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(args []string, results, progress io.Writer) error {
	s, err := parseSettings(args, progress)
	if err != nil {
		return err
	}
	if s.serveCeiling != "" {
		return serveCeiling(s.serveCeiling)
	}
	if err := prepareAll(s, progress); err != nil {
		return err
	}
	if s.flooder.url != nil {
		return measureFlood(s, results, progress)
	}
	var rows []row
	for _, w := range s.workloads {
		measured, err := measure(s, w, progress)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	_, err = io.WriteString(results, report(s, rows))
	return err
}

func prepareAll(s *settings, progress io.Writer) error {
	subjects := newSubjects(s)
	// Backward, since a target with an api stands before its home.
	for _, t := range slices.Backward(s.targets) {
		fmt.Fprintf(progress, "preparing %s\n", t.name)
		if err := t.prepare(s, subjects); err != nil {
			return fmt.Errorf("preparing %s: %w", t.name, err)
		}
	}
	return nil
}

func parseSettings(args []string, usage io.Writer) (*settings, error) {
	s := &settings{}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(usage)
	flags.Usage = func() {
		fmt.Fprintln(usage, "Usage: bench [flags] NAME=URL...\n\nRatios are to the last URL. The flags:")
		flags.PrintDefaults()
	}
	chosenWorkloads := flags.String("workloads", strings.Join(names(workloads), ","), "the workloads to run")
	chosenFormats := flags.String("formats", strings.Join(names(formats), ","), "the formats that the subjects take in turn")
	chosenAPIs := flags.String("apis", "", "also measure the first registry through these APIs: "+strings.Join(names(apis), ","))
	ceiling := flags.String("ceiling", "", "also measure the ceiling that is served at this `URL`")
	flags.StringVar(&s.serveCeiling, "serve-ceiling", "", "measure nothing, but serve fixed bytes from net/http at this `host:port`")
	flags.IntVar(&s.connections, "connections", 32, "connections, each with one request under way")
	flags.IntVar(&s.subjects, "subjects", 1000, "subjects to register")
	flags.IntVar(&s.schemaBytes, "schema-bytes", 1000, "about how large a schema is")
	flags.IntVar(&s.rounds, "rounds", 5, "rounds for each workload and server")
	flags.IntVar(&s.newVersions, "new-versions", 3, "versions that each subject gets in a round of register-new")
	flags.DurationVar(&s.duration, "duration", 2*time.Second, "length of a round of the other workloads")
	flags.DurationVar(&s.timeout, "timeout", 2*time.Minute, "how long to wait for a round to finish, beyond its length")
	flags.Func("flood", "instead of the workloads, time one registry's reads while a client at this `URL` of it sends costly checks", func(address string) (err error) {
		s.flooder, err = parseEndpoint(address)
		return err
	})
	flags.IntVar(&s.idle, "idle", 1000, "connections that stay idle during the flood")
	flags.IntVar(&s.floodBytes, "flood-bytes", 8_000_000, "about how large the flood's large schemas are")

	// Flags may stand between and after the registries.
	var registries []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		registries, args = append(registries, flags.Arg(0)), flags.Args()[1:]
	}
	if s.serveCeiling != "" {
		return s, nil
	}
	if min(s.connections, s.subjects, s.schemaBytes, s.rounds, s.newVersions, s.idle, s.floodBytes) < 1 || min(s.duration, s.timeout) <= 0 {
		return nil, errors.New("counts, sizes and durations must be above 0")
	}
	if s.flooder.url != nil && (len(registries) > 1 || *ceiling != "" || *chosenAPIs != "") {
		return nil, errors.New("-flood takes one registry, and neither -ceiling nor -apis")
	}
	var errWorkloads, errFormats, errTargets error
	s.workloads, errWorkloads = choose(workloads, *chosenWorkloads)
	s.formats, errFormats = choose(formats, *chosenFormats)
	s.targets, errTargets = parseTargets(*ceiling, registries)
	if err := errors.Join(errWorkloads, errFormats, errTargets); err != nil || *chosenAPIs == "" {
		return s, err
	}
	others, err := choose(apis, *chosenAPIs)
	s.targets = withAPIs(s.targets, others)
	return s, err
}

func parseTargets(ceiling string, registries []string) ([]*target, error) {
	if len(registries) == 0 {
		return nil, errors.New("name at least one registry, as NAME=URL")
	}
	if ceiling != "" {
		registries = append([]string{"ceiling=" + ceiling}, registries...)
	}
	var targets []*target
	for i, registry := range registries {
		name, address, _ := strings.Cut(registry, "=")
		server, err := parseEndpoint(address)
		if err != nil {
			return nil, fmt.Errorf("%q is not NAME=URL: %w", registry, err)
		}
		targets = append(targets, &target{name: name, server: server, isCeiling: i == 0 && ceiling != ""})
	}
	return targets, nil
}

func names[T fmt.Stringer](all []T) (names []string) {
	for _, one := range all {
		names = append(names, one.String())
	}
	return names
}

// choose returns those of all that a list names, in the order of all.
func choose[T fmt.Stringer](all []T, list string) ([]T, error) {
	wanted, known := strings.Split(strings.ToLower(list), ","), names(all)
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !slices.Contains(wanted, one.String()) }), nil
}
