package azure

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// Account is a storage account and the way in. With no key and no signature, that is Entra ID.
type Account struct {
	Name string
	// Suffix follows "NAME.blob." in its host, unless there is an Endpoint.
	Suffix, Endpoint string
	Key, Signature   string
	Anonymous        bool
}

// Complete fills in what a URL has left open from the AZURE_STORAGE_* variables.
// Those that are for another account are not used.
func (a Account) Complete(getenv func(string) string) (Account, error) {
	connection, err := parseConnection(getenv("AZURE_STORAGE_CONNECTION_STRING"))
	if err != nil {
		return a, err
	}
	variables := Account{
		Name:      cmp.Or(getenv("AZURE_STORAGE_ACCOUNT"), getenv("AZURE_STORAGE_ACCOUNT_NAME")),
		Key:       cmp.Or(getenv("AZURE_STORAGE_KEY"), getenv("AZURE_STORAGE_ACCOUNT_KEY")),
		Signature: getenv("AZURE_STORAGE_SAS_TOKEN"),
	}
	for _, known := range []Account{connection, variables} {
		if a.Name != "" && known.Name != "" && !strings.EqualFold(a.Name, known.Name) {
			continue
		}
		a.Name, a.Suffix, a.Endpoint = cmp.Or(a.Name, known.Name), cmp.Or(a.Suffix, known.Suffix), cmp.Or(a.Endpoint, known.Endpoint)
		if a.Key == "" && a.Signature == "" && !a.Anonymous {
			a.Key, a.Signature = known.Key, known.Signature
		}
	}
	if a.Name == "" && (a.Endpoint == "" || a.Key != "") {
		return a, &object.Error{
			Reason: "no storage account is named",
			Fix:    "set AZURE_STORAGE_CONNECTION_STRING or AZURE_STORAGE_ACCOUNT, or write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net",
		}
	}
	a.Endpoint = cmp.Or(a.Endpoint, "https://"+a.Name+".blob."+cmp.Or(a.Suffix, "core.windows.net"))
	return a, nil
}

// parseConnection reads a connection string. The SDK's parser does not tell whose account it is.
func parseConnection(text string) (Account, error) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(field, "=")
		fields[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
	}
	a := Account{
		Name: fields["accountname"], Suffix: fields["endpointsuffix"], Endpoint: fields["blobendpoint"],
		Key: fields["accountkey"], Signature: fields["sharedaccesssignature"],
	}
	if endpoint, err := url.Parse(a.Endpoint); err == nil && a.Name == "" {
		host, _, _ := strings.Cut(endpoint.Hostname(), ".")
		a.Name = cmp.Or(strings.Trim(endpoint.Path, "/"), host) // an emulator has it in the path
	}
	if text != "" && a.Name == "" {
		return a, &object.Error{Reason: "AZURE_STORAGE_CONNECTION_STRING has no AccountName or BlobEndpoint", Fix: "copy all of it again, in quotes"}
	}
	return a, nil
}

// Connect returns a client for a container of a complete Account. It makes no request.
func Connect(name string, a Account) (object.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment}
	object.Tune(transport)
	return connect(name, a, &http.Client{Transport: transport}, func() (azcore.TokenCredential, error) {
		return azidentity.NewDefaultAzureCredential(nil)
	})
}

func connect(name string, a Account, transport policy.Transporter, signIn func() (azcore.TokenCredential, error)) (_ object.Client, err error) {
	address := strings.TrimSuffix(a.Endpoint, "/") + "/" + url.PathEscape(name)
	options := &container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: transport, Retry: policy.RetryOptions{MaxRetries: -1}}}
	if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.RawQuery != "" {
		return nil, &object.Error{Reason: "the account's name or endpoint makes no address", Fix: "write an endpoint as https://ACCOUNT.blob.core.windows.net"}
	}
	c := &client{name: name, source: ownAddress}
	switch {
	case a.Key != "":
		key, keyErr := container.NewSharedKeyCredential(a.Name, a.Key)
		if keyErr != nil {
			return nil, &object.Error{Reason: "the account key is not Base64", Fix: "copy all of it again"}
		}
		c.source = signedAddress
		c.sdk, err = container.NewClientWithSharedKeyCredential(address, key, options)
	case a.Signature != "":
		query, queryErr := url.ParseQuery(strings.TrimPrefix(strings.TrimSpace(a.Signature), "?"))
		if queryErr != nil || !query.Has("sig") {
			return nil, &object.Error{Reason: "the shared access signature is not whole", Fix: "copy all of it again, in quotes"}
		}
		c.sdk, err = container.NewClientWithNoCredential(address+"?"+query.Encode(), options)
	case a.Anonymous:
		c.sdk, err = container.NewClientWithNoCredential(address, options)
	case !strings.HasPrefix(address, "https://"):
		return nil, &object.Error{Reason: "there is no key or signature, and Entra ID needs an https endpoint", Fix: signInFix}
	default:
		identity := &entra{signIn: sync.OnceValues(signIn)}
		c.source = identity.source
		c.sdk, err = container.NewClient(address, identity, options)
	}
	return c, object.Broken(err)
}

func ownAddress(_ context.Context, from *blockblob.Client) (string, *string, error) {
	return from.URL(), nil, nil
}

// signedAddress is needed since a key authorizes only the target of a copy.
func signedAddress(_ context.Context, from *blockblob.Client) (string, *string, error) {
	address, err := from.GetSASURL(sas.BlobPermissions{Read: true}, time.Now().Add(time.Hour), nil)
	return address, nil, err
}

const signInFix = "set AZURE_STORAGE_CONNECTION_STRING, AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN, or sign in to Entra ID, as with az login"

// entra keeps one token for requests and the sources of copies, and drops the text of a failure.
type entra struct {
	signIn func() (azcore.TokenCredential, error)
	mutex  sync.Mutex
	last   azcore.AccessToken
}

func (e *entra) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if options.Claims == "" && options.TenantID == "" && time.Until(e.last.ExpiresOn) > 5*time.Minute {
		return e.last, nil
	}
	var token azcore.AccessToken
	credential, err := e.signIn()
	if err == nil {
		token, err = credential.GetToken(ctx, options)
	}
	switch {
	case err == nil:
		e.last = token
	case options.Claims != "" || !e.last.ExpiresOn.After(time.Now()): // else the last one still serves
		code := regexp.MustCompile(`AADSTS\d+`).FindString(err.Error())
		return token, object.SignInError(e.last.Token != "", strings.TrimSpace("there is no key or signature, and Entra ID gave no token "+code), signInFix)
	}
	return e.last, nil
}

func (e *entra) source(ctx context.Context, from *blockblob.Client) (string, *string, error) {
	token, err := e.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}})
	return from.URL(), new("Bearer " + token.Token), err
}
