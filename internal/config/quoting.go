package config

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// YAML reads some text without quotes as markup, and drops it with no error. The checks here refuse such a value.
// Their errors never show the value, since it may be a secret.

const quoteIt = "put the whole value in single quotes, as in '!example'"

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool"}

// noteAliases records the nodes that an alias refers to.
func (d *decoder) noteAliases(nodes ...*yaml.Node) {
	for _, node := range nodes {
		if node.Kind == yaml.AliasNode {
			d.aliased = append(d.aliased, node.Alias)
		}
		d.noteAliases(node.Content...)
	}
}

// checkStart refuses a value whose first word YAML took for a tag or an anchor. One that has a use is allowed.
func (d *decoder) checkStart(value *yaml.Node) error {
	tagged := value.Tag == "!" || value.Style&yaml.TaggedStyle != 0
	switch {
	case value.Kind != yaml.ScalarNode:
		return nil
	case tagged && (value.Value == "" || !slices.Contains(standardTags, value.Tag)):
		return errors.New("YAML drops a word that starts with !; " + quoteIt)
	case value.Anchor != "" && !slices.Contains(d.aliased, value):
		return errors.New("YAML drops a word that starts with &; " + quoteIt)
	}
	return nil
}

// checkSecret is stricter than the checks of other settings, because nobody sees that a secret has lost a part.
func checkSecret(key, value *yaml.Node) error {
	quoted := value.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	// The library gives the comment to the key if the value is empty. People put a space after the # of a real one.
	afterSign := strings.TrimLeft(key.LineComment+value.LineComment, "#")
	switch {
	case value.Kind != yaml.ScalarNode:
		return nil
	case !quoted && strings.IndexFunc(afterSign, unicode.IsSpace) != 0 && afterSign != "":
		return errors.New("YAML drops the text from # on; " + quoteIt + ", or put a space after the # if it starts a comment")
	case strings.ContainsFunc(value.Value, unicode.IsControl):
		return errors.New(`it holds a line break or another character that cannot be typed, as after | or \; ` + quoteIt)
	}
	return nil
}
