package server

import (
	"io"
	"log/slog"
)

// LogFormat is how a line of the log is written. Either quotes what users sent.
type LogFormat string

const (
	TextLog LogFormat = "text"
	JSONLog LogFormat = "json"
)

// NewLog returns a log of the records from a level up.
func NewLog(to io.Writer, format LogFormat, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if format == JSONLog {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}
