package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"net/http"
	"path"
	"sync"
	"time"
)

//go:embed static
var staticFiles embed.FS

// styleSheet is served with all the other sheets after it, so that a page costs one request for them.
const styleSheet = "stempel.css"

type asset struct {
	content []byte
	digest  string
}

var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

var assets = sync.OnceValue(func() map[string]asset {
	// Reading what is embedded cannot fail.
	entries, _ := staticFiles.ReadDir("static")
	contents := map[string][]byte{}
	var pageStyles []byte
	for _, entry := range entries {
		name := entry.Name()
		content, _ := staticFiles.ReadFile("static/" + name)
		if path.Ext(name) == ".css" && name != styleSheet {
			pageStyles = append(pageStyles, content...)
		} else {
			contents[name] = content
		}
	}
	contents[styleSheet] = append(contents[styleSheet], pageStyles...)
	made := map[string]asset{}
	for name, content := range contents {
		sum := sha256.Sum256(content)
		made[name] = asset{content, hex.EncodeToString(sum[:8])}
	}
	return made
})

// staticURL changes with the file's content, so a browser may keep the file for good.
func staticURL(name string) string {
	return string(pageURL("static/"+name, "v", assets()[name].digest))
}

// serveStatic needs no caller: the sign-in page has styles too.
func (c *call) serveStatic(name string) error {
	file, ok := assets()[name]
	if !ok {
		return errNoPage
	}
	c.Routed(root + "static/{file}")
	header := c.Writer.Header()
	header.Set("Content-Type", assetTypes[path.Ext(name)])
	header.Set("ETag", `"`+file.digest+`"`)
	// During an upgrade, a node may be asked for another node's file.
	if c.query("v") == file.digest {
		header.Set("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		header.Set("Cache-Control", "no-cache")
	}
	http.ServeContent(c.Writer, c.Request, name, time.Time{}, bytes.NewReader(file.content))
	return nil
}
