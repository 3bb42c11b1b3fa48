package web

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// byteNotation is how bytes are written as text. The empty one stands for either.
type byteNotation string

const (
	hexNotation    byteNotation = "hex"
	base64Notation byteNotation = "base64"
)

// pastedBytes is one way to read a text. AAAAAAEC, for one, has two.
type pastedBytes struct {
	notation byteNotation
	data     []byte
}

// readPasted returns at least one reading, hex first.
func readPasted(text string, notation byteNotation) ([]pastedBytes, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if quoted := pastedQuotes.FindStringSubmatch(text); quoted != nil {
		text = quoted[1]
	}
	var readings []pastedBytes
	var faults []string
	try := func(as byteNotation, read func(string) ([]byte, error)) {
		if notation != "" && notation != as {
			return
		}
		if data, err := read(text); err != nil {
			faults = append(faults, fmt.Sprintf("not %s (%v)", as, err))
		} else {
			readings = append(readings, pastedBytes{as, data})
		}
	}
	try(hexNotation, readPastedHex)
	try(base64Notation, readPastedBase64)
	if len(readings) == 0 {
		return nil, errors.New(strings.Join(faults, ", and "))
	}
	return readings, nil
}

var (
	pastedQuotes = regexp.MustCompile(`^["']([^"']*)["'],?$`)
	// hexDumpStart is the first line of xxd, or of hexdump -C.
	hexDumpStart = regexp.MustCompile(`^(0{7,8}: |0{8}  [^\n]*\|)`)
	hexMarks     = strings.NewReplacer("0x", " ", "0X", " ", `\x`, " ")
	urlAlphabet  = strings.NewReplacer("-", "+", "_", "/")
)

func readPastedHex(text string) (data []byte, err error) {
	if hexDumpStart.MatchString(text) {
		return readHexDump(text)
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:-[]{}", r) }
	groups := strings.FieldsFunc(hexMarks.Replace(text), separates)
	// Without a 0x before each, single digits are more likely a list in decimal.
	isList := len(groups) == strings.Count(text, "0x")
	for i, group := range groups {
		if isList && len(group) == 1 {
			groups[i] = "0" + group
		} else if len(group) == 1 {
			return nil, fmt.Errorf("%q is half a byte", group)
		}
	}
	return decodeHexDigits(nil, strings.Join(groups, ""))
}

func decodeHexDigits(dst []byte, digits string) ([]byte, error) {
	for _, r := range digits {
		if !unicode.Is(unicode.ASCII_Hex_Digit, r) {
			return nil, fmt.Errorf("%q is no hex digit", r)
		}
	}
	if len(digits)%2 == 1 {
		return nil, errors.New("it has an odd number of digits")
	}
	return hex.AppendDecode(dst, []byte(digits))
}

// readHexDump leaves out each line's offset and characters.
func readHexDump(text string) (data []byte, err error) {
	for line := range strings.Lines(text) {
		offset, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		offset, isXXD := strings.CutSuffix(offset, ":")
		if at, err := strconv.ParseInt(offset, 16, 0); err != nil || int(at) != len(data) {
			return nil, fmt.Errorf("the dump has a gap after %d bytes; hexdump -v leaves none", len(data))
		}
		if isXXD {
			digits, _, _ = strings.Cut(digits, "  ")
		} else {
			digits, _, _ = strings.Cut(digits, "|")
		}
		if data, err = decodeHexDigits(data, strings.ReplaceAll(digits, " ", "")); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func readPastedBase64(text string) ([]byte, error) {
	return base64.RawStdEncoding.DecodeString(strings.TrimRight(urlAlphabet.Replace(strings.Join(strings.Fields(text), "")), "="))
}
