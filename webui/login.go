package webui

import "net/http"

type loginPage struct {
	Next    string
	Problem string
}

var (
	loginView = newView[loginPage]("login.html", "")

	// loginProblems are keyed by the code with which api.Guard redirects to the login page.
	loginProblems = map[string]string{
		"wrong": "That is not the password.",
		"wait":  "Too many wrong passwords. Wait a minute, then try again.",
		"link":  "That link has been used already, or indexd has restarted since. Log in with the password.",
	}
)

func showLogin(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	return loginView.render(w, r, "Log in", loginPage{query.Get("next"), loginProblems[query.Get("problem")]})
}
