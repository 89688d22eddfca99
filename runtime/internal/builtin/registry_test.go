package builtin

import (
	"fmt"
	"testing"

	"github.com/usql/usql/lang/types"
)

func TestEveryDeclarationAndSignatureParses(t *testing.T) {
	if err := Library().Check(); err != nil {
		t.Error(err)
	}
}

func TestNothingClashes(t *testing.T) {
	library := Library()
	seen := map[string]string{}
	claim := func(key, by string) {
		if other, taken := seen[key]; taken {
			t.Errorf("%q clashes with %q", by, other)
		}
		seen[key] = by
	}
	for _, typeName := range library.TypeNames() {
		claim(types.SimpleName(typeName), typeName)
		for _, name := range library.MemberNames(typeName) {
			for _, m := range library.Members(typeName, name) {
				claim(overloadKey(m), m.Signature)
				if entry := library.Entry(m); entry == nil || entry.Kernel == nil {
					t.Errorf("%q has no kernel", m.Signature)
				}
			}
		}
	}
}

// overloadKey is what tells one overload from another.
func overloadKey(m *types.Member) string {
	key := fmt.Sprint(m.Owner.Name, " ", m.Name, len(m.TypeParams), m.Setter)
	for _, param := range m.Params {
		key += fmt.Sprint(" ", param.Type, param.Out)
	}
	if m.Name == "implicit" || m.Name == "explicit" {
		key += " to " + m.Result.String()
	}
	return key
}

func BenchmarkFirstUseOfAMember(b *testing.B) {
	for b.Loop() {
		newRegistry(classes()).Members("System.String", "Substring")
	}
}
