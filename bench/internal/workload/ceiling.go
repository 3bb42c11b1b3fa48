package workload

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/stempel-registry/stempel/bench/internal/load"
)

// ceilingBody is about as large as the answer that carries a schema.
var ceilingBody = []byte(`{"schema":"` + string(bytes.Repeat([]byte("x"), 1000)) + `"}`)

// Ceiling does the least that a server built on net/http can do.
func Ceiling(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength != 0 {
		_, _ = io.Copy(io.Discard, r.Body)
	}
	w.Header().Set("Content-Type", load.MediaType)
	_, _ = w.Write(ceilingBody)
}

func checkCeiling(body []byte) error {
	if !bytes.Equal(body, ceilingBody) {
		return errors.New("this is not the ceiling's answer")
	}
	return nil
}
