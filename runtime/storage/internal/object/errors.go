package object

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
)

// ErrChanged says that a Condition, or the version of a read, did not hold.
var ErrChanged = errors.New("another program has changed it")

// ErrEmptyAnswer is for a success that lacks its result, as when a connection
// is closed after the status line. The request may or may not have been carried out.
var ErrEmptyAnswer = errors.New("the store's answer was cut short")

// ErrUploadLost says that a rival write has spoiled an upload, which must begin again.
var ErrUploadLost = &Error{Status: http.StatusConflict, Reason: "other programs kept writing it at the same time", Fix: "run again"}

// Error is a refusal. It is fs.ErrNotExist, fs.ErrPermission or ErrChanged where it fits.
// It keeps nothing of the request or of the answer's text, which may repeat a signature.
type Error struct {
	Status int
	Code   string // the store's name for it
	Reason string // in place of those, if no request was refused
	Fix    string
}

func (e *Error) Error() string {
	text := e.Reason
	if text == "" {
		text = strings.TrimSpace(fmt.Sprintf("the store answered %d %s", e.Status, e.Code))
	}
	if e.Fix != "" {
		text += "\n  fix: " + e.Fix
	}
	return text
}

// Is implements errors.Is.
func (e *Error) Is(target error) bool {
	switch target {
	case fs.ErrNotExist:
		return e.Status == http.StatusNotFound
	case fs.ErrPermission:
		return e.Status == http.StatusForbidden || e.Status == http.StatusUnauthorized
	case ErrChanged:
		return e.Status == http.StatusPreconditionFailed
	}
	return false
}

// SignInError is the failure to get credentials. If they are only being renewed,
// it is Transient, so that a long job outlives a bad moment of the service that issues them.
func SignInError(renewing bool, reason, fix string) error {
	e := &Error{Reason: reason, Fix: fix}
	if renewing {
		e.Status = http.StatusServiceUnavailable
	}
	return e
}

// Broken strips an SDK's error that is no refusal of the address, whose query may hold a signature.
func Broken(err error) error {
	if own, ok := errors.AsType[*Error](err); ok {
		return own
	}
	for {
		failed, ok := errors.AsType[*url.Error](err)
		if !ok {
			return err
		}
		err = failed.Err
	}
}

// Transient reports whether a request that failed may succeed later. Such a request may also have been carried out.
func Transient(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status >= 500 && refusal.Status != http.StatusNotImplemented ||
			refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusRequestTimeout
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err != nil && !untrusted && !errors.Is(err, context.Canceled)
}

// unreachable tells a wrong address, which deserves less patience, from a busy store.
func unreachable(err error) bool {
	name, ok := errors.AsType[*net.DNSError](err)
	return ok && name.IsNotFound || errors.Is(err, syscall.ECONNREFUSED)
}
