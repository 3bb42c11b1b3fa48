package avro_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

func withDefault(typ, value string) string { return record("R", field("a", typ, "'default':"+value)) }

// refusals marks the place of each fault with ^.
var refusals = []struct {
	text, cause string
	storable    bool
}{
	{"'int' ^x", "goes on", false},
	{record("R", field("a", "^'String'")), `did you mean "string"`, false},
	{record("R", field("a", "^'array'")), "object of its own", false},
	{union(enum("a.E", "A"), "^'E'"), `did you mean "a.E"`, false},
	{union(enum("E", "A"), array("^'.E'")), "not defined", false},
	{union("^null"), "in quotes", false},
	{"{'type':^{'type':'int'}}", "must be a name", false},
	{"^{'type':'map'}", `no "values"`, false},
	{"^{'type':'record','name':'R'}", `no "fields"`, false},
	{record("R", field("a", enum("E", "A")), field("b", "^"+enum("E", "B"))), "defined differently", false},
	{"{'type':'fixed','name':^'int','size':1}", "primitive", false},
	{"{'type':'fixed','name':'F','size':^-1}", "size -1", false},
	{"{'type':'fixed','name':'F','size':^2147483648}", "size 2147483648", false},
	{record("R", field("a", "'int'"), "{'name':^'a','type':'int'}"), `field "a" twice`, false},
	{record("R", "{'name':^'a-b','type':'int'}"), "'-'", false},
	{record("R", field("a", "'int'", "'order':^'up'")), "order", false},
	{record("R", field("a", "'int'", "'aliases':[^1]")), "alias", false},
	{"{'type':'enum','name':'E','symbols':['A',^'A']}", `symbol "A" twice`, false},
	{with(enum("E", "A"), "'default':^'B'"), "not a symbol", false},
	{union("'int'", "^['long']"), "branch of a union", false},
	{union("'int'", "^"+logical("int", "date")), "two branches", false},
	{union(enum("E", "A"), "^'E'"), "twice", false},
	{record("R", "{'name':^'é','type':'int'}"), "ASCII", true},
	{with(record("R"), "'namespace':^'my-team'"), "namespace", true},
	{with(record("R"), "'aliases':^['a-b']"), "alias", true},
	{withDefault("'string'", "^null"), `union with "null"`, true},
	{withDefault("['null','int']", "^'null'"), "without quotes", true},
	{withDefault("'int'", "^2147483648"), "not a valid int", true},
	{withDefault("'long'", "^1.0"), "not a valid long", true},
	{withDefault("'double'", "^'1_0'"), "not a valid double", true},
	{withDefault(record("Q", field("b", "'int'")), "^{}"), "not a valid record Q", true},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		s := source(strings.Replace(c.text, "^", "", 1))
		_, err := avro.Parse(s, schema.ParseOptions{})
		fault, ok := errors.AsType[*schema.ParseError](err)
		if !ok || !strings.Contains(fault.Cause, c.cause) || fault.Column != strings.Index(c.text, "^")+1 {
			t.Errorf("%s: got %v, want %q", c.text, err, c.cause)
		}
		if _, err := avro.Parse(s, schema.ParseOptions{Strictness: schema.Stored}); (err == nil) != c.storable {
			t.Errorf("%s as stored: got %v", c.text, err)
		}
	}
}

func TestFaultInImportNamesIt(t *testing.T) {
	_, err := avro.Parse(source("'int'", fixed(1), fixed(2)), schema.ParseOptions{})
	if fault, ok := errors.AsType[*schema.ParseError](err); !ok || fault.Import != "import1" || !strings.Contains(fault.Cause, "in a reference") {
		t.Errorf("got %v", err)
	}
}

