package schema

// Outline is what a text offers to other schemas and what it wants from them.
// It lets a caller gather the imports of a [Source].
type Outline struct {
	// Root is the name of the schema as a whole, if it has one: an Avro full
	// name or a JSON Schema's identifier.
	Root string
	// Defines lists all such names in the text.
	Defines []string
	Needs   []Need
}

// Need is a place where a text refers to another.
type Need struct {
	// Name is what the [Import] must be called.
	Name string
	// Path, if set, is a file's relative path, with forward slashes.
	Path string
	// Definitions lists the names of which the other text may define any, best first.
	Definitions []string
	// Optional is set if the parser can do without the import.
	Optional bool
	Offset   int
}
