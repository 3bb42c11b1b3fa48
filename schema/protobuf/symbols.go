package protobuf

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// symbol is a package, a type or an extension.
type symbol struct {
	parent   *symbol
	children map[string]*symbol
	// fullName starts with a dot. linkedName is how descriptors spell it.
	fullName, linkedName string
	// declarations has several when files repeat a name, the latest last.
	declarations []*declaration
}

// declaration is what one file says that a symbol is.
type declaration struct {
	*symbol
	unit      *unit
	message   *syntax.Message
	enum      *syntax.Enum
	extension *syntax.Field
	// isMisused marks a map entry that some field cannot have as a map.
	isMisused bool
	// numbers holds an enum's values by name, once a default asks for one.
	numbers map[string]int32
}

func isType(d *declaration) bool      { return d.extension == nil }
func isExtension(d *declaration) bool { return d.extension != nil }

// legalName respells the names that only Wire allows.
func legalName(name string) string {
	name = strings.ReplaceAll(name, "-", "_")
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

// child returns a member of scope, which it adds if need be.
func (l *linker) child(scope *symbol, name string) *symbol {
	if known := scope.children[name]; known != nil {
		return known
	}
	added := &symbol{parent: scope}
	if l.nameBytes += len(scope.fullName) + len(name); l.nameBytes <= maxNameBytes {
		added.fullName = scope.fullName + "." + name
		added.linkedName = added.fullName
		if legal := legalName(name); legal != name || scope.linkedName != scope.fullName {
			added.linkedName = scope.linkedName + "." + legal
		}
	}
	if scope.children == nil {
		scope.children = map[string]*symbol{}
	}
	scope.children[name] = added
	return added
}

func (l *linker) packageOf(u *unit) *symbol {
	scope := l.root
	if u.file.Package != "" {
		for part := range strings.SplitSeq(u.file.Package, ".") {
			scope = l.child(scope, part)
		}
	}
	return scope
}

// declare adds the symbols of a file.
func (l *linker) declare(u *unit) *schema.ParseError {
	scope := l.packageOf(u)
	l.declareIn(scope, u, u.file.Declarations)
	for _, service := range u.file.Services {
		l.nameBytes += (len(scope.fullName) + len(service.Name)) * (1 + len(service.Methods))
	}
	return l.excess()
}

func (l *linker) declareIn(scope *symbol, u *unit, declared syntax.Declarations) {
	for _, message := range declared.Messages {
		l.declareMessage(scope, u, message)
	}
	for _, enum := range declared.Enums {
		l.addTo(l.child(scope, enum.Name), &declaration{unit: u, enum: enum})
		l.types++
		l.addMembers(scope, len(enum.Values))
	}
	for _, extend := range declared.Extends {
		l.addMembers(scope, len(extend.Fields))
		for _, field := range extend.Fields {
			if field.Group != nil {
				l.declareMessage(scope, u, field.Group)
			}
			l.addTo(l.child(scope, fieldName(field)), &declaration{unit: u, extension: field})
		}
	}
}

func (l *linker) declareMessage(scope *symbol, u *unit, message *syntax.Message) {
	self := l.child(scope, message.Name)
	l.addTo(self, &declaration{unit: u, message: message})
	l.types++
	l.declareIn(self, u, message.Declarations)
	l.nameBytes += len(self.fullName) * len(message.Oneofs)
	for field := range message.AllFields {
		l.addMembers(self, 1)
		if field.KeyType != "" {
			l.types++
			l.addMembers(self, 2)
		}
		if field.Group != nil {
			l.declareMessage(self, u, field.Group)
		}
	}
}

func fieldName(field *syntax.Field) string {
	if field.Group != nil {
		return strings.ToLower(field.Name)
	}
	return field.Name
}

// addTo keeps a file's first declaration of each kind.
func (l *linker) addTo(s *symbol, d *declaration) {
	for _, known := range slices.Backward(s.declarations) {
		if known.unit != d.unit {
			l.isEntangled = true
			break
		}
		if isType(known) == isType(d) {
			return
		}
	}
	d.symbol = s
	s.declarations = append(s.declarations, d)
}

// view resolves names as one file sees them.
type view struct {
	*linker
	unit    *unit
	visible map[*unit]bool
}

func (l *linker) viewFrom(u *unit) view {
	v := view{linker: l, unit: u, visible: map[*unit]bool{u: true}}
	v.reveal(u.imports)
	return v
}

func (v view) reveal(imports []*unit) {
	for _, imported := range imports {
		if !v.visible[imported] {
			v.visible[imported] = true
			v.reveal(imported.publicImports)
		}
	}
}

// resolve finds what a name means in a scope. What the file imports comes first;
// failing that any reference or built-in file will do, as in Confluent.
func (v view) resolve(scope *symbol, name string, wanted func(*declaration) bool) *declaration {
	if found := v.search(scope, name, func(d *declaration) bool { return wanted(d) && v.visible[d.unit] }); found != nil {
		return found
	}
	v.isEntangled = true
	v.loadAllBuiltins()
	return v.search(scope, name, wanted)
}

func (v view) search(scope *symbol, name string, wanted func(*declaration) bool) *declaration {
	if name[0] == '.' {
		scope, name = v.root, name[1:]
	}
	for ; scope != nil; scope = scope.parent {
		if found := scope.descendant(name); found != nil {
			if d := found.pick(v.unit, wanted); d != nil {
				return d
			}
		}
	}
	return nil
}

func (s *symbol) descendant(name string) *symbol {
	for more := true; more && s != nil; {
		var part string
		part, name, more = strings.Cut(name, ".")
		s = s.children[part]
	}
	return s
}

// pick prefers the declaration in own, and then the latest.
func (s *symbol) pick(own *unit, wanted func(*declaration) bool) *declaration {
	var latest *declaration
	for _, d := range slices.Backward(s.declarations) {
		if d.unit == own && wanted(d) {
			return d
		}
		if latest == nil && wanted(d) {
			latest = d
		}
	}
	return latest
}

// own returns the file's declaration of a type in scope.
func (v view) own(scope *symbol, name string) *declaration {
	return scope.children[name].pick(v.unit, isType)
}

// container is what file and message descriptors share.
type container interface {
	Messages() protoreflect.MessageDescriptors
	Enums() protoreflect.EnumDescriptors
	Extensions() protoreflect.ExtensionDescriptors
}

// typeDescriptor finds a type in its linked file. It is nil if a fault kept the
// type out of that.
func (d *declaration) typeDescriptor() protoreflect.Descriptor {
	var parent container = d.unit.descriptor
	path := strings.TrimPrefix(d.linkedName[1+len(d.unit.descriptor.Package()):], ".")
	for {
		name, rest, isNested := strings.Cut(path, ".")
		message := parent.Messages().ByName(protoreflect.Name(name))
		switch {
		case !isNested && d.enum != nil:
			return parent.Enums().ByName(protoreflect.Name(name))
		case !isNested || message == nil:
			return message
		}
		parent, path = message, rest
	}
}

// outside holds the files and types that one file takes from others.
type outside struct {
	files map[string]protoreflect.FileDescriptor
	types map[protoreflect.FullName]protoreflect.Descriptor
}

func (o outside) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file := o.files[path]; file != nil {
		return file, nil
	}
	return nil, protoregistry.NotFound
}

func (o outside) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if found := o.types[name]; found != nil {
		return found, nil
	}
	return nil, protoregistry.NotFound
}
