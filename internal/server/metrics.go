package server

import (
	"net/http"
	"regexp"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// withMetrics serves the metrics to callers who may read every subject, since
// the totals tell of them all.
func withMetrics(host *exchange.Host, metrics prometheus.Gatherer, next http.Handler) http.Handler {
	const scrapesAtOnce = 4
	scrape := promhttp.HandlerFor(metrics, promhttp.HandlerOpts{MaxRequestsInFlight: scrapesAtOnce})
	serve := func(w http.ResponseWriter, r *http.Request) {
		c := host.Begin(w, r, "metrics", exchange.RequestIDHeader)
		err := c.Admit()
		if err == nil {
			err = host.Registry.RequireReadingAll(c.Context(), "read the metrics")
		}
		if err == nil {
			scrape.ServeHTTP(w, r)
			return
		}
		switch refusal, fault := c.Explain(err); {
		case refusal == nil:
			http.Error(w, fault.Message, fault.Status)
		case refusal.Kind == registry.Forbidden:
			http.Error(w, refusal.Message, http.StatusForbidden)
		default:
			http.Error(w, refusal.Message, http.StatusServiceUnavailable)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == metricsPath {
			serve(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

// newMetrics has all but the requests' metrics. Each is read when it is scraped.
func newMetrics(core *registry.Registry, clients *connections, certificate *certificate) *prometheus.Registry {
	metrics := prometheus.NewRegistry()
	liveHeap := collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)}
	metrics.MustRegister(collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(liveHeap)), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	gauge := func(name, help string, read func() float64) {
		metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read))
	}
	gauge("stempel_store_up", "1 unless the store is known to be away.", func() float64 {
		if core.StoreIsAway() {
			return 0
		}
		return 1
	})
	metrics.MustRegister(statsOf(core))
	gauge("stempel_connections", "Open connections.", func() float64 { return float64(clients.open()) })
	if certificate != nil {
		gauge("stempel_certificate_expiry_timestamp_seconds", "When the certificate in use expires.", func() float64 {
			return float64(certificate.current.Load().Leaf.NotAfter.Unix())
		})
	}
	for reason, count := range map[string]*atomic.Int64{"evicted": &clients.evicted, "refused": &clients.refused, "stalled": &clients.stalled} {
		metrics.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "stempel_connections_dropped_total", Help: "Connections closed at the cap, or for not reading.", ConstLabels: prometheus.Labels{"reason": reason},
		}, func() float64 { return float64(count.Load()) }))
	}
	build := CurrentBuild()
	metrics.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "stempel_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": build.Version, "commit": build.Commit},
	}, func() float64 { return 1 }))
	return metrics
}

// statsOf reads the registry's totals once for each scrape, so that they agree with each other.
func statsOf(core *registry.Registry) prometheus.CollectorFunc {
	return func(to chan<- prometheus.Metric) {
		gauge := func(name, help string, value float64) {
			to <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
		}
		stats := core.Stats()
		gauge("stempel_store_revision", "The store's revision that this node has reached.", float64(stats.Revision))
		gauge("stempel_subjects", "Subjects, soft-deleted ones included.", float64(stats.Subjects))
		gauge("stempel_versions", "Versions, soft-deleted ones included.", float64(stats.Versions))
		gauge("stempel_schemas", "Schemas, each with an id.", float64(stats.Schemas))
		gauge("stempel_audit_entries", "Entries that the audit log holds.", float64(stats.AuditEntries))
		gauge("stempel_cache_bytes", "Estimated memory of parsed schemas.", float64(stats.ParsedBytes))
		gauge("stempel_checks_running", "Requests that are parsing or comparing schemas.", float64(stats.Working))
		gauge("stempel_checks_waiting", "Requests that wait to parse or compare.", float64(stats.Waiting))
	}
}
