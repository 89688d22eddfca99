package azure

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/usql/usql/runtime/storage/internal/object"
)

func TestComplete(t *testing.T) {
	const connection = "AZURE_STORAGE_CONNECTION_STRING"
	const public = "https://mine.blob.core.windows.net"
	type variables = map[string]string
	for name, c := range map[string]struct {
		given Account
		set   variables
		want  Account
	}{
		"connection string": {
			set:  variables{connection: "DefaultEndpointsProtocol=https;AccountName=mine;AccountKey=a2V5==;EndpointSuffix=core.usgovcloudapi.net"},
			want: Account{Name: "mine", Key: "a2V5==", Suffix: "core.usgovcloudapi.net", Endpoint: "https://mine.blob.core.usgovcloudapi.net"},
		},
		"signature in a connection string": {
			Account{Name: "mine"}, variables{connection: "BlobEndpoint=" + public + ";SharedAccessSignature=sv=1&sig=x"},
			Account{Name: "mine", Signature: "sv=1&sig=x", Endpoint: public},
		},
		"another account's key": {
			Account{Name: "mine"}, variables{connection: "AccountName=other;AccountKey=k", "AZURE_STORAGE_ACCOUNT": "other", "AZURE_STORAGE_KEY": "k"},
			Account{Name: "mine", Endpoint: public},
		},
		"key":           {set: variables{"AZURE_STORAGE_ACCOUNT": "mine", "AZURE_STORAGE_KEY": "k"}, want: Account{Name: "mine", Key: "k", Endpoint: public}},
		"own signature": {Account{Name: "mine", Signature: "sig=x"}, variables{"AZURE_STORAGE_KEY": "k"}, Account{Name: "mine", Signature: "sig=x", Endpoint: public}},
	} {
		if got, err := c.given.Complete(func(name string) string { return c.set[name] }); err != nil || got != c.want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := (Account{}).Complete(func(string) string { return "" }); err == nil {
		t.Error("it needs no account")
	}
}

type identity struct{ err error }

func (i identity) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: "token", ExpiresOn: time.Now().Add(time.Hour)}, i.err
}

func TestEntraID(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" || r.Header.Get("X-Ms-Copy-Source-Authorization") != "Bearer token" {
			t.Errorf("the headers are %v", r.Header)
		}
		w.WriteHeader(http.StatusAccepted)
	}))
	defer server.Close()
	copyAs := func(who identity) error {
		c, err := connect("lake", Account{Endpoint: server.URL}, server.Client(), func() (azcore.TokenCredential, error) { return who, nil })
		if err != nil {
			return err
		}
		return c.Copy(t.Context(), "a", "b", object.Condition{})
	}
	if err := copyAs(identity{}); err != nil {
		t.Error(err)
	}
	err := copyAs(identity{errors.New("AADSTS7000215: the secret hunter2 is wrong")})
	if err == nil || object.Transient(err) || !strings.Contains(err.Error(), "AADSTS7000215") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestEntraIDOutlivesAFailedRenewal(t *testing.T) {
	e := &entra{signIn: func() (azcore.TokenCredential, error) { return identity{errors.New("busy")}, nil }}
	e.last = azcore.AccessToken{Token: "old", ExpiresOn: time.Now().Add(4 * time.Minute)}
	if token, err := e.GetToken(t.Context(), policy.TokenRequestOptions{}); err != nil || token.Token != "old" {
		t.Errorf("got %v, %v", token, err)
	}
	e.last.ExpiresOn = time.Now().Add(-time.Minute)
	if _, err := e.GetToken(t.Context(), policy.TokenRequestOptions{}); !object.Transient(err) {
		t.Errorf("got %v", err)
	}
}
