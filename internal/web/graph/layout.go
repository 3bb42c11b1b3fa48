package graph

import (
	"fmt"
	"path"
	"slices"
)

// The size of a box, in pixels.
const (
	BoxWidth  = 184
	BoxHeight = 44
)

const (
	columnGap = 48
	rowGap    = 12
	margin    = 4
	mostRows  = 12
	// labelRunes is what fits in a box.
	labelRunes = 22
)

// Box is a node at its place.
type Box struct {
	*Node
	X, Y int
}

// Picture is a graph in columns, with arrows from users on the left to what they use.
type Picture struct {
	Width, Height int
	Boxes         []Box
	// Arrows are SVG paths.
	Arrows []string
	// LeftOut counts the nodes that their column had no room for.
	LeftOut int
}

// Draw leaves out the nodes past the first few of each column.
func (g Graph) Draw() Picture {
	var picture Picture
	columns, rows := map[int][]*Node{}, 0
	first, last := 0, 0
	for _, node := range slices.Concat([]*Node{g.Centre}, g.Users.Nodes, g.Uses.Nodes) {
		if len(columns[node.Column]) == mostRows {
			picture.LeftOut++
			continue
		}
		columns[node.Column] = append(columns[node.Column], node)
		rows, first, last = max(rows, len(columns[node.Column])), min(first, node.Column), max(last, node.Column)
	}
	picture.Width = (last-first+1)*(BoxWidth+columnGap) + margin
	picture.Height = rows*(BoxHeight+rowGap) - rowGap + 2*margin
	boxes := map[*Node]Box{}
	for column := first; column <= last; column++ {
		top := margin + (rows-len(columns[column]))*(BoxHeight+rowGap)/2
		for row, node := range columns[column] {
			boxes[node] = Box{node, margin + (column-first)*(BoxWidth+columnGap), top + row*(BoxHeight+rowGap)}
			picture.Boxes = append(picture.Boxes, boxes[node])
		}
	}
	for _, link := range slices.Concat(g.Users.Links, g.Uses.Links) {
		if from, to := boxes[link.From], boxes[link.To]; from.Node != nil && to.Node != nil && from != to {
			picture.Arrows = append(picture.Arrows, arrow(from, to))
		}
	}
	return picture
}

func arrow(from, to Box) string {
	const bend = columnGap / 2
	x1, y1, x2, y2 := from.X+BoxWidth, from.Y+BoxHeight/2, to.X, to.Y+BoxHeight/2
	if from.X == to.X {
		return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+bend, y1, x1+bend, y2, x1, y2)
	}
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+bend, y1, x2-bend, y2, x2, y2)
}

// Label cuts a long path down to its file, and keeps both ends of any other long name.
func (b Box) Label() string {
	name := []rune(b.Subject.String())
	if len(name) > labelRunes {
		name = []rune(path.Base(string(name)))
	}
	if len(name) <= labelRunes {
		return string(name)
	}
	const head = labelRunes / 3
	return string(name[:head]) + "…" + string(name[len(name)-(labelRunes-head-1):])
}
