package jobs

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/usql/usql/cmd/internal/api"
)

// keyLife is how long an idempotency key is remembered, at least.
const keyLife = 24 * time.Hour

// Request says who asks for a new job. If the same token sends a Key again,
// it gets the job of the first time.
type Request struct {
	Token api.Token
	Key   string
}

// once makes something in a transaction, unless the request has made it already, and returns its id.
func (s *Service) once(ctx context.Context, from Request, content any, create func(*queries) (string, error)) (id string, err error) {
	err = s.db.write(ctx, func(q *queries) (err error) {
		if id, err = from.result(q, content); id != "" || err != nil {
			return err
		}
		if id, err = create(q); err == nil && from.Key != "" {
			q.exec("INSERT INTO usql_requests VALUES ($1, $2, $3, $4, $5)", from.Token.ID, from.Key, digestOf(content), id, time.Now())
		}
		return err
	})
	return id, err
}

// replay returns the id of what a request has made already, or "".
func (s *Service) replay(ctx context.Context, from Request, content any) (id string, err error) {
	err = s.db.read(ctx, func(q *queries) (err error) {
		id, err = from.result(q, content)
		return err
	})
	return id, err
}

func (r Request) result(q *queries, content any) (id string, err error) {
	if err := validName("an idempotency key", r.Key, maxName); r.Key == "" || err != nil {
		return "", err
	}
	var first string
	if q.row("SELECT digest, result FROM usql_requests WHERE token = $1 AND name = $2", r.Token.ID, r.Key).scan(&first, &id) && first != digestOf(content) {
		return "", api.Errorf(http.StatusConflict, "this idempotency key was used for a different request; use a new key for each")
	}
	return id, nil
}

func digestOf(content any) string {
	text, _ := json.Marshal(content) // it was JSON when it came
	return digest(string(text))
}
