package compat

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// mender turns the fixes of one comparison into edits of the candidate's text.
// They are worked out together, when the first is asked for, so that they share
// out the fresh numbers and write one reserved statement for each type.
type mender struct {
	places *locator
	fixes  []func()
	// edits is indexed like fixes, and current is the fix at work.
	edits   [][]schema.Edit
	current int

	oldPlaces       map[protoreflect.FileDescriptor]*locator
	sides           map[protoreflect.FileDescriptor]*side
	oneofs          map[protoreflect.OneofDescriptor]protoreflect.Descriptor
	numberings      map[protoreflect.Descriptor]*numbering
	touched         []*numbering
	renumbered      map[protoreflect.Descriptor]bool
	newline, indent string
}

func newMender(places *locator) *mender { return &mender{places: places} }

func (m *mender) offer(fix func()) func() []schema.Edit {
	i := len(m.fixes)
	m.fixes = append(m.fixes, fix)
	return func() []schema.Edit {
		if m.edits == nil {
			m.plan()
		}
		return m.edits[i]
	}
}

func (m *mender) plan() {
	m.edits = make([][]schema.Edit, len(m.fixes))
	m.oldPlaces = map[protoreflect.FileDescriptor]*locator{}
	m.sides = map[protoreflect.FileDescriptor]*side{}
	m.oneofs = map[protoreflect.OneofDescriptor]protoreflect.Descriptor{}
	m.numberings = map[protoreflect.Descriptor]*numbering{}
	m.renumbered = map[protoreflect.Descriptor]bool{}
	m.newline, m.indent = layoutOf(m.places.file.Text)
	for i, fix := range m.fixes {
		m.current = i
		fix()
	}
	for _, n := range m.touched {
		m.current = n.fix
		m.writeReservations(n)
	}
}

// layoutOf returns a text's line end and its step of indentation.
func layoutOf(text string) (newline, indent string) {
	newline = "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	for line := range strings.Lines(text) {
		// The lines of a block comment are aligned, not indented.
		if rest := strings.TrimLeft(line, " \t"); rest != line && strings.TrimSpace(rest) != "" && rest[0] != '*' {
			return newline, line[:len(line)-len(rest)]
		}
	}
	return newline, "  "
}

func (m *mender) edit(start, end int, text string) {
	m.edits[m.current] = append(m.edits[m.current], schema.Edit{Start: start, End: end, Text: text})
}

// oldText returns a declaration of an older version, with the candidate's line ends.
func (m *mender) oldText(file File, d protoreflect.Descriptor) string {
	if m.oldPlaces[file.Descriptor] == nil {
		m.oldPlaces[file.Descriptor] = &locator{file: file}
	}
	at, _ := m.oldPlaces[file.Descriptor].find(d)
	return strings.ReplaceAll(strings.ReplaceAll(file.Text[at.start:at.end], "\r\n", "\n"), "\n", m.newline)
}

// margin returns the blanks before an offset, and whether they begin the line.
func (m *mender) margin(offset int) (string, bool) {
	text := m.places.file.Text[:offset]
	before := strings.TrimRight(text, " \t")
	return text[len(before):], strings.HasSuffix(before, "\n")
}

// appendTo adds a statement at the end of a block or of the file.
func (m *mender) appendTo(block protoreflect.Descriptor, statement string) {
	at, ok := m.places.find(block)
	if !ok {
		return
	}
	if _, isFile := block.(protoreflect.FileDescriptor); isFile {
		m.edit(at.end, at.end, m.newline+statement+m.newline)
		return
	}
	brace := at.end - 1
	if margin, beginsLine := m.margin(brace); beginsLine {
		m.edit(brace, brace, m.indent+statement+m.newline+margin)
	} else {
		m.edit(brace, brace, statement+" ")
	}
}

// insertBefore adds a statement above a declaration and its line comments.
func (m *mender) insertBefore(d protoreflect.Descriptor, statement string) {
	at, ok := m.places.find(d)
	if !ok {
		return
	}
	margin, beginsLine := m.margin(at.start)
	if !beginsLine {
		m.edit(at.start, at.start, statement+" ")
		return
	}
	text, start := m.places.file.Text, at.start-len(margin)
	for start > 0 {
		above := strings.LastIndexByte(text[:start-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(text[above:start]), "//") {
			break
		}
		start = above
	}
	m.edit(start, start, margin+statement+m.newline)
}

// remove deletes a statement, and its line if nothing else is on it.
func (m *mender) remove(start, end int) {
	if margin, beginsLine := m.margin(start); beginsLine && strings.HasPrefix(m.places.file.Text[end:], m.newline) {
		start, end = start-len(margin), end+len(m.newline)
	}
	m.edit(start, end, "")
}
