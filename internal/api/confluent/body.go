package confluent

import (
	"mime"
	"net/http"
	"slices"

	"github.com/stempel-registry/stempel/internal/api/exchange"
)

func decodeBody[Body any](c *call) (*Body, error) {
	if err := checkContentType(c.Header("Content-Type")); err != nil {
		return nil, err
	}
	return exchange.ReadJSON[Body](&c.Call, decodeOptions)
}

func checkContentType(header string) error {
	if header == "" || slices.Contains(mediaTypes, header) {
		return nil
	}
	if given, _, _ := mime.ParseMediaType(header); given == "application/octet-stream" || slices.Contains(mediaTypes, given) {
		return nil
	}
	return httpError(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type: send Content-Type: application/json.")
}
