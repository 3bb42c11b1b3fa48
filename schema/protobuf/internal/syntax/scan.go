package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema"
)

// scanner reads tokens. After the first fault it stands at the end of the text,
// so every loop ends and only that fault is reported.
type scanner struct {
	text string
	// at is the start of the next token.
	at int
	// end is the end of the last token that was read.
	end int
	err *schema.ParseError
	// comments is nil unless they are to be kept.
	comments *Comments
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = schema.ErrorAt(s.text, offset, fmt.Sprintf(format, args...))
	}
	s.at = len(s.text)
}

func (s *scanner) expected(what string) {
	if s.atEnd() {
		s.failAt(s.at, "expected %s, but the text ends", what)
		return
	}
	found := s.peekWord()
	if found == "" {
		_, size := utf8.DecodeRuneInString(s.text[s.at:])
		found = s.text[s.at : s.at+size]
	}
	s.failAt(s.at, "expected %s, found %.40q", what, found)
}

func (s *scanner) atEnd() bool { return s.at >= len(s.text) }

func (s *scanner) peek() byte {
	if s.atEnd() {
		return 0
	}
	return s.text[s.at]
}

// advance moves past size bytes and the space and comments after them.
func (s *scanner) advance(size int) {
	s.end = s.at + size
	for s.at = s.end; s.at < len(s.text); s.at++ {
		switch s.text[s.at] {
		case ' ', '\n', '\t', '\r', '\f', '\v':
		case '/':
			if !s.skipComment() {
				return
			}
		default:
			return
		}
	}
}

// skipComment moves to the last byte of a comment, if one starts here.
func (s *scanner) skipComment() bool {
	rest := s.text[s.at:]
	switch {
	case strings.HasPrefix(rest, "//"):
		line, _, _ := strings.Cut(rest, "\n")
		s.comments.note(s.end, s.at, s.at+len(line))
		s.at += len(line) - 1
		return true
	case strings.HasPrefix(rest, "/*"):
		body, _, closed := strings.Cut(rest[2:], "*/")
		if !closed {
			s.failAt(s.at, "this comment is never closed")
			return false
		}
		s.comments.note(s.end, s.at, s.at+len(body)+len("/**/"))
		s.at += len(body) + len("/**/") - 1
		return true
	}
	return false
}

func (s *scanner) accept(symbol byte) bool {
	if s.peek() != symbol {
		return false
	}
	s.advance(1)
	return true
}

func (s *scanner) expect(symbol byte) {
	if !s.accept(symbol) {
		s.expected(strconv.Quote(string(symbol)))
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '.' || c == '-'
}

// IsWord reports whether text is one token: a name, a dotted name or a number.
func IsWord(text string) bool {
	return text != "" && (&scanner{text: text}).peekWord() == text
}

// IsNumber reports whether a word is meant as a number.
func IsNumber(word string) bool {
	word = strings.TrimPrefix(strings.TrimPrefix(word, "-"), ".")
	return word != "" && isDigit(word[0])
}

func (s *scanner) peekWord() string {
	end := s.at
	for end < len(s.text) && (isWordByte(s.text[end]) || s.isExponentSign(end)) {
		end++
	}
	return s.text[s.at:end]
}

func (s *scanner) isExponentSign(i int) bool {
	return s.text[i] == '+' && IsNumber(s.text[s.at:i]) && s.text[i-1]|0x20 == 'e'
}

func (s *scanner) word(what string) string {
	word := s.peekWord()
	if word == "" {
		s.expected(what)
	}
	s.advance(len(word))
	return word
}

func (s *scanner) acceptWord(word string) bool {
	if s.peekWord() != word {
		return false
	}
	s.advance(len(word))
	return true
}

// dotted reads a name that may have space around its dots.
func (s *scanner) dotted(what string) string {
	start := s.at
	name := s.word(what)
	if s.peek() == '.' || strings.HasSuffix(name, ".") {
		parts := []string{name}
		for s.peek() == '.' || strings.HasSuffix(parts[len(parts)-1], ".") {
			parts = append(parts, s.word(what))
		}
		name = strings.Join(parts, "")
	}
	if strings.Contains(name, "..") || strings.Contains(name, "+") {
		s.failAt(start, "%.40q is not %s", name, what)
	}
	return name
}

// signed reads a word that may stand apart from its sign.
func (s *scanner) signed(what string) string {
	s.accept('+')
	word := s.word(what)
	if word == "-" {
		word += s.word(what)
	}
	return word
}

func (s *scanner) integer(what string) int32 {
	start := s.at
	word := s.signed(what)
	number, err := strconv.ParseInt(word, 0, 32)
	if err != nil {
		// Wire reads 08 as eight.
		number, err = strconv.ParseInt(word, 10, 32)
	}
	if err != nil || strings.Contains(word, "_") {
		s.failAt(start, "expected %s that fits in 32 bits, found %.40q", what, word)
	}
	return int32(number)
}

func (s *scanner) atQuote() bool { return s.peek() == '"' || s.peek() == '\'' }

// quoted reads adjacent strings as one.
func (s *scanner) quoted(what string) string {
	if !s.atQuote() {
		s.expected(what + " in quotes")
	}
	var value []byte
	for s.atQuote() {
		start, quote := s.at, s.peek()
		for s.at++; !s.atEnd() && s.peek() != quote; {
			value = s.appendCharacter(value)
		}
		if !s.accept(quote) {
			s.failAt(start, "this string is never closed")
		}
	}
	return string(value)
}

// Unescape reads the inside of a string.
func Unescape(text string) string {
	s := scanner{text: text}
	var value []byte
	for !s.atEnd() {
		value = s.appendCharacter(value)
	}
	return string(value)
}

// The characters that have an escape of their own, and its letter.
const (
	escapedBytes  = "\a\b\f\n\r\t\v\\'\""
	escapeLetters = `abfnrtv\'"`
)

func (s *scanner) appendCharacter(value []byte) []byte {
	c := s.peek()
	if s.at++; c == '\\' && !s.atEnd() {
		return s.appendEscape(value)
	}
	return append(value, c)
}

func (s *scanner) appendEscape(value []byte) []byte {
	c := s.peek()
	if '0' <= c && c <= '7' {
		code, _ := s.digits(8, 3)
		return append(value, byte(code))
	}
	s.at++
	switch c {
	case 'x', 'X':
		code, count := s.digits(16, 2)
		if count == 0 {
			s.failAt(s.at-2, `\x needs a hexadecimal digit`)
		}
		return append(value, byte(code))
	case 'u', 'U':
		start, size := s.at, 4
		if c == 'U' {
			size = 8
		}
		if code, count := s.digits(16, size); count == size {
			return utf8.AppendRune(value, code)
		}
		s.at = start
	}
	if i := strings.IndexByte(escapeLetters, c); i >= 0 {
		c = escapedBytes[i]
	}
	return append(value, c)
}

func (s *scanner) digits(base, most int) (code rune, count int) {
	for ; count < most; count++ {
		digit, err := strconv.ParseUint(string(s.peek()), base, 8)
		if err != nil {
			break
		}
		code = code*rune(base) + rune(digit)
		s.at++
	}
	return code, count
}
