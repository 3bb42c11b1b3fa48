package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
)

// mover is one run of stempel migrate.
type mover struct {
	Environment
	follow, verify, cutOver bool
	interval                time.Duration
	migration               migrate.Migration
	stages                  *stages
}

func migrateCommand(env Environment) *cobra.Command {
	m := &mover{Environment: env, stages: &stages{screen: env.Stderr}}
	command := &cobra.Command{
		Use:   "migrate --from SOURCE [--follow | --verify | --cut-over]",
		Short: "Copy another registry into this one, and keep every id",
		Args:  takes(0, 0),
	}
	target, from := declareRemote(command), declareOrigin(command)
	flags := command.Flags()
	flags.BoolVar(&m.follow, "follow", false, "close the target to other changes, and keep copying until the cut-over")
	flags.BoolVar(&m.verify, "verify", false, "write nothing, and exit 1 if the two differ")
	flags.BoolVar(&m.cutOver, "cut-over", false, "copy once more and open the target; without --from, only open it")
	flags.DurationVar(&m.interval, "interval", time.Second, "pause between two passes of --follow; for Glue, 1m unless given")
	flags.BoolVar(&m.migration.AllowSkipped, "allow-skipped", false, "succeed, and cut over, though some of the source cannot be copied")
	command.MarkFlagsMutuallyExclusive("follow", "verify", "cut-over")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if m.interval <= 0 {
			return errors.New("--interval must be above 0")
		}
		registry, err := target.client()
		if err != nil {
			return err
		}
		defer registry.Close()
		ctx := command.Context()
		if m.cutOver && !flags.Changed("from") {
			if err := registry.Reopen(ctx); err != nil {
				return err
			}
			return m.say(targetOpen)
		}
		source, release, err := from.open(ctx, target)
		if err != nil {
			return err
		}
		defer release()
		if source.String() == registry.String() {
			return errors.New("the source is the target: name the target with --url")
		}
		if !flags.Changed("interval") {
			m.interval = usualPause(source.String())
		}
		m.migration.Source, m.migration.Target, m.migration.Progress = source, registry, m.stages.begin
		return m.explain(m.run(ctx))
	}
	return command
}

// usualPause spares Glue's quota, which the account's producers share.
func usualPause(source string) time.Duration {
	if strings.HasPrefix(source, "glue://") {
		return time.Minute
	}
	return time.Second
}

const (
	targetOpen   = "The target is open for registrations.\n"
	targetClosed = "The target is closed to other changes until stempel migrate --cut-over.\n"
)

func (m *mover) say(text string) error {
	m.stages.end()
	_, err := io.WriteString(m.Stdout, text)
	return err
}

func (m *mover) run(ctx context.Context) error {
	defer m.stages.end()
	// Most of the heap is texts, which cost a collection nothing.
	if m.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(30))
	}
	switch {
	case m.verify:
		return m.compare(ctx)
	case m.follow:
		return m.keepCopying(ctx)
	}
	copyOnce, closing := m.migration.Copy, ""
	if m.cutOver {
		copyOnce, closing = m.migration.CutOver, targetOpen
	}
	outcome, err := copyOnce(ctx)
	if err != nil {
		return err
	}
	if len(outcome.Skipped) == 0 {
		return m.report(ctx, outcome, closing)
	}
	if err := m.report(ctx, outcome, ""); err != nil {
		return err
	}
	return errIncompatible
}

func (m *mover) compare(ctx context.Context) error {
	outcome, err := m.migration.Verify(ctx)
	if err != nil {
		return err
	}
	if len(outcome.Differences)+len(outcome.Skipped) == 0 {
		return m.say(plainLine("The target holds the same as %s: %s.", m.migration.Source, holding(outcome)) + section("Notes", outcome.Notes))
	}
	if err := m.say(section("Differences", outcome.Differences) + section(skippedHeading, outcome.Skipped) + section("Notes", outcome.Notes)); err != nil {
		return err
	}
	return errIncompatible
}

func (m *mover) keepCopying(ctx context.Context) error {
	var told map[string]bool
	warn := func(err error) { m.note("stempel: %v", err) }
	err := m.migration.Follow(ctx, m.interval, func(outcome migrate.Outcome) {
		var err error
		if told == nil {
			told, err = map[string]bool{}, m.report(ctx, outcome, "")
			m.stages.quiet = true
		} else {
			err = m.say(passReport(outcome, told))
		}
		for _, note := range slices.Concat(outcome.Notes, outcome.Skipped) {
			told[note] = true
		}
		if err != nil && ctx.Err() == nil {
			warn(err)
		}
	}, func(err error) { warn(fmt.Errorf("%w; trying again", err)) })
	switch {
	case err == nil:
		return m.say("Cut over. " + targetOpen)
	case told != nil && ctx.Err() != nil:
		return m.say("Stopped. " + targetClosed)
	case told != nil:
		return errors.Join(err, m.say(targetClosed))
	}
	return err
}

// explain prints a run's clashes, which are a result and not a failure to run.
func (m *mover) explain(err error) error {
	if clash, ok := errors.AsType[*migrate.ClashError](err); ok {
		_, _ = fmt.Fprintln(m.Stderr, "stempel:", clash)
		if err := m.say(section("Clashes", clash.Clashes)); err != nil {
			return err
		}
		return errIncompatible
	}
	switch {
	case errors.Is(err, client.ErrUnauthorized), errors.Is(err, client.ErrForbidden):
		return fmt.Errorf("%w\nThe target needs an admin's --token; the source takes --from-token, or --from-user and --from-password", err)
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted: run it again to go on")
	}
	return err
}
