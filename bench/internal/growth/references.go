package growth

import (
	"fmt"
	"net/http"

	"github.com/stempel-registry/stempel/schema"
)

func money(n int) content {
	return content{Text: fmt.Sprintf(`{"type":"record","name":"Money","fields":[{"name":"cents","type":"long"},{"name":"note%d","type":"string","default":""}]}`, n)}
}

func usingMoney(n int) content {
	return content{
		Text:       fmt.Sprintf(`{"type":"record","name":"Invoice%d","fields":[{"name":"total","type":"Money"}]}`, n),
		References: []schema.Reference{{Name: "Money", Subject: "money", Version: 1}},
	}
}

func fillUsers(s *stage) {
	s.hold(1, func(int) version { return version{subject: "money", number: 1, content: money(0)} })
	s.hold(s.size, func(n int) version {
		return version{subject: fmt.Sprint("invoices-", n), number: 1, content: usingMoney(n)}
	})
}

const usersOfMoney = "/subjects/money/versions/1/referencedby"

var sharedType = scene{1000, "users of a type", fillUsers, []job{
	{"All users of a type", 10, common, func(s *stage) { s.lists(usersOfMoney, s.size) }},
	{"Its users: the first page", 1, plain, firstPage(usersOfMoney)},
	{"Its users: the last page", 1, plain, lastPage(usersOfMoney)},
	{"Its refused delete", 1, common, func(s *stage) { s.refused(http.StatusUnprocessableEntity, "DELETE /subjects/money", "") }},
	{"A new version of it", 1, common, func(s *stage) { s.add("money", money(1+s.added)) }},
	{"A new user of it", 1, common, func(s *stage) { s.add(fmt.Sprint("invoices-", s.size+s.added), usingMoney(s.size+s.added)) }},
}}
