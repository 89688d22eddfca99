package bind

import (
	"slices"
	"strings"
)

// mapEach applies change to each item.
func mapEach[T, R any](items []T, change func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = change(item)
	}
	return results
}

// mapAll applies change to each item, up to the first error.
func mapAll[T, R any](items []T, change func(T) (R, error)) ([]R, error) {
	results := make([]R, len(items))
	for i, item := range items {
		var err error
		if results[i], err = change(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// pick returns the items at these positions.
func pick[T any](items []T, positions []int) []T {
	return mapEach(positions, func(position int) T { return items[position] })
}

// except returns a copy of items without the unwanted ones.
func except[T any](items []T, unwanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), unwanted)
}

// firstError returns the first that is not nil. All its arguments have been computed by then.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// listed joins names for a message, leaving out the end of a long list.
func listed(names []string) string {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], "...")
	}
	return strings.Join(names, ", ")
}
