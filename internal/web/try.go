package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/internal/web/source"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// trial is a draft of a subject's next version, and the verdict on it.
type trial struct {
	// Subject is zero until a new one has been named.
	Subject registry.Name
	Format  schema.Format
	Text    string
	// Latest is nil for a new subject.
	Latest *registry.Version
	// Base is the number of the version that the draft started from, or 0 for none.
	Base int
	// submitted is Latest's text, and isUntouched says that the draft is still that.
	submitted   registry.Text
	isUntouched bool

	Terms registry.Terms
	// Obstacle is why the caller could not register any draft.
	Obstacle string
	Verdict  draftVerdict
	// Link opens the draft. It is empty if that is too long for one.
	Link templ.SafeURL
}

func (t *trial) latestNumber() int {
	if t.Latest == nil {
		return 0
	}
	return t.Latest.Number
}

func (t *trial) isBlank() bool { return strings.TrimSpace(t.Text) == "" }

func (t *trial) isNamed() bool { return t.Subject.Subject != "" }

func (t *trial) setText(text string) {
	t.Text = asTyped(text)
	t.isUntouched = t.Latest != nil && t.Format == t.Latest.Schema.Format && t.Text == t.startingText()
}

func (t *trial) startingText() string {
	return asTyped(source.LaidOut(t.Latest.Schema.Format, t.submitted.Text))
}

// content leaves out metadata and rules, which a registration inherits.
func (t *trial) content() registry.Content {
	content := registry.Content{Format: t.Format, Text: t.Text}
	if t.Latest != nil && t.Latest.Schema.Format == t.Format {
		content.References = t.Latest.Schema.References
	}
	if t.isUntouched {
		// What an editor does to line breaks must not make another schema.
		content.Text = t.submitted.Text
	}
	return content
}

// address has the subject in its query while that has no page of its own.
func (t *trial) address(pairs ...string) templ.SafeURL {
	if t.Latest != nil {
		return subjectURL(t.Subject, tabTry, pairs...)
	}
	return pageURL("try", pairs...)
}

func (t *trial) link() templ.SafeURL {
	if t.isUntouched {
		return t.address()
	}
	packed := packDraft(t.Text)
	if packed == "" {
		return ""
	}
	pairs := []string{"draft", packed, "format", string(t.Format), "base", strconv.Itoa(t.Base)}
	if t.Latest == nil {
		pairs = append(pairs, "subject", t.subjectText())
	}
	return t.address(pairs...)
}

func (t *trial) subjectText() string {
	if t.Subject == (registry.Name{}) {
		return ""
	}
	return t.Subject.String()
}

// startTrial takes a link's query, or a form.
func (c *call) startTrial(given url.Values) (*trial, error) {
	t := &trial{Subject: c.subject, Format: schema.Avro}
	if name := strings.TrimSpace(given.Get("subject")); name != "" && c.subject == (registry.Name{}) {
		t.Subject = registry.ParseName(name)
	}
	if t.isNamed() {
		if err := c.findLatest(t); err != nil {
			return nil, err
		}
		if err := c.Registry.Obstacle(c.Context(), registry.Registering, t.Subject); err != nil {
			t.Obstacle = err.Error()
		}
	}
	if t.Format = cmp.Or(schema.Format(given.Get("format")), t.Format); !slices.Contains(formats.All(), t.Format) {
		return nil, badRequest("The format must be AVRO, PROTOBUF or JSON, not %.40q.", t.Format)
	}
	if base, err := strconv.Atoi(given.Get("base")); err == nil {
		t.Base = base
	}
	return t, nil
}

// findLatest looks in the subject's own context only, as a registration does.
func (c *call) findLatest(t *trial) error {
	view := c.View()
	versions, err := view.StoredVersions(t.Subject)
	if err = view.Vouch(err); err != nil && !registry.IsKind(err, registry.SubjectNotFound) && !registry.IsKind(err, registry.ContextNotFound) {
		return err
	}
	_, t.Terms = view.TermsOf(t.Subject)
	for _, v := range slices.Backward(versions) {
		if v.Deleted {
			continue
		}
		if v.Schema.Format == registry.Custom {
			return badRequest("This subject has a custom format, for which there is no check to try.")
		}
		t.Latest, t.Format, t.Base, t.submitted = v, v.Schema.Format, v.Number, c.Registry.Submitted(c.Context(), v)
		_, t.Terms = view.TermsOf(v.Subject)
		break
	}
	return nil
}

