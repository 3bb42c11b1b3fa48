package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/report"
)

// argumentKind says what the shell may offer for an argument.
type argumentKind int

const (
	subjectArgument argumentKind = iota
	versionArgument
	fileArgument
)

// completes asks the registry for subjects, and for the first argument's versions.
func (e *everyday) completes(kinds ...argumentKind) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= len(kinds) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		if kinds[len(args)] == fileArgument {
			return nil, cobra.ShellCompDirectiveDefault
		}
		words, err := e.wordsFor(command, kinds[len(args)], args)
		if err != nil {
			cobra.CompDebugln(report.Plain(err.Error(), ""), false)
		}
		return slices.DeleteFunc(words, func(word string) bool {
			return !strings.HasPrefix(word, typed) || !safeToComplete(word)
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// safeToComplete leaves out names that a terminal, or a shell's completion script, could act on.
func safeToComplete(word string) bool {
	return report.Plain(word, "") == word && !strings.ContainsAny(word, "$`\\\"';&|<>(){}!*?[]")
}

func (e *everyday) wordsFor(command *cobra.Command, kind argumentKind, args []string) ([]string, error) {
	// Cobra runs no hook before it completes.
	if err := applySettings(command, e.Getenv); err != nil {
		return nil, err
	}
	registry, err := e.remote.client()
	if err != nil {
		return nil, err
	}
	defer registry.Close()
	ctx, cancel := context.WithTimeout(command.Context(), time.Second)
	defer cancel()
	deleted, _ := command.Flags().GetBool("deleted")
	permanent, _ := command.Flags().GetBool("permanent")
	if kind == subjectArgument {
		return registry.Subjects(ctx, client.SubjectsRequest{Deleted: deleted || permanent})
	}
	numbers, err := registry.Versions(ctx, client.VersionsRequest{Subject: args[0], Deleted: deleted || permanent})
	words := []string{"latest"}
	for _, number := range numbers {
		words = append(words, strconv.Itoa(number))
	}
	return words, err
}

func completeChoices[Word ~string](command *cobra.Command, flag string, choices ...Word) {
	words := make([]cobra.Completion, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}
