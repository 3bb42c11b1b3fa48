package registry

import (
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/schema"
)

// Kind is the cause of a refusal. Each API maps it to its own codes.
type Kind int

// The kinds of refusal.
const (
	SubjectNotFound Kind = iota + 1
	VersionNotFound
	SchemaNotFound
	SubjectAlreadyDeleted
	SubjectStillLive
	VersionAlreadyDeleted
	VersionStillLive
	ConfigNotSet
	ModeNotSet
	Incompatible
	InvalidSchema
	InvalidLevel
	InvalidPolicy
	InvalidMode
	InvalidSubject
	InvalidRules
	NotPermitted
	Referenced
	SchemaTooLarge
	ContextNotEmpty
	ContextNotFound
	LabelNotFound
	AlreadyExists
	// VersioningDisabled refuses a new version of a subject whose config is Disabled.
	VersioningDisabled
	// WrongFormat is a format other than the subject's, or the context's.
	WrongFormat
	// NotSelfContained is a version whose references cannot be written in place.
	NotSelfContained
	// Protected is something that a cascading delete may not take.
	Protected
	// TooMany is a limit on tags, properties or labels; InvalidDetails is about their text.
	TooMany
	InvalidDetails
	// FeedBehind and FeedDiverged tell a reader of changes to start over.
	FeedBehind
	FeedDiverged
	// InvalidBackup and NotEmpty refuse a restore.
	InvalidBackup
	NotEmpty
	// Forbidden is a request beyond the caller's grants.
	Forbidden
	// InvalidKey, KeyExists and KeyNotFound refuse the management of keys.
	InvalidKey
	KeyExists
	KeyNotFound
	// KeyRejected and KeyCannotSign refuse a credential.
	KeyRejected
	KeyCannotSign
	// These refuse requests about KEKs and DEKs.
	EncryptionKeyNotFound
	EncryptionKeyStillLive
	EncryptionKeyExists
	TooManyEncryptionKeys
	InvalidEncryptionKey
	InvalidVersion
	KEKDeleted
	KEKHasDEKs
	// Unavailable means that the store failed. The write may have been made.
	Unavailable
)

// Error is a refusal.
type Error struct {
	Kind    Kind
	Message string
	// Verdict says why a schema is Incompatible.
	Verdict *Verdict

	// discreet replaces the message for a caller that may not see the subject it mentions.
	discreet string
	mentions Name
	// located is where the text of an InvalidSchema is at fault, if that is known.
	located *schema.ParseError
}

func (e *Error) Error() string { return e.Message }

// Located returns where in the submitted text an InvalidSchema is at fault, or nil.
func (e *Error) Located() *schema.ParseError {
	if e.located == nil || e.located.Import != "" {
		return nil
	}
	return e.located
}

var (
	errClosing        = refuse(Unavailable, "The registry is shutting down.")
	errAway           = refuse(Unavailable, "The registry cannot reach its store, and can only serve what it already holds. Try again.")
	errOutcomeUnknown = refuse(Unavailable, "The store's answer was lost, so the write may or may not have been made. Try again.")
)

// IsKind reports whether err is a refusal of the kind.
func IsKind(err error, kind Kind) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Kind == kind
}

func refuse(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func subjectNotFound(name Name) error {
	return refuse(SubjectNotFound, "Subject '%s' not found.", name)
}

func versionNotFound(number int) error {
	if number == Latest {
		return refuse(VersionNotFound, "Version latest not found.")
	}
	return refuse(VersionNotFound, "Version %d not found.", number)
}
