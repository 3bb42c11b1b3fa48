package topic

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/registry"
)

// replay is a registry as the records so far have left it. What it has handed
// out is replaced, never changed.
type replay struct {
	subjects map[registry.Name]map[int]*client.VersionRecord
	ids      map[contextID]*holding
	// settings are the contexts, configs and modes.
	settings     map[client.RecordKey]client.Record
	associations map[association]bool
	lastID       int
	// removed is true for a key that was seen to go, and false for one whose record was skipped.
	removed map[client.RecordKey]bool
	notes   []string
	// skipped has the note on each key whose last record could not be taken.
	skipped map[slot]string

	recognized, incomplete bool
	versionsTaken          int
}

type contextID struct {
	context string
	id      int
}

// holding is the text under an id, and how many versions have it.
type holding struct {
	text     string
	versions int
}

// slot is a key, however it is spelled. One that cannot be read has only its bytes, as name.
type slot struct {
	keytype, name string
	version       int
}

// A record that is skipped for one of these reasons is no part of the registry's schemas.
var (
	errUnknownType = errors.New("its keytype is unknown")
	errOtherTenant = errors.New("it belongs to another tenant")
	errRejected    = errors.New("the registry rejected it too")
)

type association struct{ tenant, resource, namespace, resourceType, part, subject string }

func newReplay() *replay {
	return &replay{
		subjects: map[registry.Name]map[int]*client.VersionRecord{}, ids: map[contextID]*holding{},
		settings: map[client.RecordKey]client.Record{}, associations: map[association]bool{}, removed: map[client.RecordKey]bool{},
		skipped: map[slot]string{},
	}
}

func (r *replay) note(record *kgo.Record, format string, arguments ...any) {
	r.notes = append(r.notes, fmt.Sprintf("The record at offset %d, with the key %s, ", record.Offset, quotedKey(record.Key))+fmt.Sprintf(format, arguments...)+".")
}

func (r *replay) miss(from, until int64) {
	r.incomplete = true
	r.notes = append(r.notes, fmt.Sprintf("Offsets %d to %d are no longer in the topic. If retention removed them, and not compaction, schemas may be missing.", from, until-1))
}

func (r *replay) take(record *kgo.Record) {
	key, err := decode[entryKey](record.Key)
	at := slot{name: string(record.Key)}
	if err != nil {
		err = fmt.Errorf("its key cannot be read: %w", err)
	} else {
		at, err = slot{key.Type, key.name().String(), key.Version}, r.apply(key, record)
	}
	if err != nil {
		r.note(record, "was skipped: %s", printable(err))
	}
	switch {
	case err == nil, record.Value == nil:
		delete(r.skipped, at)
	case !errors.Is(err, errUnknownType) && !errors.Is(err, errOtherTenant) && !errors.Is(err, errRejected):
		r.skipped[at] = r.notes[len(r.notes)-1]
	}
}

