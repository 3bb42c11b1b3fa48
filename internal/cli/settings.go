package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/stempel-registry/stempel/internal/textfile"
)

const (
	configFlag = "config"
	// settingMark is the annotation of a flag that is also a setting.
	settingMark = "setting"
)

// declareSettings adds flags that can also come from a variable or the config file.
func declareSettings(command *cobra.Command, declare func(*pflag.FlagSet)) {
	settings := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	declare(settings)
	settings.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{settingMark: nil} })
	command.Flags().AddFlagSet(settings)
}

func isSetting(flag *pflag.Flag) bool {
	if flag == nil {
		return false
	}
	_, marked := flag.Annotations[settingMark]
	return marked
}

func variableFor(flag *pflag.Flag) string {
	return "STEMPEL_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// applySettings fills in the settings that no flag gave: from a variable, or
// else from the config file.
func applySettings(command *cobra.Command, getenv func(string) string) error {
	flags := command.Flags()
	var faults []error
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := variableFor(flag)
		if value := getenv(variable); value != "" && (isSetting(flag) || flag.Name == configFlag) {
			faults = append(faults, fillIn(flag, value, variable))
		}
	})
	if file := flags.Lookup(configFlag); file != nil && file.Value.String() != "" {
		faults = append(faults, applyConfigFile(command, file.Value.String()))
	}
	return errors.Join(faults...)
}

func fillIn(flag *pflag.Flag, value, origin string) error {
	if flag.Changed {
		return nil
	}
	flag.Changed = true
	if err := flag.Value.Set(value); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return nil
}

func applyConfigFile(command *cobra.Command, path string) error {
	const mostBytes = 1 << 20
	file, err := textfile.Read(path, mostBytes)
	if err != nil {
		return err
	}
	var values map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(file.Text), &values); err != nil {
		return fmt.Errorf("%s must map settings to values: %w", path, err)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		origin := fmt.Sprintf("%s:%d: %q", path, value.Line, key)
		if value.Kind == yaml.SequenceNode && takesList(command.Flags().Lookup(key)) {
			var items []string
			if err := value.Decode(&items); err != nil {
				return fmt.Errorf("%s needs a list of texts", origin)
			}
			value = yaml.Node{Kind: yaml.ScalarNode, Value: strings.Join(items, ";") + ";"}
		}
		switch flag := command.Flags().Lookup(key); {
		case !anyCommandHas(command.Root(), key):
			return fmt.Errorf("%s is not a setting", origin)
		case flag == nil && value.Kind == yaml.SequenceNode:
			// The list is for another command.
		case value.Kind != yaml.ScalarNode || value.Value == "" || value.Tag == "!!null":
			return fmt.Errorf("%s needs a single value", origin)
		case isSetting(flag):
			if err := fillIn(flag, value.Value, origin); err != nil {
				return err
			}
		}
	}
	return nil
}

func takesList(flag *pflag.Flag) bool { return flag != nil && flag.Value.Type() == listValue{}.Type() }

// anyCommandHas lets one file serve all commands.
func anyCommandHas(command *cobra.Command, setting string) bool {
	return isSetting(command.Flags().Lookup(setting)) ||
		slices.ContainsFunc(command.Commands(), func(child *cobra.Command) bool { return anyCommandHas(child, setting) })
}
