package builtin

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/usql/usql/lang/types"
)

// class is a line of the library's list: a declaration, as
// types.ParseDefinition reads it, and the entries of its members, if any.
type class struct {
	declaration string
	entries     func() []Entry
}

// Registry is the types.Library of this package's entries. It builds a type's
// entries, and parses a signature, only when a script first needs them. It is
// safe for concurrent use.
type Registry struct {
	names    []string
	byName   map[string]*registered
	bySimple map[string]*registered
}

// registered is a class, and what has been worked out about it so far.
type registered struct {
	class
	mu         sync.Mutex
	definition *types.Definition
	built      []Entry
	members    map[string][]*types.Member
}

var library struct {
	once     sync.Once
	registry *Registry
}

// Library returns the C# library.
func Library() *Registry {
	library.once.Do(func() { library.registry = newRegistry(classes()) })
	return library.registry
}

func newRegistry(list []class) *Registry {
	r := &Registry{
		names:    make([]string, len(list)),
		byName:   make(map[string]*registered, len(list)),
		bySimple: make(map[string]*registered, len(list)),
	}
	all := make([]registered, len(list))
	for i, c := range list {
		all[i].class, r.names[i] = c, declaredName(c.declaration)
		r.byName[r.names[i]], r.bySimple[types.SimpleName(r.names[i])] = &all[i], &all[i]
	}
	return r
}

// declaredName returns the first dotted word of a declaration.
func declaredName(declaration string) string {
	dot := strings.IndexByte(declaration, '.')
	name := declaration[strings.LastIndexByte(declaration[:dot], ' ')+1:]
	if end := strings.IndexAny(name, " <"); end >= 0 {
		return name[:end]
	}
	return name
}

func (r *Registry) resolve(simpleName string) *types.Type {
	if c := r.bySimple[simpleName]; c != nil {
		return types.ParseHeader(c.declaration)
	}
	return nil
}

// TypeNames implements types.Library.
func (r *Registry) TypeNames() []string { return r.names }

// Definition implements types.Library.
func (r *Registry) Definition(name string) *types.Definition {
	c := r.byName[name]
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.definition == nil {
		c.definition, _ = types.ParseDefinition(c.declaration, r.resolve) // Check reports the error
	}
	return c.definition
}

// Entries lists the entries of the type with this full name.
func (r *Registry) Entries(typeName string) []Entry {
	c := r.byName[typeName]
	if c == nil || c.entries == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.built == nil {
		c.built, c.members = c.entries(), map[string][]*types.Member{}
	}
	return c.built
}

// Entry returns the entry that a member, instantiated or not, was read from.
func (r *Registry) Entry(m *types.Member) *Entry {
	entries := r.Entries(m.Owner.Name)
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Signature == m.Signature }); i >= 0 {
		return &entries[i]
	}
	return nil
}

// Members implements types.Library.
func (r *Registry) Members(typeName, name string) []*types.Member {
	entries := r.Entries(typeName)
	if entries == nil {
		return nil
	}
	c, owner := r.byName[typeName], r.Definition(typeName).Type
	c.mu.Lock()
	defer c.mu.Unlock()
	members, known := c.members[name]
	if known {
		return members
	}
	for i := range entries {
		if !strings.Contains(entries[i].Signature, name) {
			continue
		}
		if m, err := r.member(owner, &entries[i]); err == nil && m.Name == name { // Check reports the error
			members = append(members, m)
		}
	}
	if members != nil {
		c.members[name] = slices.Clip(members)
	}
	return c.members[name]
}

// MemberNames implements types.Library.
func (r *Registry) MemberNames(typeName string) []string {
	var names []string
	entries := r.Entries(typeName)
	for i := range entries {
		if m, err := r.member(r.Definition(typeName).Type, &entries[i]); err == nil && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return names
}

func (r *Registry) member(owner *types.Type, entry *Entry) (*types.Member, error) {
	m, err := types.ParseMember(entry.Signature, owner, r.resolve)
	m.Throws, m.Impure = entry.Throws, entry.Impure
	return m, err
}

// Check reports every declaration and signature that does not parse, which the
// other methods pass over.
func (r *Registry) Check() error {
	var errs []error
	for _, name := range r.names {
		definition, err := types.ParseDefinition(r.byName[name].declaration, r.resolve)
		errs = append(errs, err)
		for _, entry := range r.Entries(name) {
			_, err := r.member(definition.Type, &entry)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
