package celrule_test

import (
	"fmt"
	"log"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/celrule"
)

// A rule is compiled once, and then runs on each message.
func Example() {
	rule := schema.DataRule{Name: "positive", Kind: "CONDITION", Type: celrule.MessageRule, Expr: "message.total > 0"}
	program, err := celrule.Compile(rule, celrule.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, total := range []int{120, -5} {
		fmt.Println(program.Holds(celrule.Input{Message: map[string]any{"total": total}}))
	}
	// Output:
	// true <nil>
	// false <nil>
}
