package config

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// decoder fills a Config from a YAML tree. The library could, but its errors name Go types
// rather than settings, and it forgets the lines that later checks need.
type decoder struct {
	// lines holds the line of each setting that the file gives, such as "folders[1].station".
	lines map[string]int
	// aliased holds the nodes that an alias refers to.
	aliased []*yaml.Node
}

// settingError is an error in one setting.
type settingError struct {
	setting string
	err     error
}

func (e *settingError) Error() string { return e.setting + ": " + e.err.Error() }

func badSetting(setting, format string, args ...any) error {
	return &settingError{setting, fmt.Errorf(format, args...)}
}

func (d *decoder) decode(node *yaml.Node, target reflect.Value, setting string) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if err := d.checkStart(node); err != nil {
		return &settingError{setting, err}
	}
	_, isText := target.Addr().Interface().(encoding.TextUnmarshaler)
	switch {
	case node.ShortTag() == "!!null":
		return nil
	case target.Kind() == reflect.Slice:
		return d.decodeList(node, target, setting)
	case target.Type() == reflect.TypeFor[Folder]() && node.Kind == yaml.ScalarNode:
		return decodeValue(node, target.FieldByName("Path"), setting)
	case target.Kind() == reflect.Struct && !isText:
		return d.decodeSection(node, target, setting)
	}
	return decodeValue(node, target, setting)
}

func (d *decoder) decodeList(node *yaml.Node, target reflect.Value, setting string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		name := itemName(setting, i)
		d.lines[name] = item.Line
		if err := d.decode(item, target.Index(i), name); err != nil {
			return err
		}
	}
	return nil
}

// itemName counts from one, as a person reading the file would.
func itemName(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index+1) }

func (d *decoder) decodeSection(node *yaml.Node, target reflect.Value, section string) error {
	var keys []string
	for field := range target.Type().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		keys = append(keys, key)
	}
	if node.Kind != yaml.MappingNode {
		return badSetting(section, "expected lines of the form \"name: value\", where name is one of %s", strings.Join(keys, ", "))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		setting := strings.TrimPrefix(section+"."+key.Value, ".")
		earlier, repeated := d.lines[setting]
		d.lines[setting] = key.Line
		field := slices.Index(keys, key.Value)
		switch {
		case repeated:
			return badSetting(setting, "already set on line %d", earlier)
		case field < 0:
			return badSetting(setting, "no such setting; here there are %s", strings.Join(keys, ", "))
		case key.Value == "password" || key.Value == "token":
			if err := checkSecret(key, value); err != nil {
				return &settingError{setting, err}
			}
		}
		if err := d.decode(value, target.Field(field), setting); err != nil {
			return err
		}
	}
	return nil
}

func decodeValue(node *yaml.Node, target reflect.Value, setting string) error {
	if node.Kind != yaml.ScalarNode {
		return badSetting(setting, "expected one value; put it in quotes if it has brackets, braces or a colon")
	}
	var err error
	switch value := target.Addr().Interface().(type) {
	case *string:
		*value = node.Value
	case encoding.TextUnmarshaler:
		err = value.UnmarshalText([]byte(node.Value))
	case *time.Duration:
		if *value, err = time.ParseDuration(node.Value); err != nil {
			err = errors.New("not a length of time such as 30s, 15m or 2h")
		}
	case *bool:
		if yaml.Load([]byte(strings.ToLower(node.Value)), value) != nil {
			err = errors.New("neither true nor false")
		}
	case *int:
		if *value, err = strconv.Atoi(node.Value); err != nil || *value < 0 {
			err = errors.New("not a whole number of 0 or more")
		}
	}
	if err != nil {
		return badSetting(setting, "%q: %w", node.Value, err)
	}
	return nil
}

const syntaxHint = "on this line or the one before, look for a tab, a no-break space, or a value with a sign such as % * @ or : that lacks single quotes"

// locate adds the file name and the line number to an error.
func (d *decoder) locate(file string, err error) error {
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		message := syntax.Message
		if strings.HasPrefix(message, "unknown anchor") {
			// The library's message repeats the value, which may be a password.
			message = "a value starts with *"
		}
		return fmt.Errorf("%s:%d: not valid YAML: %s\n%s", file, max(1, syntax.Mark.Line), message, syntaxHint)
	}
	invalid, ok := errors.AsType[*settingError](err)
	if !ok {
		return fmt.Errorf("%s: %w", file, err)
	}
	if invalid.setting == "" {
		return fmt.Errorf("%s:1: %w", file, invalid.err)
	}
	// For a missing setting, report the line of its section.
	setting := invalid.setting
	for d.lines[setting] == 0 && strings.Contains(setting, ".") {
		setting = setting[:strings.LastIndex(setting, ".")]
	}
	return fmt.Errorf("%s:%d: %w", file, max(1, d.lines[setting]), err)
}
