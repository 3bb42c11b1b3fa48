package native_test

import (
	"net/http"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestHeadIsAnsweredAsGetIs(t *testing.T) {
	s := servertest.Start(t)
	for path, want := range map[string]int{
		"changes": http.StatusOK, "backup": http.StatusOK, "subjects/none/versions/1": http.StatusNotFound, "import": http.StatusMethodNotAllowed,
	} {
		if status, answer := s.Send("HEAD", "/stempel/v1/"+path, ""); status != want || answer != "" {
			t.Errorf("%s: got %d with %q, want %d", path, status, answer, want)
		}
	}
}
