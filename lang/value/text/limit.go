package text

import "errors"

// MaxBytes bounds a string that a call builds, so that none exhausts memory.
const MaxBytes = 256 << 20

// ErrTooLong refuses a string past MaxBytes.
var ErrTooLong = errors.New("the result would be longer than 256 MiB, the limit for a string")
