package registry

import (
	"maps"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
)

// The bounds on what describes a context or a subject.
const (
	// MostTags also bounds a context's properties.
	MostTags = 50
	// mostDetailBytes is for the description, tags and properties together.
	mostDetailBytes = 128 << 10
)

// Details describe a context or a subject. The JSON names are those of the stored form.
type Details struct {
	Description string `json:"description,omitzero"`
	// Tags must not be changed in place.
	Tags map[string]string `json:"tags,omitempty"`
	// Created and Updated are in milliseconds since 1970.
	Created int64 `json:"created"`
	Updated int64 `json:"updated"`
}

// Edit changes a context or a subject. A zero field changes nothing.
type Edit struct {
	Description *string
	AddTags     map[string]string
	RemoveTags  []string
	// Level becomes that of the scope's own config.
	Level schema.Level
}

func (d Details) edited(edit Edit, now int64) (Details, error) {
	if edit.Description != nil {
		d.Description = *edit.Description
	}
	tags := map[string]string{}
	maps.Copy(tags, d.Tags)
	maps.Copy(tags, edit.AddTags)
	for _, key := range edit.RemoveTags {
		delete(tags, key)
	}
	if d.Tags, d.Updated = tags, max(now, d.Updated); len(tags) == 0 {
		d.Tags = nil
	}
	return d, requireModest("tags", d.Tags, d.Description)
}

func requireModest(what string, pairs map[string]string, description string) error {
	if len(pairs) > MostTags {
		return refuse(TooMany, "There would be %d %s, past the limit of %d.", len(pairs), what, MostTags)
	}
	size, valid := len(description), utf8.ValidString(description)
	for key, value := range pairs {
		size, valid = size+len(key)+len(value), valid && utf8.ValidString(key) && utf8.ValidString(value)
	}
	switch {
	case size > mostDetailBytes:
		return refuse(InvalidDetails, "The description and %s would have %d bytes, past the limit of %d.", what, size, mostDetailBytes)
	case !valid:
		return refuse(InvalidDetails, "The description and %s must be valid UTF-8.", what)
	}
	return nil
}

// setLevel returns the change that gives a scope a level of its own.
func (s *Snapshot) setLevel(scope Name, level schema.Level, disabled bool) ([]change, error) {
	if disabled {
		level = schema.None
	}
	if level == "" {
		return nil, nil
	}
	config := s.recordFor(scope)
	config.Level, config.Disabled = level, disabled
	err := config.tidy(scope, s.settings.Limits)
	return []change{setConfig{scope, &config}}, err
}
