package avro

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

const (
	maxMessageBytes = 1 << 20
	maxMessageDepth = 300
)

// message is a value in Avro's JSON and binary encodings.
type message struct{ json, binary []byte }

// messageWriter writes small messages of one schema.
type messageWriter struct {
	schema *Schema
	message
	depth  int
	failed bool
	// exits is filled by exit.
	exits map[*node]int
}

// write returns a message that follows a route, lets end write the value that
// the route leads to, and is as small as it can be elsewhere. The message is
// good until the next call.
func (w *messageWriter) write(route []*place, end func()) (m message, ok bool) {
	w.json, w.binary, w.failed = w.json[:0], w.binary[:0], false
	w.follow(route, end)
	return w.message, !w.failed
}

func (w *messageWriter) follow(route []*place, end func()) {
	switch {
	case len(route) == 1:
		end()
	case route[1].move == intoBranch && route[0].writer.kind != kindUnion:
		// Only the reader has a union here.
		w.follow(route[1:], end)
	default:
		w.holding(route[0].writer.node, route[1].writerIndex, func() { w.follow(route[1:], end) })
	}
}

// holding writes a value whose field, branch or only item is written by inner.
func (w *messageWriter) holding(t *node, child int, inner func()) {
	if w.failed = w.failed || w.depth == maxMessageDepth || len(w.json) > maxMessageBytes; w.failed {
		return
	}
	w.depth++
	switch t.kind {
	case kindRecord:
		w.fields(t, child, inner)
	case kindUnion:
		w.long(int64(child))
		w.tagged(t.inner[child].node, inner)
	case kindArray:
		w.emit("[", "\x02")
		inner()
		w.emit("]", "\x00")
	default:
		w.emit(`{"k":`, "\x02\x02k")
		inner()
		w.emit("}", "\x00")
	}
	w.depth--
}

func (w *messageWriter) fields(record *node, chosen int, inner func()) {
	w.emit("{", "")
	for i := 0; i < len(record.fields) && !w.failed; i++ {
		if i > 0 {
			w.emit(",", "")
		}
		w.json = append(jsontree.AppendString(w.json, record.fields[i].name), ':')
		if i == chosen {
			inner()
		} else {
			w.least(record.fields[i].typ.node)
		}
		w.failed = w.failed || len(w.json) > maxMessageBytes
	}
	w.emit("}", "")
}

func (w *messageWriter) tagged(branch *node, inner func()) {
	if branch.kind == kindNull {
		inner()
		return
	}
	tag := branch.kind.String()
	if branch.kind.isNamed() {
		tag = branch.name.full
	}
	w.json = append(jsontree.AppendString(append(w.json, '{'), tag), ':')
	inner()
	w.emit("}", "")
}

func (w *messageWriter) emit(json, binary string) {
	w.json, w.binary = append(w.json, json...), append(w.binary, binary...)
}

func (w *messageWriter) long(n int64) { w.binary = binary.AppendVarint(w.binary, n) }

// least writes a small value of a type.
func (w *messageWriter) least(t *node) {
	switch t.kind {
	case kindRecord:
		w.holding(t, -1, nil)
	case kindUnion:
		if branch := w.exit(t); branch >= 0 {
			w.holding(t, branch, func() { w.least(t.inner[branch].node) })
		} else {
			w.failed = true
		}
	case kindArray:
		w.emit("[]", "\x00")
	case kindMap:
		w.emit("{}", "\x00")
	case kindEnum:
		w.symbol(t, 0)
	default:
		w.scalar(t, plainScalar(t))
	}
}

