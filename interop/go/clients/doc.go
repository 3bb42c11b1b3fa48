// Package clients tests the server with the calls of other people's Go clients.
package clients
