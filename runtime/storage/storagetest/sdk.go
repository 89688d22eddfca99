package storagetest

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// sdk looks at a store without the code that is under test. Its lists leave the prefix out.
type sdk interface {
	createBucket(ctx context.Context) error
	put(ctx context.Context, key string, data []byte, metadata map[string]string) error
	keys(ctx context.Context, prefix string) ([]string, error)
	uploads(ctx context.Context, prefix string) ([]string, error)
}

type azureSDK struct{ *container.Client }

func connectAzure(endpoint string) (sdk, error) {
	key, err := container.NewSharedKeyCredential(Account, AzureKey)
	if err != nil {
		return nil, err
	}
	options := &container.ClientOptions{}
	options.Retry.MaxRetries = -1
	client, err := container.NewClientWithSharedKeyCredential(endpoint+"/"+bucket, key, options)
	return azureSDK{client}, err
}

func (a azureSDK) createBucket(ctx context.Context) error {
	_, err := a.Create(ctx, nil)
	return err
}

func (a azureSDK) put(ctx context.Context, key string, data []byte, metadata map[string]string) error {
	options := &blockblob.UploadOptions{Metadata: map[string]*string{}}
	for name, value := range metadata {
		options.Metadata[name] = &value
	}
	_, err := a.NewBlockBlobClient(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(data)), options)
	return err
}

func (a azureSDK) keys(ctx context.Context, prefix string) (keys []string, err error) {
	for pages := a.NewListBlobsFlatPager(&container.ListBlobsFlatOptions{Prefix: &prefix}); pages.More(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Segment.BlobItems {
			keys = append(keys, strings.TrimPrefix(*item.Name, prefix))
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (azureSDK) uploads(context.Context, string) ([]string, error) { return nil, nil }

type s3SDK struct{ *s3.Client }

func connectS3(endpoint string) (sdk, error) {
	return s3SDK{s3.New(s3.Options{
		BaseEndpoint: &endpoint, UsePathStyle: true, Region: "us-east-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})}, nil
}

func (s s3SDK) createBucket(ctx context.Context) error {
	_, err := s.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new(bucket)})
	return err
}

func (s s3SDK) put(ctx context.Context, key string, data []byte, metadata map[string]string) error {
	_, err := s.PutObject(ctx, &s3.PutObjectInput{Bucket: new(bucket), Key: &key, Body: bytes.NewReader(data), Metadata: metadata})
	return err
}

func (s s3SDK) keys(ctx context.Context, prefix string) (keys []string, err error) {
	for pages := s3.NewListObjectsV2Paginator(s, &s3.ListObjectsV2Input{Bucket: new(bucket), Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Contents {
			keys = append(keys, strings.TrimPrefix(*item.Key, prefix))
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (s s3SDK) uploads(ctx context.Context, prefix string) (keys []string, err error) {
	page, err := s.ListMultipartUploads(ctx, &s3.ListMultipartUploadsInput{Bucket: new(bucket)})
	if err != nil {
		return nil, err
	}
	for _, upload := range page.Uploads {
		if key, ok := strings.CutPrefix(*upload.Key, prefix); ok {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
