//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

// document is what the test reads of the OpenAPI document.
type document struct {
	Paths      map[string]map[string]*operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	OperationID string
	Role        api.Role `json:"x-role"`
	Parameters  []struct{ Name, In string }
	RequestBody content
	Responses   map[string]content

	method, path string
	called       bool
}

type content struct {
	Content map[string]struct{ Schema *schema }
}

type schema struct {
	Ref                         string `json:"$ref"`
	Type, Format                string
	Enum                        []any
	Required                    []string
	Properties                  map[string]*schema
	Items, AdditionalProperties *schema
	AnyOf                       []*schema
}

// mismatch says how a value differs from a schema, which must name all its properties.
func (d *document) mismatch(s *schema, value any, at string) (why string) {
	switch {
	case s == nil:
		return at + " is not in the document; "
	case s.Ref != "":
		return d.mismatch(d.Components.Schemas[strings.TrimPrefix(s.Ref, "#/components/schemas/")], value, at)
	case s.AnyOf != nil && !slices.ContainsFunc(s.AnyOf, func(one *schema) bool { return d.mismatch(one, value, at) == "" }),
		s.Enum != nil && !slices.Contains(s.Enum, value), s.Type != "" && !hasType(value, s):
		return fmt.Sprintf("%s is %v; ", at, value)
	case s.Type == "array":
		for _, item := range value.([]any) {
			why += d.mismatch(s.Items, item, at+"[]")
		}
	case s.Type == "object":
		for _, name := range s.Required {
			if _, found := value.(map[string]any)[name]; !found {
				why += at + " lacks " + name + "; "
			}
		}
		for name, member := range value.(map[string]any) {
			of := s.AdditionalProperties
			if of == nil {
				of = s.Properties[name]
			}
			why += d.mismatch(of, member, at+"."+name)
		}
	}
	return why
}

func hasType(value any, s *schema) bool {
	switch value := value.(type) {
	case string:
		_, err := time.Parse(time.RFC3339, value)
		return s.Type == "string" && (s.Format != "date-time" || err == nil)
	case float64:
		return s.Type == "number" || s.Type == "integer" && value == math.Trunc(value)
	case bool:
		return s.Type == "boolean"
	case []any:
		return s.Type == "array"
	case map[string]any:
		return s.Type == "object"
	}
	return s.Type == "null"
}

