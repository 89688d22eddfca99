package excel

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/value/wtf8"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/workbook"
)

// relationship links one part to another.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

type relationships []relationship

// relationships returns the links of a part, or with "" of the whole archive.
func (a *archive) relationships(part string) (relationships, error) {
	var list struct {
		Links relationships `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := a.decode(folder+"_rels/"+name+".rels", &list)
	for i, link := range list.Links {
		if !strings.HasPrefix(link.Target, "/") {
			list.Links[i].Target = path.Join(folder, link.Target)
		}
	}
	return list.Links, err
}

// target returns the first part of a type, with the given id unless that is "". It is "" if there is none.
func (links relationships) target(kind, id string) string {
	for _, link := range links {
		if path.Base(link.Type) == kind && (id == "" || link.ID == id) {
			return link.Target
		}
	}
	return ""
}

// book is what a workbook says about all its sheets.
type book struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []sheetEntry `xml:"sheets>sheet"`
	links  relationships
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
}

func (a *archive) book() (*book, error) {
	links, err := a.relationships("")
	if err != nil {
		return nil, err
	}
	part, b := links.target("officeDocument", ""), &book{}
	if !strings.HasSuffix(part, ".xml") {
		return nil, a.refuse("this is not an .xlsx workbook").WithFix("save it as one")
	}
	if err := a.decode(part, b); err != nil {
		return nil, err
	}
	if b.links, err = a.relationships(part); err != nil {
		return nil, err
	}
	worksheets := map[string]bool{}
	for _, link := range b.links {
		worksheets[link.ID] = path.Base(link.Type) == "worksheet"
	}
	if b.Sheets = slices.DeleteFunc(b.Sheets, func(sheet sheetEntry) bool { return !worksheets[sheet.ID] }); len(b.Sheets) == 0 {
		return nil, a.refuse("the file has no worksheet").WithFix("check that it is an .xlsx workbook")
	}
	return b, nil
}

// OpenSheet starts to read the sheet with a name, in any letter case, or with "" the first that is visible.
func OpenSheet(in *format.Input, name string) (*Sheet, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	b, err := a.book()
	if err != nil {
		return nil, err
	}
	s := &Sheet{archive: a, from1904: b.Properties.From1904}
	for _, sheet := range b.Sheets {
		s.All = append(s.All, sheet.Name)
	}
	i := max(0, slices.IndexFunc(b.Sheets, func(sheet sheetEntry) bool { return sheet.State == "" || sheet.State == "visible" }))
	if name != "" {
		i = slices.IndexFunc(s.All, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if i < 0 {
		return nil, a.refuse("there is no sheet %s; the workbook has %s", diag.Quote(name), format.ListNames(s.All)).WithFix("give one of those as sheet")
	}
	if s.styles, err = a.styles(b.links.target("styles", "")); err != nil {
		return nil, err
	}
	if part := b.links.target("sharedStrings", ""); part != "" {
		if s.shared.source, err = a.stream(part); err != nil {
			return nil, err
		}
	}
	s.Name = s.All[i]
	s.source, err = a.stream(b.links.target("worksheet", b.Sheets[i].ID))
	return s, err
}

// styles returns the kind that each style gives a number.
func (a *archive) styles(part string) ([]Kind, error) {
	if part == "" {
		return nil, nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Styles []numberFormat `xml:"cellXfs>xf"`
	}
	err := a.decode(part, &sheet)
	custom, kinds := map[int]Kind{}, make([]Kind, len(sheet.Styles))
	for _, f := range sheet.Custom {
		custom[f.ID] = customKind(f.Code)
	}
	for i, style := range sheet.Styles {
		if kinds[i] = custom[style.ID]; kinds[i] == Empty {
			kinds[i] = builtInKind(style.ID)
		}
	}
	return kinds, err
}

// builtInKind knows the formats of ECMA-376 part 1, 18.8.30, with those for East Asia.
func builtInKind(id int) Kind {
	switch {
	case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 32, id == 33:
		return Time
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return Date
	}
	return Number
}

// customKind looks for the letters of dates and times in a format, outside its literals.
func customKind(code string) Kind {
	var letters []byte
	for code = strings.ToLower(code); code != ""; {
		first, inside := code[0], ""
		switch code = code[1:]; first {
		case '"':
			_, code, _ = strings.Cut(code, `"`)
		case '\\', '_', '*':
			code = code[min(1, len(code)):]
		case '[': // a colour, a condition, a locale, or a count of hours, minutes or seconds
			if inside, code, _ = strings.Cut(code, "]"); inside != "" && strings.Trim(inside, "hms") == "" {
				return Time
			}
		default:
			letters = append(letters, first)
		}
	}
	switch has := func(some string) bool { return strings.ContainsAny(string(letters), some) }; {
	case has("yd") || has("m") && !has("hs"):
		return Date
	case has("hs"):
		return Time
	}
	return Number
}

// sharedStrings are read only as far as cells have asked for them.
type sharedStrings struct {
	source *tags // nil if there are none
	texts  []string
	size   int
}

var errNoSuchString = errors.New("a cell refers to a shared string that is not there")

func (s *sharedStrings) get(i int) (string, error) {
	const overhead = 32
	for s.source != nil && len(s.texts) <= i {
		if err := s.source.nextStart("si", "sst"); err == io.EOF {
			return "", errNoSuchString
		} else if err != nil {
			return "", err
		}
		text, _, err := s.source.content("si")
		if s.size += overhead + len(text); err != nil {
			return "", err
		} else if s.size > stringsLimit {
			return "", errors.New("the shared strings take more than the limit of 1 GiB")
		}
		s.texts = append(s.texts, unescaped(text))
	}
	if i < 0 || i >= len(s.texts) {
		return "", errNoSuchString
	}
	return s.texts[i], nil
}

func unescaped(text []byte) string {
	return wtf8.View(workbook.AppendUnescaped(make([]byte, 0, len(text)), wtf8.View(text)))
}
