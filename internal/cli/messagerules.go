package cli

import (
	"context"
	"errors"

	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
	"github.com/stempel-registry/stempel/serde/rules/encrypt"
)

// localSecretVariable has no flag, which would show in the list of processes.
const localSecretVariable = "STEMPEL_LOCAL_SECRET"

// dataRules makes a serializer or a deserializer run each schema's rules.
func (s *messageStream) dataRules() (serde.Option, error) {
	var services []encrypt.KMS
	if secret := s.Getenv(localSecretVariable); secret != "" {
		local, err := encrypt.Local(secret)
		if err != nil {
			return nil, err
		}
		services = append(services, local)
	}
	return serde.WithRules(rules.New(encrypt.With(services...), rules.WithDeadLetters(func(context.Context, rules.DeadLetter) error {
		return errors.New("this command writes none")
	}))), nil
}