// unlike writes a value that is not the given default, where that is easy.
func (w *messageWriter) unlike(t *node, avoided *jsontree.Node) {
	switch {
	case avoided == nil:
		w.least(t)
	case t.kind == kindUnion:
		branch := slices.IndexFunc(t.inner, func(b use) bool { return b.kind != kindNull })
		if branch < 0 {
			w.least(t)
			return
		}
		w.holding(t, branch, func() { w.unlike(t.inner[branch].node, avoided) })
	case (t.kind == kindArray || t.kind == kindMap) && len(avoided.Items)+len(avoided.Members) == 0:
		w.holding(t, 0, func() { w.least(t.inner[0].node) })
	case t.kind == kindEnum && t.position(avoided.Text) == 0:
		w.symbol(t, len(t.symbols)-1)
	case t.kind.isPrimitive() && t.logical.name == "" && (avoided.Text == "true" || avoided.Text == "a" || floatOf(avoided.Text) == 1):
		w.scalar(t, scalar{})
	default:
		w.least(t)
	}
}

func (w *messageWriter) symbol(enum *node, index int) {
	if w.failed = w.failed || len(enum.symbols) == 0; !w.failed {
		w.json = jsontree.AppendString(w.json, enum.symbols[index])
		w.long(int64(index))
	}
}

// scalar writes a primitive or a fixed.
func (w *messageWriter) scalar(t *node, value scalar) {
	switch t.kind {
	case kindNull:
		w.emit("null", "")
	case kindBoolean:
		w.json, w.binary = strconv.AppendBool(w.json, value.number != 0), append(w.binary, byte(value.number))
	case kindInt, kindLong:
		w.json = strconv.AppendInt(w.json, value.number, 10)
		w.long(value.number)
	case kindFloat:
		w.json = append(strconv.AppendInt(w.json, value.number, 10), ".0"...)
		w.binary = binary.LittleEndian.AppendUint32(w.binary, math.Float32bits(float32(value.number)))
	case kindDouble:
		w.json = append(strconv.AppendInt(w.json, value.number, 10), ".0"...)
		w.binary = binary.LittleEndian.AppendUint64(w.binary, math.Float64bits(float64(value.number)))
	default:
		w.octets(t, value.octets)
	}
}

// octets pads a fixed with leading zeros, which keeps a decimal's value.
func (w *messageWriter) octets(t *node, octets string) {
	const hexDigits = "0123456789abcdef"
	if t.kind != kindFixed {
		w.long(int64(len(octets)))
	} else if w.failed = w.failed || len(w.json)+t.size > maxMessageBytes; w.failed {
		return
	} else {
		octets = (string(make([]byte, t.size)) + octets)[len(octets):]
	}
	w.emit(`"`, octets)
	for _, c := range []byte(octets) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			w.json = append(w.json, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&0xf])
		} else {
			w.json = append(w.json, c)
		}
	}
	w.emit(`"`, "")
}

// exit returns a branch of a union by which a message soon ends, or -1.
func (w *messageWriter) exit(union *node) int {
	if i := slices.IndexFunc(union.inner, func(b use) bool { return b.kind == kindNull }); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(union.inner, func(b use) bool { return !b.kind.isNamed() }); i >= 0 {
		return i
	}
	if w.exits == nil {
		w.exits = w.schema.shallowestBranches()
	}
	if i, ok := w.exits[union]; ok {
		return i
	}
	return -1
}

// shallowestBranches finds, for each union that has a finite value, the branch
// with the shallowest one.
func (s *Schema) shallowestBranches() map[*node]int {
	type user struct {
		*node
		child int
	}
	users, waiting := map[*node][]user{}, map[*node]int{}
	var finite []*node
	s.walk(func(t *node) {
		if _, seen := waiting[t]; seen {
			return
		}
		switch waiting[t] = 0; {
		case t.kind == kindUnion, t.kind == kindEnum && len(t.symbols) == 0:
			waiting[t] = 1
		case t.kind == kindRecord && len(t.fields) > 0:
			waiting[t] = len(t.fields)
		default:
			finite = append(finite, t)
			return
		}
		for i := range t.childCount() {
			users[t.child(i).node] = append(users[t.child(i).node], user{t, i})
		}
	}, nil)
	branches := map[*node]int{}
	for i := 0; i < len(finite); i++ {
		for _, u := range users[finite[i]] {
			if waiting[u.node]--; waiting[u.node] == 0 {
				finite, branches[u.node] = append(finite, u.node), u.child
			}
		}
	}
	return branches
}
