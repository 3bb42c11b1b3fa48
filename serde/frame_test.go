package serde_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stempel-registry/stempel/serde"
	st "github.com/stempel-registry/stempel/serde/internal/serdetest"
)

func TestIndexesHaveConfluentsEncoding(t *testing.T) {
	for encoded, positions := range map[string][]int{"\x00": {0}, "\x02\x02": {1}, "\x04\x02\x00": {1, 0}, "\x04\x00\x00": {0, 0}, "\x02\x80\x01": {64}} {
		indexes, rest, err := serde.ConsumeIndexes([]byte(encoded + "rest"))
		if string(serde.IndexesOf(positions...)) != encoded || err != nil || string(rest) != "rest" || !slices.Equal(slices.Collect(indexes.Positions), positions) {
			t.Errorf("%v: written as %x, read as %x, %v", positions, serde.IndexesOf(positions...), indexes, err)
		}
	}
}

func TestBadFramesNameTheirCause(t *testing.T) {
	for frame, cause := range map[string]string{"": "empty", `{"id":1}`: "magic byte 0x7b"} {
		_, _, err := serde.ConsumeID([]byte(frame))
		st.WantError(t, err, serde.ErrUnframed, cause)
	}
	for frame, cause := range map[string]string{"\x00\x00\x00\x01": "truncated", "\x01123456789012345": "truncated", "\x00\xff\xff\xff\xff": "-1"} {
		_, _, err := serde.ConsumeID([]byte(frame))
		st.WantError(t, err, serde.ErrCorrupt, cause)
	}
	for indexes, cause := range map[string]string{"": "truncated", "\x01": "claims -1", "\xfe\xff\xff\xff\x0f": "claims 2147483647", "\x02\x01": "out of range", "\x02\x80": "truncated"} {
		_, _, err := serde.ConsumeIndexes([]byte(indexes))
		st.WantError(t, err, serde.ErrCorrupt, cause)
	}
}

func FuzzFrame(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\x07\x04\x02\x00payload"))
	f.Add([]byte("\x011234567890123456\x00"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		id, rest, err := serde.ConsumeID(frame)
		if err != nil {
			return
		}
		if !bytes.Equal(append(id.Append(nil), rest...), frame) {
			t.Fatalf("read as %s and %x", id, rest)
		}
		indexes, payload, err := serde.ConsumeIndexes(rest)
		if err != nil {
			return
		}
		positions := slices.Collect(indexes.Positions)
		again := slices.Collect(serde.IndexesOf(positions...).Positions)
		if len(indexes)+len(payload) != len(rest) || len(positions) == 0 || slices.Min(positions) < 0 || !slices.Equal(positions, again) {
			t.Fatalf("read as %v and %x", positions, payload)
		}
	})
}
