package folder

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/schema"
)

const (
	mostManifestBytes = 256 << 20
	packagesFolder    = "node_modules"
)

func (l *loading) readManifest() error {
	top, err := fs.ReadDir(l.files, ".")
	if err != nil {
		return fmt.Errorf("reading the folder %s: %w", l.Dir, err)
	}
	for _, entry := range top {
		if !IsManifest(entry.Name()) {
			continue
		}
		file, err := l.read(entry.Name(), mostManifestBytes)
		if err != nil {
			return fmt.Errorf("reading the folder %s: %w", l.Dir, err)
		}
		if l.manifest.file != nil {
			return Faults{{File: file, Cause: fmt.Sprintf("%s is a manifest too: keep one", l.manifest.file.Path)}}
		}
		var faults Faults
		if l.manifest, faults = parseManifest(file); len(faults) > 0 {
			return faults
		}
	}
	return nil
}

// Governs reports whether files has a sound manifest that takes in a folder below it.
func Governs(files fs.FS, name string) bool {
	l := newLoading(files, Options{})
	if l.readManifest() != nil || l.manifest.file == nil {
		return false
	}
	for ; name != "."; name = path.Dir(name) {
		if l.manifest.ignores(name) || strings.HasPrefix(path.Base(name), ".") {
			return false
		}
	}
	return true
}

// discover lists the sources, and marks those that count on their own.
func (l *loading) discover() error {
	if err := fs.WalkDir(l.files, ".", l.visit); err != nil {
		return fmt.Errorf("reading the folder %s: %w", l.Dir, err)
	}
	l.applyManifest()
	for _, name := range l.Named {
		if s := l.byPath[l.pathOf(name)]; s != nil {
			s.counts = true
		}
	}
	for _, s := range l.sources {
		if s.counts {
			continue
		}
		// The start of a file past the limit still tells whether it is a schema.
		file, err := l.read(s.name, l.Limits.SchemaBytes)
		if s.counts = file == nil || declaresDialect(file.Text); s.counts && err == nil {
			s.file = file
		}
		s.malformed = !s.counts && !isJSON(file.Text)
	}
	return nil
}

func (l *loading) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	format, kind := schemafile.FormatOf(name), entry.Type()
	skip := func(reason string) error {
		if reason != "" && (kind.IsDir() || format != "" || IsManifest(entry.Name())) {
			l.skipped = append(l.skipped, Skipped{l.pathOf(name), reason})
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	}
	switch {
	case strings.HasPrefix(entry.Name(), "."):
		return skip("")
	case l.manifest.ignores(name):
		return skip(ManifestName + " ignores it")
	case entry.Name() == packagesFolder:
		return skip("it holds other people's packages")
	case entry.IsDir():
		return nil
	case IsManifest(entry.Name()) && path.Dir(name) != ".":
		return skip("only the manifest at the top of the folder is read")
	case kind&fs.ModeSymlink != 0:
		// A link that leads nowhere fails when it is read.
		kind = 0
		if info, err := fs.Stat(l.files, name); err == nil {
			kind = info.Mode().Type()
		}
	}
	if !kind.IsRegular() {
		return skip("it is neither a file nor a link to one")
	}
	if format != "" {
		s := &source{name: name, path: l.pathOf(name), format: format, counts: format != schema.JSON}
		l.sources, l.byPath[s.path] = append(l.sources, s), s
	}
	return nil
}

// applyManifest gives each source its settings, of which later ones win.
func (l *loading) applyManifest() {
	names, byName := make([]string, len(l.sources)), make(map[string]*source, len(l.sources))
	for i, s := range l.sources {
		names[i] = schemafile.Spelling(s.name)
		byName[names[i]], s.rule.settings = s, l.manifest.settings
	}
	for at, rule := range l.manifest.Files {
		name := strings.TrimPrefix(rule.Path, "/")
		switch named := byName[schemafile.Spelling(name)]; {
		case named != nil:
			named.rule, named.counts = named.rule.overlaid(rule), true
		case !strings.ContainsAny(rule.Path, "*?[{"):
			cause := fmt.Sprintf("%.200q is no schema file of this folder, or is ignored; all files of a folder are FOLDER/**", name)
			l.faults = append(l.faults, l.manifest.fault(cause, "files", strconv.Itoa(at), "path"))
		default:
			// A pattern such as legacy/** does not make a schema of package.json.
			namesJSON := schemafile.FormatOf(rule.Path) == schema.JSON
			for i, s := range l.sources {
				if matches(rule.Path, names[i]) {
					s.rule, s.counts = s.rule.overlaid(rule), s.counts || namesJSON
				}
			}
		}
	}
}

var (
	dialect       = regexp.MustCompile(`(?i)^https?://json-schema\.org/`)
	dialectMember = regexp.MustCompile(`"\$schema"\s*:?\s*"https?:\\?/\\?/json-schema\.org`)
)

// declaresDialect reports whether a text has a top-level $schema of JSON Schema
// itself, not one such as Renovate's. A broken text need only look that way, so
// that a typing error cannot hide a schema.
func declaresDialect(text string) bool {
	if !strings.Contains(text, "$schema") {
		return false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	token, err := decoder.ReadToken()
	if err == nil && token.Kind() == '[' {
		return false
	}
	for err == nil && decoder.PeekKind() == '"' {
		if token, err = decoder.ReadToken(); err == nil && token.String() == "$schema" {
			if token, err = decoder.ReadToken(); err == nil {
				return dialect.MatchString(token.String())
			}
		} else if err == nil {
			err = decoder.SkipValue()
		}
	}
	return !jsontext.Value(text).IsValid() && dialectMember.MatchString(text)
}
