package registry

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// folded is text as it is compared: in lower case, and with blanks for control characters.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return unicode.ToLower(r)
	}, text)
}

// searchWords is all that a search can find in a schema: each folded word once,
// and each tag between two separators. Unlike the text it has no keywords, so
// that a match in it is a hit.
type searchWords string

func wordsOf(stored *Schema, fields []FoundField) *searchWords {
	words := map[string]bool{}
	add := func(text string) {
		for word := range strings.FieldsSeq(text) {
			words[word] = true
		}
	}
	add(termWords(stored.Metadata))
	for _, field := range fields {
		add(field.text())
		for _, tag := range field.Tags {
			words[separator+folded(tag)+separator] = true
		}
	}
	return new(searchWords(strings.Join(slices.Collect(maps.Keys(words)), " ")))
}

func termWords(metadata *schema.Metadata) string {
	terms := metadata.Terms()
	return folded(terms.Owner + " " + terms.Contact + " " + terms.Freshness + " " + terms.ChangeProcedure)
}

func (w *searchWords) hold(words []string, tag string) bool {
	return (tag == "" || strings.Contains(string(*w), separator+tag+separator)) && containsAll(string(*w), words)
}

func containsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// mayHold rules a schema out unparsed, where its text, metadata and built-in imports
// spell out all its words.
func mayHold(stored *Schema, words []string, tag string) bool {
	text := stored.Text()
	if len(stored.References) > 0 || escapesMayHide(stored.Format, text, append([]string{tag}, words...)) {
		return true
	}
	var texts []string
	if stored.Format == schema.Protobuf {
		imports := plainImport.FindAllStringSubmatch(text, -1)
		if isBase64 := !strings.Contains(text, " "); isBase64 || len(imports) != strings.Count(text, "import") {
			return true
		}
		for _, imported := range imports {
			names, known := builtinNames(imported[1])
			if texts = append(texts, names); !known {
				return true
			}
		}
	}
	if texts = append(texts, strings.ToLower(text)); stored.Metadata != nil {
		texts = append(texts, termWords(stored.Metadata))
		for _, tags := range stored.Metadata.Tags {
			texts = append(texts, folded(strings.Join(tags, " ")))
		}
	}
	parts := strings.Fields(tag)
	for _, word := range words {
		// A full name is written in parts.
		parts = slices.AppendSeq(parts, strings.SplitSeq(word, "."))
	}
	return !slices.ContainsFunc(parts, func(part string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
	})
}

var (
	plainImport = regexp.MustCompile(`import "([^"]*)";`)
	// namesByBuiltin is bounded, since only built-in files get in.
	namesByBuiltin sync.Map
)

// builtinNames returns a text in lower case with all the names in a built-in file and in its imports.
func builtinNames(path string) (names string, known bool) {
	if kept, ok := namesByBuiltin.Load(path); ok {
		return kept.(string), true
	}
	if !protobuf.IsBuiltin(path) {
		return "", false
	}
	importer, err := protobuf.Parse(schema.Source{Text: `import "` + path + `";`}, storedOptions)
	if err != nil {
		return "", false
	}
	names = strings.ToLower(describeImports(importer.Descriptor()))
	namesByBuiltin.Store(path, names)
	return names, true
}

func describeImports(file protoreflect.FileDescriptor) (text string) {
	for i := range file.Imports().Len() {
		imported := file.Imports().Get(i)
		text += protodesc.ToFileDescriptorProto(imported).String() + describeImports(imported)
	}
	return text
}

// escapesMayHide is false where a JSON text has only escapes, such as \n, that stand for no part of a word.
func escapesMayHide(format schema.Format, text string, words []string) bool {
	if format == schema.Protobuf || slices.ContainsFunc(words, func(word string) bool { return strings.ContainsAny(word, `"\/`) }) {
		return strings.Contains(text, `\`)
	}
	return strings.Contains(text, `\u`)
}
