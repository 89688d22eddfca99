package server

import (
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

// object is a JSON object of the OpenAPI document.
type object = map[string]any

// openAPI describes routes, from the same values that serve them.
func openAPI(routes []route) object {
	types, paths := schemas{}, map[string]object{}
	wildcard := regexp.MustCompile(`\{(\w+)(\.\.\.)?\}`)
	for _, route := range routes {
		if route.id == "" {
			continue
		}
		var inPath []parameter
		for _, match := range wildcard.FindAllStringSubmatch(route.path, -1) {
			inPath = append(inPath, parameter{name: match[1]})
		}
		path := wildcard.ReplaceAllString(route.path, "{$1}")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(route.method)] = types.operation(&route, inPath)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "usql job server", "version": "1"},
		"paths":    paths,
		"security": []object{{"token": []string{}}},
		"components": object{
			"schemas":         types,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
		},
	}
}

// schemas are the document's named types.
type schemas map[string]object

func (s schemas) operation(route *route, inPath []parameter) object {
	operation := object{"operationId": route.id, "summary": route.summary, "responses": object{
		strconv.Itoa(route.success()): s.body(route.response, object{"description": http.StatusText(route.success())}),
		"default":                     s.body(api.Error{}, object{"description": "A failure."}),
	}}
	if route.role == api.Public {
		operation["security"] = []object{}
	} else {
		operation["x-role"] = route.role
	}
	if route.request != nil {
		operation["requestBody"] = s.body(route.request, object{})
	}
	var parameters []object
	add := func(in string, list []parameter) {
		for _, p := range list {
			parameters = append(parameters, described(p.doc, object{"name": p.name, "in": in, "required": in == "path", "schema": object{"type": "string"}}))
		}
	}
	add("path", inPath)
	add("query", route.query)
	add("header", route.headers)
	if parameters != nil {
		operation["parameters"] = parameters
	}
	return operation
}

// body adds the content of a request or a response to it.
func (s schemas) body(example any, to object) object {
	if kind, ok := example.(media); ok {
		to["content"] = object{string(kind): object{}}
	} else if example != nil {
		to["content"] = object{"application/json": object{"schema": s.of(reflect.TypeOf(example))}}
	}
	return to
}

func described(doc string, o object) object {
	if doc != "" {
		o["description"] = doc
	}
	return o
}

// of returns the JSON Schema of what encoding/json makes of a type.
func (s schemas) of(t reflect.Type) object {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t.Kind() == reflect.Struct:
		return s.named(t)
	case t.Kind() == reflect.Pointer:
		return s.of(t.Elem())
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return object{"type": "array", "items": s.item(t.Elem())}
	case t.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": s.item(t.Elem())}
	case t.Kind() == reflect.String:
		if values := zero.MethodByName("Values"); values.IsValid() {
			return object{"type": "string", "enum": values.Call(nil)[0].Interface()}
		}
		return object{"type": "string"}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case zero.CanInt(), zero.CanUint():
		return object{"type": "integer"}
	case zero.CanFloat():
		return object{"type": "number"}
	}
	return object{}
}

// item is of for an element, where a nil pointer cannot be left out.
func (s schemas) item(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		return object{"anyOf": []object{s.of(t), {"type": "null"}}}
	}
	return s.of(t)
}

func (s schemas) named(t reflect.Type) object {
	name := t.Name()
	if generic, argument, ok := strings.Cut(name, "["); ok { // Page[api.Job] is JobPage
		name = strings.TrimSuffix(argument[strings.LastIndex(argument, ".")+1:], "]") + generic
	}
	name = strings.ToUpper(name[:1]) + name[1:]
	if s[name] == nil {
		s[name] = object{} // for a type that holds itself
		maps.Copy(s[name], s.fields(t))
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (s schemas) fields(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		properties[name] = described(field.Tag.Get("doc"), s.of(field.Type))
		_, behindPointer := reflect.Zero(t).FieldByIndexErr(field.Index)
		if !strings.Contains(options, "omit") && behindPointer == nil {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}
