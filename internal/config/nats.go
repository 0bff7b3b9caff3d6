package config

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// NATS holds the connection between the daemon and its workers. With no URL, the daemon does the analysis itself.
type NATS struct {
	URL         string        `yaml:"url"`
	Queue       string        `yaml:"queue"`
	Timeout     time.Duration `yaml:"timeout"`
	User        string        `yaml:"user,omitempty"`
	Password    string        `yaml:"password,omitempty"`
	Token       string        `yaml:"token,omitempty"`
	Credentials string        `yaml:"credentials,omitempty"`
	CA          string        `yaml:"tls_ca,omitempty"`
	Certificate string        `yaml:"tls_certificate,omitempty"`
	Key         string        `yaml:"tls_key,omitempty"`
}

var (
	defaultNATS = NATS{Queue: "indexd", Timeout: 15 * time.Second}
	queueName   = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	// errNATSURL does not quote the URL, because any part of a malformed one may be the password.
	errNATSURL = errors.New("not a URL such as nats://host:4222, or several with commas; in a password, write , / ? # % as %2C %2F %3F %23 %25")
)

// Servers lists the URLs without their credentials, so they may be shown.
func (n NATS) Servers() (string, error) {
	var servers []string
	for text := range strings.SplitSeq(n.URL, ",") {
		server, err := url.Parse(strings.TrimSpace(text))
		if err != nil || !slices.Contains([]string{"nats", "tls", "ws", "wss"}, server.Scheme) || server.Hostname() == "" ||
			len(server.Path) > 1 || server.RawQuery != "" || server.Fragment != "" {
			return "", errNATSURL
		}
		servers = append(servers, server.Scheme+"://"+server.Host)
	}
	return strings.Join(servers, ","), nil
}

// Check names the setting that is wrong.
func (n NATS) Check() error {
	if _, err := n.Servers(); err != nil && n.URL != "" {
		return &settingError{"nats.url", err}
	}
	switch {
	case !queueName.MatchString(n.Queue):
		return badSetting("nats.queue", "%q is not a name of up to 64 letters, digits, - and _", n.Queue)
	case n.Timeout < time.Second || n.Timeout > 5*time.Minute:
		return badSetting("nats.timeout", "%s is not between 1s and 5m", n.Timeout)
	case (n.Certificate == "") != (n.Key == ""):
		return badSetting("nats.tls_key", "tls_certificate and tls_key go together")
	}
	return nil
}

func (n *NATS) resolve(folder string) {
	for _, path := range []*string{&n.Credentials, &n.CA, &n.Certificate, &n.Key} {
		*path = resolve(*path, folder)
	}
}

func (n NATS) withoutSecrets() NATS {
	n.URL, _ = n.Servers() // An empty URL stays empty.
	n.Password, n.Token = "", ""
	return n
}
