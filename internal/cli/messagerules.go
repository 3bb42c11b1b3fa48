package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/rules"
	"github.com/stempel-registry/stempel/serde/rules/encrypt"
)

// localSecretVariable has no flag, which would show in the list of processes.
const localSecretVariable = "STEMPEL_LOCAL_SECRET"

// dataRules makes a serializer or a deserializer run each schema's rules.
func (s *messageStream) dataRules() (serde.Option, error) {
	if s.skipRules {
		return serde.WithRules(skippedRules{}), nil
	}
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

// declareSkipRules is for commands that read: a writer that skipped rules would leak secrets.
func (s *messageStream) declareSkipRules(flags *pflag.FlagSet) {
	flags.BoolVar(&s.skipRules, "skip-rules", false, "run no data rule: print messages as they are stored, encrypted fields as ciphertext")
}

// skippedRules leaves each message as it is stored.
type skippedRules struct{}

func (skippedRules) Bind(_ context.Context, contract serde.Contract) (serde.BoundRules, error) {
	if err := serde.RequirePlainPayload(contract.RuleSet); err != nil {
		return serde.BoundRules{}, err
	}
	return serde.BoundRules{Run: func(_ context.Context, _ serde.Indexes, payload []byte) ([]byte, error) { return payload, nil }}, nil
}

// offerSkipping tells a reader the way past a rule.
func offerSkipping(err error) error {
	if errors.Is(err, serde.ErrRule) || errors.Is(err, serde.ErrRuleFailed) {
		return fmt.Errorf("%w (--skip-rules prints messages as they are stored)", err)
	}
	return err
}
