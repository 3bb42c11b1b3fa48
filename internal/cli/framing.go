package cli

import (
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/serde"
)

// framing is how and where a message names its schema.
type framing string

const (
	prefixFraming      framing = "prefix"
	headerFraming      framing = "header"
	glueFraming        framing = "glue"
	glueZlibFraming    framing = "glue-zlib"
	azureFraming       framing = "azure"
	azurePrefixFraming framing = "azure-prefix"
	azureBetaFraming   framing = "azure-beta"
)

// declare offers the framings that need no Kafka record, and more.
func (f *framing) declare(command *cobra.Command, more ...framing) {
	*f = prefixFraming
	choices := append(append([]framing{prefixFraming}, more...), glueFraming, glueZlibFraming, azureFraming, azurePrefixFraming, azureBetaFraming)
	command.Flags().Var(choiceValue(f, choices...), "framing", "how a message names its schema; prefix is Confluent's way")
	completeChoices(command, "framing", choices...)
}

func (f framing) vendor() serde.Framing {
	switch f {
	case glueFraming:
		return serde.Glue
	case glueZlibFraming:
		return serde.GlueZlib
	case azureFraming, azurePrefixFraming:
		return serde.Azure
	case azureBetaFraming:
		return serde.AzureBeta
	default:
		return serde.Confluent
	}
}

func (f framing) isBare() bool { return f == headerFraming || f == azureFraming }

// forKeys differs since Azure's headers speak of the value.
func (f framing) forKeys() framing {
	if f == azureFraming {
		return azurePrefixFraming
	}
	return f
}

// versionFramingOf is empty for Confluent's, which name no version.
func versionFramingOf(frame serde.Frame) framing {
	if frame.Framing == serde.Azure && !frame.InHeader {
		return azurePrefixFraming
	}
	for _, f := range [...]framing{glueFraming, glueZlibFraming, azureFraming, azureBetaFraming} {
		if f.vendor() == frame.Framing {
			return f
		}
	}
	return ""
}
