package cli

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"

	"github.com/spf13/cobra"
)

// binaryForm is how binary messages are told apart in a stream.
type binaryForm string

const (
	base64Lines binaryForm = "base64"
	hexLines    binaryForm = "hex"
	rawMessage  binaryForm = "raw"
)

// emptyMessage stands for a message of no bytes, since blank lines are passed over.
const emptyMessage = "-"

func (f *binaryForm) declare(command *cobra.Command) {
	*f = base64Lines
	command.Flags().Var(choiceValue(f, base64Lines, hexLines, rawMessage), "binary", "a line for each message, or the bytes of one message")
	completeChoices(command, "binary", base64Lines, hexLines, rawMessage)
}

func (f binaryForm) appendBytes(dst, line []byte) ([]byte, error) {
	switch {
	case string(line) == emptyMessage:
		return dst, nil
	case f == hexLines:
		return hex.AppendDecode(dst, bytes.ReplaceAll(line, []byte(" "), nil))
	}
	return base64.RawStdEncoding.AppendDecode(dst, bytes.TrimRight(line, "="))
}

func (f binaryForm) appendLine(dst, message []byte) []byte {
	switch {
	case len(message) == 0:
		dst = append(dst, emptyMessage...)
	case f == hexLines:
		dst = hex.AppendEncode(dst, message)
	default:
		dst = base64.StdEncoding.AppendEncode(dst, message)
	}
	return append(dst, '\n')
}
