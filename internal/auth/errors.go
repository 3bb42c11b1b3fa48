package auth

import (
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Reason is why a request was turned away. There are few, so it can label a metric.
type Reason string

const (
	NoCredentials    Reason = "no_credentials"
	WrongCredentials Reason = "wrong_credentials"
	// WrongSignature is a SigV4 signature that is malformed, stale or does not fit.
	WrongSignature Reason = "wrong_signature"
	// Foreign is a request that a page of another site may have made a browser send.
	Foreign Reason = "foreign"
	// ProviderAway is a token that cannot be checked just now.
	ProviderAway Reason = "provider_away"
)

// Denial turns a request away. Its message never quotes credentials, not even a
// user's name, since a secret is easily typed in its place.
type Denial struct {
	Reason  Reason
	Message string
}

func (d *Denial) Error() string { return d.Message }

func deny(reason Reason, format string, args ...any) error {
	return &Denial{reason, fmt.Sprintf(format, args...)}
}

// keyDenial leaves a failure of the store as it is.
func keyDenial(err error) error {
	if refusal, ok := errors.AsType[*registry.Error](err); ok && (refusal.Kind == registry.KeyRejected || refusal.Kind == registry.KeyCannotSign) {
		return &Denial{WrongCredentials, refusal.Message}
	}
	return err
}
