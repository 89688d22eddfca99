// Package api has the JSON that the job server and its clients exchange.
//
// The OpenAPI document is made from these types: a field is required unless it
// is omitempty or omitzero, and its doc tag is its description.
package api

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// Prefix starts the path of every endpoint but /healthz and /metrics.
const Prefix = "/api/v1"

// IdempotencyKey is the header that makes it safe to repeat a request for a new job.
const IdempotencyKey = "Idempotency-Key"

// Error is the body of every answer that is not a success.
type Error struct {
	Status      int          `json:"status" doc:"The HTTP status."`
	Message     string       `json:"message"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty" doc:"With status 422, why the script does not compile."`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error that a client gets with an HTTP status.
func Errorf(status int, format string, args ...any) *Error {
	return &Error{Status: status, Message: fmt.Sprintf(format, args...)}
}

// Invalidf returns an error that blames what a request says.
func Invalidf(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, format, args...)
}

// Page is a part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page. The last page has none."`
}

// Role is what a token may do. Each role includes those before it.
type Role string

// The roles. Public is that of a request with no token.
const (
	Public    Role = ""
	Reader    Role = "reader"
	Submitter Role = "submitter"
	Admin     Role = "admin"
)

// Values lists the roles that a token can have.
func (Role) Values() []Role { return []Role{Reader, Submitter, Admin} }

// Includes reports whether r may do all that other may.
func (r Role) Includes(other Role) bool {
	return slices.Index(r.Values(), r) >= slices.Index(r.Values(), other)
}

// TokenRequest asks for a token.
type TokenRequest struct {
	Name    string    `json:"name" doc:"Who or what uses it. Tokens of one name own the same jobs and schedules."`
	Role    Role      `json:"role"`
	Expires time.Time `json:"expires,omitzero"`
}

// Token describes a token.
type Token struct {
	ID string `json:"id"`
	TokenRequest
	Created time.Time `json:"created"`
	Revoked time.Time `json:"revoked,omitzero"`
	Secret  string    `json:"secret,omitempty" doc:"The token itself. Only the answer that creates it has it."`
}

// SignIn trades a token for a browser's cookie.
type SignIn struct {
	Token string `json:"token"`
}

// Session says who the caller is, and what the server allows.
type Session struct {
	Name        string   `json:"name" doc:"The name of the caller's token."`
	Role        Role     `json:"role"`
	Version     string   `json:"version"`
	UserCode    bool     `json:"userCode" doc:"Whether scripts may use C#, Python and R code."`
	Concurrency int      `json:"concurrency" doc:"How many jobs this server runs at once."`
	Limits      Limits   `json:"limits" doc:"What a job gets by default, and the most that it may ask for."`
	Clusters    []string `json:"clusters,omitempty" doc:"The names of the Spark clusters that a job can run on."`
}

// Health is the answer of a server that can do its work.
type Health struct {
	Status string `json:"status"`
}
