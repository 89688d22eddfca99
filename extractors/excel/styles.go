package excel

import (
	"strconv"
	"strings"
)

// styles returns the kind that each style gives a number.
func (a *archive) styles(part string) ([]Kind, error) {
	if part == "" {
		return nil, nil
	}
	custom, formats := map[int]Kind{}, []int(nil)
	err := a.walk(part, func(t *tags, parent, name string) {
		id, _ := strconv.Atoi(strings.TrimSpace(string(t.attribute("numFmtId"))))
		if parent == "numFmts" && name == "numFmt" {
			custom[id] = customKind(string(t.attribute("formatCode")))
		} else if parent == "cellXfs" && name == "xf" {
			formats = append(formats, id)
		}
	})
	kinds := make([]Kind, len(formats))
	for i, id := range formats {
		if kinds[i] = custom[id]; kinds[i] == Empty {
			kinds[i] = builtInKind(id)
		}
	}
	return kinds, err
}

// builtInKind knows the formats of ECMA-376 part 1, 18.8.30, with those for East Asia and Thailand.
func builtInKind(id int) Kind {
	switch {
	case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 32, id == 33, id == 75, id == 76, id >= 78 && id <= 80:
		return Time
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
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
