package s3

import (
	"cmp"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"github.com/usql/usql/runtime/storage/internal/object"
)

// conflict is the code for a conditional write that has met another.
const conflict = "ConditionalRequestConflict"

// statusOf gives the status that a code stands for, or 0. The one on the wire does not
// always tell: an error after a 200 arrives as a 500, and some throttling as a 400.
func statusOf(code string) int {
	_, throttled := retry.DefaultThrottleErrorCodes[strings.TrimPrefix(code, "KMS.")]
	_, retryable := retry.DefaultRetryableErrorCodes[code]
	switch {
	case throttled, retryable, code == conflict, code == "OperationAborted", code == "TokenRefreshRequired", code == "BadDigest":
		return http.StatusServiceUnavailable
	case code == "PreconditionFailed":
		return http.StatusPreconditionFailed
	case code == "NoSuchKey", code == "NoSuchUpload":
		return http.StatusNotFound
	case code == "AccessDenied":
		return http.StatusForbidden
	case slices.Contains([]string{"EntityTooSmall", "InvalidPart", "InvalidPartOrder"}, code):
		return http.StatusBadRequest
	}
	return 0
}

func (c *client) explain(err error) error {
	answer, answered := errors.AsType[*awshttp.ResponseError](err)
	refusal, refused := errors.AsType[smithy.APIError](err)
	if !answered || !refused {
		return object.Broken(err)
	}
	e := &object.Error{Status: answer.HTTPStatusCode(), Code: refusal.ErrorCode()}
	if meant := cmp.Or(statusOf(e.Code), e.Status); meant != e.Status {
		e.Status, e.Reason = meant, "the store answered "+e.Code
	}
	switch region := answer.Response.Header.Get("X-Amz-Bucket-Region"); {
	case region != "" && (e.Status == http.StatusMovedPermanently || e.Status == http.StatusBadRequest && !signedFor(answer, region)):
		c.region.Store(&region)
		return errors.New("the bucket is in the region " + region) // and the next try goes there
	case e.Code == "NoSuchBucket":
		return &object.Error{Reason: "the bucket " + *c.bucket + " does not exist", Fix: "create it, or check its name and AWS_ENDPOINT_URL"}
	case e.Code == "InvalidObjectState":
		return &object.Error{Reason: "it is archived, in a Glacier class or an archive tier", Fix: "restore it first, as with aws s3api restore-object"}
	case e.Code == "ExpiredToken", e.Code == "InvalidToken":
		e.Fix = "get new credentials; those of a profile or a role renew themselves, and those in variables cannot"
	case e.Code == "RequestTimeTooSkewed":
		return &object.Error{Reason: "this machine's clock is more than 15 minutes from the store's", Fix: "set the clock"}
	case e.Status == http.StatusNotImplemented:
		e.Fix = "use a store that takes If-Match and If-None-Match on writes and copies"
	case errors.Is(e, fs.ErrPermission):
		e.Fix = "check the AWS credentials, and that they may list, read, write and delete there"
	}
	return e
}

// signedFor reads the region from the request, since the answer to a HEAD has no code to tell a wrong one by.
func signedFor(answer *awshttp.ResponseError, region string) bool {
	return strings.Contains(answer.Response.Request.Header.Get("Authorization"), "/"+region+"/")
}
