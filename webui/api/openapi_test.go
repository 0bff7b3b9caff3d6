package api

import (
	"flag"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v4"
)

var update = flag.Bool("update", false, "rewrite openapi.yaml")

const openAPIHead = `# Written by "go generate ./webui/api" from the routes and their types.
openapi: 3.0.3
info:
  title: indexd
  version: '1'
  description: Who speaks when in an archive. Times are in seconds. Results may gain fields.
security:
- token: []
`

func TestOpenAPIFileMatchesTheRoutes(t *testing.T) {
	body, err := yaml.Dump(describeRoutes(), yaml.WithLineWidth(-1), yaml.WithFlowSimpleCollections())
	if err != nil {
		t.Fatal(err)
	}
	want := openAPIHead + string(body)
	if *update {
		if err := os.WriteFile("openapi.yaml", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if strings.ReplaceAll(openAPI, "\r\n", "\n") != want {
		t.Error("openapi.yaml is out of date; run go generate ./webui/api")
	}
	document, err := openapi3.NewLoader().LoadFromData([]byte(want))
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

type object = map[string]any

// schemas are the named types met so far.
type schemas map[string]any

func describeRoutes() object {
	type playback struct {
		Airing int64 `json:"airing,omitempty" help:"Name the clip after this airing's file."`
		Cut
		Download bool `json:"download,omitempty" help:"Have a browser save it."`
	}
	takes := func(in reflect.Type) endpoint { return endpoint{in: in, out: reflect.TypeFor[none]()} }
	nothing, wav := takes(reflect.TypeFor[none]()), []string{"audio/wav"}
	// The pages serve the audio.
	below := append([]route{
		{"GET /recordings/{id}/audio", takes(reflect.TypeFor[playback]()), "Play a recording or a span of it, with range requests", wav},
		{"GET /samples/{id}/audio", nothing, "Play a sample", wav},
	}, routes...)
	beside := []route{
		{"GET /healthz", handle(inQuery, health), "Say whether the daemon works, with no login", nil},
		{"GET /metrics", nothing, "Give metrics to Prometheus", []string{textType}},
	}

	named, paths := schemas{}, map[string]object{}
	for base, list := range map[string][]route{prefix: below, "": beside} {
		for _, route := range list {
			method, path, _ := strings.Cut(route.pattern, " ")
			if paths[base+path] == nil {
				paths[base+path] = object{}
			}
			paths[base+path][strings.ToLower(method)] = named.operation(route)
		}
	}
	failure := object{"description": "A refusal or a failure.", "content": content(jsonType, named.inline(reflect.TypeFor[errorBody]()))}
	return object{"paths": paths, "components": object{
		"schemas":         named,
		"responses":       object{"Error": failure},
		"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
	}}
}

func content(mediaType string, schema object) object {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return object{mediaType: object{"schema": schema}}
}

func (s schemas) operation(r route) object {
	operation := object{"summary": r.summary, "responses": s.responses(r)}
	var parameters []object
	if strings.Contains(r.pattern, "{id}") {
		parameters = append(parameters, object{"name": "id", "in": "path", "required": true, "schema": s.of(reflect.TypeFor[int64]())})
	}
	switch in := r.endpoint.in; r.endpoint.encoding {
	case inQuery:
		for _, f := range fieldsOf(in) {
			parameter := object{"name": f.name, "in": "query", "description": f.help, "schema": s.of(f.kind)}
			if f.required {
				parameter["required"] = true
			}
			parameters = append(parameters, parameter)
		}
	case inJSON:
		if in != reflect.TypeFor[none]() {
			operation["requestBody"] = object{"content": content(jsonType, s.of(in))}
		}
	case inForm:
		form := s.inline(in)
		form["properties"].(object)[fileField] = object{"type": "array", "items": object{"type": "string", "format": "binary"}}
		form["required"] = []string{fileField}
		operation["requestBody"] = object{"required": true, "content": content("multipart/form-data", form)}
	}
	if parameters != nil {
		operation["parameters"] = parameters
	}
	return operation
}

func (s schemas) responses(r route) object {
	answers := object{}
	if out := r.endpoint.out; out.Kind() == reflect.Pointer {
		answers = content(jsonType, s.of(out.Elem()))
	} else if out != reflect.TypeFor[none]() {
		answers = content(jsonType, s.of(out))
	}
	for _, mediaType := range r.downloads {
		maps.Copy(answers, content(mediaType, object{"type": "string", "format": "binary"}))
	}
	responses := object{"default": object{"$ref": "#/components/responses/Error"}}
	if len(answers) == 0 {
		responses["204"] = object{"description": "Done."}
	} else {
		responses["200"] = object{"description": "The result.", "content": answers}
	}
	if answers["audio/wav"] != nil {
		responses["206"] = object{"description": "The range asked for.", "content": answers}
	}
	return responses
}

var plainSchemas = map[reflect.Type]object{
	reflect.TypeFor[string]():    {"type": "string"},
	reflect.TypeFor[bool]():      {"type": "boolean"},
	reflect.TypeFor[int]():       {"type": "integer"},
	reflect.TypeFor[int64]():     {"type": "integer", "format": "int64"},
	reflect.TypeFor[float64]():   {"type": "number"},
	reflect.TypeFor[[]byte]():    {"type": "string", "format": "byte"},
	reflect.TypeFor[time.Time](): {"type": "string", "format": "date-time"},
}

func (s schemas) of(t reflect.Type) object {
	if plain, ok := plainSchemas[t]; ok {
		return maps.Clone(plain)
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		return object{"type": "array", "items": s.of(t.Elem())}
	case reflect.Pointer:
		schema := s.of(t.Elem())
		if schema["$ref"] != nil {
			schema = object{"allOf": []object{schema}}
		}
		schema["nullable"] = true
		return schema
	}
	name := string(unicode.ToUpper(rune(t.Name()[0]))) + t.Name()[1:]
	schema := s.inline(t)
	if other, taken := s[name]; taken && !reflect.DeepEqual(other, schema) {
		panic("two types are called " + name)
	}
	s[name] = schema
	return object{"$ref": "#/components/schemas/" + name}
}

func (s schemas) inline(t reflect.Type) object {
	properties := object{}
	schema := object{"type": "object", "properties": properties}
	var required []string
	for _, f := range fieldsOf(t) {
		property := s.of(f.kind)
		if f.help != "" {
			property["description"] = f.help
		}
		properties[f.name] = property
		if f.required {
			required = append(required, f.name)
		}
	}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

type field struct {
	name, help string
	kind       reflect.Type
	required   bool
}

func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields = append(fields, field{name, f.Tag.Get("help"), f.Type, options == ""})
		}
	}
	return fields
}
