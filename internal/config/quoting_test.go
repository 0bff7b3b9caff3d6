package config

import (
	"fmt"
	"strings"
	"testing"
)

var secretSettings = map[string]func(*Config) string{
	"password: %s\n":                 func(c *Config) string { return c.Password },
	"token: %s":                      func(c *Config) string { return c.Token },
	"nats:\n  password: %s\nhosts:":  func(c *Config) string { return c.NATS.Password },
	"nats:\r\n  token: %s\r\nlog:\n": func(c *Config) string { return c.NATS.Token },
}

func TestASecretIsReadAsTypedOrRefusedWithTheFix(t *testing.T) {
	const word = "hunter2hunter2hunter2"
	typed := []string{word + " #" + word, word + ": " + word}
	for _, sign := range "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~" {
		typed = append(typed, fmt.Sprintf("%c%s", sign, word), fmt.Sprintf("%c%[1]c%s", sign, word),
			fmt.Sprintf("%c%s %[2]s", sign, word), fmt.Sprintf("%s%c%[1]s", word, sign))
	}
	typed = append(typed, "! "+word, "!a!"+word, "&"+word+" # a comment")
	folder := t.TempDir()
	for layout, read := range secretSettings {
		for _, secret := range typed {
			content := fmt.Sprintf(layout, secret)
			if c, err := load(t, folder, content); err == nil && read(c) != secret {
				t.Errorf("%q was read as %q", content, read(c))
			} else if err != nil && (!strings.Contains(err.Error(), "quotes") || strings.Contains(err.Error(), word)) {
				t.Errorf("%q: the error lacks the fix or shows the secret: %v", content, err)
			}
			content = fmt.Sprintf(layout, "'"+strings.ReplaceAll(secret, "'", "''")+"'")
			if got := read(mustLoad(t, folder, content)); got != secret {
				t.Errorf("%q was read as %q", content, got)
			}
		}
	}
}

func TestMarkupThatIsMeantStillWorks(t *testing.T) {
	for content, want := range map[string]string{
		"password:":             "",
		"password: ''":          "",
		"password: # generated": "",
		"password: open sesame   # for the pages":              "open sesame",
		"password: open sesame ## for the pages":               "open sesame",
		"password: 'open sesame' #for the pages":               "open sesame",
		"password: open sesame\n#token: not-in-use":            "open sesame",
		"password: !!str 12345678":                             "12345678",
		"password: >-\n  !open sesame\n":                       "!open sesame",
		"nats: {password: &both open sesame}\npassword: *both": "open sesame",
	} {
		if got := mustLoad(t, t.TempDir(), content).Password; got != want {
			t.Errorf("%q was read as %q", content, got)
		}
	}
}

func TestOtherValuesThatYAMLWouldAlterAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"password: |\n  open sesame\n":              ":1: password: it holds a line break",
		`password: "open\tsesame"`:                  ":1: password: it holds a line break",
		"nats:\n  user: !admin":                     ":2: nats.user: YAML drops a word that starts with !",
		"folders:\n- path: /a\n  station: &More FM": ":3: folders[1].station: YAML drops a word that starts with &",
		"folders:\n- path: /a\n  exclude: [!old ]":  ":3: folders[1].exclude[1]: YAML drops",
		"folders:\n- !New tapes":                    ":2: folders[1]: YAML drops",
	} {
		if _, err := load(t, t.TempDir(), content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}
