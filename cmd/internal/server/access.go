package server

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/cmd/internal/jobs"
)

// accessRoutes are those of sessions and tokens.
func (s *Server) accessRoutes() []route {
	const session, tokens = api.Prefix + "/session", api.Prefix + "/tokens"
	return []route{{
		method: http.MethodPost, path: session, maxBody: 4 << 10,
		id: "signIn", summary: "Trade a token for a browser's cookie.", request: api.SignIn{}, response: api.Session{},
		handle: s.signIn,
	}, {
		method: http.MethodGet, path: session, role: api.Reader,
		id: "getSession", summary: "Learn who you are, and what the server allows.", response: api.Session{},
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) { return s.session(caller(r)), nil },
	}, {
		method: http.MethodDelete, path: session,
		id: "signOut", summary: "End a browser's session.",
		handle: s.signOut,
	}, {
		method: http.MethodGet, path: tokens, role: api.Admin,
		id: "listTokens", summary: "List the tokens, the oldest first.", query: pagingQuery(), response: api.Page[api.Token]{},
		handle: paged(func(r *http.Request, paging jobs.Paging) (any, error) { return s.Jobs.Tokens(r.Context(), paging) }),
	}, {
		method: http.MethodPost, path: tokens, role: api.Admin, status: http.StatusCreated,
		id: "createToken", summary: "Make a token.", request: api.TokenRequest{}, response: api.Token{},
		handle: taking(func(r *http.Request, request api.TokenRequest) (any, error) {
			return s.Jobs.CreateToken(r.Context(), request)
		}),
	}, {
		method: http.MethodDelete, path: tokens + "/{id}", role: api.Admin,
		id: "revokeToken", summary: "Revoke a token, and end its sessions.",
		handle: func(_ http.ResponseWriter, r *http.Request) (any, error) {
			return nil, s.Jobs.RevokeToken(r.Context(), r.PathValue("id"))
		},
	}}
}

// identify finds the token of a request, in its header or through its cookie.
func (s *Server) identify(r *http.Request) (api.Token, error) {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return s.Jobs.Identify(r.Context(), strings.TrimSpace(secret))
	}
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		return s.Jobs.IdentifySession(r.Context(), cookie.Value)
	}
	return api.Token{}, api.Errorf(http.StatusUnauthorized, "this needs a token, in the header Authorization: Bearer TOKEN")
}

// cookieName has the port in it, since a browser keeps one set of cookies for all the ports of a host.
func cookieName(r *http.Request) string {
	return "usql_" + cmp.Or((&url.URL{Host: r.Host}).Port(), "session")
}

func (s *Server) setCookie(w http.ResponseWriter, r *http.Request, secret string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: secret, Path: api.Prefix, MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: s.TLS != nil || s.Proxied,
	})
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) (any, error) {
	request, err := decode[api.SignIn](r)
	if err != nil {
		return nil, err
	}
	token, err := s.Jobs.Identify(r.Context(), strings.TrimSpace(request.Token))
	if err != nil {
		return nil, err
	}
	secret, err := s.Jobs.StartSession(r.Context(), token)
	if err != nil {
		return nil, err
	}
	s.setCookie(w, r, secret, int(jobs.SessionLife.Seconds()))
	return s.session(token), nil
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request) (any, error) {
	cookie, err := r.Cookie(cookieName(r))
	if err != nil {
		return nil, nil // it is signed out already
	}
	s.setCookie(w, r, "", -1)
	return nil, s.Jobs.EndSession(r.Context(), cookie.Value)
}

func (s *Server) session(token api.Token) api.Session {
	return api.Session{
		Name: token.Name, Role: token.Role, Version: s.Version,
		UserCode: s.Jobs.UserCode, Concurrency: s.Jobs.Concurrency, Limits: s.Jobs.Limits, Clusters: s.Jobs.Clusters(),
	}
}
