package syntax

import "iter"

// ImportsIn yields the import statements of a text that [Parse] accepts, each
// with the offset at which it starts.
func ImportsIn(text string) iter.Seq2[int, Import] {
	return func(yield func(int, Import) bool) {
		p := parser{scanner: scanner{text: text}}
		p.advance(0)
		for depth, atStatement := 0, true; !p.atEnd(); {
			start, first := p.at, p.peek()
			switch {
			case atStatement && p.acceptWord("import"):
				if !yield(start, p.importStatement()) {
					return
				}
				continue
			case p.atQuote():
				p.quoted("a string")
			default:
				p.advance(max(1, len(p.peekWord())))
			}
			switch first {
			case '{':
				depth++
			case '}':
				depth--
			}
			const partOfByteOrderMark = 0x80
			atStatement = depth == 0 && (first == ';' || first == '}' || first >= partOfByteOrderMark)
		}
	}
}
