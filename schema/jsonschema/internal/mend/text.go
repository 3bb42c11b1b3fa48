package mend

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// span is where an item, or a member with its key, stands in a text.
type span struct{ start, end int }

func spansOf(n *jsontree.Node) []span {
	spans := make([]span, 0, len(n.Items)+len(n.Members))
	for _, item := range n.Items {
		spans = append(spans, span{item.Start, item.End})
	}
	for _, member := range n.Members {
		spans = append(spans, span{member.Start, member.Value.End})
	}
	return spans
}

// revision gathers all that changes in one array or object, since where its
// commas go depends on the whole.
type revision struct {
	node *jsontree.Node
	// fault is the first that asked for a change.
	fault   int
	removed map[int]bool
	added   []addition
	// keys names what was added, lest it is added twice.
	keys map[string]bool
}

// addition goes before the entry at an index, or at the end if there is none.
type addition struct {
	before int
	text   string
}

func (r *revision) add(before int, key, text string) {
	if !r.keys[key] {
		r.keys[key], r.added = true, append(r.added, addition{before, text})
	}
}

func (r *revision) edits(l layout) (edits []schema.Edit) {
	spans, comma := spansOf(r.node), l.comma(r.node)
	lastKept := -1
	for i, s := range spans {
		if i > 0 && s.start < spans[i-1].end {
			return nil // A repeated key has moved a value.
		}
		if !r.removed[i] {
			lastKept = i
		}
	}
	var last []string
	for _, a := range r.added {
		if a.before <= lastKept {
			edits = append(edits, schema.Edit{Start: spans[a.before].start, End: spans[a.before].start, Text: a.text + comma})
		} else {
			last = append(last, a.text)
		}
	}
	if lastKept < 0 {
		return []schema.Edit{{Start: r.node.Start + 1, End: r.node.End - 1, Text: strings.Join(last, comma)}}
	}
	for i := range lastKept {
		if r.removed[i] {
			edits = append(edits, schema.Edit{Start: spans[i].start, End: spans[i+1].start})
		}
	}
	if len(last) > 0 || lastKept < len(spans)-1 {
		text := strings.Join(slices.Insert(last, 0, ""), comma)
		edits = append(edits, schema.Edit{Start: spans[lastKept].end, End: spans[len(spans)-1].end, Text: text})
	}
	return edits
}

// layout is how an author writes.
type layout struct {
	text string
	// colon follows a key, and space a comma within a line.
	colon, space string
}

func layoutOf(text string, root *jsontree.Node) layout {
	l := layout{text: text, colon: ":"}
	if len(root.Members) > 0 {
		if before := text[:root.Members[0].Value.Start]; !strings.HasSuffix(before, ":") {
			l.colon, l.space = ": ", " "
			if strings.HasSuffix(before, " : ") {
				l.colon = " : "
			}
		}
	}
	return l
}

// lineBefore returns the line end and indentation before an offset, if it starts a line.
func lineBefore(text string, offset int) string {
	if gap := jsontree.GapBefore(text, offset); strings.Contains(gap, "\n") {
		return gap
	}
	return ""
}

// line returns what starts the line of a container's last entry, if that has its own.
func (l layout) line(n *jsontree.Node) string {
	switch {
	case len(n.Items) > 0:
		return lineBefore(l.text, n.Items[len(n.Items)-1].Start)
	case len(n.Members) > 0:
		return lineBefore(l.text, n.Members[len(n.Members)-1].Start)
	default:
		return ""
	}
}

// comma returns what stands between the entries of a container.
func (l layout) comma(n *jsontree.Node) string {
	if line := l.line(n); line != "" {
		return "," + line
	}
	return "," + l.space
}

func (l layout) member(key, value string) string { return jsontree.Quote(key) + l.colon + value }

func (l layout) list(items ...string) string { return "[" + strings.Join(items, ","+l.space) + "]" }

// copied returns the value of another text's member, indented for a container of this text.
func (l layout) copied(from string, member jsontree.Member, into *jsontree.Node) string {
	value := from[member.Value.Start:member.Value.End]
	if !strings.Contains(value, "\n") {
		return value
	}
	line := l.line(into)
	if line == "" {
		return string(jsontree.Printer{}.Append(nil, member.Value))
	}
	indentation := strings.TrimLeft(lineBefore(from, member.Start), "\r\n")
	lines := strings.Split(value, "\n")
	for i := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimSuffix(lines[i], "\r"), indentation)
	}
	return strings.Join(lines, line)
}
