// Package s3 is the object.Client for Amazon S3 and the stores that copy its API.
package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"

	"github.com/usql/usql/runtime/storage/internal/object"
)

type client struct {
	sdk    *s3.Client
	bucket *string
	region atomic.Pointer[string] // the bucket's, once S3 has named another than ours
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func noneMatch(c object.Condition) *string {
	if c.Absent {
		return new("*")
	}
	return nil
}

func byteRange(r object.Range) *string {
	return new(fmt.Sprintf("bytes=%d-%d", r.Offset, r.Offset+r.Length-1))
}

func (c *client) source(key string) *string {
	escaped := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key))
	return new(*c.bucket + "/" + escaped)
}

func describe(key string, size *int64, modified *time.Time, tag, contentType *string) object.Object {
	at := object.Value(modified).UTC().Truncate(time.Second) // only listings have more
	kind := object.Value(contentType)
	return object.Object{
		Key: key, Size: object.Value(size), Created: at, Modified: at, Version: object.Value(tag),
		Folder: strings.HasPrefix(kind, "application/x-directory") || kind == "httpd/unix-directory",
	}
}

func (c *client) Stat(ctx context.Context, key string) (object.Object, error) {
	out, err := c.sdk.HeadObject(ctx, &s3.HeadObjectInput{Bucket: c.bucket, Key: &key}, c.inRegion)
	if err != nil {
		return object.Object{}, c.explain(err)
	}
	return describe(key, out.ContentLength, out.LastModified, out.ETag, out.ContentType), nil
}

func (c *client) Get(ctx context.Context, key, version string, r object.Range) (object.Object, io.ReadCloser, error) {
	out, err := c.sdk.GetObject(ctx, &s3.GetObjectInput{Bucket: c.bucket, Key: &key, IfMatch: optional(version), Range: byteRange(r)}, c.inRegion)
	if err != nil {
		return object.Object{}, nil, c.explain(err)
	}
	size, err := object.WholeSize(r, object.Value(out.ContentRange), out.ContentLength)
	if err != nil {
		_ = out.Body.Close()
		return object.Object{}, nil, err
	}
	return describe(key, &size, out.LastModified, out.ETag, out.ContentType), out.Body, nil
}

func (c *client) List(ctx context.Context, prefix, token string, most int32) (page []object.Object, next string, err error) {
	out, err := c.sdk.ListObjectsV2(ctx, &s3.ListObjectsV2Input{
		Bucket: c.bucket, Prefix: &prefix, Delimiter: new("/"), ContinuationToken: optional(token), MaxKeys: &most,
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key
	}, c.inRegion)
	if err != nil {
		return nil, "", c.explain(err)
	}
	if object.Value(out.IsTruncated) {
		next = object.Value(out.NextContinuationToken)
	}
	if out.IsTruncated == nil && out.Name == nil || object.Value(out.IsTruncated) && next == "" {
		return nil, "", object.ErrEmptyAnswer
	}
	keyOf := func(listed *string) string {
		if key, err := url.QueryUnescape(object.Value(listed)); err == nil && out.EncodingType == types.EncodingTypeUrl {
			return key
		}
		return object.Value(listed)
	}
	for _, folder := range out.CommonPrefixes {
		page = append(page, object.Object{Key: strings.TrimSuffix(keyOf(folder.Prefix), "/"), Folder: true})
	}
	for _, item := range out.Contents {
		found := describe(keyOf(item.Key), item.Size, item.LastModified, nil, nil)
		if found.Size == 0 {
			found.Key, found.Folder = strings.CutSuffix(found.Key, "_$folder$") // Hadoop's marker
		}
		page = append(page, found)
	}
	return page, next, nil
}

func (c *client) Put(ctx context.Context, key string, data []byte, when object.Condition) (string, error) {
	out, err := c.sdk.PutObject(ctx, &s3.PutObjectInput{
		Bucket: c.bucket, Key: &key, Body: bytes.NewReader(data), IfMatch: optional(when.Version), IfNoneMatch: noneMatch(when),
	}, c.inRegion)
	if err != nil {
		return "", c.explain(err)
	}
	return object.Value(out.ETag), nil
}