// explorer calls a server as a client would that knew only the document.
type explorer struct {
	*server
	document
	operations map[string]*operation
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// call calls an operation, with arguments that are a path's values and then a
// query, and holds the request and the answer to the document.
func (e *explorer) call(id string, success bool, body string, arguments ...string) map[string]any {
	e.t.Helper()
	op := e.operations[id]
	path := wildcard.ReplaceAllStringFunc(op.path, func(string) (value string) { value, arguments = arguments[0], arguments[1:]; return })
	for _, argument := range arguments {
		if name, _, _ := strings.Cut(argument, "="); !slices.Contains(op.Parameters, struct{ Name, In string }{name, "query"}) {
			e.t.Errorf("%s has no parameter %s", id, name)
		}
	}
	if described, isJSON := op.RequestBody.Content["application/json"]; isJSON {
		e.conforms(id+"'s request", described.Schema, body)
	}
	response, text := e.request(op.method, strings.TrimSuffix(path+"?"+strings.Join(arguments, "&"), "?"), body)
	expected, documented := op.Responses[strconv.Itoa(response.StatusCode)]
	if op.called = op.called || documented; documented != success {
		e.t.Fatalf("%s answered %d: %s", id, response.StatusCode, text)
	} else if !success {
		expected = op.Responses["default"]
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if _, anyImage := expected.Content["image/*"]; anyImage && strings.HasPrefix(kind, "image/") {
		kind = "image/*"
	}
	described, found := expected.Content[kind]
	if found == (expected.Content == nil) {
		e.t.Errorf("%s answered with %q", id, kind)
	}
	if described.Schema == nil {
		return map[string]any{"text": text}
	}
	e.conforms(id, described.Schema, text)
	return parse[map[string]any](text)
}

func (e *explorer) conforms(what string, s *schema, text string) {
	e.t.Helper()
	if why := e.mismatch(s, parse[any](text), what); why != "" {
		e.t.Error(why)
	}
}

func TestTheOpenAPIDocumentIsTrue(t *testing.T) {
	t.Parallel()
	e := &explorer{server: newSite(t).startServer(), operations: map[string]*operation{}}
	_, text := e.request("GET", "/api/v1/openapi.json", "")
	e.document = parse[document](text)
	for path, methods := range e.Paths {
		for method, op := range methods {
			if op.method, op.path = strings.ToUpper(method), path; e.operations[op.OperationID] != nil {
				t.Errorf("two operations are called %s", op.OperationID)
			}
			e.operations[op.OperationID] = op
		}
	}
	e.exploreRoles()
	e.exploreJobs()
	e.exploreStreams()
	e.exploreSchedules()
	e.exploreService()
	e.exploreData()
	for id, op := range e.operations {
		if !op.called {
			t.Errorf("no call of %s has succeeded", id)
		}
	}
}

// exploreRoles checks that each operation refuses just the callers that are below its role.
func (e *explorer) exploreRoles() {
	secrets := map[api.Role]string{api.Public: ""}
	for _, role := range api.Admin.Values() {
		secrets[role] = e.call("createToken", true, fmt.Sprintf(`{"name": "a", "role": %q, "expires": "2999-01-01T00:00:00Z"}`, role))["secret"].(string)
	}
	var public []string
	for id, op := range e.operations {
		if op.Role == api.Public {
			public = append(public, id)
			continue
		}
		if op.method != http.MethodGet && op.Role == api.Reader {
			e.t.Errorf("a reader may call %s", id)
		}
		for role, secret := range secrets {
			response, _ := e.request(op.method, wildcard.ReplaceAllString(op.path, "none"), "", "Authorization", "Bearer "+secret)
			if refused := response.StatusCode == 401 || response.StatusCode == 403; refused == role.Includes(op.Role) {
				e.t.Errorf("%s answers the role %q with %d", id, role, response.StatusCode)
			}
		}
	}
	if slices.Sort(public); !slices.Equal(public, []string{"followLink", "getHealth", "getOpenAPI", "signIn", "signOut"}) {
		e.t.Errorf("%q need no token", public)
	}
}

func (e *explorer) exploreJobs() {
	submission := string(must(json.Marshal(api.Submission{Script: sums, Parameters: map[string]string{"out": "a"}, Priority: api.High, Limits: api.Limits{Threads: 1}})))
	e.call("checkScript", true, submission)
	e.call("checkScript", true, `{"script": "wrong"}`)
	e.call("submitJob", false, `{"script": "wrong"}`)
	id := e.call("submitJob", true, submission)["id"].(string)
	for event := range strings.SplitSeq(e.call("watchJob", true, "", id)["text"].(string), "\n\n") {
		if _, data, _ := strings.Cut(event, "data: "); strings.HasPrefix(event, "event: job") {
			e.conforms("a job event", e.Components.Schemas["JobDetail"], data)
		} else if strings.HasPrefix(event, "event: log") {
			e.conforms("a log event", e.Components.Schemas["LogLine"], data)
		}
	}
	for _, operation := range []string{"getJob", "getJobScript", "getJobLog", "rerunJob", "cancelJob"} {
		e.call(operation, true, "", id)
		e.call(operation, false, "", "none")
	}
	next := e.call("listJobs", true, "", "limit=1", "state=queued,running,succeeded", "submitter=admin", "since=2020-01-01T00:00:00Z")["next"].(string)
	if rest := e.call("listJobs", true, "", "cursor="+next)["items"].([]any); len(rest) != 1 {
		e.t.Errorf("the second page is %v", rest)
	}
	e.call("listJobs", true, "", "name=none")
	e.call("watchJobs", true, "")
}

func (e *explorer) exploreStreams() {
	writeFile(e.root, "in-1.csv", "2024-03-01 10:01,a,1\n")
	submission := string(must(json.Marshal(api.Submission{Script: windowsOfClicks, Stream: &api.StreamOptions{Checkpoint: "a", WatermarkColumn: "t", IntervalSeconds: 0.1}})))
	id := e.call("submitJob", true, submission)["id"].(string)
	e.call("submitJob", false, submission)
	e.until("it has a batch", func() bool { return e.call("getJob", true, "", id)["stream"].(map[string]any)["lastBatch"] != nil })
	e.call("listJobs", true, "", "kind=stream")
	e.call("cancelJob", true, "", id)
}

func (e *explorer) exploreSchedules() {
	schedule := string(must(json.Marshal(api.ScheduleRequest{Name: "a", Cron: "@yearly", Job: api.Submission{Script: sums}})))
	e.call("listSchedules", true, "")
	e.call("createSchedule", true, schedule)
	e.call("putSchedule", true, schedule, "a")
	e.call("putSchedule", false, schedule, "b")
	e.call("getRun", true, "", "a", e.call("runSchedule", true, "{}", "a")["id"].(string))
	e.call("listSchedules", true, "")
	for _, operation := range []string{"pauseSchedule", "resumeSchedule", "getSchedule", "listRuns", "deleteSchedule"} {
		e.call(operation, true, "", "a")
		e.call(operation, false, "", "none")
	}
	e.call("getCronTimes", true, "", "cron=@daily", "timeZone=Asia/Tokyo")
}

func (e *explorer) exploreService() {
	for _, operation := range []string{"getOpenAPI", "getHealth", "getSession", "signOut"} {
		e.call(operation, true, "")
	}
	e.call("signIn", true, `{"token": "`+adminToken+`"}`)
	e.call("revokeToken", true, "", e.call("listTokens", true, "")["items"].([]any)[1].(map[string]any)["id"].(string))
	e.call("listTokens", true, "")
	metrics := e.call("getMetrics", true, "")["text"].(string)
	for _, line := range []string{`usql_jobs{state="queued"} `, `usql_job_wait_seconds_count `, `usql_http_request_seconds_count{route="POST /api/v1/jobs",status="201"} 2`} {
		if !strings.Contains(metrics, "\n"+line) {
			e.t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestTheEventsOfAllJobs(t *testing.T) {
	t.Parallel()
	s := newSite(t).startServer()
	s.await(s.submit(api.Submission{Script: sums})) // which is before the stream, and so not in it
	request := must(http.NewRequestWithContext(t.Context(), "GET", s.url+"/api/v1/events", nil))
	request.Header.Set("Authorization", "Bearer "+adminToken)
	response := must((&http.Client{Timeout: 4 * time.Minute}).Do(request))
	defer response.Body.Close()
	id, lines := s.submit(api.Submission{Script: sums}), bufio.NewReader(response.Body)
	for job := (api.Job{}); job.State != api.Succeeded; {
		if data, found := strings.CutPrefix(must(lines.ReadString('\n')), "data: "); found {
			if job = parse[api.Job](data); job.ID != id {
				t.Fatalf("got %+v", job)
			}
		}
	}
}
