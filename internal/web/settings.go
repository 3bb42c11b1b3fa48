package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
)

// settingControl is the level, policy or mode of one scope.
type settingControl struct {
	Field, Title, Own, Holding, Meaning string
	Choices                             []string
	IsOffered                           bool
}

// scopeSettings are those of a subject, a context or the whole registry.
type scopeSettings struct {
	Target   templ.SafeURL
	Controls []settingControl
	// Obstacle is why someone with the role is offered less.
	Obstacle   string
	IsDisabled bool
}

var settingMeanings = map[string]string{
	string(schema.None):               "Any change is taken.",
	string(schema.Backward):           "A new version must read the data of the latest.",
	string(schema.BackwardTransitive): "A new version must read the data of every earlier one.",
	string(schema.Forward):            "The latest version must read the data of a new one.",
	string(schema.ForwardTransitive):  "Every earlier version must read the data of a new one.",
	string(schema.Full):               "A new version and the latest must read each other's data.",
	string(schema.FullTransitive):     "A new version and every earlier one must read each other's data.",
	string(schema.Strict):             "Refuses a change if any message could be misread.",
	string(schema.Standard):           "As STRICT, but lets an optional JSON property with a default be added.",
	string(schema.Lenient):            "Only warns of most changes that Confluent's registry accepts.",
}

func modeMeaning(mode registry.Mode) string {
	switch mode {
	case registry.ReadWrite:
		return "Takes new versions, deletes and settings."
	case registry.ReadOnly, registry.ReadOnlyOverride:
		return "Takes no change but one of the mode."
	}
	return "Takes only imported schemas with their ids, unchecked."
}

func choicesOf[Name ~string](names ...Name) (choices []string) {
	for _, name := range names {
		choices = append(choices, string(name))
	}
	return choices
}

func (c *call) settingsOf(view registry.View, scope registry.Name, target templ.SafeURL) scopeSettings {
	own, holding := view.TermsOf(scope)
	onConfig, onMode := c.Registry.Obstacle(c.Context(), registry.Configuring, scope), c.Registry.Obstacle(c.Context(), registry.SettingMode, scope)
	modes := choicesOf(registry.ReadWrite, registry.ReadOnly, registry.Import)
	if own.Mode == registry.ReadOnlyOverride || own.Mode == registry.Forward {
		modes = append(modes, string(own.Mode))
	}
	settings := scopeSettings{Target: target, IsDisabled: view.EffectiveConfig(scope).Disabled, Controls: []settingControl{
		{"level", "Level", string(own.Level), string(holding.Level), settingMeanings[string(holding.Level)], choicesOf(schema.Levels()...), onConfig == nil},
		{"policy", "Policy", string(own.Policy), string(holding.Policy), settingMeanings[string(holding.Policy)], choicesOf(schema.Policies()...), onConfig == nil},
		{"mode", "Mode", string(own.Mode), string(holding.Mode), modeMeaning(holding.Mode), modes, onMode == nil},
	}}
	if obstacle := cmp.Or(onMode, onConfig); obstacle != nil {
		settings.Obstacle = obstacle.Error()
	}
	return settings
}

// saveSetting takes one setting a form, so that it cannot undo another's change to the rest.
func (c *call) saveSetting(scope registry.Name, back templ.SafeURL) (err error) {
	var field string
	switch {
	case c.form.Has("level"):
		field = "level"
		err = c.Registry.ReviseConfig(c.Context(), scope, func(config *registry.Config) { config.Level = schema.Level(c.field(field)) })
	case c.form.Has("policy"):
		field = "policy"
		err = c.Registry.ReviseConfig(c.Context(), scope, func(config *registry.Config) { config.Policy = schema.Policy(c.field(field)) })
	case c.form.Has("mode"):
		field = "mode"
		err = c.saveMode(scope, c.field(field))
	default:
		err = badRequest("The form names no level, policy or mode.")
	}
	if err != nil {
		return err
	}
	if c.field(field) == "" {
		return c.redirect(back, fmt.Sprintf("The %s is now inherited.", field))
	}
	return c.redirect(back, fmt.Sprintf("The %s is now %s.", field, c.field(field)))
}

func (c *call) saveMode(scope registry.Name, name string) (err error) {
	var mode registry.Mode
	if name != "" {
		if mode, err = registry.ParseMode(name); err != nil {
			return err
		}
	}
	// Without force, IMPORT would delete the soft-deleted versions for good, unannounced.
	return c.Registry.SetMode(c.Context(), scope, mode, true)
}

// contextSettings is the page of a context, or of the whole registry.
type contextSettings struct {
	scopeSettings
	Context  string
	Contexts []string
}

func settingsURL(context string) templ.SafeURL {
	if context == registry.GlobalContext {
		return pageURL("settings")
	}
	return pageURL("settings", "context", context)
}

func (c *call) queriedScope() (registry.Name, error) {
	scope := registry.Name{Context: cmp.Or(c.query("context"), registry.GlobalContext)}
	if registry.ParseName(scope.String()) != scope {
		return scope, badRequest("A context's name starts with a dot and has no colon, unlike %.100q.", scope.Context)
	}
	return scope, nil
}

func (c *call) showSettings() error {
	scope, err := c.queriedScope()
	if err != nil {
		return err
	}
	page := contextSettings{scopeSettings: c.settingsOf(c.View(), scope, settingsURL(scope.Context)), Context: scope.Context}
	page.Contexts = slices.DeleteFunc(c.contextsToOffer(scope.Context), func(name string) bool { return name == registry.GlobalContext })
	return c.render(frame{Title: "Settings", Section: sectionSettings}, settingsPage(page))
}

func (c *call) saveContextSetting() error {
	scope, err := c.queriedScope()
	if err != nil {
		return err
	}
	return c.saveSetting(scope, settingsURL(scope.Context))
}
