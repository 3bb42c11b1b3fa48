package exchange

import (
	"net/http"
	"net/url"
	"strings"
)

// SplitPath appends a path's segments. It decodes each once, after splitting: a
// subject may hold slashes.
func SplitPath(segments []string, address *url.URL) ([]string, error) {
	// RawPath is only set where the decoded path would not tell the same.
	path, encoded := address.RawPath, true
	if path == "" {
		path, encoded = address.Path, false
	}
	if path = strings.Trim(path, "/"); path == "" {
		return segments, nil
	}
	for segment := range strings.SplitSeq(path, "/") {
		if encoded {
			var err error
			if segment, err = url.PathUnescape(segment); err != nil {
				return nil, &Error{http.StatusBadRequest, "Invalid path: " + err.Error()}
			}
		}
		segments = append(segments, segment)
	}
	return segments, nil
}
