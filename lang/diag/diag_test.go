package diag

import "testing"

func TestNearestCountsCharacters(t *testing.T) {
	for name, want := range map[string]string{"名前": "", "住処": "住所", "город": "", "Salry": "Salary"} {
		if got := Nearest(name, []string{"id", "Salary", "住所", "голубь"}); got != want {
			t.Errorf("%s is taken for %q, want %q", name, got, want)
		}
	}
}
