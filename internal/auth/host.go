package auth

import (
	"net/netip"
	"net/url"
	"strings"
)

// requireLocalHost stops a web page that has pointed its own name at 127.0.0.1
// from using an open registry as its own origin.
func requireLocalHost(host string) error {
	name := (&url.URL{Host: host}).Hostname()
	if strings.EqualFold(name, "localhost") {
		return nil
	}
	if address, err := netip.ParseAddr(name); err == nil && address.IsLoopback() {
		return nil
	}
	return deny(Foreign, "An open registry answers only to localhost or a loopback address, not to %.100q. To serve other names, start it with STEMPEL_ADMIN_KEY or --anonymous ROLE.", host)
}
