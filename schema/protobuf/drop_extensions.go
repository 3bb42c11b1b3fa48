package protobuf

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// dropExtensions removes extension ranges, extend blocks, and custom options
// other than Confluent's.
func dropExtensions(file *syntax.File) {
	dropCustom(&file.Options)
	dropFromDeclarations(&file.Declarations)
	for _, service := range file.Services {
		dropCustom(&service.Options)
		for _, method := range service.Methods {
			dropCustom(&method.Options)
		}
	}
}

func dropFromDeclarations(declared *syntax.Declarations) {
	declared.Extends = nil
	for _, message := range declared.Messages {
		dropFromMessage(message)
	}
	for _, enum := range declared.Enums {
		dropCustom(&enum.Options)
		for _, value := range enum.Values {
			dropCustom(&value.Options)
		}
	}
}

func dropFromMessage(message *syntax.Message) {
	message.Extensions = nil
	dropCustom(&message.Options)
	for _, oneof := range message.Oneofs {
		dropCustom(&oneof.Options)
	}
	for field := range message.AllFields {
		dropCustom(&field.Options)
		if field.Group != nil {
			dropFromMessage(field.Group)
		}
	}
	dropFromDeclarations(&message.Declarations)
}

func dropCustom(options *[]syntax.Option) {
	*options = slices.DeleteFunc(*options, func(option syntax.Option) bool {
		return option.Name[0].IsExtension && !strings.HasPrefix(option.Name[0].Name, confluentPrefix)
	})
}
