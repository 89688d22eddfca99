// Package azure is the object.Client for Azure Blob Storage, with or without
// the hierarchical namespace of Data Lake Storage Gen2.
package azure

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// folderMark is the metadata of a folder in a hierarchical namespace, and of one that Hadoop has made in a flat one.
const folderMark = "hdi_isfolder"

type client struct {
	sdk  *container.Client
	name string
	// source gives the address from which the store may read a blob to copy it, and any header that it needs.
	source func(ctx context.Context, from *blockblob.Client) (url string, authorization *string, err error)
}

func (c *client) blob(key string) *blockblob.Client { return c.sdk.NewBlockBlobClient(key) }

func access(c object.Condition) *blob.AccessConditions {
	when := &blob.ModifiedAccessConditions{}
	if c.Absent {
		when.IfNoneMatch = new(azcore.ETagAny)
	}
	if c.Version != "" {
		when.IfMatch = new(azcore.ETag(c.Version))
	}
	return &blob.AccessConditions{ModifiedAccessConditions: when}
}

func describe(key string, size *int64, created, modified *time.Time, tag *azcore.ETag, metadata map[string]*string) object.Object {
	if created == nil {
		created = modified
	}
	found := object.Object{
		Key: key, Size: object.Value(size), Version: string(object.Value(tag)),
		Created: object.Value(created).UTC(), Modified: object.Value(modified).UTC(),
	}
	for name, value := range metadata {
		found.Folder = found.Folder || strings.EqualFold(name, folderMark) && strings.EqualFold(object.Value(value), "true")
	}
	return found
}

func (c *client) Stat(ctx context.Context, key string) (object.Object, error) {
	out, err := c.blob(key).GetProperties(ctx, nil)
	return describe(key, out.ContentLength, out.CreationTime, out.LastModified, out.ETag, out.Metadata), c.explain(err)
}

func (c *client) Get(ctx context.Context, key, version string, r object.Range) (object.Object, io.ReadCloser, error) {
	out, err := c.blob(key).DownloadStream(ctx, &blob.DownloadStreamOptions{
		Range: blob.HTTPRange{Offset: r.Offset, Count: r.Length}, AccessConditions: access(object.Condition{Version: version}),
	})
	if err != nil {
		return object.Object{}, nil, c.explain(err)
	}
	size, err := object.WholeSize(r, object.Value(out.ContentRange), out.ContentLength)
	if err != nil {
		_ = out.Body.Close()
		return object.Object{}, nil, err
	}
	return describe(key, &size, out.CreationTime, out.LastModified, out.ETag, out.Metadata), out.Body, nil
}

func (c *client) List(ctx context.Context, prefix, token string, most int32) (page []object.Object, next string, err error) {
	options := &container.ListBlobsHierarchyOptions{Prefix: &prefix, MaxResults: &most, Include: container.ListBlobsInclude{Metadata: true}}
	if token != "" {
		options.Marker = &token
	}
	out, err := c.sdk.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err != nil {
		return nil, "", c.explain(err)
	}
	if out.Segment == nil {
		return nil, "", object.ErrEmptyAnswer
	}
	for _, folder := range out.Segment.BlobPrefixes {
		page = append(page, object.Object{Key: strings.TrimSuffix(object.Value(folder.Name), "/"), Folder: true})
	}
	for _, item := range out.Segment.BlobItems {
		p := object.Value(item.Properties)
		page = append(page, describe(object.Value(item.Name), p.ContentLength, p.CreationTime, p.LastModified, nil, item.Metadata))
	}
	return page, object.Value(out.NextMarker), nil
}

func body(data []byte) io.ReadSeekCloser { return streaming.NopCloser(bytes.NewReader(data)) }

func (c *client) Put(ctx context.Context, key string, data []byte, when object.Condition) (string, error) {
	out, err := c.blob(key).Upload(ctx, body(data), &blockblob.UploadOptions{AccessConditions: access(when)})
	return string(object.Value(out.ETag)), c.explain(err)
}

