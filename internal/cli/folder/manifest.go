package folder

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// manifest is stempel.yaml. docs/stempel.schema.json describes the same.
type manifest struct {
	settings `yaml:",inline"`
	Ignore   []string   `yaml:"ignore,omitempty"`
	Files    []fileRule `yaml:"files,omitempty"`

	file *textfile.File
	// document is parsed only to place a fault.
	document *yaml.Node
}

// settings hold for the whole folder, or for some files.
type settings struct {
	Context  string    `yaml:"context,omitempty"`
	Level    string    `yaml:"level,omitempty"`
	Policy   string    `yaml:"policy,omitempty"`
	Metadata *metadata `yaml:"metadata,omitempty"`
	Rules    *ruleSet  `yaml:"rules,omitempty"`
	terms    `yaml:",inline"`
}

type fileRule struct {
	Path     string   `yaml:"path"`
	Subject  string   `yaml:"subject,omitempty"`
	Subjects []string `yaml:"subjects,omitempty"`
	Suffix   string   `yaml:"suffix,omitempty"`
	settings `yaml:",inline"`
	// References, even if empty, replace those that the text implies.
	References *[]reference `yaml:"references,omitempty"`
}

type reference struct {
	Name    string `yaml:"name"`
	Subject string `yaml:"subject"`
	Version int    `yaml:"version,omitempty"`
}

// overlaid returns r with all that a later rule sets.
func (r fileRule) overlaid(later fileRule) fileRule {
	if later.Subject != "" {
		r.Subjects = []string{later.Subject}
	} else if len(later.Subjects) > 0 {
		r.Subjects = later.Subjects
	}
	r.Suffix, r.References = cmp.Or(later.Suffix, r.Suffix), cmp.Or(later.References, r.References)
	r.settings = settings{
		cmp.Or(later.Context, r.Context), cmp.Or(later.Level, r.Level), cmp.Or(later.Policy, r.Policy),
		cmp.Or(later.Metadata, r.Metadata), cmp.Or(later.Rules, r.Rules), r.underTerms(later.terms),
	}
	return r
}

func parseManifest(file *textfile.File) (*manifest, Faults) {
	m := &manifest{file: file}
	decoder := yaml.NewDecoder(strings.NewReader(file.Text))
	decoder.KnownFields(true)
	err := decoder.Decode(m)
	if err == nil {
		var more yaml.Node
		if err = decoder.Decode(&more); err == nil {
			return nil, Faults{{File: file, Position: schema.Position{Line: more.Line, Column: 1}, Cause: "a second YAML document starts here: keep to one"}}
		}
	}
	if errors.Is(err, io.EOF) {
		return m, m.validate()
	}
	mistyped, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return nil, Faults{yamlFault(file, err.Error())}
	}
	var faults Faults
	for _, message := range mistyped.Errors {
		faults = append(faults, yamlFault(file, message))
	}
	return nil, faults
}

// The YAML library gives a line only in its message, which speaks of Go's types.
var (
	yamlMessage  = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownField = regexp.MustCompile(`(?s)^field (.*) not found in type \S+$`)
	wrongType    = regexp.MustCompile(`(?s)^cannot unmarshal .* into (\S+)$`)
)

func yamlFault(file *textfile.File, message string) *schemafile.Fault {
	parts := yamlMessage.FindStringSubmatch(message)
	line, _ := strconv.Atoi(parts[1])
	cause := parts[2]
	if field := unknownField.FindStringSubmatch(cause); field != nil {
		cause = fmt.Sprintf("there is no setting %.100q here", field[1])
	} else if wanted := wrongType.FindStringSubmatch(cause); wanted != nil {
		kind := cmp.Or(map[string]string{"string": "a text", "int": "a whole number", "bool": "true or false"}[wanted[1]], "a mapping")
		if strings.HasPrefix(wanted[1], "[]") {
			kind = "a list"
		}
		cause = "this must be " + kind
	}
	return &schemafile.Fault{File: file, Position: schema.Position{Line: max(line, 1), Column: 1}, Cause: cause}
}

