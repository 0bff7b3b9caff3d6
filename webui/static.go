package webui

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"time"
)

// staticTypes are fixed here because Windows lets its registry call a script text/plain.
var staticTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// serveStatic has browsers check their copies by ETag, so that an upgrade shows at once.
func serveStatic(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		return errNoPage
	}
	w.Header().Set("Content-Type", staticTypes[path.Ext(name)])
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return nil
}
