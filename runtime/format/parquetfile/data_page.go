package parquetfile

import (
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/usql/usql/runtime/vector"
)

func (c *ChunkReader) nextPage() error {
	if err := c.pages.next(); err != nil {
		return err
	}
	header := &c.pages.header
	if header.Type == pq.DictionaryPage && c.skipped > 0 {
		c.dictionary.offset = c.pages.offset // the pages that need it may all be skipped
		c.pages.pass()
		return nil
	}
	if header.Type != pq.DictionaryPage && c.skipsPage(header) {
		c.pages.pass()
		return nil
	}
	if c.dictionary.offset >= 0 && (isCoded(header.DataPageHeader.V.Encoding) || isCoded(header.DataPageHeaderV2.V.Encoding)) {
		return c.returnToDictionary()
	}
	return c.startPage()
}

// returnToDictionary reads the dictionary that was passed over, and comes back to before the current page.
func (c *ChunkReader) returnToDictionary() error {
	defer c.pages.seek(c.pages.offset)
	c.pages.seek(c.dictionary.offset)
	if err := c.pages.next(); err != nil {
		return err
	}
	c.dictionary.offset = -1
	return c.startPage()
}

func isCoded(encoding pq.Encoding) bool {
	return encoding == pq.PlainDictionary || encoding == pq.RLEDictionary //nolint:staticcheck // older files have the deprecated name
}

func (c *ChunkReader) startPage() error {
	page, err := c.pages.body()
	if err != nil {
		return err
	}
	switch header := &c.pages.header; header.Type {
	case pq.DictionaryPage:
		if page, err = c.pages.unpack(page, int(header.UncompressedPageSize)); err != nil {
			return err
		}
		return c.dictionary.read(c.leaf, page, int(header.DictionaryPageHeader.V.NumValues), c.convert)
	case pq.DataPage:
		return c.startFirstVersion(page, &header.DataPageHeader.V)
	case pq.DataPageV2:
		return c.startSecondVersion(page, &header.DataPageHeaderV2.V)
	}
	return nil
}

// startFirstVersion takes a page whose levels are compressed with its values.
func (c *ChunkReader) startFirstVersion(stored []byte, header *pq.DataPageHeader) error {
	page, err := c.pages.unpack(stored, int(c.pages.header.UncompressedPageSize))
	if err != nil {
		return err
	}
	source := walker{rest: page}
	start := func(levels *levels, highest int32, encoding pq.Encoding) {
		if highest == 0 {
			return
		}
		if levels.start(source.take(source.little(4)), highest); encoding != pq.RLE {
			err = errEncoding(encoding)
		}
	}
	start(&c.repetitions, c.leaf.Repetition, header.RepetitionLevelEncoding)
	start(&c.definitions, c.leaf.Definition, header.DefinitionLevelEncoding)
	if err != nil {
		return err
	}
	return c.startValues(source.rest, header.Encoding, int(header.NumValues))
}

func (c *ChunkReader) startSecondVersion(stored []byte, header *pq.DataPageHeaderV2) (err error) {
	source := walker{rest: stored}
	c.repetitions.start(source.take(uint64(header.RepetitionLevelsByteLength)), c.leaf.Repetition)
	c.definitions.start(source.take(uint64(header.DefinitionLevelsByteLength)), c.leaf.Definition)
	if source.err != nil {
		return errShortPage
	}
	page := source.rest
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if page, err = c.pages.unpack(page, int(c.pages.header.UncompressedPageSize)-(len(stored)-len(page))); err != nil {
			return err
		}
	}
	return c.startValues(page, header.Encoding, int(header.NumValues))
}

func (c *ChunkReader) startValues(page []byte, encoding pq.Encoding, entries int) (err error) {
	if entries < 0 || int64(entries) > c.unread {
		return Corrupt("a page claims more values than its column has")
	}
	c.left, c.unread, c.coded, c.most = entries, c.unread-int64(entries), true, c.dictionary.most
	switch source, boolean := (walker{rest: page}), c.leaf.Type.V == pq.Boolean; {
	case isCoded(encoding):
		width := source.little(1)
		if width > 32 {
			return Corrupt("a page claims codes of %d bits", width)
		}
		c.codes.start(source.rest, int(width))
	case boolean && encoding == pq.Plain:
		c.codes.startBits(page)
	case boolean && encoding == pq.RLE:
		c.codes.start(source.take(source.little(4)), 1)
	default:
		c.plain, err = c.decoder.decode(c.leaf, encoding, page, entries)
		c.coded, c.most = false, max(vector.MaxBytes/(len(c.plain.Bytes)/max(c.plain.Len(), 1)+1), 1)
	}
	return err
}
