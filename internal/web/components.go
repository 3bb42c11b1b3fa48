package web

import (
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

// tone is a class that colours a badge, notice or stamp. The words must say the same.
type tone string

const (
	tonePlain tone = "plain"
	toneInfo  tone = "info"
	toneGood  tone = "good"
	toneWarn  tone = "warn"
	toneBad   tone = "bad"
)

var formatTitles = map[schema.Format]string{schema.Avro: "Avro", schema.Protobuf: "Protobuf", schema.JSON: "JSON Schema"}

func formatTitle(format schema.Format) string {
	if title, ok := formatTitles[format]; ok {
		return title
	}
	return string(format)
}

// counted takes a noun whose plural ends in s.
func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
