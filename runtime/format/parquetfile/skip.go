package parquetfile

import (
	"slices"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/vector"
)

// Skip passes over rows of a leaf that is not repeated. The work waits for
// the next call of Rows, and a page with no wanted row is never read.
func (c *ChunkReader) Skip(rows int64) { c.skipped += rows }

// skipInPage passes over those of the skipped rows that are in the current page.
func (c *ChunkReader) skipInPage() error {
	if c.skipped >= int64(c.left) {
		c.skipped, c.left = c.skipped-int64(c.left), 0
	}
	for c.skipped > 0 && c.left > 0 {
		n := int(min(c.skipped, vector.MaxRows))
		c.skipped, c.Definitions = c.skipped-int64(n), c.Definitions[:0]
		n, err := c.countValues(n)
		switch {
		case err != nil:
		case c.coded:
			c.scratch = slices.Grow(c.scratch[:0], n)[:n]
			err = c.codes.read(c.scratch)
		case c.plain.Len() < n:
			err = errShortPage
		default:
			c.plain.cut(n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// skipsPage reports whether all the rows of a page are skipped, and then counts them as passed.
func (c *ChunkReader) skipsPage(header *pq.PageHeader) bool {
	entries := int64(header.DataPageHeader.V.NumValues)
	if header.Type == pq.DataPageV2 {
		entries = int64(header.DataPageHeaderV2.V.NumValues)
	}
	if entries <= 0 || entries > min(c.skipped, c.unread) {
		return false
	}
	c.skipped, c.unread = c.skipped-entries, c.unread-entries
	return true
}