// validate also tidies paths and names.
func (m *manifest) validate() (faults Faults) {
	check := func(err error, place ...string) {
		if err != nil {
			faults = append(faults, m.fault(err.Error(), place...))
		}
	}
	checkSettings := func(s *settings, place ...string) {
		if s.Level != "" {
			level, err := schema.ParseLevel(s.Level)
			s.Level = string(level)
			check(err, append(place, "level")...)
		}
		if s.Policy != "" {
			policy, err := schema.ParsePolicy(s.Policy)
			s.Policy = string(policy)
			check(err, append(place, "policy")...)
		}
		for _, term := range s.setTerms() {
			check(schema.ValidateTerm(term.property, term.value), append(place, term.key)...)
		}
		if strings.Contains(s.Context, ":") {
			check(errors.New("a context is written without colons, such as dev or .dev"), append(place, "context")...)
		}
	}
	checkSettings(&m.settings)
	for i := range m.Ignore {
		check(tidyPattern(&m.Ignore[i]), "ignore", strconv.Itoa(i))
	}
	for i := range m.Files {
		rule, at := &m.Files[i], strconv.Itoa(i)
		check(tidyPattern(&rule.Path), "files", at, "path")
		checkSettings(&rule.settings, "files", at)
		if rule.Subject != "" && rule.Subjects != nil {
			check(errors.New("give either subject or subjects"), "files", at, "subjects")
		}
		for j, subject := range rule.Subjects {
			if subject == "" {
				check(errors.New("the subject is empty"), "files", at, "subjects", strconv.Itoa(j))
			}
		}
		if rule.References == nil {
			continue
		}
		for j, r := range *rule.References {
			if r.Name == "" || r.Subject == "" || r.Version < 0 {
				check(errors.New("a reference needs a name and a subject, and may have a version from 1"), "files", at, "references", strconv.Itoa(j))
			}
		}
	}
	return faults
}

func tidyPattern(pattern *string) error {
	if *pattern == "" {
		return errors.New("the path is missing")
	}
	tidy := schemafile.Spelling(path.Clean(*pattern))
	if tidy == ".." || strings.HasPrefix(tidy, "../") {
		return fmt.Errorf("%.200q lies outside the folder", *pattern)
	}
	if !doublestar.ValidatePattern(tidy) {
		return fmt.Errorf("%.200q is not a valid pattern", *pattern)
	}
	if strings.Contains(strings.TrimSuffix(*pattern, "/"), "/") {
		tidy = path.Join("/", tidy)
	}
	*pattern = tidy
	return nil
}

// matches takes a tidy pattern. As in .gitignore, one without a slash holds in every folder.
func matches(pattern, name string) bool {
	pattern, anchored := strings.CutPrefix(pattern, "/")
	if !anchored {
		name = path.Base(name)
	}
	return pattern == name || doublestar.MatchUnvalidated(pattern, name)
}

func (m *manifest) ignores(name string) bool {
	name = schemafile.Spelling(name)
	for _, pattern := range m.Ignore {
		if matches(pattern, name) {
			return true
		}
	}
	return false
}

// fault places a cause as far along a path of keys and indexes as the text goes.
func (m *manifest) fault(cause string, place ...string) *schemafile.Fault {
	if m.document == nil {
		m.document = &yaml.Node{}
		// It has been parsed before.
		_ = yaml.Unmarshal([]byte(m.file.Text), m.document)
	}
	node := m.document.Content[0]
	for _, step := range place {
		node = childOf(node, step)
	}
	return &schemafile.Fault{File: m.file, Position: schema.Position{Line: node.Line, Column: node.Column}, Cause: cause}
}

func childOf(node *yaml.Node, step string) *yaml.Node {
	if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return node.Content[index]
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i+1]
		}
	}
	return node
}