// An empty canonical text is the text, and an empty normalized one the canonical.
var printings = []struct{ text, canonical, normalized string }{
	{"/* c */ {'type':'long', 'type':'int', 'doc':'d'}", "'int'", ""},
	{"[]", "", ""},
	{"{'type':'error','name':'R','doc':'','fields':[]}", "", record("R")},
	{
		record("a.R", field("n", "{'type':'a.R'}", "'order':'ascending'"), field("e", with(enum("E", "A"), "'namespace':''")), field("f", "'E'")),
		"{'type':'record','name':'R','namespace':'a','fields':[{'name':'n','type':'R'}," +
			"{'name':'e','type':{'type':'enum','name':'E','namespace':'','symbols':['A']}},{'name':'f','type':'E'}]}", "",
	},
	{record("R", field("a", "'E'"), field("b", enum("E", "A"))), record("R", field("a", enum("E", "A")), field("b", "'E'")), ""},
	{record("R", field("a", enum("E", "A")), field("b", enum("E", "A"))), record("R", field("a", enum("E", "A")), field("b", "'E'")), ""},
	{
		"{'aliases':['z','b.y','a.x','x'],'q':1,'p':{'b':1,'a':2},'size':1,'name':'a.F','type':'fixed'}",
		"{'type':'fixed','name':'F','namespace':'a','size':1,'q':1,'p':{'b':1,'a':2},'aliases':['z','b.y','x']}",
		"{'type':'fixed','name':'F','namespace':'a','size':1,'p':{'a':2,'b':1},'q':1,'aliases':['x','z','b.y']}",
	},
	{
		record("R", field("a", "'int'", "'z':1,'aliases':['c','b'],'order':'IGNORE','default':-0,'doc':''")),
		record("R", field("a", "'int'", "'doc':'','default':0,'order':'ignore','aliases':['c','b'],'z':1")),
		record("R", field("a", "'int'", "'doc':'','default':0,'order':'ignore','aliases':['b','c'],'z':1")),
	},
	{
		"{'type':'bytes','scale':0,'a':1,'precision':4,'logicalType':'decimal'}", "",
		"{'type':'bytes','logicalType':'decimal','precision':4,'a':1,'scale':0}",
	},
	{
		"{'type':'int','n':[1.50,1e2,1e7,0.001,0.0001,-0.0,5e-324,1e999,123456789.125]}",
		"{'type':'int','n':[1.5,100.0,1.0E7,0.001,1.0E-4,-0.0,4.9E-324,'Infinity',1.23456789125E8]}", "",
	},
	{withDefault("'double'", "' 1d'"), withDefault("'double'", "1.0"), ""},
	{withDefault("'float'", "'NaN'"), "", ""},
	{withDefault("'float'", "16777217"), "", withDefault("'float'", "1.6777216E7")},
	{withDefault(array("['double','null']"), "[1,null]"), "", withDefault(array("['double','null']"), "[1.0,null]")},
	{withDefault("['null','string']", "'nl'"), "", ""},
}

func TestPrinting(t *testing.T) {
	for _, c := range printings {
		if c.canonical == "" {
			c.canonical = c.text
		}
		if c.normalized == "" {
			c.normalized = c.canonical
		}
		s := parse(t, c.text)
		if s.Canonical() != q(c.canonical) || s.Normalized() != q(c.normalized) {
			t.Errorf("%s:\ncanonical  %s\nnormalized %s", c.text, s.Canonical(), s.Normalized())
		}
	}
}

func TestReferences(t *testing.T) {
	base := record("Base", field("e", enum("Inner", "A")))
	left, right := record("Left", field("b", "'Base'")), record("Right", field("b", base))
	text := record("R", field("l", "'Left'"), field("r", "'Right'"))
	inPlace := record("R", field("l", record("Left", field("b", base))), field("r", record("Right", field("b", "'Base'"))))
	s := parse(t, text, base, left, right)
	if resolved, _ := s.Render(schema.Resolved); s.Canonical() != q(text) || resolved != q(inPlace) {
		t.Errorf("canonical %s, resolved %s", s.Canonical(), resolved)
	}
	if s.Identity() != parse(t, inPlace).Identity() {
		t.Errorf("identity %s", s.Identity())
	}
	if revised, err := s.Revise(q(inPlace)); err != nil || revised.Canonical() != q(text) {
		t.Errorf("revised %v, %v", revised, err)
	}
	if got := parse(t, array("'Inner'"), base).Canonical(); got != q(array(enum("Inner", "A"))) {
		t.Errorf("a type from inside an import is written in full, got %s", got)
	}
}

func TestIdentity(t *testing.T) {
	identity := func(keys string) string { return parse(t, with(fixed(1), keys)).Identity() }
	if identity("'a':{'x':1,'y':2},'b':2,'aliases':['G','H']") != identity("'aliases':['H','G'],'b':2,'a':{'y':2,'x':1}") {
		t.Error("order matters")
	}
	if identity("'doc':'a'") == identity("'doc':'b'") {
		t.Error("docs do not matter")
	}
}

func TestNamesAndTags(t *testing.T) {
	const pii = "'confluent:tags':['PII','PII']"
	s := parse(t, record("a.R", field("x", array(with(record("Q", field("z", "'R'", pii)), pii))), field("y", "'Q'", pii)))
	tags := []string{"PII"}
	want := []schema.TaggedEntity{{Path: "a.Q", IsRecord: true, Tags: tags}, {Path: "a.Q.z", Tags: tags}, {Path: "a.R.y", Tags: tags}}
	if !reflect.DeepEqual(s.InlineTags(), want) || s.FullName() != "a.R" || strings.Join(s.FieldNames(), " ") != "x y" {
		t.Errorf("got %v, %s, %v", s.InlineTags(), s.FullName(), s.FieldNames())
	}
}
