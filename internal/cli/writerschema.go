package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

func transcodersWith(protobuf serde.Transcoder) []serde.Transcoder {
	return []serde.Transcoder{avroserde.Transcoder{}, protobuf, jsonserde.Transcoder{}}
}

var transcoders = transcodersWith(protoserde.Transcoder{})

// writerSchema holds the flags that say which schema messages are written with.
type writerSchema struct {
	subject, id, path, messageType string
	version                        int
	framing                        framing
	written                        typeWatcher
	files                          localFiles
}

func (w *writerSchema) declareFile(command *cobra.Command, usage string) {
	w.files.declare(command)
	flags := command.Flags()
	flags.StringVar(&w.path, "schema", "", usage)
	flags.StringVar(&w.messageType, "message", "", "`name` of the Protobuf message type (default: the first in the file)")
}

func (w *writerSchema) declare(command *cobra.Command, subjectUsage string) {
	flags := command.Flags()
	flags.StringVar(&w.subject, "subject", "", subjectUsage)
	flags.Var(countValue(&w.version, 1<<31-1), "version", "version of the subject (default: the latest)")
	flags.StringVar(&w.id, "id", "", "`id` or GUID of the schema; with a --framing of Glue's or Azure's, an id or a version's UUID")
	w.declareFile(command, "`file` of the schema, which the subject must hold")
}

func (w *writerSchema) parseID() (serde.SchemaID, error) {
	if number, err := strconv.ParseUint(w.id, 10, 31); err == nil {
		return serde.ID(int32(number)), nil
	}
	guid, err := uuid.Parse(w.id)
	if err != nil {
		return serde.SchemaID{}, fmt.Errorf("--id %q is neither an id nor a GUID", w.id)
	}
	if w.framing.vendor() != serde.Confluent {
		return serde.VersionUUID(guid), nil
	}
	return serde.GUID(guid), nil
}

// serializer finds the schema at once, and registers nothing.
func (w *writerSchema) serializer(ctx context.Context, c *client.Client, more ...serde.Option) (*serde.Serializer[serde.JSON], error) {
	id, err := w.find(ctx, c)
	if err != nil {
		return nil, err
	}
	more = append(more, serde.WithFraming(w.framing.vendor()))
	return serde.NewJSONSerializer(c, transcodersWith(&w.written), append(more, serde.UseSchema(id), serde.WithSubject(w.subject), serde.MessageType(w.messageType))...)
}

func (w *writerSchema) find(ctx context.Context, c *client.Client) (serde.SchemaID, error) {
	var found client.Schema
	var err error
	switch {
	case w.version != 0 && w.id+w.path != "", w.id != "" && w.path != "":
		return serde.SchemaID{}, errors.New("give only one of --version, --id and --schema")
	case w.id != "":
		return w.parseID()
	case w.subject == "":
		return serde.SchemaID{}, errors.New("name the schema with --subject or --id; a --schema file needs one of them, or --bare")
	case w.path != "":
		found, err = w.findFile(ctx, c)
	default:
		found, err = c.Version(ctx, client.VersionRequest{Subject: w.subject, Version: w.version})
	}
	if err != nil {
		return serde.SchemaID{}, fmt.Errorf("subject %q: %w", w.subject, err)
	}
	if w.framing.vendor() == serde.Confluent {
		return serde.ID(int32(found.ID)), nil
	}
	// Several versions may hold one schema, so its id would not do.
	version, err := c.VersionWithUUID(ctx, client.VersionRequest{Subject: w.subject, Version: found.Version})
	if err != nil {
		return serde.SchemaID{}, fmt.Errorf("subject %q: the version's UUID, which only Stempel gives: %w", w.subject, err)
	}
	return serde.VersionUUID(version.UUID), nil
}

// findFile compares here, since a file does not say which subjects hold its imports.
func (w *writerSchema) findFile(ctx context.Context, c *client.Client) (client.Schema, error) {
	file, err := w.files.load(ctx, w.path, "", schema.Stored)
	if err != nil {
		return client.Schema{}, err
	}
	numbers, err := c.Versions(ctx, client.VersionsRequest{Subject: w.subject})
	if err != nil {
		return client.Schema{}, err
	}
	for _, number := range slices.Backward(numbers) {
		version, err := c.Version(ctx, client.VersionRequest{Subject: w.subject, Version: number})
		if err != nil {
			return version, err
		}
		if version.Format != file.Schema.Format() {
			continue
		}
		source, err := c.Resolve(ctx, version)
		if err != nil {
			return version, err
		}
		held, err := formats.Parse(version.Format, source, schema.ParseOptions{Strictness: schema.Stored})
		if err == nil && (held.Identity() == file.Schema.Identity() || held.Normalized() == file.Schema.Normalized()) {
			return version, nil
		}
	}
	return client.Schema{}, fmt.Errorf("no version is the schema in %s: add it with stempel register", w.path)
}

// offline prepares the schema file for use without a registry.
func (w *writerSchema) offline(ctx context.Context) (serde.Transcoder, serde.Binding, error) {
	if w.path == "" {
		return nil, serde.Binding{}, errors.New("--bare needs a --schema file")
	}
	file, err := w.files.load(ctx, w.path, "", schema.Stored)
	if err != nil {
		return nil, serde.Binding{}, err
	}
	binding := serde.Binding{Format: file.Schema.Format(), Registered: file.Source, Framing: w.framing.vendor(), Validate: true, MessageType: w.messageType}
	return transcoders[slices.IndexFunc(transcoders, func(t serde.Transcoder) bool { return t.Format() == binding.Format })], binding, nil
}
