package compile

import (
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// firstDraftOf adds to [since] the keywords that are compiled as part of another.
func firstDraftOf(keyword string) draft {
	switch keyword {
	case "then", "else":
		return draft7
	case "minContains", "maxContains", "unevaluatedItems", "unevaluatedProperties":
		return draft2019
	}
	return since[keyword]
}

// translate respells the keywords of one schema object for another draft, in place.
func translate(n *jsontree.Node, from, to draft) error {
	n.Members = slices.DeleteFunc(n.Members, func(m jsontree.Member) bool { return firstDraftOf(m.Key) > from })
	translateTuple(n, from, to)
	translateBound(n, "minimum", "exclusiveMinimum", from, to)
	translateBound(n, "maximum", "exclusiveMaximum", from, to)
	translateDependencies(n, to)
	if to == draft4 {
		if only := take(n, "const"); only != nil {
			alsoRequire(n, member("enum", arrayOf(only)))
		}
		if required := n.Get("required"); required.Is(jsontree.Array) && len(required.Items) == 0 {
			take(n, "required")
		}
	}
	if to < draft7 {
		translateCondition(n)
	}
	for _, m := range n.Members {
		if firstDraftOf(m.Key) > to {
			return fmt.Errorf("a schema that it refers to uses %q, which its own draft lacks", m.Key)
		}
	}
	return nil
}

func translateTuple(n *jsontree.Node, from, to draft) {
	switch {
	case from == draft2020:
		take(n, "additionalItems")
		if n.Get("prefixItems") != nil {
			rename(n, "items", "additionalItems")
			rename(n, "prefixItems", "items")
		}
	case to == draft2020 && n.Get("items").Is(jsontree.Array):
		rename(n, "items", "prefixItems")
		rename(n, "additionalItems", "items")
	}
}

func translateBound(n *jsontree.Node, inclusive, exclusive string, from, to draft) {
	switch value := n.Get(exclusive); {
	case from == draft4 && value.Is(jsontree.Bool):
		if take(n, exclusive).IsTrue() {
			rename(n, inclusive, exclusive)
		}
	case to == draft4 && value.Is(jsontree.Number):
		alsoRequire(n, member(inclusive, take(n, exclusive)), member(exclusive, &jsontree.Node{Kind: jsontree.Bool, Text: "true"}))
	}
}

func translateDependencies(n *jsontree.Node, to draft) {
	if to < draft2019 {
		for _, keyword := range []string{"dependentRequired", "dependentSchemas"} {
			if entries := take(n, keyword); entries != nil {
				alsoRequire(n, member("dependencies", entries))
			}
		}
	} else if entries := take(n, "dependencies"); entries != nil {
		for _, entry := range entries.Members {
			keyword := "dependentSchemas"
			if entry.Value.Kind == jsontree.Array {
				keyword = "dependentRequired"
			}
			alsoRequire(n, member(keyword, objectOf(entry)))
		}
	}
}

// translateCondition leaves "if" where writing it twice could double the text at each level.
func translateCondition(n *jsontree.Node) {
	condition := n.Get("if")
	if condition != nil && n.Get("then") != nil && n.Get("else") != nil {
		return
	}
	take(n, "if")
	if then := take(n, "then"); condition != nil && then != nil {
		alsoRequire(n, member("anyOf", arrayOf(objectOf(member("not", condition)), then)))
	}
	if otherwise := take(n, "else"); condition != nil && otherwise != nil {
		alsoRequire(n, member("anyOf", arrayOf(condition, otherwise)))
	}
}

// take removes a keyword and returns its value, or nil.
func take(n *jsontree.Node, keyword string) *jsontree.Node {
	value := n.Get(keyword)
	n.Members = slices.DeleteFunc(n.Members, func(m jsontree.Member) bool { return m.Key == keyword })
	return value
}

func rename(n *jsontree.Node, keyword, to string) {
	if value := take(n, keyword); value != nil {
		n.Members = append(n.Members, member(to, value))
	}
}

// alsoRequire adds a schema to the allOf of a copied one.
func alsoRequire(n *jsontree.Node, keywords ...jsontree.Member) {
	all := n.Get("allOf")
	if !all.Is(jsontree.Array) {
		take(n, "allOf")
		all = arrayOf()
		n.Members = append(n.Members, member("allOf", all))
	}
	all.Items = append(all.Items, objectOf(keywords...))
}
