package builtin

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"strings"

	"github.com/usql/usql/lang/diag"
)

const cryptography = "System.Security.Cryptography."

// hashClasses lists each algorithm's class, its implementations and its HMAC.
func hashClasses() []class {
	classes := []class{{cryptography + "HashAlgorithm", hashAlgorithmEntries}, {cryptography + "HMAC : HashAlgorithm", nil}}
	for _, algorithm := range hashAlgorithms() {
		classes = append(classes,
			class{cryptography + algorithm.name + " : HashAlgorithm", algorithm.factoryEntries},
			class{cryptography + "HMAC" + algorithm.name + " : HMAC", algorithm.hmacEntries})
		for _, suffix := range []string{"CryptoServiceProvider", "Managed", "Cng"} {
			if name := algorithm.name + suffix; name != "MD5Managed" {
				classes = append(classes, class{cryptography + name + " : " + algorithm.name,
					func() []Entry { return algorithm.entries("new "+name+"()", "new "+cryptography+name+"()") }})
			}
		}
	}
	return classes
}

// hasher is a HashAlgorithm. It keeps no state, so threads can share it.
type hasher struct {
	name string
	new  func() hash.Hash
	// The first four bytes of the hash of "abc", and of its HMAC with the key "key".
	example, keyedExample string
	keyed                 bool
	key                   string
}

func hashAlgorithms() []hasher {
	return []hasher{
		{name: "MD5", new: md5.New, example: "90-01-50-98", keyedExample: "D2-FE-98-06"},
		{name: "SHA1", new: sha1.New, example: "A9-99-3E-36", keyedExample: "4F-D0-B2-15"},
		{name: "SHA256", new: sha256.New, example: "BA-78-16-BF", keyedExample: "9C-19-6E-32"},
		{name: "SHA384", new: sha512.New384, example: "CB-00-75-3F", keyedExample: "30-DD-B9-C8"},
		{name: "SHA512", new: sha512.New, example: "DD-AF-35-A1", keyedExample: "39-26-A2-07"},
	}
}

func hashExample(create, result string) Example {
	return Example{`BitConverter.ToString(` + create + `.ComputeHash(Encoding.UTF8.GetBytes("abc")), 0, 4)`, `"` + result + `"`}
}

func (h hasher) entries(signature, create string) []Entry {
	return []Entry{{Signature: signature, Kernel: constant(&h), Example: hashExample(create, h.example)}}
}

func (h hasher) factoryEntries() []Entry {
	return h.entries("static "+h.name+" "+h.name+".Create()", cryptography+h.name+".Create()")
}

func (h hasher) hmacEntries() []Entry {
	return []Entry{{
		Signature: "new HMAC" + h.name + "(byte[] key)",
		Throws:    true,
		Kernel:    map1(func(key []byte) *hasher { return &hasher{name: h.name, new: h.new, keyed: true, key: string(key)} }),
		Example:   hashExample("new "+cryptography+"HMAC"+h.name+`(Encoding.UTF8.GetBytes("key"))`, h.keyedExample),
	}}
}

func hashAlgorithmEntries() []Entry {
	return []Entry{
		{Signature: "static HashAlgorithm HashAlgorithm.Create(string hashName)", Throws: true, Kernel: try1(hashByName),
			Example: Example{`System.Security.Cryptography.HashAlgorithm.Create("SHA-256").HashSize`, `256`}},
		{Signature: "int HashAlgorithm.HashSize", Kernel: map1(func(h *hasher) int32 { return int32(8 * h.new().Size()) }),
			Example: Example{`System.Security.Cryptography.SHA1.Create().HashSize`, `160`}},
		{Signature: "byte[] HashAlgorithm.ComputeHash(byte[] buffer)", Throws: true, Kernel: kernel(computeHash),
			Example: Example{`BitConverter.ToString(System.Security.Cryptography.MD5.Create().ComputeHash(new byte[] { 97 }))`, `"0C-C1-75-B9-C0-F1-B6-A8-31-C3-99-E2-69-77-26-61"`}},
		{Signature: "byte[] HashAlgorithm.ComputeHash(byte[] buffer, int offset, int count)", Throws: true, Kernel: kernel(computeHash),
			Example: Example{`BitConverter.ToString(System.Security.Cryptography.MD5.Create().ComputeHash(new byte[] { 0, 97 }, 1, 1))`, `"0C-C1-75-B9-C0-F1-B6-A8-31-C3-99-E2-69-77-26-61"`}},
		{Signature: "void HashAlgorithm.Dispose()", Kernel: constant(struct{}{}),
			Example: Example{`((Func<System.Security.Cryptography.HashAlgorithm, bool>)(h => { h.Dispose(); return true; }))(System.Security.Cryptography.SHA1.Create())`, `true`}},
	}
}

func hashByName(name string) (*hasher, error) {
	for _, h := range hashAlgorithms() {
		if strings.EqualFold(h.name, strings.Replace(strings.TrimPrefix(name, cryptography), "-", "", 1)) {
			return &h, nil
		}
	}
	return nil, throw("ArgumentException", "use MD5, SHA1, SHA256, SHA384 or SHA512", "%s is not a known hash", diag.Quote(name))
}

// hashing is the state of the hasher that a call used last.
type hashing struct {
	of    *hasher
	state hash.Hash
}

func (s *hashing) reset(h *hasher) {
	switch {
	case s.of != nil && s.of.name == h.name && s.of.keyed == h.keyed && s.of.key == h.key:
		s.state.Reset()
	case h.keyed:
		s.of, s.state = h, hmac.New(h.new, []byte(h.key))
	default:
		s.of, s.state = h, h.new()
	}
}

func computeHash(c *call) error {
	hashers, bytes, s := read[*hasher](c, 0), readBytes(c, 1), state[hashing](c)
	return eachText(c, func(dst []byte, row int32) ([]byte, error) {
		part, err := bytes(row)
		s.reset(hashers[row])
		s.state.Write(part)
		return s.state.Sum(dst), err
	})
}
