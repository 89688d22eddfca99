package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/lang/diag"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 7 * 24 * time.Hour

const (
	tokenColumns = "id, name, role, created, expires, revoked"
	// live is true of a token that works at the time $1.
	live = "revoked = 0 AND (expires = 0 OR expires > $1)"
)

func tokenFields(t *api.Token) []any {
	return []any{&t.ID, &t.Name, &t.Role, &t.Created, &t.Expires, &t.Revoked}
}

// digest is what is stored of a secret. Ours are random, so a slow hash would add nothing.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// mayControl refuses a token that is neither an admin's nor named as the owner of a job or a schedule.
// It goes by name, so that the successor of a token takes over.
func mayControl(by api.Token, owner, what string) error {
	if by.Name == owner || by.Role.Includes(api.Admin) {
		return nil
	}
	return api.Errorf(http.StatusForbidden, "%s belongs to %s; use a token of that name, or an admin's", what, diag.Quote(owner))
}

// Bootstrap makes sure that somebody can sign in. A given secret that is new
// becomes an admin token, in place of the one that was given before. With none
// given and no admin token that works, it makes one and returns its secret.
func (s *Service) Bootstrap(ctx context.Context, given string) (generated string, err error) {
	admin := api.TokenRequest{Name: "admin", Role: api.Admin}
	err = s.db.write(ctx, func(q *queries) error {
		if given != "" && q.count("FROM usql_tokens WHERE hash = $1", digest(given)) == 0 {
			q.exec("UPDATE usql_tokens SET revoked = $1 WHERE from_environment = 1 AND revoked = 0", time.Now())
			addToken(q, admin, given)
		}
		if given != "" && q.count("FROM usql_tokens WHERE "+live+" AND hash = $2", time.Now(), digest(given)) == 0 {
			s.Log.Warn("the token in USQL_TOKEN has been revoked or replaced, and does not work again; choose a new one")
		}
		if q.count("FROM usql_tokens WHERE role = 'admin' AND "+live, time.Now()) == 0 {
			generated = addToken(q, admin, "").Secret
		}
		return nil
	})
	return generated, err
}

func addToken(q *queries, request api.TokenRequest, given string) api.Token {
	token := api.Token{ID: newID(), TokenRequest: request, Created: time.Now().UTC(), Secret: cmp.Or(given, "usql_"+rand.Text())}
	q.exec("INSERT INTO usql_tokens (id, hash, name, role, from_environment, created, expires) VALUES ($1, $2, $3, $4, $5, $6, $7)",
		token.ID, digest(token.Secret), token.Name, token.Role, given != "", token.Created, token.Expires)
	return token
}

// CreateToken makes a token. Only its result has the secret.
func (s *Service) CreateToken(ctx context.Context, request api.TokenRequest) (token api.Token, err error) {
	switch {
	case request.Name == "" || request.Role == "":
		return token, api.Invalidf("a token needs a name and a role")
	case !request.Expires.IsZero() && request.Expires.Before(time.Now()):
		return token, api.Invalidf("the token would have expired already")
	}
	if err := cmp.Or(validName("a token's name", request.Name, maxName), oneOf("role", request.Role)); err != nil {
		return token, err
	}
	err = s.db.write(ctx, func(q *queries) error { token = addToken(q, request, ""); return nil })
	return token, err
}

// Tokens lists the tokens, the oldest first.
func (s *Service) Tokens(ctx context.Context, paging Paging) (list api.Page[api.Token], err error) {
	err = s.db.read(ctx, func(q *queries) error {
		tokens := all(q, tokenFields, "SELECT "+tokenColumns+" FROM usql_tokens WHERE id > $1 ORDER BY id LIMIT $2", paging.Cursor, paging.Limit+1)
		list = page(tokens, paging, func(token api.Token) string { return token.ID })
		return nil
	})
	return list, err
}

// RevokeToken ends a token and its sessions for good.
func (s *Service) RevokeToken(ctx context.Context, id string) error {
	return s.db.write(ctx, func(q *queries) error {
		if q.count("FROM usql_tokens WHERE id = $1", id) == 0 {
			return api.Errorf(http.StatusNotFound, "there is no token with the id %s", diag.Quote(id))
		}
		q.exec("UPDATE usql_tokens SET revoked = $1 WHERE id = $2 AND revoked = 0", time.Now(), id)
		return nil
	})
}

// Identify returns the token that has a secret.
func (s *Service) Identify(ctx context.Context, secret string) (api.Token, error) {
	return s.identify(ctx, "hash = $2", secret, "the token is wrong, or has expired or been revoked")
}

// IdentifySession returns the token that started a session.
func (s *Service) IdentifySession(ctx context.Context, secret string) (api.Token, error) {
	return s.identify(ctx, "id IN (SELECT token FROM usql_sessions s WHERE s.hash = $2 AND s.expires > $1)", secret, "the session has ended; sign in again")
}

func (s *Service) identify(ctx context.Context, condition, secret, refusal string) (token api.Token, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		if !q.row("SELECT "+tokenColumns+" FROM usql_tokens WHERE "+live+" AND "+condition, time.Now(), digest(secret)).scan(tokenFields(&token)...) {
			return api.Errorf(http.StatusUnauthorized, "%s", refusal)
		}
		return nil
	})
	return token, err
}

// StartSession returns a secret that stands for a token in a browser, so that the browser never keeps the token.
func (s *Service) StartSession(ctx context.Context, token api.Token) (secret string, err error) {
	secret = rand.Text()
	return secret, s.db.write(ctx, func(q *queries) error {
		q.exec("INSERT INTO usql_sessions VALUES ($1, $2, $3)", digest(secret), token.ID, time.Now().Add(SessionLife))
		return nil
	})
}

// EndSession signs a browser out.
func (s *Service) EndSession(ctx context.Context, secret string) error {
	return s.db.write(ctx, func(q *queries) error {
		q.exec("DELETE FROM usql_sessions WHERE hash = $1", digest(secret))
		return nil
	})
}

// TokenWorks reports whether the token of some id has neither expired nor been revoked.
func (s *Service) TokenWorks(ctx context.Context, id string) (works bool, err error) {
	err = s.db.read(ctx, func(q *queries) error {
		works = q.count("FROM usql_tokens WHERE "+live+" AND id = $2", time.Now(), id) > 0
		return nil
	})
	return works, err
}
