package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	// CallbackPath is where the provider sends the browser back to.
	CallbackPath = cookiePath + "/sign-in/callback"
	// flowCookie is followed by the state, so that several tabs can sign in at once.
	flowCookie  = "stempel_oidc_"
	longestFlow = 10 * time.Minute
)

var errFlowUnknown = deny(WrongCredentials, "This sign-in was not started in this browser, or took too long. Start it again.")

// OffersOIDC reports whether people can sign in through the provider.
func (d *Door) OffersOIDC() bool { return d.provider != nil && d.provider.config.ClientID != "" }

// StartOIDC returns the provider's address for the browser. All that the flow needs
// later is in a cookie, so any node can finish it.
func (d *Door) StartOIDC(w http.ResponseWriter, r *http.Request, returnTo string) (string, error) {
	client, err := d.oidcClient(r)
	if err != nil {
		return "", err
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	setCookie(w, r, flowCookie+state, url.Values{"nonce": {nonce}, "verifier": {verifier}, "return": {returnTo}}.Encode(), longestFlow)
	return client.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), nil
}

// FinishOIDC takes the provider's answer and starts a session. The page to return
// to, which a failure may have too, comes from the browser and must be checked.
func (d *Door) FinishOIDC(w http.ResponseWriter, r *http.Request) (returnTo string, err error) {
	answer := r.URL.Query()
	cookie, err := r.Cookie(flowCookie + answer.Get("state"))
	if err != nil {
		return "", errFlowUnknown
	}
	setCookie(w, r, cookie.Name, "", 0)
	flow, err := url.ParseQuery(cookie.Value)
	if err != nil || flow.Get("nonce") == "" {
		return "", errFlowUnknown
	}
	returnTo = flow.Get("return")
	if answer.Has("error") {
		return returnTo, deny(WrongCredentials, "The provider refused the sign-in: %.100s. %.300s", answer.Get("error"), answer.Get("error_description"))
	}
	raw, err := d.redeem(r, answer.Get("code"), flow.Get("verifier"))
	if err != nil {
		return returnTo, err
	}
	verified, err := d.provider.check(r.Context(), raw, d.provider.config.ClientID)
	if err != nil {
		return returnTo, err
	}
	if subtle.ConstantTimeCompare([]byte(verified.nonce), []byte(flow.Get("nonce"))) != 1 {
		return returnTo, deny(WrongCredentials, "The provider's token belongs to another sign-in: its nonce differs.")
	}
	return returnTo, d.startSession(w, r, verified.caller)
}

// redeem trades a code for an ID token.
func (d *Door) redeem(r *http.Request, code, verifier string) (string, error) {
	client, err := d.oidcClient(r)
	if err != nil {
		return "", err
	}
	keys := d.provider.keys
	ctx, cancel := context.WithTimeout(oidc.ClientContext(r.Context(), keys.client), providerTimeout)
	defer cancel()
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	// The provider's own words are left out, since they may quote the client's secret.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return "", deny(WrongCredentials, "The provider refused the code (%.100s %.100s). Start again; if that fails, check oidc-client-id and oidc-client-secret.", refusal.Response.Status, refusal.ErrorCode)
	} else if err != nil {
		keys.log.Error("the OIDC provider does not redeem a code", "error", fmt.Sprintf("%.500s", err))
		return "", errProviderAway
	}
	raw, _ := tokens.Extra("id_token").(string)
	if raw == "" {
		return "", deny(WrongCredentials, "The provider gave no ID token.")
	}
	return raw, nil
}

var errProviderAway = deny(ProviderAway, "The OIDC provider does not answer. Try again.")

func (d *Door) oidcClient(r *http.Request) (*oauth2.Config, error) {
	if !d.OffersOIDC() {
		return nil, deny(WrongCredentials, "Signing in through OIDC is not set up (oidc-client-id).")
	}
	config, keys := d.provider.config, d.provider.keys
	if keys.endpoint.Load() == nil && keys.refresh(r.Context()) != nil {
		return nil, errProviderAway
	}
	client := &oauth2.Config{
		ClientID: config.ClientID, ClientSecret: config.ClientSecret, Endpoint: *keys.endpoint.Load(), RedirectURL: config.RedirectURL,
		Scopes: []string{oidc.ScopeOpenID},
	}
	for _, scope := range append([]string{"profile", "email"}, config.Scopes...) {
		if !slices.Contains(client.Scopes, scope) {
			client.Scopes = append(client.Scopes, scope)
		}
	}
	if client.ClientSecret == "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	if client.RedirectURL == "" {
		// The provider only takes addresses that it knows, so a false Host leads nowhere.
		own := url.URL{Scheme: "http", Host: r.Host, Path: CallbackPath}
		if UnderTLS(r) {
			own.Scheme = "https"
		}
		client.RedirectURL = own.String()
	}
	return client, nil
}

func (c OIDCConfig) validateClient() error {
	address, err := url.Parse(c.RedirectURL)
	switch {
	case c.ClientID == "" && (c.ClientSecret != "" || c.RedirectURL != "" || len(c.Scopes) > 0):
		return errors.New("oidc-client-secret, oidc-redirect-url and oidc-scope need oidc-client-id")
	case c.RedirectURL != "" && (err != nil || address.Host == "" || !isPrivateLine(address) || address.Path != CallbackPath):
		return errors.New("oidc-redirect-url must be https://HOST" + CallbackPath + "; http:// is for loopback only")
	}
	return nil
}
