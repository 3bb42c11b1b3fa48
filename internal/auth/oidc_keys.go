package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

const (
	providerTimeout = 5 * time.Second
	// refreshInterval bounds how long a key is trusted after the provider withdrew it.
	refreshInterval = 5 * time.Minute
	// fetchInterval and fetchBurst keep forged tokens from flooding the provider.
	fetchInterval = time.Second
	fetchBurst    = 5
	largestKeySet = 1 << 20
)

var errNoKeyFits = errors.New("no key of the provider fits")

// issuerKeys holds a provider's signing keys. The set of go-oidc would never drop
// a withdrawn key by itself, and fetches again for every forged token.
type issuerKeys struct {
	issuer  string
	log     *slog.Logger
	client  *http.Client
	pace    *rate.Limiter
	fetches singleflight.Group
	current atomic.Pointer[keySet]
	// endpoint is where people sign in, as the last discovery gave it.
	endpoint atomic.Pointer[oauth2.Endpoint]
	away     atomic.Bool
}

type keySet struct {
	keys []jose.JSONWebKey
	// text is the keys as they came, which tells whether they have changed.
	text string
}

func newIssuerKeys(issuer string, log *slog.Logger) *issuerKeys {
	k := &issuerKeys{issuer: issuer, log: log, client: &http.Client{Transport: privateLine{}}, pace: rate.NewLimiter(rate.Every(fetchInterval), fetchBurst)}
	k.current.Store(&keySet{})
	return k
}

func (s *keySet) verify(signed *jose.JSONWebSignature) ([]byte, error) {
	for _, key := range s.keys {
		if id := signed.Signatures[0].Header.KeyID; id == "" || id == key.KeyID {
			if payload, err := signed.Verify(key); err == nil {
				return payload, nil
			}
		}
	}
	return nil, errNoKeyFits
}

// refresh keeps the old keys if it fails. Those who ask at once share one fetch.
func (k *issuerKeys) refresh(ctx context.Context) error {
	fetched := k.fetches.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), providerTimeout)
		defer cancel()
		set, err := k.fetch(ctx)
		if err == nil && set.text != k.current.Load().text {
			k.current.Store(set)
		}
		return nil, err
	})
	select {
	case result := <-fetched:
		k.noteContact(result.Err)
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *issuerKeys) noteContact(err error) {
	switch wasAway := k.away.Swap(err != nil); {
	case err != nil && !wasAway:
		k.log.Error("the OIDC provider does not give its keys", "error", fmt.Sprintf("%.500s", err))
	case err == nil && wasAway:
		k.log.Info("the OIDC provider is back")
	}
}

func (k *issuerKeys) fetch(ctx context.Context) (*keySet, error) {
	if err := k.pace.Wait(ctx); err != nil {
		return nil, err
	}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, k.client), k.issuer)
	if err != nil {
		return nil, err
	}
	k.endpoint.Store(new(found.Endpoint()))
	var endpoints oidc.ProviderConfig
	if err := found.Claims(&endpoints); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoints.JWKSURL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	response, err := k.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", endpoints.JWKSURL, response.Status)
	}
	var listed struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, largestKeySet), &listed); err != nil {
		return nil, fmt.Errorf("%s: %w", endpoints.JWKSURL, err)
	}
	set := &keySet{}
	for _, raw := range listed.Keys {
		// RFC 7517 has a reader pass over the kinds of key that it does not know.
		if key := (jose.JSONWebKey{}); key.UnmarshalJSON(raw) == nil && key.Use != "enc" {
			set.keys, set.text = append(set.keys, key), set.text+string(raw)
		}
	}
	return set, nil
}

// watch fetches the keys at once, so that a wrong issuer shows in the log, and
// then now and again until ctx ends.
func (k *issuerKeys) watch(ctx context.Context) {
	for ctx.Err() == nil {
		_ = k.refresh(ctx)
		select {
		case <-time.After(refreshInterval):
		case <-ctx.Done():
		}
	}
}

// privateLine refuses to fetch keys, after a redirect too, where others could change them.
type privateLine struct{}

func (privateLine) RoundTrip(r *http.Request) (*http.Response, error) {
	if !isPrivateLine(r.URL) {
		return nil, errors.New("the provider's keys must come by HTTPS")
	}
	return http.DefaultTransport.RoundTrip(r)
}

func isPrivateLine(address *url.URL) bool {
	return address.Scheme == "https" || address.Scheme == "http" && isLocal(address.Host)
}
