package s3

import (
	"context"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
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
		// Many other stores refuse the checksums that the SDK adds. S3 needs them in a bucket with Object Lock.
		if s.BaseEndpoint != nil {
			s.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		}
		s.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // a range has none
		if buildable, ok := s.HTTPClient.(*awshttp.BuildableClient); ok {         // it has AWS_CA_BUNDLE
			s.HTTPClient = buildable.WithTransportOptions(object.Tune).Freeze()
		}
		if s.Credentials = (&discreet{CredentialsProvider: s.Credentials}); o.Anonymous {
			s.Credentials = aws.AnonymousCredentials{}
		}
	})
	return &client{sdk: sdk, bucket: &bucket}, nil
}

// discreet drops the text of a provider's failure, which can quote what a credential process printed.
type discreet struct {
	aws.CredentialsProvider
	worked atomic.Bool
}

func (d *discreet) Retrieve(ctx context.Context) (aws.Credentials, error) {
	found, err := d.CredentialsProvider.Retrieve(ctx)
	if err == nil {
		d.worked.Store(true)
		return found, nil
	}
	return found, object.SignInError(d.worked.Load(), "no AWS credentials were found, or they have expired",
		"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for a public bucket, add ?anonymous=true to its URL")
}

// InvalidateCredentials is how the SDK has its cache renew credentials that S3 has refused.
func (d *discreet) InvalidateCredentials(refused aws.Credentials) {
	if cache, ok := d.CredentialsProvider.(*aws.CredentialsCache); ok {
		cache.InvalidateCredentials(refused)
	}
}

func (c *client) inRegion(o *s3.Options) {
	if region := c.region.Load(); region != nil {
		o.Region = *region
	}
}
