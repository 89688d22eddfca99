package bind

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/usql/usql/lang/catalog"
	"github.com/usql/usql/lang/diag"
	"github.com/usql/usql/lang/plan"
	"github.com/usql/usql/lang/syntax"
	"github.com/usql/usql/lang/types"
)

// maxAssemblyBytes limits an assembly with its additional files, which are all held in memory.
const maxAssemblyBytes = 400 << 20

func (b *binder) assemblyName(written *syntax.ObjectName) (catalog.Name, error) {
	switch parts := written.Parts; {
	case slices.Contains(parts, ""):
	case len(parts) == 1:
		return catalog.AssemblyName(b.schema.Database, parts[0]), nil
	case len(parts) <= 3: // an account may come first
		return catalog.AssemblyName(parts[len(parts)-2], parts[len(parts)-1]), nil
	}
	return catalog.Name{}, diag.Errorf(written.At, "this is not the name of an assembly").
		WithFix("write name or database.name, and put a name that has dots in [brackets]")
}

func (b *binder) createAssembly(s *syntax.CreateAssembly) error {
	builtIn, err := b.registersBuiltIn(s)
	switch {
	case err != nil:
		return err
	case s.Declare || s.Name.Name == nil:
		return b.define(&s.Created, s.Declare, catalog.KindAssembly, s.At, func(d definition) (err error) {
			d.Files, err = b.assemblyFiles(s, builtIn)
			return err
		})
	}
	name, err := b.assemblyName(s.Name.Name)
	if err != nil {
		return err
	}
	if builtIn != "" {
		return b.createBuiltIn(s, name, builtIn)
	}
	if _, err := b.need(catalog.Name{Database: name.Database}, s.Name.At, catalog.KindDatabase); err != nil {
		return err
	}
	switch taken, err := b.catalog.Get(name); {
	case err != nil || taken != nil && taken.Kind == catalog.KindAssembly && s.IfNotExists:
		return err
	case taken != nil && taken.Kind == catalog.KindAssembly:
		return diag.Errorf(s.Name.At, "the assembly %s already exists", taken.Spelled()).
			WithFix("write IF NOT EXISTS to keep it, or first DROP ASSEMBLY IF EXISTS %s;", s.Name.At.Text())
	case taken != nil:
		return diag.Errorf(s.Name.At, "%s already exists, and is a %s", taken.Spelled(), taken.Kind).WithFix("choose another name")
	}
	files, err := b.assemblyFiles(s, "")
	b.putAssembly(name, files)
	return err
}

func (b *binder) putAssembly(name catalog.Name, files []catalog.AssemblyFile) {
	now := b.env.Job.Submitted
	b.catalog.Put(&catalog.Object{Kind: catalog.KindAssembly, Name: name, ID: b.newID(), Created: now, Modified: now, Files: files})
}

// assemblyFiles reads the DLL and then the additional files. It gives none for a
// built-in library whose DLL is not at hand.
func (b *binder) assemblyFiles(s *syntax.CreateAssembly, builtIn string) (files []catalog.AssemblyFile, err error) {
	if builtIn != "" && !b.hasDLL(s, builtIn) {
		return nil, nil
	}
	room := int64(maxAssemblyBytes)
	for i, written := range append([]*syntax.AssemblyFile{&s.From}, s.Files...) {
		file, found, err := b.assemblyFile(written, room)
		switch {
		case err != nil || !found && i == 0:
			return nil, err
		case !found:
			continue
		case i == 0 && !isAssembly(file.Data):
			return nil, diag.Errorf(written.At, "this is not a .NET assembly").
				WithFix("give the DLL that the C# compiler made; a native DLL goes in WITH ADDITIONAL_FILES")
		case i > 0 && file.Name == "":
			return nil, diag.Errorf(written.At, "a file that is given as bytes needs a name").WithFix(`add AS "name"`)
		case i > 0 && slices.ContainsFunc(files[1:], func(f catalog.AssemblyFile) bool { return strings.EqualFold(f.Name, file.Name) }):
			return nil, diag.Errorf(written.At, "two additional files are named %s", diag.Quote(file.Name)).WithFix(`rename one with AS "name"`)
		}
		sum := sha256.Sum256(file.Data)
		file.Size, file.SHA256 = int64(len(file.Data)), hex.EncodeToString(sum[:])
		files, room = append(files, file), room-file.Size
	}
	return files, nil
}

// assemblyFile gives a file's name and bytes. It is not found if its lack is tolerated.
func (b *binder) assemblyFile(written *syntax.AssemblyFile, room int64) (file catalog.AssemblyFile, found bool, err error) {
	if written.Path == nil {
		digits, prefixed := strings.CutPrefix(strings.ToLower(written.Hex), "0x")
		if file.Data, err = hex.DecodeString(digits); err != nil || !prefixed {
			return file, false, diag.Errorf(written.At, "these are not the bytes of a file").WithFix("write 0x and two hex digits for each byte, or a path in quotes")
		}
	} else {
		from, info, err := b.existingFile(written.Path, "the assembly's file")
		switch {
		case info == nil:
			return file, false, err
		case info.Size > room:
			return file, false, diag.Errorf(written.At, "an assembly and its additional files may have %d MiB in all", maxAssemblyBytes>>20).
				WithFix("give large files to the code with DEPLOY RESOURCE")
		}
		file.Name = path.Base(from)
		if file.Data, err = b.env.ReadFile(from); err != nil {
			return file, false, located(err, written.At)
		}
	}
	if written.Name != nil {
		if file.Name, err = constantOf[string](b, written.Name, types.String, "the file's name"); err == nil && !isBareName(file.Name) {
			err = diag.Errorf(written.Name.Span(), "%s is not a plain file name", diag.Quote(file.Name)).WithFix("leave out any folder")
		}
	}
	return file, err == nil, err
}

