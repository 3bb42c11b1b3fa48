package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
)

// pageURL is a path below /ui/ with a query of names and values, the empty values left out.
func pageURL(path string, pairs ...string) templ.SafeURL {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Add(pairs[i], pairs[i+1])
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return templ.SafeURL(root + path)
}

// subjectURL is one of a subject's tabs, or a form's target below it.
func subjectURL(name registry.Name, below tab, pairs ...string) templ.SafeURL {
	path := "subjects/" + segmentOf(name)
	if below != tabSchema {
		path += "/" + string(below)
	}
	return pageURL(path, pairs...)
}

func versionURL(name registry.Name, number int) templ.SafeURL {
	return subjectURL(name, tabSchema, "version", strconv.Itoa(number))
}

// Browsers resolve "." and ".." in a path however they are escaped, so these names
// get a mark in front, as do those that would then look like them.
const segmentMark = "~"

func needsMark(text string) bool {
	bare := strings.TrimLeft(text, segmentMark)
	return bare == "" || bare == "." || bare == ".."
}

func segmentOf(name registry.Name) string {
	if needsMark(name.String()) {
		return segmentMark + name.String()
	}
	return url.PathEscape(name.String())
}

func nameOfSegment(segment string) registry.Name {
	if needsMark(segment) {
		segment = strings.TrimPrefix(segment, segmentMark)
	}
	return registry.ParseName(segment)
}
