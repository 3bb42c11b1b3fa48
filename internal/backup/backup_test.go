package backup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

var sample = []store.Change{{Key: "A", Value: []byte{1, 2}}, {Key: "N.dev", Value: []byte{}}, {Key: "z\x00\xff", Value: []byte("text")}}

func fileOf(t testing.TB, about Summary, records ...store.Change) []byte {
	var file bytes.Buffer
	w := NewWriter(&file, about.Taken)
	for _, record := range records {
		if err := w.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := w.Finish(about.Revision); err != nil || written.Bytes != int64(file.Len()) {
		t.Fatalf("wrote %d bytes, and reports %+v, %v", file.Len(), written, err)
	}
	return file.Bytes()
}

func recordsOf(from io.Reader) (records []store.Change, about Summary, err error) {
	about, err = Read(from, func(record store.Change) error {
		records = append(records, store.Change{Key: record.Key, Value: bytes.Clone(record.Value)})
		return nil
	})
	return records, about, err
}

func sealed(content string) string {
	sum := sha256.Sum256([]byte(content))
	return content + string(sum[:])
}

const header = "stempel backup\n\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x01\x02"

func TestTheLayoutIsAsDocumented(t *testing.T) {
	want := sealed(header + "\x00\x00\x00\x01A\x00\x00\x00\x02\x01\x02" +
		"\x00\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x07")
	if got := fileOf(t, Summary{Taken: time.UnixMilli(0x102), Revision: 7}, sample[0]); string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestRecordsComeBackAsWritten(t *testing.T) {
	want := slices.Concat(sample, []store.Change{{Key: "zz", Value: bytes.Repeat([]byte("large"), bufferSize)}})
	about := Summary{Taken: time.UnixMilli(1234), Revision: 9, Records: 4}
	file := fileOf(t, about, want...)
	about.Bytes = int64(len(file))
	got, read, err := recordsOf(iotest.HalfReader(bytes.NewReader(file)))
	if err != nil || read != about || !reflect.DeepEqual(got, want) {
		t.Errorf("read %d records, %+v, %v", len(got), read, err)
	}
}

func TestEveryCutAndEveryFlippedBitIsNoticed(t *testing.T) {
	file := fileOf(t, Summary{}, sample...)
	for at := range file {
		if _, err := Verify(bytes.NewReader(file[:at])); !IsFault(err) {
			t.Errorf("cut at %d: %v", at, err)
		}
		for bit := range 8 {
			damaged := bytes.Clone(file)
			damaged[at] ^= 1 << bit
			if _, err := Verify(bytes.NewReader(damaged)); !IsFault(err) {
				t.Errorf("bit %d of byte %d: %v", bit, at, err)
			}
		}
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	good := string(fileOf(t, Summary{}, sample...))
	for cause, file := range map[string]string{
		"is empty":             "",
		"not a Stempel backup": "SQLite format 3\x00",
		"format 2":             "stempel backup\n\x00\x00\x00\x02",
		"cut short":            good[:len(good)-1],
		"checksum":             strings.Replace(good, "text", "test", 1),
		"more follows":         good + good,
		"out of order":         string(fileOf(t, Summary{}, sample[0], sample[0])),
		"past the limit":       header + "\xff\xff\xff\xff",
		"end mark says 0":      sealed(header + "\x00\x00\x00\x01A" + strings.Repeat("\x00", 24)),
	} {
		if _, err := Verify(strings.NewReader(file)); !IsFault(err) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}

func TestAFailedReadIsNotBlamedOnTheFile(t *testing.T) {
	file, broken := fileOf(t, Summary{}, sample...), errors.New("broken")
	for at := range len(file) + 1 {
		if _, err := Verify(io.MultiReader(bytes.NewReader(file[:at]), iotest.ErrReader(broken))); !errors.Is(err, broken) {
			t.Errorf("at %d: %v", at, err)
		}
	}
}

func TestAClaimedLengthTakesNoMemory(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := recordsOf(strings.NewReader(header + "\x00\x00\x00\x01A\x40\x00\x00\x00 and no more"))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !IsFault(err) || taken > 1<<20 {
		t.Errorf("took %d bytes: %v", taken, err)
	}
}

// The fuzzer cannot find a checksum, so each input is also tried with one.
func FuzzRead(f *testing.F) {
	file := fileOf(f, Summary{}, sample...)
	f.Add(string(file[:len(file)-sha256.Size]))
	f.Fuzz(func(t *testing.T, content string) {
		for _, file := range []string{content, sealed(content)} {
			records, about, err := recordsOf(strings.NewReader(file))
			if _, verdict := Verify(strings.NewReader(file)); IsFault(verdict) != (err != nil) {
				t.Fatalf("Read says %v, Verify %v", err, verdict)
			}
			if err == nil && string(fileOf(t, about, records...)) != file {
				t.Fatal("the file was accepted, but is not what its records would be written as")
			}
		}
	})
}
