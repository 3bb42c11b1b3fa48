package browser

import (
	"net/http"
	"strings"
	"testing"
)

// inspect checks the page that is open, wide and light and then narrow and dark.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, s := range []screen{wideLight, narrowDark} {
		b.setScreen(s)
		for _, fault := range b.seriousFaults() {
			b.t.Errorf("%s, %s and %s: %s", name, s.size, s.scheme, fault)
		}
	}
	b.measure(name)
}

// measure checks only that the page fits.
func (b *tab) measure(name string) {
	b.t.Helper()
	for _, s := range []screen{narrowDark, wideLight} {
		b.setScreen(s)
		if spilled := b.overflow(); len(spilled) > 0 {
			b.t.Errorf("%s scrolls sideways at %d px: %q", name, s.width, spilled)
		}
	}
	b.photograph(name)
}

// tour shows each of a subject's pages at work.
func (b *tab) tour(subject, breaking, message string, look func(name string)) {
	b.t.Helper()
	path := subjectPath(subject)
	b.open(path)
	look("subject")
	b.open(path + "/history?from=1&to=2")
	look("history")
	b.open(path + "/references")
	look("references")
	b.open(path + "/try")
	b.fill(textbox, "Avro draft", breaking)
	b.see("Witness", "Apply the suggestion")
	look("try")
	b.open(path + "/manage")
	look("manage")
	b.follow(link, "Delete the subject")
	look("delete")
	b.open("/ui/decode")
	b.fill(textbox, "Message", message)
	b.see("2471")
	look("decode")
}

func TestEveryPageFitsAndIsAccessible(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	b := s.newTab(t)
	b.open("/ui/sign-in")
	b.inspect("sign-in")
	b.signIn(s.adminKey)
	b.inspect("empty")
	b.follow(link, "New subject")
	b.inspect("new-subject")

	orderMessage, _ := s.furnishDemo()
	b.open("/ui/")
	b.measure("subjects")
	b.open("/ui/?q=PII")
	b.inspect("search")
	b.tour("orders-value", order("long", couponField, channelField, `{"name": "gift_wrap", "type": "boolean"}`), orderMessage, b.inspect)
	for _, subject := range []string{"shipments-value", "reviews-value", "wishlists-value"} {
		b.open(subjectPath(subject) + "?version=1")
		b.inspect(strings.TrimSuffix(subject, "-value"))
	}
	for _, page := range []string{"settings", "audit", "keys"} {
		b.open("/ui/" + page)
		b.inspect(page)
	}
	b.fill(textbox, "Name", strings.ToUpper(longWord[:64]))
	b.fill(textbox, "Grants", "reader:"+longSubject)
	b.follow(button, "Create the key")
	b.inspect("new-key")
	b.follow(link, "Back to the keys")
	b.follow(link, "Revoke")
	b.inspect("revoke-key")
	b.visit(subjectPath(longSubject+"s"), http.StatusNotFound)
	b.inspect("not-found")
}

func TestLongNamesFit(t *testing.T) {
	t.Parallel()
	s := startSite(t)
	_, message := s.furnishDemo()
	b := s.newTab(t)
	b.signIn(s.newKey(strings.ToLower(longWord[:64]), "owner:*"))
	look := func(name string) {
		t.Helper()
		b.measure("long-" + name)
	}
	b.open("/ui/?q=" + longWord[:19])
	look("search")
	b.tour(longSubject, longRecord("string", `{"name": "`+longWord+`3", "type": "string"}`), message, look)
	b.open(subjectPath("shop.Money") + "/references")
	look("used-by")
	b.open(subjectPath("shop.Money") + "/manage")
	b.follow(link, "Delete the subject")
	look("delete-used")
}

func TestTheChecksNoticeAFault(t *testing.T) {
	t.Parallel()
	b := startSite(t).newTab(t)
	b.open("/ui/sign-in")
	evaluate[bool](b, `document.querySelector("main").appendChild(document.createElement("button")).style.minWidth = "2000px"; true`)
	if faults, spilled := b.seriousFaults(), b.overflow(); len(faults) == 0 || len(spilled) == 0 {
		t.Errorf("a wide button without a name gives %q and %q", faults, spilled)
	}
}