func (c *call) showTrial() error {
	query := c.Request.URL.Query()
	t, err := c.startTrial(query)
	if err != nil {
		return err
	}
	if packed := query.Get("draft"); packed != "" {
		text, err := unpackDraft(packed)
		if err != nil {
			return err
		}
		t.setText(text)
	} else if t.Latest != nil {
		t.setText(t.startingText())
	}
	if err := c.judgeDraft(t); err != nil {
		return err
	}
	return c.renderTrial(http.StatusOK, t, "")
}

// submitTrial answers every failure with the editor, so that no draft is lost.
func (c *call) submitTrial() error {
	t, err := c.startTrial(c.form)
	if err != nil {
		return err
	}
	t.setText(c.form.Get("schema"))
	action := c.form.Get("do")
	status, failure := http.StatusOK, ""
	fail := func(err error) {
		p := c.explain(err)
		status, failure = p.Status, p.Message
	}
	if action == "register" {
		to, done, err := c.registerDraft(t)
		if err == nil {
			return c.redirect(to, done)
		}
		fail(err)
	}
	err = c.judgeDraft(t)
	if err == nil && action == "apply" && t.Verdict.Suggestion != "" {
		t.setText(t.Verdict.Suggestion)
		err = c.judgeDraft(t)
	}
	switch {
	case c.wantsFragment() && err != nil:
		return err
	case c.wantsFragment():
		return c.fragment(verdictPanel(t, c.origin()))
	case err != nil:
		fail(err)
	case failure == "" && t.Link != "":
		return c.redirect(t.Link, "")
	case failure != "" && t.Verdict.isRefusal():
		failure = "Not registered: the verdict says why."
	}
	return c.renderTrial(status, t, failure)
}

var errOvertaken = &registry.Error{
	Kind:    registry.AlreadyExists,
	Message: "Not registered: the subject's latest version is no longer the one that you checked against. Read the new verdict, and register again if the draft still stands.",
}

func (c *call) registerDraft(t *trial) (to templ.SafeURL, done string, err error) {
	checkedAgainst, unsaid := strconv.Atoi(cmp.Or(c.form.Get("seen"), c.form.Get("base")))
	switch {
	case !t.isNamed():
		return "", "", badRequest("Not registered: give the subject a name.")
	case t.isBlank():
		return "", "", badRequest("Not registered: the schema is empty.")
	case unsaid == nil && checkedAgainst != t.latestNumber() && t.Obstacle == "":
		return "", "", errOvertaken
	}
	registered, err := c.Registry.Register(c.Context(), registry.Registration{Subject: t.Subject, Content: t.content(), Origin: registry.Origin{API: apiName}})
	if err != nil {
		return "", "", err
	}
	done = "Registered as version "
	if registered.Number <= t.latestNumber() {
		done = "Nothing was added: this schema is already version "
	}
	done += strconv.Itoa(registered.Number) + ", with id " + strconv.Itoa(registered.Schema.ID) + "."
	return versionURL(registered.Subject, registered.Number), done, nil
}

// judgeDraft fails only if the registry could reach no verdict.
func (c *call) judgeDraft(t *trial) error {
	t.Verdict, t.Link = draftVerdict{}, t.link()
	if !t.isNamed() || t.isBlank() {
		return nil
	}
	rehearsal, err := c.Registry.Rehearse(c.Context(), t.Subject, t.content())
	if refusal, ok := errors.AsType[*registry.Error](err); ok && refusal.Kind != registry.Unavailable {
		t.Verdict = refusedDraft(refusal)
		return nil
	} else if err != nil {
		return err
	}
	t.Verdict = acceptedDraft(rehearsal)
	return nil
}

func (c *call) renderTrial(status int, t *trial, failure string) error {
	f := frame{Title: "New subject", Section: sectionSubjects, Scripts: []string{"try.js"}}
	if t.Latest != nil {
		c.subject = t.Subject
		f = c.subjectFrame(tabTry, f.Scripts...)
	}
	return c.renderStatus(status, f, trialPage(t, c.origin(), failure))
}
