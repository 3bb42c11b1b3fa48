package stringset

import (
	"encoding/binary"
)

const (
	// maxWitness is the length of the longest string that is built.
	maxWitness      = 1<<20 + 1
	stepsBeforeDive = 20_000
)

// walk looks for a string that an automaton accepts and its judge approves.
type walk struct {
	*automaton
	classes  []class
	min, max int
	reserve  int // steps that the current phase must leave
	// judge says Empty to ask for another string.
	judge  func(string) Answer
	states table[int, state]
	edges  map[int][]edge
}

// edge leads to or from a state, by any character of a class.
type edge struct{ state, class int }

// run prefers the shortest string. Where the automaton is too broad to reach
// that soon, it tries a dive before it spends the rest on a full search.
func (w *walk) run() (string, Answer) {
	w.classes = partition(w.sets, &w.budget)
	w.edges = map[int][]edge{}
	w.states.id(w.start)
	w.reserve = max(w.left-min(w.left/4, stepsBeforeDive), 0)
	if text, answer := w.exhaustive(); answer != Unknown || !w.tired() {
		return text, answer
	}
	w.reserve = max(w.left-w.left/4, 0)
	if text, ok := w.dive(); ok {
		return text, Found
	}
	w.reserve = 0
	return w.exhaustive()
}

func (w *walk) tired() bool { return w.left < w.reserve }

// dive searches depth first. It finds long strings cheaply and proves nothing.
func (w *walk) dive() (string, bool) {
	type visit struct {
		state
		length int
	}
	type frame struct {
		state
		tried int
	}
	seen := map[visit]bool{{state: w.start}: true}
	var text []rune
	for path := []frame{{state: w.start}}; len(path) > 0 && w.min <= maxWitness && !w.tired(); {
		top := &path[len(path)-1]
		text = text[:len(path)-1]
		if top.tried == 0 && len(text) >= w.min && w.accepts(top.state) && w.judge(string(text)) == Found {
			return string(text), true
		}
		if top.tried == len(w.classes) || w.tooLong(len(path)) {
			path = path[:len(path)-1]
			continue
		}
		r := w.classes[top.tried].first()
		top.tried++
		next := visit{w.step(top.state, r), min(len(path), w.min)}
		if next.condition != never && w.spend(1) && !seen[next] {
			seen[next] = true
			path, text = append(path, frame{state: next.state}), append(text, r)
		}
	}
	return "", false
}

func (w *walk) exhaustive() (string, Answer) {
	shortest, ok := w.shortest()
	switch {
	case w.tired():
		return "", Unknown
	case !ok:
		return "", Empty
	case len(shortest) >= w.min && w.judge(string(shortest)) == Found:
		return string(shortest), Found
	}
	return w.byLength()
}

func (w *walk) tooLong(length int) bool { return w.max != unbounded && length > w.max }

func (w *walk) edgesFrom(from int) []edge {
	edges, ok := w.edges[from]
	if !ok {
		for i, c := range w.classes {
			if next := w.step(w.states.values[from], c.first()); next.condition != never {
				edges = append(edges, edge{w.states.id(next), i})
			}
		}
		w.edges[from] = edges
	}
	w.spend(1 + len(edges)/4)
	return edges
}

// shortest searches breadth first, which is the order of the states' numbers.
func (w *walk) shortest() ([]rune, bool) {
	parents, lengths := []edge{{}}, []int{0}
	for at := 0; at < len(parents) && !w.tooLong(lengths[at]) && !w.tired(); at++ {
		if w.accepts(w.states.values[at]) {
			text := make([]rune, lengths[at])
			for ; at > 0; at = parents[at].state {
				text[lengths[at]-1] = w.classes[parents[at].class].first()
			}
			return text, true
		}
		for _, e := range w.edgesFrom(at) {
			if e.state == len(parents) {
				parents, lengths = append(parents, edge{at, e.class}), append(lengths, lengths[at]+1)
			}
		}
	}
	return nil, false
}

// layer holds the states that strings of one length reach. Its edges name
// positions in the layer before.
type layer struct {
	states   []int
	incoming [][]edge
}

// layers is the sequence of all layers, which repeats sooner or later.
type layers struct {
	built  []layer
	seen   table[int, string]
	period int // of the last layers in built; 0 until it is known
}

func (l *layers) at(length int) layer {
	if length >= len(l.built) {
		first := len(l.built) - l.period
		length = first + (length-first)%l.period
	}
	return l.built[length]
}

func (l *layers) add(next layer) {
	var key []byte
	for _, s := range next.states {
		key = binary.AppendVarint(key, int64(s))
	}
	l.period = len(l.built) - l.seen.id(string(key))
	l.built = append(l.built, next)
}

func (w *walk) after(previous layer) layer {
	var states table[int, int]
	var incoming [][]edge
	for position, from := range previous.states {
		if w.tired() {
			break
		}
		for _, e := range w.edgesFrom(from) {
			i := states.id(e.state)
			if i == len(incoming) {
				incoming = append(incoming, nil)
			}
			incoming[i] = append(incoming[i], edge{position, e.class})
		}
	}
	return layer{states.values, incoming}
}

// byLength offers the judge every accepted string within the bounds, shortest first.
func (w *walk) byLength() (string, Answer) {
	var all layers
	all.add(layer{states: []int{0}})
	barren := 0 // repeating layers in a row that accept nothing
	for length := w.min; !w.tooLong(length) && barren <= all.period && length >= 0; length++ {
		for all.period == 0 && len(all.built) <= length && !w.tired() {
			all.add(w.after(all.built[len(all.built)-1]))
		}
		if w.tired() {
			return "", Unknown
		}
		if all.period > 0 {
			barren++
		}
		for position, s := range all.at(length).states {
			if !w.accepts(w.states.values[s]) {
				continue
			}
			barren = 0
			if text, answer := w.spell(&all, length, position); answer != Empty {
				return text, answer
			}
		}
	}
	if w.tired() || barren <= all.period && w.max == unbounded {
		return "", Unknown
	}
	return "", Empty
}

// spell offers the judge every string that leads to one position of a layer.
// It goes backwards, where no path is a dead end, and counts like an odometer.
func (w *walk) spell(all *layers, length, position int) (string, Answer) {
	if length > maxWitness {
		return "", Unknown
	}
	type wheel struct{ position, edge, member int }
	wheels, text := make([]wheel, length+1), make([]rune, length)
	wheels[length].position = position
	for i := length; i <= length; {
		if i == 0 {
			if w.spend(1 + length/64); w.tired() {
				return "", Unknown
			}
			if answer := w.judge(string(text)); answer != Empty {
				return string(text), answer
			}
			i++
			continue
		}
		turn := &wheels[i]
		incoming := all.at(i).incoming[turn.position]
		if turn.edge == len(incoming) {
			i++
			continue
		}
		e := incoming[turn.edge]
		r, ok := w.classes[e.class].member(turn.member)
		if !ok {
			turn.edge, turn.member = turn.edge+1, 0
			continue
		}
		turn.member++
		i--
		text[i], wheels[i] = r, wheel{position: e.state}
	}
	return "", Empty
}
