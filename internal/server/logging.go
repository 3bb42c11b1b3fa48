package server

import (
	"context"
	"io"
	"log/slog"
	"sync"

	"golang.org/x/time/rate"

	"github.com/stempel-registry/stempel/internal/registry"
)

// LogFormat is how a line of the log is written. Either quotes what users sent.
type LogFormat string

const (
	TextLog LogFormat = "text"
	JSONLog LogFormat = "json"
)

// NewLog returns a log of the records from a level up.
func NewLog(to io.Writer, format LogFormat, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: hideSecrets}
	if format == JSONLog {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// hideSecrets catches one that a client sent in a path or a request id.
func hideSecrets(_ []string, attr slog.Attr) slog.Attr {
	if attr.Value.Kind() == slog.KindString {
		attr.Value = slog.StringValue(registry.HideSecrets(attr.Value.String()))
	}
	return attr
}

const warningsAtOnce, warningsPerSecond = 100, 10

// paced bounds the warnings that clients can cause. Each "reason" has its own
// pace, so that a flood of strangers hides no known caller's denial.
func paced(log *slog.Logger) *slog.Logger {
	return slog.New(&pacedHandler{Handler: log.Handler(), paces: map[string]*pace{}})
}

type pacedHandler struct {
	slog.Handler
	mu    sync.Mutex
	paces map[string]*pace
}

type pace struct {
	*rate.Limiter
	skipped int
}

func (h *pacedHandler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level == slog.LevelWarn {
		skipped, due := h.take(record)
		if !due {
			return nil
		}
		if skipped > 0 {
			record = record.Clone()
			record.AddAttrs(slog.Int("skipped", skipped))
		}
	}
	return h.Handler.Handle(ctx, record)
}

func (h *pacedHandler) take(record slog.Record) (skipped int, due bool) {
	var reason string
	for attr := range record.Attrs {
		if attr.Key == "reason" {
			reason = attr.Value.String()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.paces[reason]
	if p == nil {
		p = &pace{Limiter: rate.NewLimiter(warningsPerSecond, warningsAtOnce)}
		h.paces[reason] = p
	}
	if !p.Allow() {
		p.skipped++
		return 0, false
	}
	skipped, p.skipped = p.skipped, 0
	return skipped, true
}
