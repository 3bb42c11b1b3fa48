package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestRulesPageExample(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)\n```").FindAllStringSubmatch(contentOf(t, "../../docs/rules.md"), 3)
	order, manifest, refusal := blocks[0][1], blocks[1][1], blocks[2][1]
	enter(t, files{"s/order.avsc": order, "s/stempel.yaml": manifest})
	s := servertest.Start(t)
	run := against(t, s.URL)
	run("plan", "s").expect(t, exitIncompatible, refusal)
	run("apply", "s").expect(t, exitIncompatible, refusal)

	save(t, "s/stempel.yaml", strings.Replace(manifest, "totl", "total", 1)+"\n    owner: checkout\n")
	run("apply", "s").expect(t, exitFine, "Applied: 1 new.")
	save(t, "s/order.avsc", record("Order"))
	save(t, "s/stempel.yaml", "level: BACKWARD\n")
	run("plan", "s").expect(t, exitIncompatible, `Order has no field "total"`, "inherited from the latest version", "checkout")
}

func TestPlanChecksTheRulesOfATypesUsers(t *testing.T) {
	enterShop(t)
	save(t, "s/stempel.yaml", "files: [{path: order.avsc, rules: {domainRules: [{name: r, kind: CONDITION, type: CEL, expr: message.total.cents > 0}]}}]\n")
	run := against(t, servertest.Start(t).URL)
	run("apply", "s").expect(t, exitFine)
	save(t, "s/shared/money.avsc", record("Money"))
	must(t, os.Remove("s/order.avsc"))
	save(t, "s/stempel.yaml", "level: BACKWARD\n")
	run("plan", "s").expect(t, exitIncompatible, `Money has no field "cents"`)
}
