// Package source shows a schema's text on a page: highlighted, or as a diff.
package source

import (
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema"
)

const (
	// colouredBytes bounds the time spent on one text. What follows is shown plain.
	colouredBytes = 64 << 10
	// numberedLines bounds the elements of a page. What follows is one block.
	numberedLines = 5000
	// longLine is the length from which JSON on one line is laid out.
	longLine = 80
)

// Each pattern matches up to the end of the text if it must, so that an unclosed
// string or comment is not scanned again from every later position.
const (
	comment      = `//[^\n]*|/\*[\s\S]*?(?:\*/|\z)`
	doubleQuoted = `"(?>[^"\\\n]+|\\.)*"?`
	singleQuoted = `'(?>[^'\\\n]+|\\.)*'?`
	number       = `-?[0-9][0-9a-fA-FxX.+-]*`
)

func lexerOf(rules ...chroma.Rule) func() chroma.Lexer {
	return sync.OnceValue(func() chroma.Lexer {
		return chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": rules} })
	})
}

var jsonLexer = lexerOf(
	chroma.Rule{Pattern: `[\s{}\[\],:]+`, Type: chroma.Text},
	chroma.Rule{Pattern: `(?>` + doubleQuoted + `)(?=\s*:)`, Type: chroma.NameTag},
	chroma.Rule{Pattern: doubleQuoted, Type: chroma.String},
	chroma.Rule{Pattern: number + `|(?:true|false|null)\b`, Type: chroma.Number},
	chroma.Rule{Pattern: comment, Type: chroma.Comment},
	chroma.Rule{Pattern: `\w+`, Type: chroma.Text},
)

var protobufLexer = lexerOf(
	chroma.Rule{Pattern: `[\s{}\[\]()<>,:;=]+`, Type: chroma.Text},
	chroma.Rule{Pattern: `(?:syntax|edition|package|import|option)\b(?!\s*=\s*[0-9])|(?:public|weak|message|enum|oneof|service|rpc|returns|stream|extend|extensions|reserved|optional|required|repeated|group|map)\b(?!\s*[=.])`, Type: chroma.Keyword},
	chroma.Rule{Pattern: `(?:double|float|[su]?int(?:32|64)|s?fixed(?:32|64)|bool|string|bytes)\b(?!\s*[=.])`, Type: chroma.NameTag},
	chroma.Rule{Pattern: number + `|(?:true|false)\b`, Type: chroma.Number},
	chroma.Rule{Pattern: `[\w.]+`, Type: chroma.Text},
	chroma.Rule{Pattern: comment, Type: chroma.Comment},
	chroma.Rule{Pattern: doubleQuoted + `|` + singleQuoted, Type: chroma.String},
)

var classes = map[chroma.TokenType]string{
	chroma.NameTag: "tok-name", chroma.Keyword: "tok-keyword", chroma.String: "tok-string",
	chroma.Number: "tok-number", chroma.Comment: "tok-comment",
}

func tokensOf(format schema.Format, text string) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: text}}
	lexer := jsonLexer
	if format == schema.Protobuf {
		lexer = protobufLexer
	} else if format != schema.Avro && format != schema.JSON {
		return plain
	}
	end := len(text)
	if end > colouredBytes {
		end = strings.LastIndexByte(text[:colouredBytes], '\n') + 1
	}
	tokens, err := chroma.Tokenise(lexer(), &chroma.TokeniseOptions{State: "root"}, text[:end])
	if err != nil {
		return plain
	}
	return append(tokens, chroma.Token{Type: chroma.Text, Value: text[end:]})
}

// piece is a part of a line. A plain one has no class.
type piece struct{ class, text string }

// linesOf keeps each line's end, so that the pieces add up to the text.
func linesOf(format schema.Format, text string) [][]piece {
	var lines [][]piece
	var line []piece
	for _, token := range tokensOf(format, tidy(text)) {
		for rest := token.Value; rest != ""; {
			end := strings.IndexByte(rest, '\n') + 1
			ends := end > 0 && len(lines) < numberedLines
			if !ends {
				end = len(rest)
			}
			line, rest = append(line, piece{classes[token.Type], rest[:end]}), rest[end:]
			if ends {
				lines, line = append(lines, line), nil
			}
		}
	}
	if line != nil {
		lines = append(lines, line)
	}
	return lines
}

// tidy drops what differs only by the editor that saved a text.
func tidy(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// LaidOut indents JSON that came on one long line, as serializers send it. Any
// other text keeps its author's layout.
func LaidOut(format schema.Format, text string) string {
	if len(text) < longLine || strings.Contains(strings.TrimSpace(text), "\n") {
		return text
	}
	return Indented(format, text)
}

// Indented gives valid JSON one value a line, and leaves any other text as it is.
func Indented(format schema.Format, text string) string {
	if format != schema.Avro && format != schema.JSON {
		return text
	}
	value := jsontext.Value(text)
	if value.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return string(value)
}
