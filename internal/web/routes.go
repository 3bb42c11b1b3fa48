package web

import "net/http"

// route is a page or a form's target.
type route struct {
	method string
	// path follows /ui/, and may hold one {subject}.
	path  string
	serve func(*call) error
	// isOpen lets in someone who has not signed in, to whom the registry shows nothing.
	isOpen bool
}

var routes = []route{
	get("", (*call).listSubjects),
	get("subjects/{subject}", (*call).showSchema),
	get("subjects/{subject}/history", (*call).showHistory),
	get("subjects/{subject}/references", (*call).showReferences),
	get("try", (*call).showTrial),
	post("try", (*call).submitTrial),
	get("subjects/{subject}/try", (*call).showTrial),
	post("subjects/{subject}/try", (*call).submitTrial),
	get("decode", (*call).decode),
	post("decode", (*call).decode),
	get("subjects/{subject}/manage", (*call).showManage),
	post("subjects/{subject}/manage", (*call).saveSubjectSetting),
	get("subjects/{subject}/delete", (*call).previewDeletion),
	post("subjects/{subject}/delete", (*call).confirmDeletion),
	post("subjects/{subject}/undelete", (*call).undelete),
	get("settings", (*call).showSettings),
	post("settings", (*call).saveContextSetting),
	get("audit", (*call).showAudit),
	get("keys", (*call).listKeys),
	post("keys", (*call).createKey),
	get("keys/revoke", (*call).confirmRevocation),
	post("keys/revoke", (*call).revokeKey),
	get("sign-in", (*call).showSignIn).open(),
	post("sign-in", (*call).signIn).open(),
	get("sign-in/oidc", (*call).startOIDC).open(),
	get("sign-in/callback", (*call).finishOIDC).open(),
	post("sign-out", (*call).signOut).open(),
}

func get(path string, serve func(*call) error) route {
	return route{method: http.MethodGet, path: path, serve: serve}
}

func post(path string, serve func(*call) error) route {
	return route{method: http.MethodPost, path: path, serve: serve}
}

func (r route) open() route {
	r.isOpen = true
	return r
}

// Routes lists each route as its method and path.
func Routes() []string {
	var listed []string
	for _, r := range routes {
		listed = append(listed, r.method+" "+root+r.path)
	}
	return listed
}
