package excel

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/runtime/format"
	"github.com/usql/usql/runtime/format/xmldoc"
)

// relationship links one part to another.
type relationship struct{ id, kind, target string }

type relationships []relationship

// relationships returns the links of a part, or with "" of the whole archive.
func (a *archive) relationships(part string) (links relationships, err error) {
	folder, name := path.Split(part)
	err = a.walk(folder+"_rels/"+name+".rels", func(t *tags, _, name string) {
		if target := string(t.attribute("Target")); name == "Relationship" && target != "" {
			links = append(links, relationship{string(t.attribute("Id")), path.Base(string(t.attribute("Type"))), target})
		}
	})
	return links, err
}

// target returns the first part of a kind, with the given id unless that is "". It is "" if there is none.
// The links are those of a part in a folder.
func (links relationships) target(folder, kind, id string) string {
	for _, link := range links {
		switch {
		case link.kind != kind || id != "" && link.id != id:
		case strings.HasPrefix(link.target, "/"):
			return link.target
		default:
			return path.Join(folder, link.target)
		}
	}
	return ""
}

// book is what a workbook says about all its sheets.
type book struct {
	folder   string
	from1904 bool
	sheets   []sheetEntry
	links    relationships
}

type sheetEntry struct {
	name, id string
	visible  bool
}

func (b *book) visit(t *tags, parent, name string) {
	if name == "workbookPr" && t.Depth() == 2 {
		b.from1904, _ = strconv.ParseBool(strings.TrimSpace(string(t.attribute("date1904"))))
	}
	if parent != "sheets" || name != "sheet" {
		return
	}
	state := string(t.attribute("state"))
	for _, a := range t.Attributes {
		if string(xmldoc.Local(a.Name)) == "id" {
			b.sheets = append(b.sheets, sheetEntry{string(appendUnescaped(nil, t.attribute("name"))), string(a.Value), state == "" || state == "visible"})
			return
		}
	}
}

func (a *archive) book() (*book, error) {
	links, err := a.relationships("")
	if err != nil {
		return nil, err
	}
	part := links.target("", "officeDocument", "")
	b := &book{folder: path.Dir(part)}
	if !strings.HasSuffix(part, ".xml") {
		return nil, a.refuse("this is not an .xlsx workbook").WithFix("save it as one")
	}
	if err := a.walk(part, b.visit); err != nil {
		return nil, err
	}
	if b.links, err = a.relationships(part); err != nil {
		return nil, err
	}
	worksheets := map[string]bool{}
	for _, link := range b.links {
		worksheets[link.id] = link.kind == "worksheet"
	}
	if b.sheets = slices.DeleteFunc(b.sheets, func(sheet sheetEntry) bool { return !worksheets[sheet.id] }); len(b.sheets) == 0 {
		return nil, a.refuse("the file has no worksheet").WithFix("check that it is an .xlsx workbook")
	}
	return b, nil
}

// OpenSheet starts to read the sheet with a name, in any letter case, or with "" the first that is visible.
// The sheet must be closed.
func OpenSheet(in *format.Input, name string) (*Sheet, error) {
	a, err := openArchive(in)
	if err != nil {
		return nil, err
	}
	b, err := a.book()
	if err != nil {
		return nil, err
	}
	s := &Sheet{archive: a, from1904: b.from1904}
	for _, sheet := range b.sheets {
		s.All = append(s.All, sheet.name)
	}
	i := max(0, slices.IndexFunc(b.sheets, func(sheet sheetEntry) bool { return sheet.visible }))
	if name != "" {
		i = slices.IndexFunc(s.All, func(other string) bool { return strings.EqualFold(other, name) })
	}
	if i < 0 {
		return nil, a.refuse("there is no sheet %s; the workbook has %s", diag.Quote(name), format.ListNames(s.All)).WithFix("give one of those as sheet")
	}
	if s.styles, err = a.styles(b.links.target(b.folder, "styles", "")); err != nil {
		return nil, err
	}
	if part := b.links.target(b.folder, "sharedStrings", ""); part != "" {
		shared, _, err := a.open(part)
		if err != nil {
			return nil, err
		}
		s.shared.source = newTags(shared)
	}
	cells, size, err := a.open(b.links.target(b.folder, "worksheet", b.sheets[i].id))
	if err != nil {
		return nil, err
	}
	if size > largeSheet {
		s.ahead = readAhead(cells)
		cells = s.ahead
	}
	s.Name, s.source = s.All[i], newTags(cells)
	return s, nil
}
