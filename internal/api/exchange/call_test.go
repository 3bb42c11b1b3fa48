package exchange

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/uuid"
)

func TestAnAnswerHasARandomUUIDAndThePresentDate(t *testing.T) {
	host, seen := NewHost(nil, 1, slog.New(slog.DiscardHandler)), map[uuid.UUID]bool{}
	lastDate.Store(&formattedSecond{time.Now().Add(-time.Second), []string{"Thu, 01 Jan 1970 00:00:01 GMT"}})
	for range 100 {
		answer := httptest.NewRecorder()
		c := host.Begin(answer, httptest.NewRequest("GET", "/", nil), "test", RequestIDHeader)
		c.Send(http.StatusOK, nil, nil)
		id, err := uuid.Parse(answer.Header().Get(RequestIDHeader))
		if err != nil || id.Version() != 4 || id.Variant() != uuid.RFC4122 || seen[id] {
			t.Fatalf("id %v: %v", id, err)
		}
		seen[id] = true
		if sent, err := http.ParseTime(answer.Header().Get("Date")); err != nil || time.Since(sent).Abs() > time.Minute {
			t.Fatalf("date %v: %v", sent, err)
		}
	}
}
