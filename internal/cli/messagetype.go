package cli

import (
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

// typeWatcher is a Protobuf transcoder that remembers its last message's type,
// which the JSON form does not tell.
type typeWatcher struct {
	protoserde.Transcoder
	positions []int
}

func (w *typeWatcher) FromJSON(binding serde.Binding) (serde.Encoder[serde.JSON], error) {
	// Positions are Confluent's in every framing, so that a copy may change it.
	counted := binding
	counted.Framing = serde.Confluent
	encoder, err := w.Transcoder.FromJSON(counted)
	if w.positions = slices.Collect(encoder.Indexes.Positions); binding.Framing.IsGlue() {
		return w.Transcoder.FromJSON(binding)
	}
	return encoder, err
}

func (w *typeWatcher) ToJSON(binding serde.Binding) (serde.Decoder[serde.JSON], error) {
	decode, err := w.Transcoder.ToJSON(binding)
	var byRank []serde.Indexes
	if err == nil && binding.Framing.IsGlue() {
		byRank, err = protoserde.IndexesByRank(binding)
	}
	return func(indexes serde.Indexes, payload []byte, into *serde.JSON) error {
		if err := decode(indexes, payload, into); err != nil {
			return err
		}
		if byRank != nil {
			indexes = byRank[indexes.Rank()]
		}
		w.positions = slices.AppendSeq(w.positions[:0], indexes.Positions)
		return nil
	}, err
}

// expect refuses to write as one type what was read as another: their fields may share names.
func (w *typeWatcher) expect(positions []int, flag string) error {
	if len(positions) == 0 || len(w.positions) == 0 || slices.Equal(positions, w.positions) {
		return nil
	}
	return badMessage{fmt.Errorf("it was read as the Protobuf type at %v in its file, but would be written as the one at %v: name its type with %s", positions, w.positions, flag)}
}
