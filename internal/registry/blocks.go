package registry

import (
	"strings"
	"unique"

	"github.com/stempel-registry/stempel/schema"
)

// textBlocks copies texts next to each other, which wastes no room between them
// and spares the collector. A block lives as long as any of its texts, so this
// is for many that are made at once. A nil textBlocks makes plain copies.
type textBlocks struct{ block strings.Builder }

const (
	blockBytes    = 64 << 10
	largestPacked = blockBytes / 16
)

func (b *textBlocks) keep(text string) string { return b.keepBytes([]byte(text)) }

func (b *textBlocks) keepBytes(text []byte) string {
	if b == nil || len(text) > largestPacked {
		return string(text)
	}
	if b.block.Cap()-b.block.Len() < len(text) {
		b.block.Reset()
		b.block.Grow(blockBytes)
	}
	b.block.Write(text)
	return b.block.String()[b.block.Len()-len(text):]
}

var commonestTexts = [...]string{"", DefaultContext, ConfluentAPI, string(schema.Avro), string(schema.Protobuf), string(schema.JSON)}

// interned is for the few texts that very many versions repeat.
func interned(text string) string {
	for _, common := range commonestTexts {
		if text == common {
			return common
		}
	}
	return unique.Make(text).Value()
}
