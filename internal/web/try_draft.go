package web

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"io"
	"strings"
)

const (
	// mostLinkBytes stays under the 8 KiB that proxies commonly allow a request line.
	mostLinkBytes = 7000
	// mostLinkedText bounds what a link may inflate to.
	mostLinkedText = 256 << 10
)

var errBrokenDraft = badRequest("The draft in this link is cut short or damaged. Ask for the link again.")

// packDraft writes a text for a URL. It is empty if the text is too long for one.
func packDraft(text string) string {
	if len(text) > mostLinkedText {
		return ""
	}
	var packed bytes.Buffer
	// The level is valid, and writing to a buffer cannot fail.
	stream, _ := flate.NewWriter(&packed, flate.DefaultCompression)
	_, _ = io.WriteString(stream, text)
	_ = stream.Close()
	if base64.RawURLEncoding.EncodedLen(packed.Len()) > mostLinkBytes {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(packed.Bytes())
}

func unpackDraft(packed string) (string, error) {
	stream := flate.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	text, err := io.ReadAll(io.LimitReader(stream, mostLinkedText+1))
	if err != nil || len(text) > mostLinkedText {
		return "", errBrokenDraft
	}
	return string(text), nil
}

var textareaBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// asTyped is a text as a textarea holds it. Browsers post each line break as CRLF.
func asTyped(text string) string {
	return textareaBreaks.Replace(strings.TrimPrefix(text, "\ufeff"))
}
