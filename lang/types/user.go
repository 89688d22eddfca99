package types

// UserDefined returns the C# class or struct with this full name that has a
// formatter. Only .NET knows its members; a value is the bytes that the formatter writes.
func UserDefined(name string, isStruct bool) *Type {
	if isStruct {
		return ValueType(KindBytes, "struct "+name, name, Byte)
	}
	return ReferenceType(KindBytes, "class "+name, name, Byte)
}

// IsUserDefined reports whether t, or its plain form, is from UserDefined.
func (t *Type) IsUserDefined() bool { return t.Kind == KindBytes && t.Name != "System.Array" }

// HasUserDefined reports whether t is or holds a user-defined type.
func (t *Type) HasUserDefined() bool {
	return t.IsUserDefined() || t.Plain().user
}