// Copy is the synchronous kind. The other shows an empty blob until it has ended.
func (c *client) Copy(ctx context.Context, from, to string, when object.Condition) error {
	source, authorization, err := c.source(ctx, c.blob(from))
	if err == nil {
		_, err = c.blob(to).CopyFromURL(ctx, source, &blob.CopyFromURLOptions{CopySourceAuthorization: authorization, BlobAccessConditions: access(when)})
	}
	return c.explain(err)
}

func (c *client) Delete(ctx context.Context, key string) error {
	_, err := c.blob(key).Delete(ctx, nil)
	return c.explain(err)
}

// MakeFolder does not end the name with a slash, which a hierarchical namespace refuses.
func (c *client) MakeFolder(ctx context.Context, key string) error {
	_, err := c.blob(key).Upload(ctx, body(nil), &blockblob.UploadOptions{Metadata: map[string]*string{folderMark: new("true")}})
	return c.explain(err)
}

// Limits has a smallest part only so that tiny ones do not use up the blocks.
func (*client) Limits() object.Limits {
	return object.Limits{SmallestPart: 256 << 10, MostParts: 50_000}
}

// Begin needs no request: an upload is the blocks whose ids start alike.
func (*client) Begin(_ context.Context, key string) (object.Upload, error) {
	return object.Upload{Key: key, ID: rand.Text()}, nil
}

func blockID(u object.Upload, number int32) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%-43s%05d", u.ID, number))
}

func (c *client) PutPart(ctx context.Context, u object.Upload, number int32, data []byte) (string, error) {
	_, err := c.blob(u.Key).StageBlock(ctx, blockID(u, number), body(data), nil)
	return blockID(u, number), c.explain(err)
}

func (c *client) CopyPart(ctx context.Context, u object.Upload, number int32, from string, r object.Range) (string, error) {
	source, authorization, err := c.source(ctx, c.blob(from))
	if err == nil {
		_, err = c.blob(u.Key).StageBlockFromURL(ctx, blockID(u, number), source, &blockblob.StageBlockFromURLOptions{
			CopySourceAuthorization: authorization, Range: blob.HTTPRange{Offset: r.Offset, Count: r.Length},
		})
	}
	return blockID(u, number), c.explain(err)
}

func (c *client) Complete(ctx context.Context, u object.Upload, tags []string, when object.Condition) error {
	_, err := c.blob(u.Key).CommitBlockList(ctx, tags, &blockblob.CommitBlockListOptions{AccessConditions: access(when)})
	return c.explain(err)
}

// Abort has no request to make. The store drops blocks that are not committed within a week.
func (*client) Abort(context.Context, object.Upload) error { return nil }

func (*client) Uploads(context.Context, string) ([]object.Upload, error) { return nil, nil }

func (c *client) explain(err error) error {
	refusal, refused := errors.AsType[*azcore.ResponseError](err)
	if !refused {
		return object.Broken(err)
	}
	e := &object.Error{Status: refusal.StatusCode, Code: refusal.ErrorCode}
	switch {
	case e.Code == "ContainerNotFound":
		return &object.Error{Reason: "the container " + c.name + " does not exist", Fix: "create it, or check its name and the account"}
	case e.Code == "BlobAlreadyExists":
		e.Status = http.StatusPreconditionFailed
	case e.Code == "BlobArchived", e.Code == "BlobBeingRehydrated":
		e.Fix = "it is in the archive tier: move it to another, as with az storage blob set-tier, and wait until that has ended"
	case e.Code == "InvalidBlobType":
		e.Fix = "delete it first: only a block blob can be replaced"
	case e.Code == "CannotVerifyCopySource":
		e.Fix = "the account must be able to copy within itself: give a signature the right to read, and check the account's firewall and private endpoints"
	case errors.Is(e, fs.ErrPermission):
		e.Fix = "check the key or the signature; an Entra ID identity needs the role Storage Blob Data Contributor"
	}
	return e
}
