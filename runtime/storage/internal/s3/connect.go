package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// Options say what a URL adds to the AWS_* variables and files. Each may be empty.
type Options struct {
	Endpoint, Region, Profile string
	Anonymous                 bool
}

// Connect returns a client for a bucket. It makes no request.
func Connect(ctx context.Context, bucket string, o Options) (object.Client, error) {
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(o.Region), config.WithDefaultRegion("us-east-1"),
		config.WithSharedConfigProfile(o.Profile), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, &object.Error{Reason: "the AWS settings cannot be read: " + err.Error(), Fix: "check AWS_PROFILE and the files in ~/.aws"}
	}
	sdk := s3.NewFromConfig(loaded, func(s *s3.Options) {
		if o.Endpoint != "" {
			s.BaseEndpoint = &o.Endpoint
		}
		s.UsePathStyle = s.BaseEndpoint != nil // other stores seldom have a host for each bucket
		s.Retryer, s.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Many other stores refuse the checksums that the SDK would add.
		s.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		s.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if buildable, ok := s.HTTPClient.(*awshttp.BuildableClient); ok { // it has AWS_CA_BUNDLE
			s.HTTPClient = buildable.WithTransportOptions(object.Tune).Freeze()
		}
		if s.Credentials = (discreet{s.Credentials}); o.Anonymous {
			s.Credentials = aws.AnonymousCredentials{}
		}
	})
	return &client{sdk: sdk, bucket: &bucket}, nil
}

// discreet drops the text of a provider's failure, which can quote what a credential process printed.
type discreet struct{ aws.CredentialsProvider }

func (d discreet) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := d.CredentialsProvider.Retrieve(ctx)
	if err != nil {
		return found, &object.Error{
			Reason: "no AWS credentials were found, or they have expired",
			Fix:    "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for a public bucket, add ?anonymous=true to its URL",
		}
	}
	return found, nil
}

func (c *client) inRegion(o *s3.Options) {
	if region := c.region.Load(); region != nil {
		o.Region = *region
	}
}

func (c *client) explain(err error) error {
	answer, answered := errors.AsType[*awshttp.ResponseError](err)
	refusal, refused := errors.AsType[smithy.APIError](err)
	if !answered || !refused {
		return object.Broken(err)
	}
	e := &object.Error{Status: answer.HTTPStatusCode(), Code: refusal.ErrorCode()}
	region := answer.Response.Header.Get("X-Amz-Bucket-Region")
	switch {
	case region != "" && (e.Status == http.StatusMovedPermanently || e.Code == "AuthorizationHeaderMalformed"):
		c.region.Store(&region)
		return errors.New("the bucket is in the region " + region) // and the next try goes there
	case e.Code == "NoSuchBucket":
		return &object.Error{Reason: "the bucket " + *c.bucket + " does not exist", Fix: "create it, or check its name and AWS_ENDPOINT_URL"}
	case e.Status == http.StatusOK, e.Code == "RequestTimeout", e.Code == "ConditionalRequestConflict":
		return errors.New("the store answered " + e.Code) // S3 asks for these to be tried again
	case errors.Is(e, fs.ErrPermission):
		e.Fix = "check the AWS credentials, and that they may list, read, write and delete there"
	}
	return e
}
