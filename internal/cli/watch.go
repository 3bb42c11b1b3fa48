package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
)

const (
	// watchWait is below the minute after which many proxies drop a quiet request.
	watchWait  = 25 * time.Second
	watchPause = time.Second
)

type watcher struct {
	*everyday
	// since moves on with each page that was printed.
	since string
	once  bool
}

func watchCommand(e *everyday) *cobra.Command {
	w := &watcher{everyday: e}
	command := &cobra.Command{
		Use:   "watch",
		Short: "Print a registry's changes as they happen",
		Long: `Print a line for each change to a version, config, mode or context, until
interrupted. After an outage it goes on where it was.`,
		Example: `  stempel watch
  stempel watch --since 0 --format json
  stempel watch --since 1042 --once`,
		Args:              takes(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRunE:           refuseEmptyFlags,
		RunE:              e.connected(func(ctx context.Context, _ []string) error { return w.run(ctx) }),
	}
	command.Flags().StringVar(&w.since, "since", "now", "`revision` to start after; 0 lists the present state first")
	command.Flags().BoolVar(&w.once, "once", false, "stop once there is nothing more to print")
	return command
}

func (w *watcher) run(ctx context.Context) error {
	// The first request does not wait, so that "now" is pinned before any outage.
	var wait time.Duration
	for reached, away := false, false; ; {
		page, err := w.registry.Changes(ctx, client.ChangesRequest{Since: w.since, Wait: wait})
		switch {
		case ctx.Err() != nil:
			return w.stopped()
		case errors.Is(err, client.ErrUnavailable) && reached && !w.once:
			if !away {
				w.note("Trying again: %v", err)
			}
			away, wait = true, 0
			select {
			case <-ctx.Done():
			case <-time.After(watchPause):
			}
			continue
		case errors.Is(err, client.ErrFeedBehind), errors.Is(err, client.ErrFeedDiverged):
			return fmt.Errorf("%w\nStart over with --since 0, or skip what was missed with --since now", err)
		case err != nil:
			return explainNoStempel(err)
		case away:
			w.note("The registry is back.")
		case !reached && !w.once:
			w.note("Watching %s.", w.registry)
		}
		if err := w.print(page.Events); err != nil {
			return err
		}
		if w.since, reached, away = page.Next, true, false; !w.once {
			wait = watchWait
		} else if !page.More {
			return w.stopped()
		}
	}
}

func (w *watcher) stopped() error {
	w.note("Go on with --since %s", w.since)
	return nil
}

func (w *watcher) print(events []client.Event) error {
	var lines strings.Builder
	for _, event := range events {
		line, err := w.line(event)
		if err != nil {
			return err
		}
		lines.WriteString(line)
	}
	_, err := io.WriteString(w.Stdout, lines.String())
	return err
}

func (w *watcher) line(event client.Event) (string, error) {
	if w.output == jsonOutput {
		encoded, err := json.Marshal(event, json.Deterministic(true))
		return plainJSON(encoded), err
	}
	revision, detail := "-", string(event.Mode)
	if event.Revision != 0 {
		revision = fmt.Sprint(event.Revision)
	}
	switch {
	case event.ID != nil:
		detail = fmt.Sprintf("version %d, id %d", event.Version, *event.ID)
	case event.Version != 0:
		detail = fmt.Sprintf("version %d", event.Version)
	case event.Config != nil:
		encoded, err := json.Marshal(event.Config, json.Deterministic(true))
		if err != nil {
			return "", err
		}
		detail = string(encoded)
	}
	if detail != "" {
		detail = "  " + detail
	}
	return plainLine("%s  %-18s  %s%s", revision, event.Type, event.Subject, detail), nil
}
