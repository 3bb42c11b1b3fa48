package server_test

import (
	"bytes"
	"crypto/tls"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestMetricsCountByRouteAndHoldNothingThatAClientSent(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey, servertest.Anonymous("reader:orders-*"))
	s.Send("POST", "/subjects/private/versions", `{"schema":"\"int\""}`)
	s.Send("POST", "/subjects/private/versions", `{"schema":"\"string\""}`)
	s.Send("PRIVATE", "/private", "")
	s.Send("GET", "/stempel/v1/subjects/private/versions/1", "")
	s.Send("GET", "/$schemaGroups/private?api-version=2023-07-01", "")
	s.As("private").Send("GET", "/subjects", "")
	s.As("").Send("DELETE", "/subjects/private", "")
	_, metrics := s.Send("GET", "/metrics", "")
	for _, want := range []string{
		`stempel_requests_total{api="confluent",method="POST",route="/subjects/*/versions",status="409"} 1`,
		`stempel_requests_total{api="confluent",method="",route="",status="404"} 1`,
		`stempel_requests_total{api="stempel",method="GET",route="/subjects/{subject}/versions/{version}",status="200"} 1`,
		`stempel_requests_total{api="azure",method="GET",route="/$schemagroups/{group}",status="404"} 1`,
		`stempel_request_duration_seconds_count{api="confluent",method="POST",route="/subjects/*/versions"} 2`,
		`stempel_refusals_total{api="confluent",reason="incompatible"} 1`,
		`stempel_denials_total{api="confluent",reason="forbidden"} 1`,
		"stempel_subjects 1", "stempel_versions 1", "stempel_schemas 1", "stempel_store_up 1", "stempel_checks_running 0",
	} {
		if !strings.Contains(metrics, "\n"+want+"\n") {
			t.Errorf("the metrics lack %s:\n%s", want, metrics)
		}
	}
	if denials := strings.Count(metrics, "\nstempel_denials_total{"); denials != 2 || strings.Contains(strings.ToLower(metrics), "private") {
		t.Errorf("%d kinds of denial in\n%s", denials, metrics)
	}
}

func TestMetricsTakeAGrantOverEverything(t *testing.T) {
	for grant, want := range map[string]int{"reader": http.StatusOK, "owner::.:*": http.StatusForbidden, "reader::.*L:*": http.StatusForbidden} {
		s := servertest.Start(t, servertest.WithAdminKey, servertest.Anonymous(grant))
		if status, _ := s.As("").Send("GET", "/metrics", ""); status != want {
			t.Errorf("%s gets %d, want %d", grant, status, want)
		}
	}
	if status, _ := servertest.Start(t, servertest.WithAdminKey).As("").Send("GET", "/metrics", ""); status != http.StatusUnauthorized {
		t.Errorf("no credentials get %d", status)
	}
}

func TestTheLogKeepsUsersTextOnOneLine(t *testing.T) {
	const sent = "a\nlevel=ERROR \x1b[2J\""
	for _, format := range []server.LogFormat{server.TextLog, server.JSONLog} {
		var written bytes.Buffer
		log := server.NewLog(&written, format, slog.LevelWarn)
		log.Info("left out")
		log.Warn("denied", "path", sent)
		if line := written.String(); strings.Count(line, "\n") != 1 || strings.Contains(line, "\x1b") {
			t.Errorf("%s: %q", format, line)
		}
		var record map[string]string
		if format == server.JSONLog && (json.Unmarshal(written.Bytes(), &record) != nil || record["path"] != sent) {
			t.Errorf("got %s", &written)
		}
	}
}

func TestARenewedCertificateServesAndABrokenOneDoesNot(t *testing.T) {
	t.Parallel()
	certFile, keyFile := servertest.NewCertificate(t)
	s := servertest.Start(t, withCertificate(certFile, keyFile))
	newCert, newKey := servertest.NewCertificate(t)
	renewed, err := tls.LoadX509KeyPair(newCert, newKey)
	if err != nil {
		t.Fatal(err)
	}
	servesRenewed := func() bool {
		socket, err := tls.Dial("tcp", strings.TrimPrefix(s.URL, "https://"), &tls.Config{InsecureSkipVerify: true})
		if err != nil {
			t.Fatal(err)
		}
		defer socket.Close()
		return socket.ConnectionState().PeerCertificates[0].Equal(renewed.Leaf)
	}
	if err := os.Rename(newCert, certFile); err != nil {
		t.Fatal(err)
	}
	if comesTrue(1300*time.Millisecond, servesRenewed) {
		t.Error("a certificate is served without its key")
	}
	if err := os.Rename(newKey, keyFile); err != nil {
		t.Fatal(err)
	}
	if !comesTrue(10*time.Second, servesRenewed) {
		t.Error("the old certificate is still served")
	}
}

func TestAFloodOfDenialsIsCountedButDoesNotFillTheLog(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	reader, began := s.As(s.NewKey("app", "reader")), time.Now()
	for range 500 {
		s.As("").Send("GET", "/subjects", "")
	}
	reader.Send("DELETE", "/subjects/a", "")
	time.Sleep(150 * time.Millisecond)
	s.As("").Send("GET", "/subjects", "")
	log, most := s.Log(), 101+int(10*time.Since(began).Seconds())
	if lines := strings.Count(log, "reason=no_credentials"); lines > most || !strings.Contains(log, " skipped=") || !strings.Contains(log, "reason=forbidden") {
		t.Errorf("%d denials in\n%s", lines, log)
	}
	if _, metrics := s.Send("GET", "/metrics", ""); !strings.Contains(metrics, `reason="no_credentials"} 501`) {
		t.Errorf("got %s", metrics)
	}
}

func TestASecretInPlaceOfANameIsNeitherStoredNorLogged(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	secret := s.NewKey("app", "reader")
	for _, request := range [][3]string{
		{"DELETE", "/stempel/v1/keys/" + secret, ""},
		{"POST", "/stempel/v1/keys", `{"name":"` + secret + `","grants":["reader"]}`},
	} {
		if status, answer := s.Send(request[0], request[1], request[2]); status != http.StatusUnprocessableEntity || strings.Contains(answer, secret) {
			t.Errorf("%s: %d %s", request[0], status, answer)
		}
	}
	s.As(secret).Send("DELETE", "/stempel/v1/keys/"+secret, "")
	if log := s.Log(); strings.Contains(log, secret) || !strings.Contains(log, "/keys/stempel_(hidden)") {
		t.Errorf("the log is\n%s", log)
	}
}
