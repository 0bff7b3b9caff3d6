package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/testkit"
)

// firefox is a headless Firefox, driven through Marionette: WebDriver's commands, as JSON on a socket.
type firefox struct {
	*testing.T
	conn    net.Conn
	answers *bufio.Reader
}

type object = map[string]any

// These are WebDriver's codes for the Enter key, and for the id in a reference to an element.
const (
	enterKey  = "\uE007"
	elementID = "element-6066-11e4-a52e-4f735466cecf"
)

func startFirefox(t *testing.T) *firefox {
	t.Helper()
	program, profile := testkit.Need(t, "firefox-esr"), t.TempDir()
	// Firefox calls its makers' services. This proxy gets all requests but those to loopback, and answers none.
	deadEnd := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deadEnd.Close)
	port := deadEnd.Listener.Addr().(*net.TCPAddr).Port
	var preferences []byte
	for name, value := range (object{
		"marionette.port": 0, "fission.autostart": false, "dom.ipc.processPrelaunch.enabled": false,
		// Without a sound device, Firefox refuses to play.
		"media.cubeb.force_mock_context": true,
		"network.dns.disabled":           true, "network.proxy.type": 1, "network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
		"network.proxy.http": "127.0.0.1", "network.proxy.http_port": port, "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": port,
	}) {
		preferences = fmt.Appendf(preferences, "user_pref(%q, %#v);\n", name, value)
	}
	testkit.Write(t, filepath.Join(profile, "user.js"), preferences)
	command := exec.CommandContext(t.Context(), program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	command.Env = append(os.Environ(), "HOME="+profile)
	// Wait then also waits for Firefox's other processes, which hold this output open and write to the profile.
	command.Stdout = io.Discard
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // The test's end kills it.

	f := &firefox{T: t}
	testkit.Eventually(t, "Firefox listens", func() bool {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if err == nil {
			f.conn, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		return err == nil
	})
	t.Cleanup(func() { f.conn.Close() })
	f.answers = bufio.NewReader(f.conn)
	f.receive(new(any)) // Its greeting.
	f.do("NewSession", object{"acceptInsecureCerts": true})
	return f
}

func (f *firefox) receive(message any) {
	f.Helper()
	var length int64
	_, err := fmt.Fscanf(f.answers, "%d:", &length)
	if err == nil {
		err = json.NewDecoder(io.LimitReader(f.answers, length)).Decode(message)
	}
	if err != nil {
		f.Fatal(err)
	}
}

func (f *firefox) try(command string, parameters object) (value any, err error) {
	f.Helper()
	request, _ := json.Marshal([]any{0, 1, "WebDriver:" + command, parameters}) // Plain values cannot fail.
	if _, err := fmt.Fprintf(f.conn, "%d:%s", len(request), request); err != nil {
		f.Fatal(err)
	}
	var failure *struct{ Message string }
	var result struct{ Value any }
	if f.receive(&[]any{nil, nil, &failure, &result}); failure != nil {
		return nil, fmt.Errorf("%s: %s", command, failure.Message)
	}
	return result.Value, nil
}

func (f *firefox) do(command string, parameters object) {
	f.Helper()
	if _, err := f.try(command, parameters); err != nil {
		f.Fatal(err)
	}
}

func (f *firefox) open(url string) {
	f.Helper()
	f.do("Navigate", object{"url": url})
}

// until waits for a loaded page on which an expression is true, and returns its value.
func (f *firefox) until(expression string, args ...any) (value any) {
	f.Helper()
	defer func() {
		if value == nil {
			text, err := f.try("ExecuteScript", object{"script": `return location.href + "\n" + document.body.innerText`})
			f.Logf("the page shows %.3000s (%v)", text, err)
		}
	}()
	testkit.Eventually(f, fmt.Sprint(expression, args), func() bool {
		// It fails while a page is being replaced.
		value, _ = f.try("ExecuteScript", object{
			"script": `return document.readyState === "complete" && !document.querySelector("[aria-busy]") && (` + expression + `) || null`,
			"args":   append([]any{}, args...),
		})
		return value != nil
	})
	return value
}

// see waits for a visible element that matches the selector and has the text, and returns WebDriver's reference to it.
func (f *firefox) see(selector, text string) object {
	f.Helper()
	return f.until(`[...document.querySelectorAll(arguments[0])].find((e) => e.checkVisibility() && e.innerText.includes(arguments[1]))`, selector, text).(object)
}

// click first scrolls the element clear of the header and the player.
func (f *firefox) click(selector, text string) {
	f.Helper()
	element := f.see(selector, text)
	f.do("ExecuteScript", object{"script": `arguments[0].scrollIntoView({block: "center", behavior: "instant"})`, "args": []any{element}})
	f.do("ElementClick", object{"id": element[elementID]})
}

func (f *firefox) typeInto(selector, keys string) {
	f.Helper()
	f.do("ElementSendKeys", object{"id": f.see(selector, "")[elementID], "text": keys})
}

func (f *firefox) logIn(url, password string) {
	f.Helper()
	f.open(url)
	f.typeInto("[type=password]", password+enterKey)
	f.see("header button", "Log out")
}
