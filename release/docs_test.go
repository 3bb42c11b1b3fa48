package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedCode = regexp.MustCompile("(?s)```.*?```")
	inlineCode = regexp.MustCompile("`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// An anchor is its heading in lower case, without these and with hyphens for spaces.
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkInTheDocsLeadsSomewhere(t *testing.T) {
	root := os.DirFS("..")
	prose := func(page string) string {
		text, err := fs.ReadFile(root, page)
		if err != nil {
			t.Fatal(err)
		}
		return fencedCode.ReplaceAllString(string(text), "")
	}
	top, _ := fs.Glob(root, "*.md")
	below, _ := fs.Glob(root, "*/*.md")
	var inReadme []string
	for _, page := range slices.Concat(top, below) {
		for _, found := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(page), ""), -1) {
			target, anchor := page, found[2]
			if strings.Contains(found[1], "://") {
				continue
			} else if found[1] != "" {
				target = path.Join(path.Dir(page), found[1])
			}
			if _, err := fs.Stat(root, target); err != nil {
				t.Errorf("%s links to %s, which is missing", page, target)
			} else if anchor != "" && !slices.Contains(anchors(prose(target)), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", page, anchor, target)
			}
			if page == "README.md" {
				inReadme = append(inReadme, target)
			}
		}
	}
	for _, page := range below {
		if path.Dir(page) == "docs" && !slices.Contains(inReadme, page) {
			t.Errorf("the README does not list %s", page)
		}
	}
	if len(inReadme) == 0 {
		t.Error("the README has no links")
	}
}

func anchors(prose string) (all []string) {
	for _, found := range heading.FindAllStringSubmatch(prose, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return all
}
