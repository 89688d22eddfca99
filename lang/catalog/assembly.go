package catalog

// KindAssembly is registered .NET code. It belongs to a database, not to a schema.
const KindAssembly Kind = "assembly"

// AssemblyName returns where an assembly is kept: in the one schema that has no objects of users.
func AssemblyName(database, name string) Name { return Name{database, SystemSchema, name} }

// AssemblyFile is an assembly's DLL, or one of its additional files.
type AssemblyFile struct {
	Name string
	Size int64
	// SHA256 is in hex. Path is from the data root, once the store keeps the file; until it does, Data has its bytes.
	SHA256, Path string
	Data         []byte
}

// Spelled returns an object's name as a script writes it.
func (o *Object) Spelled() string {
	if o.Name.Schema == SystemSchema {
		return Name{Database: o.Name.Database, Object: o.OwnName()}.String()
	}
	return o.Name.String()
}

// Read returns the bytes of a file of an assembly that Get has given.
func (d *Draft) Read(file AssemblyFile) ([]byte, error) {
	if file.Path == "" {
		return file.Data, nil
	}
	return d.reader.Read(file)
}

func describeAssembly(o described, emit func(...any)) {
	if o.Kind == KindAssembly {
		emit(o.ID, o.Name.Object, o.parent, date(o.Created))
	}
}

func describeAssemblyFiles(o described, emit func(...any)) {
	for i, file := range o.Files {
		emit(o.ID, ordinal(i), file.Name, file.Size, file.SHA256)
	}
}