// Copy looks for the result, since S3 sends its 200 before it copies, and the SDK takes an empty body for success.
func (c *client) Copy(ctx context.Context, from, to string, when object.Condition) error {
	out, err := c.sdk.CopyObject(ctx, &s3.CopyObjectInput{
		Bucket: c.bucket, Key: &to, CopySource: c.source(from), IfMatch: optional(when.Version), IfNoneMatch: noneMatch(when),
	}, c.inRegion)
	if err == nil && object.Value(out.CopyObjectResult).ETag == nil {
		return object.ErrEmptyAnswer
	}
	return c.explain(err)
}

func (c *client) MakeFolder(ctx context.Context, key string) error {
	_, err := c.Put(ctx, key+"/", nil, object.Condition{})
	return err
}

func (c *client) Delete(ctx context.Context, key string) error {
	_, err := c.sdk.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: c.bucket, Key: &key}, c.inRegion)
	return c.explain(err)
}

func (*client) Limits() object.Limits { return object.Limits{SmallestPart: 5 << 20, MostParts: 10_000} }

func (c *client) Begin(ctx context.Context, key string) (object.Upload, error) {
	out, err := c.sdk.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: c.bucket, Key: &key}, c.inRegion)
	if err != nil {
		return object.Upload{}, c.explain(err)
	}
	if object.Value(out.UploadId) == "" {
		return object.Upload{}, object.ErrEmptyAnswer
	}
	return object.Upload{Key: key, ID: *out.UploadId}, nil
}

func (c *client) PutPart(ctx context.Context, u object.Upload, number int32, data []byte) (string, error) {
	out, err := c.sdk.UploadPart(ctx, &s3.UploadPartInput{
		Bucket: c.bucket, Key: &u.Key, UploadId: &u.ID, PartNumber: &number, Body: bytes.NewReader(data),
	}, c.inRegion)
	if err != nil {
		return "", c.explain(err)
	}
	return object.Value(out.ETag), nil
}

func (c *client) CopyPart(ctx context.Context, u object.Upload, number int32, from string, r object.Range) (string, error) {
	out, err := c.sdk.UploadPartCopy(ctx, &s3.UploadPartCopyInput{
		Bucket: c.bucket, Key: &u.Key, UploadId: &u.ID, PartNumber: &number, CopySource: c.source(from), CopySourceRange: byteRange(r),
	}, c.inRegion)
	if err != nil {
		return "", c.explain(err)
	}
	if object.Value(out.CopyPartResult).ETag == nil {
		return "", object.ErrEmptyAnswer
	}
	return object.Value(out.CopyPartResult.ETag), nil
}

func (c *client) Complete(ctx context.Context, u object.Upload, tags []string, when object.Condition) error {
	parts := make([]types.CompletedPart, len(tags))
	for i := range tags {
		parts[i] = types.CompletedPart{ETag: &tags[i], PartNumber: new(int32(i + 1))}
	}
	out, err := c.sdk.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: c.bucket, Key: &u.Key, UploadId: &u.ID, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
		IfMatch: optional(when.Version), IfNoneMatch: noneMatch(when),
	}, c.inRegion)
	if err == nil && out.ETag == nil && out.Key == nil {
		return object.ErrEmptyAnswer
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok && refusal.ErrorCode() == conflict {
		return object.ErrUploadLost
	}
	return c.explain(err)
}

func (c *client) Abort(ctx context.Context, u object.Upload) error {
	_, err := c.sdk.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: c.bucket, Key: &u.Key, UploadId: &u.ID}, c.inRegion)
	return c.explain(err)
}

func (c *client) Uploads(ctx context.Context, prefix string) (uploads []object.Upload, err error) {
	pages := s3.NewListMultipartUploadsPaginator(c.sdk, &s3.ListMultipartUploadsInput{Bucket: c.bucket, Prefix: &prefix},
		func(o *s3.ListMultipartUploadsPaginatorOptions) { o.StopOnDuplicateToken = true })
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, c.inRegion)
		if err != nil {
			return nil, c.explain(err)
		}
		for _, u := range page.Uploads {
			if key := object.Value(u.Key); strings.HasPrefix(key, prefix) {
				uploads = append(uploads, object.Upload{Key: key, ID: object.Value(u.UploadId)})
			}
		}
	}
	return uploads, nil
}
