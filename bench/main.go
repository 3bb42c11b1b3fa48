// Bench measures Stempel as users call it, checks every answer, and prints Markdown:
//
//	go run ./bench [-peer PATH] [SECTION...]
//
// It builds the server and starts all that it needs, on Linux with taskset and
// PostgreSQL's programs. With no section named it runs them all.
//
// It also takes the rates of any running registries that speak Confluent's API:
//
//	go run ./bench -url a=http://127.0.0.1:8081 -url b=http://KEY:SECRET@127.0.0.1:8082
//
// It leaves its subjects there, so give it servers that hold nothing of value.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stempel-registry/stempel/bench/internal/lab"
	"github.com/stempel-registry/stempel/bench/internal/load"
	"github.com/stempel-registry/stempel/bench/internal/workload"
)

func main() {
	lab.BecomeCeiling()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string, results, progress io.Writer) error {
	settings := lab.Settings{Results: results, Progress: progress}
	chosen, err := parse(args, &settings)
	if err != nil {
		return err
	}
	hardware, err := lab.Hardware()
	if err != nil {
		return err
	}
	if settings.Stempel == "" && settings.Registries == nil {
		folder, err := os.MkdirTemp("", "stempel-bench-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(folder)
		fmt.Fprintln(progress, "building stempel")
		if settings.Stempel, err = lab.Build(ctx, folder); err != nil {
			return err
		}
	}
	fmt.Fprintf(results, "%s\n\n", hardware)
	if settings.Scale != 1 {
		fmt.Fprintf(results, "Sizes and times are scaled by %v.\n\n", settings.Scale)
	}
	return runSections(ctx, settings, chosen)
}

// runSections goes on after a section that fails.
func runSections(ctx context.Context, settings lab.Settings, chosen []section) error {
	var failures []error
	for _, s := range chosen {
		if ctx.Err() != nil {
			return errors.Join(append(failures, context.Cause(ctx))...)
		}
		fmt.Fprintf(settings.Results, "## %s\n\n", s.title)
		took, err := lab.Once(func() error { return lab.Run(ctx, settings, s.run) })
		if err != nil {
			fmt.Fprintf(settings.Results, "This section failed:\n\n```\n%v\n```\n\n", err)
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Fprintf(settings.Progress, "%s took %s\n", s.name, lab.Time(took))
	}
	return errors.Join(failures...)
}

func parse(args []string, settings *lab.Settings) (chosen []section, err error) {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(settings.Progress)
	flags.Usage = func() {
		fmt.Fprintf(settings.Progress, "Usage: bench [flags] [SECTION...]\n\nThe sections: %s. The flags:\n", strings.Join(names, ", "))
		flags.PrintDefaults()
	}
	flags.Func("peer", "`path` of AxonOps Schema Registry, to measure beside Stempel", absolute(&settings.Peer))
	flags.Func("stempel", "`path` of a stempel binary, to measure instead of a new build", absolute(&settings.Stempel))
	flags.Func("url", "`NAME=URL` of a running registry, whose rates alone are then measured; may be repeated, and ratios are to the last", func(given string) error {
		name, address, _ := strings.Cut(given, "=")
		server, err := load.ParseEndpoint(address)
		settings.Registries = append(settings.Registries, &workload.Target{Name: name, Server: server, IsPeer: true})
		return err
	})
	flags.Float64Var(&settings.Scale, "scale", 1, "multiplies all sizes and times")
	flags.DurationVar(&settings.Soak, "soak", 30*time.Minute, "length of the soak")
	// Flags may stand between and after the sections.
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		if flags.NArg() == 0 {
			break
		}
		i := slices.Index(names, flags.Arg(0))
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of %s", flags.Arg(0), strings.Join(names, ", "))
		}
		chosen, args = append(chosen, sections[i]), flags.Args()[1:]
	}
	if settings.Scale <= 0 || settings.Soak <= 0 {
		return nil, errors.New("-scale and -soak must be above 0")
	}
	if settings.Registries != nil {
		if slices.ContainsFunc(chosen, func(s section) bool { return s.name != sections[0].name }) {
			return nil, errors.New("-url is for the rates alone")
		}
		return sections[:1], nil
	}
	if chosen == nil {
		chosen = sections
	}
	return chosen, nil
}

// absolute takes a program's path, which must hold in the folders that servers run in.
func absolute(path *string) func(string) error {
	return func(given string) (err error) {
		if _, err = os.Stat(given); err == nil {
			*path, err = filepath.Abs(given)
		}
		return err
	}
}