func isBareName(name string) bool {
	return strings.Trim(name, ".") != "" && len(name) <= 255 && !strings.ContainsAny(name, "/\\:\x00")
}

// isAssembly reports whether a file is a PE image with a CLI header (ECMA-335, II.25.2).
func isAssembly(image []byte) bool {
	const signatureAt, headersSize, cliDirectory = 0x3c, 24, 14 * 8
	number := func(at uint64) uint64 {
		if at+4 > uint64(len(image)) {
			return 0
		}
		return uint64(binary.LittleEndian.Uint32(image[at:]))
	}
	signature := number(signatureAt)
	directories, known := map[uint64]uint64{0x10b: 96, 0x20b: 112}[number(signature+headersSize)&0xffff]
	return known && bytes.HasPrefix(image, []byte("MZ")) && number(signature) == 'P'|'E'<<8 &&
		number(signature+headersSize+directories+cliDirectory) != 0
}

func (b *binder) dropAssembly(s *syntax.Drop) error {
	name, err := b.assemblyName(&s.Name)
	if err != nil {
		return err
	}
	switch object, err := b.catalog.Get(name); {
	case object != nil && object.Kind == catalog.KindAssembly:
		b.catalog.Remove(name)
		return nil
	case err != nil || s.IfExists || builtInAssembly(name.Object) != "":
		return err
	}
	return b.noAssembly(name, &s.Name)
}

func (b *binder) referenceAssembly(s *syntax.ReferenceAssembly) error {
	if err := b.checkExport(s.Export, s.At); err != nil {
		return err
	}
	written := s.Name.Name
	switch {
	case written == nil:
		d, err := b.definition(&s.Name, catalog.KindAssembly)
		if err != nil {
			return err
		}
		return b.addAssembly(d.Object, d.name(), s.Name.At)
	case s.System:
		if name := strings.Join(written.Parts, "."); !slices.Contains(b.plan.SystemAssemblies, name) {
			b.plan.SystemAssemblies = append(b.plan.SystemAssemblies, name)
		}
		return nil
	}
	name, err := b.assemblyName(written)
	builtIn := builtInAssembly(name.Object)
	if err != nil || builtIn != "" && !extensible(builtIn) {
		return err
	}
	switch object, err := b.catalog.Get(name); {
	case object != nil && object.Kind == catalog.KindAssembly:
		return b.addAssembly(object, object.Spelled(), s.Name.At)
	case err != nil || builtIn != "" || slices.Contains(b.assemblies, name.Object):
		return err
	case isCognition(name.Object):
		return b.env.tolerate(unsupportedCognition("the assembly "+name.Object, name.Object, s.Name.At))
	}
	return b.env.tolerate(b.noAssembly(name, written))
}

func (b *binder) noAssembly(name catalog.Name, written *syntax.ObjectName) error {
	spelled := (&catalog.Object{Name: name}).Spelled()
	d := diag.Errorf(written.At, "there is no assembly %s", spelled).
		WithFix(`register it first: CREATE ASSEMBLY %s FROM "/path/in/the/data/root.dll";`, written.At.Text())
	siblings, err := b.catalog.List(name.Parent())
	d = d.Suggest(name.Object, mapEach(siblings, catalog.Name.Last))
	if inMaster, _ := b.catalog.Get(catalog.AssemblyName(catalog.Master, name.Object)); inMaster != nil {
		d.Fix = "it is in another database: write " + inMaster.Spelled()
	}
	return firstError(err, &diag.Lack{Need: diag.NeedAssembly, Name: spelled, Err: d})
}

// addAssembly gives the job an assembly's code and files, once.
func (b *binder) addAssembly(object *catalog.Object, name string, at diag.Span) error {
	if b.referenced[object] || len(object.Files) == 0 {
		return nil
	}
	b.referenced[object] = true
	contents, err := mapAll(object.Files, b.catalog.Read)
	if err != nil {
		return err
	}
	assembly := &plan.Assembly{At: at, Name: name, Image: contents[0]}
	for i, file := range object.Files[1:] {
		fresh, err := b.claimName(file.Name, "bytes "+file.SHA256, at)
		if err != nil {
			return err
		}
		if fresh {
			assembly.Files = append(assembly.Files, plan.AssemblyFile{Name: file.Name, Data: contents[i+1]})
		}
	}
	// One DLL may be registered in several databases, and .NET can load it only once.
	if i := slices.IndexFunc(b.plan.Assemblies, func(a *plan.Assembly) bool { return bytes.Equal(a.Image, assembly.Image) }); i >= 0 {
		b.plan.Assemblies[i].Files = append(b.plan.Assemblies[i].Files, assembly.Files...)
	} else {
		b.plan.Assemblies = append(b.plan.Assemblies, assembly)
	}
	return nil
}
