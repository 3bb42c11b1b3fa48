package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/internal/cli/verify"
)

// verifier holds what the flags of stempel verify say.
type verifier struct {
	*everyday
	verify.Request
	brokers   *brokers
	files     localFiles
	candidate string
	tryLatest bool
}

func verifyCommand(e *everyday) *cobra.Command {
	const usualSamples, mostSamples = 3, 1000
	v := &verifier{everyday: e, Request: verify.Request{Samples: usualSamples}}
	command := &cobra.Command{
		Use:   "verify TOPIC",
		Short: "Hold the messages of a Kafka topic to their contract",
		Long: `Read a topic to its end, and count the messages by schema version, those that
cannot be read, and those that break a rule. The exit status is 1 on a breach. No
offset is committed, and no part of a message is shown.

A position is start, end, an offset, a distance from the end such as -10, or a
time such as 2026-01-31T09:00:00Z. It counts for each partition.`,
		Example: `  stempel verify invoices --brokers kafka:9092
  stempel verify invoices --from 2026-01-31T09:00:00Z --format json
  stempel verify invoices --candidate invoice.avsc
  stempel verify invoices --candidate schemas/stempel.yaml`,
		Args:    takes(1, 1),
		PreRunE: refuseEmptyFlags,
		RunE:    e.connected(v.run),
	}
	flags := command.Flags()
	v.brokers = declareBrokers(command)
	v.files.declare(command)
	flags.Var(positionValue(&v.From), "from", "first position to read (default: start)")
	flags.Var(positionValue(&v.Until), "until", "first position not to read (default: end)")
	flags.Int32SliceVarP(&v.Partitions, "partition", "p", nil, "`number` of a partition to read; can be repeated; none means all")
	flags.StringVar(&v.Subject, "subject", "", "`subject` that holds the contract (default: TOPIC-value, or with --keys TOPIC-key)")
	flags.BoolVar(&v.Keys, "keys", false, "judge the keys instead of the values")
	flags.StringVar(&v.MessageType, "message", "", "Protobuf `type` of the messages, where a frame fits several")
	flags.Var(countValue(&v.Samples, mostSamples), "samples", "offsets to show for each kind of breach")
	flags.StringVar(&v.candidate, "candidate", "", "`file` of a proposed schema, of rules, or a stempel.yaml, to try on the messages")
	flags.BoolVar(&v.tryLatest, "latest", false, "try the subject's latest version on the messages of every version")
	command.MarkFlagsMutuallyExclusive("candidate", "latest")
	return command
}

func (v *verifier) run(ctx context.Context, args []string) (err error) {
	suffix := "-value"
	if v.Keys {
		suffix = "-key"
	}
	v.Registry, v.Topic, v.Subject = v.registry, args[0], cmp.Or(v.Subject, args[0]+suffix)
	if v.Kafka, err = v.brokers.connection(); err != nil {
		return err
	}
	latest, err := v.registry.Latest(ctx, v.Subject)
	if err != nil {
		return fmt.Errorf("the contract in subject %q (--subject names another): %w", v.Subject, err)
	}
	if v.Candidate, err = v.loadCandidate(ctx, latest); err != nil {
		return err
	}
	found, err := verify.Run(ctx, v.Request, latest)
	if err != nil {
		return err
	}
	if err := printResult(v.everyday, found, verifyText(found)); err != nil {
		return err
	}
	if found.Breached || found.Candidate != nil && found.Candidate.Rejected.Count > 0 {
		return errIncompatible
	}
	return nil
}
