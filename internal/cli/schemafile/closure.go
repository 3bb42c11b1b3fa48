package schemafile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/stempel-registry/stempel/internal/textfile"
	"github.com/stempel-registry/stempel/schema"
)

// closure gathers all that one file imports.
type closure struct {
	*Loader
	format schema.Format
	main   *textfile.File
	// mainName is the name of the main schema as a whole, if it has one.
	mainName string
	roots    []string

	imports []Import
	byName  map[string]int
	// definers maps each name that the imports define to one of them.
	definers map[string]Import
	bytes    int
	// open is the chain of files from main to the one in hand.
	open []*textfile.File
	// unmet holds the needs that the parser may yet find it can do without.
	unmet []unmetNeed
}

type unmetNeed struct {
	in *textfile.File
	schema.Need
}

// gather adds all that a file needs to the imports.
func (c *closure) gather(file Import) (schema.Outline, error) {
	outline, err := c.outline(c.format, file)
	if err != nil {
		return outline, err
	}
	if len(c.open) == 0 {
		c.mainName = outline.Root
	}
	c.open = append(c.open, file.File)
	defer func() { c.open = c.open[:len(c.open)-1] }()
	met := map[[2]string]bool{}
	for _, need := range outline.Needs {
		key := [2]string{need.Name, need.Path}
		if met[key] {
			continue
		}
		found, err := c.find(file.File, need)
		switch {
		case err != nil:
			return outline, faultAt(file.File, need.Offset, "%v", err)
		case found.File != nil:
			if err := c.add(found, file.File, need.Offset); err != nil {
				return outline, err
			}
			met[key] = true
		case need.Optional:
		case c.format == schema.Protobuf:
			return outline, c.missingImport(file.File, need)
		default:
			c.unmet = append(c.unmet, unmetNeed{file.File, need})
		}
	}
	return outline, nil
}

// NameKey is equal for names that clash: a registry tells imports apart by name
// alone, and resolves a JSON name as a URL.
func NameKey(name string) string { return path.Clean("/" + name) }

// Cycle words a cycle through the paths, of which the first and last are the same.
func Cycle(paths []string) string {
	return "the files refer to each other in a cycle: " + strings.Join(paths, " -> ")
}

// Clash words that two files have one name among the imports of a third.
func Clash(one, other *textfile.File, name string) string {
	return fmt.Sprintf("%s and %s would both be the reference %.200q: rename one", one.Path, other.Path, name)
}

func (c *closure) add(found Import, importer *textfile.File, offset int) error {
	if start := slices.Index(c.open, found.File); start >= 0 {
		var chain []string
		for _, file := range c.open[start:] {
			chain = append(chain, file.Path)
		}
		return faultAt(importer, offset, "%s", Cycle(append(chain, found.Path)))
	}
	key := NameKey(found.Name)
	if _, known := c.byName[key]; !known {
		if c.bytes += len(found.Text); c.bytes > c.Limits.ClosureBytes || len(c.imports)+len(c.open) > c.Limits.References {
			return faultAt(importer, offset, "the imports pass the limit of %d files or %s", c.Limits.References, humanize.IBytes(uint64(c.Limits.ClosureBytes)))
		}
		outline, err := c.gather(found)
		if err != nil {
			return err
		}
		for _, name := range outline.Defines {
			c.definers[name] = found
		}
	}
	// Gathering may have taken the name.
	at, known := c.byName[key]
	if !known {
		at, c.byName[key] = len(c.imports), len(c.imports)
		c.imports = append(c.imports, found)
	}
	held := &c.imports[at]
	if held.File != found.File {
		return faultAt(importer, offset, "%s", Clash(held.File, found.File, found.Name))
	}
	held.Direct = held.Direct || importer == c.main
	return nil
}

// explain places a parser's error in its file, and says where a missing import was sought.
func (c *closure) explain(err error) *Fault {
	file := c.main
	if located, ok := errors.AsType[*schema.ParseError](err); ok {
		if i := slices.IndexFunc(c.imports, func(i Import) bool { return i.Name == located.Import }); i >= 0 {
			file = c.imports[i].File
		}
	}
	fault := faultIn(file, err)
	// Offsets rise within a file, so each stretch of its text is read once.
	reached, line, column := 0, 1, 1
	for _, need := range c.unmet {
		if need.in != file || need.Offset < reached {
			continue
		}
		step := schema.PositionOf(file.Text[reached:], need.Offset-reached)
		if step.Line == 1 {
			step.Column += column - 1
		}
		reached, line, column = need.Offset, line+step.Line-1, step.Column
		if fault.Position == (schema.Position{Line: line, Column: column}) {
			fault.Cause = c.missing(need, fault.Cause)
			break
		}
	}
	return fault
}

func (c *closure) missingImport(importer *textfile.File, need schema.Need) *Fault {
	return faultAt(importer, need.Offset, "import %.200q is not found %s", need.Name, c.searched(importer))
}

func (c *closure) missing(need unmetNeed, parserSays string) string {
	where := c.searched(need.in)
	if c.format == schema.JSON && need.Path != "" {
		return fmt.Sprintf("$ref %.200q is not found %s", need.Path, where)
	}
	cause := fmt.Sprintf("%s; no .avsc file defines it %s", parserSays, where)
	if c.format == schema.JSON {
		cause = fmt.Sprintf("$ref %.200q is never fetched, and no .json file has it as its $id %s", need.Definitions[0], where)
	}
	for index := range c.indexesOf(c.foldersFor(need.in)) {
		if err := index.unreadable; err != nil {
			return fmt.Sprintf("%s; a file was passed over: %v", cause, err)
		}
	}
	return cause
}

func (c *closure) searched(importer *textfile.File) string {
	if c.tree != nil {
		return fmt.Sprintf("under %q", c.tree.root)
	}
	folders := c.foldersFor(importer)
	if len(folders) == 0 {
		return "without -I, since a pipe has no folder"
	}
	return fmt.Sprintf("in %q (add a folder with -I)", strings.Join(folders, ", "))
}
