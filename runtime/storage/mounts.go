package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// mount puts a folder of some store at the start of a URL or of a drive path.
type mount struct {
	prefix string  // as a clean path has it: adl:/host/folder or D:/folder
	volume *volume // nil for the data root's own store
	folder string  // in that store
}

// volume is a store outside the data root, which one or more mounts lead to.
type volume struct {
	location string
	mutex    sync.Mutex
	store    store // nil until it is used
}

// addMounts lets mounts that overlap share a store, so that a file has one name in a transaction.
func (r *Root) addMounts(mounts map[string]string) error {
	locations := map[string]string{}
	for name, location := range mounts {
		var err error
		if locations[name], err = canonical(location); err != nil {
			return fmt.Errorf("the mount %s is wrong: %w", Redact(name), err)
		}
	}
	outerFirst := func(a, b string) int { return cmp.Or(len(locations[a])-len(locations[b]), strings.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(locations), outerFirst) {
		slashed := slash(name)
		m := mount{prefix: path.Clean(slashed)}
		if !foreign(slashed) || strings.ContainsAny(name, "?{") {
			return &LocationError{name, "cannot be mounted", `name the start of a URL or of a drive path, such as "adl://store.azuredatalakestore.net" or 'D:\data'`}
		}
		if slices.ContainsFunc(r.mounts, func(other mount) bool { return len(other.prefix) == len(m.prefix) && other.covers(m.prefix) }) {
			return &LocationError{name, "is mounted twice", "remove one of the two lines"}
		}
		m.volume, m.folder = r.volumeOf(locations[name])
		r.mounts = append(r.mounts, m)
	}
	slices.SortStableFunc(r.mounts, func(a, b mount) int { return len(b.prefix) - len(a.prefix) })
	if len(locations) > 0 {
		r.config.Mounts = locations
	}
	return nil
}

// canonical spells a location as its store would.
func canonical(location string) (string, error) {
	if IsURL(location) {
		a, err := parseAddress(location)
		return a.at(""), err
	}
	if location == "" {
		return "", &LocationError{`""`, "names no folder", `write "." for the folder of usql.toml`}
	}
	location, err := filepath.Abs(location)
	if resolved, err := filepath.EvalSymlinks(location); err == nil {
		return resolved, nil
	}
	return location, err
}

func (r *Root) volumeOf(location string) (*volume, string) {
	if folder, ok := within(r.config.DataRoot, location); ok {
		return nil, folder
	}
	for _, v := range r.volumes {
		if folder, ok := within(v.location, location); ok {
			return v, folder
		}
	}
	r.volumes = append(r.volumes, &volume{location: location})
	return r.volumes[len(r.volumes)-1], "."
}

// within returns the path of one canonical location in another.
func within(outer, inner string) (string, bool) {
	if !IsURL(outer) && !IsURL(inner) {
		folder, err := filepath.Rel(outer, inner)
		return filepath.ToSlash(folder), err == nil && filepath.IsLocal(folder)
	}
	outer, outerQuery, _ := strings.Cut(outer, "?")
	inner, innerQuery, _ := strings.Cut(inner, "?")
	folder, ok := strings.CutPrefix(inner+"/", outer+"/")
	return path.Clean(unescape(folder)), ok && outerQuery == innerQuery
}

// covers ignores the letter case of a scheme and a host, and of all of a drive path.
func (m mount) covers(clean string) bool {
	n := len(m.prefix)
	if len(clean) < n || len(clean) > n && clean[n] != '/' || !strings.EqualFold(clean[:n], m.prefix) {
		return false
	}
	names := strings.SplitN(m.prefix, "/", 3)
	return isDrive(names[0]) || len(names) < 3 || strings.HasSuffix(clean[:n], names[2])
}

func (r *Root) mountOf(clean string) *mount {
	for i := range r.mounts {
		if r.mounts[i].covers(clean) {
			return &r.mounts[i]
		}
	}
	return nil
}

// Mounted reports whether a script's path is under one of some mounts. It opens nothing.
func Mounted(mounts map[string]string, scriptPath string) bool {
	for name := range mounts {
		if (mount{prefix: path.Clean(slash(name))}).covers(path.Clean(slash(scriptPath))) {
			return Redact(scriptPath) == scriptPath
		}
	}
	return false
}

// Clean is the function Clean, but also takes the URLs and drive paths that the root has mounts for.
func (r *Root) Clean(scriptPath string) (string, error) {
	slashed := slash(scriptPath)
	if clean := path.Clean(slashed); foreign(slashed) && r.mountOf(clean) != nil && Redact(scriptPath) == scriptPath {
		return clean, validate(clean, scriptPath)
	}
	return Clean(scriptPath)
}

// unmapped refuses a URL or a drive path, and shows the mount that it needs.
func unmapped(scriptPath string) error {
	shown := Redact(scriptPath)
	if shown != scriptPath {
		return refuse(shown, "is a URL with a query or a password").WithFix("keep those in usql.toml or the environment, and write %%3F for a ? in a name")
	}
	first, rest, _ := strings.Cut(strings.ReplaceAll(shown, `\`, "/"), "/")
	host, _, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	host, _, _ = strings.Cut(host, "{")
	name, why, target := fmt.Sprintf("%q", first+"//"+host), "is a URL", "."
	if isDrive(first) {
		name, why = "'"+first+`\'`, "names a drive"
	} else if _, err := parseAddress(first + "//" + host); err == nil {
		target = first + "//" + host
	}
	return refuse(shown, why+" that no mount maps").
		WithFix("say which folder or store has its files, with this line under [mounts] in usql.toml:\n    %s = %q", name, target)
}

// Spell returns a clean path as a script would have it: /In/a.csv, adl://host/a.csv or D:/a.csv.
func Spell(clean string) string {
	first, rest, _ := strings.Cut(clean, "/")
	switch {
	case isDrive(first):
		return clean
	case strings.HasSuffix(first, ":"):
		return first + "//" + rest
	}
	return "/" + clean
}

// place is a path in one of a root's stores.
type place struct {
	store store
	path  string
	whole string // the path that led there
}

// locate checks a path again before it is used, since data can name files too, and finds its store.
func (r *Root) locate(ctx context.Context, name string) (place, error) {
	clean, err := admit(ctx, name)
	m := r.mountOf(clean)
	if err != nil || m == nil {
		return place{r.store, clean, clean}, err
	}
	found := place{r.store, path.Join(m.folder, clean[len(m.prefix):]), clean}
	if err := validate(found.path, name); err != nil || m.volume == nil {
		return found, err
	}
	found.store, err = r.openVolume(ctx, m.volume)
	return found, err
}

// blame names a missing file as the script has it.
func (p place) blame(err error) error {
	if _, missing := errors.AsType[absent](err); missing && p.path != p.whole {
		return absent{Spell(p.whole)}
	}
	return err
}

func (r *Root) openVolume(ctx context.Context, v *volume) (store, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.store != nil {
		return v.store, nil
	}
	opened, err := r.config.connect(ctx, v.location)
	if err != nil {
		// A missing folder must not pass for a missing file, which a file set would skip.
		return nil, fmt.Errorf("cannot open the mount at %v", err)
	}
	if r.tidies {
		if err = opened.tidy(ctx); err == nil {
			_, err = r.redeem(ctx, opened)
		}
	}
	if err != nil {
		return nil, errors.Join(err, opened.close())
	}
	v.store = opened
	return opened, nil
}

// URI returns the address of a file, as FILE.URI() gives it. Under a mount, that is the script's own.
func (r *Root) URI(clean string) string {
	if r.mountOf(clean) == nil {
		return r.store.uri(clean)
	}
	first, rest, _ := strings.Cut(clean, "/")
	if isDrive(first) {
		return (&url.URL{Scheme: "file", Path: "/" + clean}).String()
	}
	return first + "//" + (&url.URL{Path: rest}).EscapedPath()
}
