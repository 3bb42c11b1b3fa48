package registry

import (
	"context"
	"errors"
	"iter"

	"github.com/google/uuid"
)

// View is what one request reads from: a fresh snapshot or, while the store is
// away, the one in memory. What that holds was stored, and may be served; what it
// lacks may have been stored since, so no answer may rest on an absence. An API
// passes its errors through [View.Vouch] and its lists through [Listed].
type View struct {
	*Snapshot
	// doubt is why the snapshot is not known to be fresh.
	doubt error
}

// View checks the store, unless it is known to be away.
func (r *Registry) View(ctx context.Context) View {
	s, err := r.Fresh(ctx)
	if err != nil {
		return View{r.Held(ctx), err}
	}
	return View{Snapshot: s}
}

// ViewOfID is for reading just the schema with an id. It needs no check if the id
// is known where the hint says, since its content never changes.
func (r *Registry) ViewOfID(ctx context.Context, id int, hint Name) (View, *Version, error) {
	view := View{Snapshot: r.Held(ctx)}
	v, err := view.ByID(id, hint)
	// Imported ids overlap, so one that is only found elsewhere may be the wrong one.
	if r.shared && (err != nil || !hint.isContext() && v.Subject != hint) {
		view = r.View(ctx)
		v, err = view.ByID(id, hint)
	}
	return view, v, view.Vouch(err)
}

// ViewOfGUID is for reading just the schema with a GUID.
func (r *Registry) ViewOfGUID(ctx context.Context, guid uuid.UUID) View {
	if s := r.Held(ctx); len(s.ByGUID(guid)) > 0 {
		return View{Snapshot: s}
	}
	return r.View(ctx)
}

// Vouch returns err, unless it is a refusal that newer data could overturn.
func (v View) Vouch(err error) error {
	if v.doubt != nil {
		if _, refused := errors.AsType[*Error](err); refused {
			return v.doubt
		}
	}
	return err
}

// Listed refuses a list that may only seem empty. It may start the list twice.
func Listed[Item any](v View, items iter.Seq[Item]) (iter.Seq[Item], error) {
	if v.doubt != nil {
		for range items {
			return items, nil
		}
	}
	return items, v.doubt
}

// Config returns a scope's config, or with inherit the one that its writes obey.
// To fall back on another scope or a default is to find nothing.
func (v View) Config(scope Name, inherit bool) (Config, error) {
	switch {
	case v.doubt != nil && v.configs.get(scope.String()) == nil:
		return Config{}, v.doubt
	case inherit:
		return v.EffectiveConfig(scope), nil
	}
	return v.Snapshot.Config(scope)
}

// Mode is to modes what [View.Config] is to config.
func (v View) Mode(scope Name, inherit bool) (Mode, error) {
	switch {
	case v.doubt != nil && v.modes.get(scope.String()).mode == "":
		return "", v.doubt
	case inherit:
		return v.EffectiveMode(scope), nil
	}
	return v.Snapshot.Mode(scope)
}
