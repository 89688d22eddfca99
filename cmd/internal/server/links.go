package server

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/usql/usql/cmd/internal/api"
	"github.com/usql/usql/runtime/storage"
)

const (
	usualLinkSeconds = 24 * 60 * 60
	maxLinkSeconds   = 30 * usualLinkSeconds
)

// grant is what a link says, under its signature. Nothing of it is stored.
type grant struct {
	Path    string `json:"p"`
	Version string `json:"v"`
	Token   string `json:"t"` // the id of its maker
	Expires int64  `json:"e"` // in Unix seconds
}

func (s *Server) linkRoutes() []route {
	return []route{{
		method: http.MethodPost, path: api.Prefix + "/links", role: api.Submitter, status: http.StatusCreated,
		id: "createLink", summary: "Make a link with which anyone can download one file, for a time.", request: api.LinkRequest{}, response: api.Link{},
		handle: taking(s.createLink),
	}, {
		method: http.MethodGet, path: api.Prefix + "/links/{link}", headers: rangeHeader(),
		id: "followLink", summary: "Download a link's file. The status is 410 once the link has ended.", response: anyBytes,
		handle: s.followLink,
	}}
}

// signed appends its signature to the text of a grant.
func (s *Server) signed(text string) string {
	signature := hmac.New(sha256.New, s.linkKey)
	signature.Write([]byte(text))
	return text + "." + base64.RawURLEncoding.EncodeToString(signature.Sum(nil))
}

func (s *Server) createLink(r *http.Request, request api.LinkRequest) (any, error) {
	if request.Seconds < 0 || request.Seconds > maxLinkSeconds {
		return nil, api.Invalidf("seconds is %d; a link works for 1 to %d seconds, which is 30 days", request.Seconds, maxLinkSeconds)
	}
	clean, err := s.clean(request.Path)
	if err != nil {
		return nil, err
	}
	maker := caller(r)
	g := grant{Path: clean, Token: maker.ID, Expires: time.Now().Unix() + cmp.Or(request.Seconds, usualLinkSeconds)}
	if !maker.Expires.IsZero() {
		g.Expires = min(g.Expires, maker.Expires.Unix())
	}
	if err := s.withFile(r, clean, func(file storage.File) error { g.Version = storage.VersionOf(file); return nil }); err != nil {
		return nil, err
	}
	text, err := json.Marshal(g)
	return api.Link{URL: api.Prefix + "/links/" + s.signed(base64.RawURLEncoding.EncodeToString(text)), Expires: time.Unix(g.Expires, 0).UTC()}, err
}

func (s *Server) followLink(w http.ResponseWriter, r *http.Request) (any, error) {
	ended := func(why string) error { return api.Errorf(http.StatusGone, "%s; ask for a new link", why) }
	var g grant
	link := r.PathValue("link")
	encoded, _, _ := strings.Cut(link, ".")
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if !hmac.Equal([]byte(link), []byte(s.signed(encoded))) || err != nil || json.Unmarshal(text, &g) != nil {
		return nil, api.Errorf(http.StatusNotFound, "this is not a link of this server; check that it was copied whole")
	}
	switch works, err := s.Jobs.TokenWorks(r.Context(), g.Token); {
	case err != nil:
		return nil, err
	case time.Now().Unix() > g.Expires:
		return nil, ended("this link has expired")
	case !works:
		return nil, ended("the token that made this link has ended")
	}
	return nil, s.withFile(r, g.Path, func(file storage.File) error {
		if storage.VersionOf(file) != g.Version {
			return ended("the file has changed since this link was made")
		}
		return send(w, r, file, anyBytes)
	})
}