// printable keeps what an error quotes of a record from acting on a terminal.
func printable(err error) string {
	quoted := fmt.Sprintf("%.500q", strings.TrimSuffix(err.Error(), "."))
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

func (r *replay) apply(key entryKey, record *kgo.Record) (err error) {
	switch key.Type {
	case "NOOP":
	case "SCHEMA":
		err = r.applySchema(key, record)
	case "DELETE_SUBJECT":
		err = r.deleteSubject(key.name(), record.Value)
	case "CLEAR_SUBJECT":
		err = r.clearSubject(key, record.Value)
	case "CONFIG":
		err = r.set(key.of(client.ConfigKind), record.Value, configOf)
	case "MODE":
		err = r.set(key.of(client.ModeKind), record.Value, modeOf)
	case "CONTEXT":
		err = r.applyContext(key, record.Value)
	case "ASSOC":
		r.associations[association{key.Tenant, key.Resource, key.Namespace, key.ResourceType, key.AssociationType, key.name().String()}] = record.Value != nil
	default:
		return errUnknownType
	}
	r.recognized = true
	return err
}

func (r *replay) set(key client.RecordKey, value []byte, parse func([]byte) (client.Record, error)) error {
	if r.removed[key] = value == nil; value == nil {
		delete(r.settings, key)
		return nil
	}
	setting, err := parse(value)
	if err == nil {
		setting.RecordKey = key
		r.settings[key] = setting
	}
	return err
}

func (r *replay) applyContext(key entryKey, value []byte) error {
	switch {
	case key.Tenant != "" && key.Tenant != "default":
		return errOtherTenant
	case !strings.HasPrefix(key.Context, ".") || strings.Contains(key.Context, ":"):
		return errors.New("it names no context")
	case key.Context == registry.DefaultContext, key.Context == registry.GlobalContext:
		return nil
	}
	return r.set(contextKey(key.Context), value, func([]byte) (client.Record, error) { return client.Record{}, nil })
}

func (r *replay) applySchema(key entryKey, record *kgo.Record) error {
	name := key.name()
	if record.Value == nil {
		r.remove(name, key.Version)
		return nil
	}
	r.removed[versionKey(name, key.Version)] = false
	value, err := decode[schemaValue](record.Value)
	// Messages may carry the id even of a record that is skipped.
	if value.hasID() {
		r.lastID = max(r.lastID, *value.ID)
	}
	if err != nil {
		return fmt.Errorf("its value cannot be read: %w", err)
	}
	if key.Subject == nil || key.Version < 1 || key.Version > math.MaxInt32 {
		return errors.New("it names no version of a subject")
	}
	version, err := value.version(record.Timestamp.UnixMilli())
	if err != nil {
		return err
	}
	if held := r.ids[contextID{name.Context, *version.ID}]; held != nil && held.text != version.Text {
		return fmt.Errorf("id %d already stands for another schema, so %w", *version.ID, errRejected)
	}
	if version.GUID, err = value.guid(); err != nil {
		r.note(record, "has an md5 that cannot be read, so its GUID is computed anew")
	}
	if strings.ContainsRune(version.Text, '\uFFFD') && !isUnicode(record.Value) {
		r.note(record, "is not valid Unicode, so its schema now has U+FFFD in those places")
	}
	if old := r.subjects[name][key.Version]; old != nil && *old.ID != *version.ID {
		r.note(record, "replaced that version's id %d by %d", *old.ID, *version.ID)
	}
	r.put(name, key.Version, version)
	return nil
}

func (r *replay) put(name registry.Name, number int, version *client.VersionRecord) {
	r.remove(name, number)
	delete(r.removed, versionKey(name, number))
	id := contextID{name.Context, *version.ID}
	if r.ids[id] == nil {
		r.ids[id] = &holding{text: version.Text}
	}
	r.ids[id].versions++
	// Versions that share an id share its text in memory.
	version.Text = r.ids[id].text
	if r.subjects[name] == nil {
		r.subjects[name] = map[int]*client.VersionRecord{}
	}
	r.subjects[name][number] = version
	r.versionsTaken++
}

func (r *replay) remove(name registry.Name, number int) {
	r.removed[versionKey(name, number)] = true
	version := r.subjects[name][number]
	if version == nil {
		return
	}
	if delete(r.subjects[name], number); len(r.subjects[name]) == 0 {
		delete(r.subjects, name)
	}
	id := contextID{name.Context, *version.ID}
	if r.ids[id].versions--; r.ids[id].versions == 0 {
		delete(r.ids, id)
	}
}

// deleteSubject soft-deletes the versions that exist now. Its tombstone undoes nothing.
func (r *replay) deleteSubject(name registry.Name, value []byte) error {
	if value == nil {
		return nil
	}
	upTo, err := decode[entryKey](value)
	if err != nil {
		return err
	}
	if upTo.Version < 1 {
		return errors.New("it names no version")
	}
	for number, version := range r.subjects[name] {
		if number <= upTo.Version && !version.Deleted {
			deleted := *version
			deleted.Deleted = true
			r.subjects[name][number] = &deleted
		}
	}
	return nil
}

// clearSubject drops the soft-deleted versions of a subject, of a context, or of all.
func (r *replay) clearSubject(key entryKey, value []byte) error {
	if value == nil {
		return nil
	}
	if _, err := decode[struct{}](value); err != nil {
		return err
	}
	scope := key.name()
	if scope.Subject != "" {
		r.dropDeleted(scope)
		return nil
	}
	for name := range r.subjects {
		if key.Subject == nil || name.Context == scope.Context {
			r.dropDeleted(name)
		}
	}
	return nil
}

func (r *replay) dropDeleted(name registry.Name) {
	for number, version := range r.subjects[name] {
		if version.Deleted {
			r.remove(name, number)
		}
	}
}

// quotedKey prefers backquotes, which keep JSON readable but let C1 controls through to a terminal.
func quotedKey(key []byte) string {
	if bytes.ContainsFunc(key, unicode.IsControl) {
		return fmt.Sprintf("%.300q", key)
	}
	return fmt.Sprintf("%#.300q", key)
}
