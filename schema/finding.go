package schema

import "fmt"

// Finding is one fault in a change, or one warning about it.
type Finding struct {
	Rule      Rule      `json:"rule"`
	Severity  Severity  `json:"severity"`
	Direction Direction `json:"direction,omitempty"`
	// Version is the number of the version that the candidate was compared with.
	Version int    `json:"version,omitzero"`
	Path    string `json:"path"`
	// Position points into the candidate as it was submitted.
	Position
	Message string   `json:"message"`
	Advice  string   `json:"advice,omitempty"`
	Witness *Witness `json:"witness,omitempty"`
}

// Witness is a small message that the writer can write, and that the reader
// fails on or misreads.
type Witness struct {
	// Type is the full name of a Protobuf message.
	Type string `json:"type,omitempty"`
	// Value is the message in its format's JSON encoding.
	Value RawJSON `json:"value"`
	// Bytes is the unframed Avro or Protobuf encoding, which may be empty. It
	// is nil for JSON.
	Bytes []byte `json:"bytes,omitzero"`
	// Outcome is what a real decoder or validator made of it.
	Outcome string `json:"outcome"`
}

// String is a sentence for a log, in which a long value is cut short.
func (w *Witness) String() string {
	const mostCharacters = 500
	value := fmt.Sprintf("%.*s", mostCharacters, w.Value)
	if len(value) < len(w.Value) {
		value += "..."
	}
	if w.Type != "" {
		value = w.Type + " " + value
	}
	return fmt.Sprintf("Given the message %s, the reader %s.", value, w.Outcome)
}

// RawJSON is a JSON text that is written as it stands.
type RawJSON string

// MarshalJSON returns the text.
func (r RawJSON) MarshalJSON() ([]byte, error) { return []byte(r), nil }

// UnmarshalJSON keeps the text.
func (r *RawJSON) UnmarshalJSON(text []byte) error {
	*r = RawJSON(text)
	return nil
}
