package auth

import (
	"net/netip"
	"net/url"
	"strings"
)

// requireLocalHost stops a web page that has pointed its own name at 127.0.0.1
// from using an open registry as its own origin.
func (d *Door) requireLocalHost(host string) error {
	if last := d.localHost.Load(); last != nil && *last == host {
		return nil
	}
	if !isLocal(host) {
		return deny(Foreign, "An open registry answers only to localhost or a loopback address, not to %.100q. To serve other names, start it with STEMPEL_ADMIN_KEY or --anonymous ROLE.", host)
	}
	d.localHost.Store(new(host))
	return nil
}

func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return address.IsLoopback() || strings.EqualFold(name, "localhost")
}
