package syntax

import (
	"slices"
	"sort"
	"strings"
)

type comment struct {
	start, end int
	// trails is set if a token stands before it on its line.
	trails bool
}

// Comments are those of one text, in its order.
type Comments struct {
	text string
	list []comment
}

// ParseWithComments is [Parse] for a text that is known to be valid. The file is nil if it is not.
func ParseWithComments(text string, maxDepth int) (*File, *Comments) {
	comments := &Comments{text: text}
	file, _ := parse(scanner{text: text, comments: comments}, maxDepth)
	return file, comments
}

func (c *Comments) note(tokenEnd, start, end int) {
	if c == nil {
		return
	}
	from, trails := tokenEnd, tokenEnd > len("\uFEFF")
	if len(c.list) > 0 {
		if last := c.list[len(c.list)-1]; last.start >= start {
			return
		} else if last.end > tokenEnd {
			from, trails = last.end, last.trails
		}
	}
	c.list = append(c.list, comment{start, end, trails && !strings.Contains(c.text[from:start], "\n")})
}

// Around returns the comments right above a declaration, and the one that follows it on its last line.
func (c *Comments) Around(start, end int) string {
	firstFrom := func(offset int) int {
		return sort.Search(len(c.list), func(i int) bool { return c.list[i].start >= offset })
	}
	var parts []string
	for i := firstFrom(start) - 1; i >= 0 && !c.list[i].trails && c.adjoin(c.list[i].end, start); i-- {
		parts, start = append(parts, c.wordsOf(c.list[i])), c.list[i].start
	}
	slices.Reverse(parts)
	if i := firstFrom(end); i < len(c.list) && c.list[i].trails && c.adjoin(end, c.list[i].start) {
		parts = append(parts, c.wordsOf(c.list[i]))
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// adjoin is true if neither a token nor an empty line lies between two offsets.
func (c *Comments) adjoin(from, to int) bool {
	gap := c.text[from:to]
	return strings.TrimSpace(gap) == "" && strings.Count(gap, "\n") <= 1
}

func (c *Comments) wordsOf(one comment) string {
	text := c.text[one.start:one.end]
	if strings.HasPrefix(text, "//") {
		return strings.TrimSpace(strings.TrimLeft(text, "/"))
	}
	lines := strings.Split(text[len("/*"):len(text)-len("*/")], "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "*"))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
