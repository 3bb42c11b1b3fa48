package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stempel-registry/stempel/client"
)

// takes refuses an empty argument too: it is likely an unset shell variable,
// and to leave an argument out means the whole subject or registry.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments: use stempel %s", command.Use)
		}
		if slices.Contains(args, "") {
			return fmt.Errorf("an argument is empty: use stempel %s", command.Use)
		}
		return nil
	}
}

// argument returns "" for one that was left out.
func argument(args []string, at int) string {
	if at < len(args) {
		return args[at]
	}
	return ""
}

func parseVersion(text string) (int, error) {
	if strings.EqualFold(text, "latest") {
		return client.Latest, nil
	}
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil || number == 0 {
		return 0, fmt.Errorf("%q is not a version: give a number from 1, or latest", text)
	}
	return int(number), nil
}

// refuseEmptyFlags keeps an unset shell variable from choosing the default schema, or no group.
func refuseEmptyFlags(command *cobra.Command, _ []string) (err error) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !isSetting(flag) && flag.Value.Type() == "string" && flag.Value.String() == "" {
			err = fmt.Errorf("--%s is empty: give it a value, or leave it out", flag.Name)
		}
	})
	return err
}
