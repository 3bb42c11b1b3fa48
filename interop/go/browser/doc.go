// Package browser tests the web pages in Chromium, against the built binary.
// If INTEROP_SCREENSHOTS names a folder, a picture of each page goes there.
package browser
