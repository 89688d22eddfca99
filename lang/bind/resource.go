package bind

import (
	"errors"
	"path"
	"strings"

	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

func (b *binder) deploy(s *syntax.Deploy) error {
	for _, written := range s.Paths {
		file, _, err := b.existingFile(written, "the resource")
		if err != nil {
			return err
		}
		name := path.Base(file)
		fresh, err := b.claimName(name, "path "+file, written.Span())
		if err != nil {
			return err
		}
		if fresh {
			b.plan.Resources = append(b.plan.Resources, plan.Resource{At: written.Span(), Name: name, Path: file})
		}
	}
	return nil
}

// claimName gives a name in user code's folder to some content, and reports
// whether it is new. Case is ignored, as it is on some disks.
func (b *binder) claimName(name, content string, at diag.Span) (fresh bool, err error) {
	folded := strings.ToLower(name)
	earlier, taken := b.deployed[folded]
	if taken && earlier != content {
		return false, diag.Errorf(at, "two different files are deployed as %s", diag.Quote(name)).
			WithFix("rename one: resources and assemblies' additional files share one folder")
	}
	b.deployed[folded] = content
	return !taken, nil
}

// existingFile gives the clean path of a file that a statement needs. Its info
// is nil if it is missing and that is tolerated.
func (b *binder) existingFile(written syntax.Expr, what string) (file string, info *FileInfo, err error) {
	at := written.Span()
	text, err := constantOf[string](b, written, types.String, "the path of "+what)
	if err != nil {
		return "", nil, err
	}
	if file, err = b.env.Files.Clean(text); err == nil {
		info, err = b.env.Files.Stat(file)
	}
	switch {
	case err != nil:
		return "", nil, located(err, at)
	case info == nil:
		return file, nil, b.lacksFile(file, diag.Errorf(at, "%s %s does not exist", what, diag.Quote(text)).
			WithFix("paths start at the data root and are case-sensitive; check the name, and --data-root"))
	case info.Folder:
		return "", nil, diag.Errorf(at, "%s is a folder, not a file", diag.Quote(text)).WithFix("name each file")
	}
	return file, info, nil
}

func (b *binder) lacksFile(file string, err error) error {
	return b.env.tolerate(&diag.Lack{Need: diag.NeedFile, Name: "/" + file, Err: err})
}

// tolerate returns err, unless it is a lack that the caller of Bind wants to go on from.
func (env *Environment) tolerate(err error) error {
	if lack, ok := errors.AsType[*diag.Lack](err); ok && env.Tolerate != nil && env.Tolerate(lack) {
		return nil
	}
	return err
}
