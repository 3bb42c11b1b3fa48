package protobuf

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// Comments maps the full names of a text's messages and fields to the comments
// right above or behind them. It is empty for a text that cannot be parsed.
func Comments(text string) map[string]string {
	file, comments := syntax.ParseWithComments(text, schema.DefaultMaxDepth)
	if file == nil {
		return nil
	}
	docs := map[string]string{}
	add := func(name string, start, end int) {
		if doc := comments.Around(start, end); doc != "" {
			docs[name] = doc
		}
	}
	eachMessage("", file.Messages, func(path string, message *syntax.Message) {
		name := qualified(file.Package, path)
		add(name, message.Offset, message.End)
		for field := range message.AllFields {
			add(name+"."+field.Name, field.Offset, field.End)
		}
	})
	return docs
}
