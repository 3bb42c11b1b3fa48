package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// requests counts and logs what the APIs answer.
type requests struct {
	log               *slog.Logger
	totals            *prometheus.CounterVec
	durations         *prometheus.HistogramVec
	denials, refusals *prometheus.CounterVec
	// known has the series so far by their route, since the vectors are slow to find
	// one. The map is replaced, never changed.
	known   atomic.Pointer[map[string][]series]
	growing sync.Mutex
	// opened lets a request read only the monotonic clock.
	opened   time.Time
	outcomes exchange.Pool[exchange.Outcome]
}

type requestKind struct {
	api, method, route string
	status             int
}

type series struct {
	kind     requestKind
	total    prometheus.Counter
	duration prometheus.Observer
}

func newRequests(metrics prometheus.Registerer, log *slog.Logger) *requests {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	q := &requests{
		log:      log,
		opened:   time.Now(),
		totals:   counter("stempel_requests_total", "Requests answered.", "api", "method", "route", "status"),
		denials:  counter("stempel_denials_total", "Requests denied for their credentials or grants.", "api", "reason"),
		refusals: counter("stempel_refusals_total", "Requests that the registry's rules or its store refused.", "api", "reason"),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stempel_request_duration_seconds", Help: "Time from a request's headers to its answer.",
			Buckets: []float64{.0001, .0005, .001, .005, .01, .025, .05, .1, .25, 1, 5, 30},
		}, []string{"api", "method", "route"}),
	}
	q.known.Store(&map[string][]series{})
	metrics.MustRegister(q.totals, q.durations, q.denials, q.refusals)
	return q
}

// observe hands next an [exchange.Outcome] as its writer.
func (q *requests) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		outcome, began := q.outcomes.Get(), time.Since(q.opened)
		outcome.ResponseWriter = w
		// Deferred, since a stream is cut off by a panic.
		defer q.record(r, outcome, began)
		next.ServeHTTP(outcome, r)
	})
}

func (q *requests) record(r *http.Request, outcome *exchange.Outcome, began time.Duration) {
	defer q.outcomes.Put(outcome)
	took := time.Since(q.opened) - began
	kind := requestKind{api: outcome.API, route: outcome.Route, status: cmp.Or(outcome.Status, http.StatusOK)}
	if kind.route != "" {
		// Without a route, the method is any word that the client chose.
		kind.method = r.Method
	}
	counted := q.seriesOf(kind)
	counted.total.Inc()
	counted.duration.Observe(took.Seconds())
	if outcome.Denial != "" {
		q.denials.WithLabelValues(kind.api, outcome.Denial).Inc()
	} else if reason, refused := refusalReasons[outcome.Refusal]; refused {
		q.refusals.WithLabelValues(kind.api, reason).Inc()
	}
	if q.log.Enabled(r.Context(), slog.LevelDebug) {
		q.log.Debug("answered", "request", outcome.RequestID, "remote", r.RemoteAddr, "api", kind.api, "route", kind.route,
			"method", fmt.Sprintf("%.20s", r.Method), "path", fmt.Sprintf("%.2000s", r.URL.EscapedPath()), "status", kind.status, "seconds", took.Seconds())
	}
}

func (q *requests) seriesOf(kind requestKind) *series {
	ofRoute := (*q.known.Load())[kind.route]
	for i := range ofRoute {
		if ofRoute[i].kind == kind {
			return &ofRoute[i]
		}
	}
	// Two requests that race here add the same series twice, which does no harm.
	made := series{
		kind,
		q.totals.WithLabelValues(kind.api, kind.method, kind.route, strconv.Itoa(kind.status)),
		q.durations.WithLabelValues(kind.api, kind.method, kind.route),
	}
	q.growing.Lock()
	defer q.growing.Unlock()
	known := maps.Clone(*q.known.Load())
	known[kind.route] = append(slices.Clip(known[kind.route]), made)
	q.known.Store(&known)
	return &made
}

// refusalReasons has those worth an alert; the statuses tell of the rest.
var refusalReasons = map[registry.Kind]string{
	registry.Incompatible: "incompatible", registry.InvalidSchema: "invalid_schema", registry.SchemaTooLarge: "too_large",
	registry.NotPermitted: "not_permitted", registry.VersioningDisabled: "not_permitted", registry.Referenced: "referenced",
	registry.Unavailable: "store_unavailable",
}
