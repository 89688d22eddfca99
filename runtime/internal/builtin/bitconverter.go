package builtin

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// bitConverterEntries are little-endian on every machine, as the scripts' were.
func bitConverterEntries() []Entry {
	return []Entry{
		{Signature: "static bool BitConverter.IsLittleEndian", Kernel: constant(true),
			Example: Example{`BitConverter.IsLittleEndian`, `true`}},
		{Signature: "static byte[] BitConverter.GetBytes(bool value)", Kernel: text1(appendLittleEndian[uint8]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(true))`, `"01"`}},
		{Signature: "static bool BitConverter.ToBoolean(byte[] value, int startIndex)", Throws: true, Kernel: try2(byteAsBool),
			Example: Example{`BitConverter.ToBoolean(BitConverter.GetBytes(true), 0)`, `true`}},
		{Signature: "static byte[] BitConverter.GetBytes(char value)", Kernel: text1(appendLittleEndian[uint16]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes('é'))`, `"E9-00"`}},
		{Signature: "static char BitConverter.ToChar(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint16]),
			Example: Example{`BitConverter.ToChar(BitConverter.GetBytes('é'), 0)`, `'é'`}},
		{Signature: "static byte[] BitConverter.GetBytes(short value)", Kernel: text1(appendLittleEndian[uint16]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes((short)-2))`, `"FE-FF"`}},
		{Signature: "static short BitConverter.ToInt16(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint16]),
			Example: Example{`BitConverter.ToInt16(BitConverter.GetBytes((short)-2), 0)`, `(short)-2`}},
		{Signature: "static byte[] BitConverter.GetBytes(ushort value)", Kernel: text1(appendLittleEndian[uint16]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes((ushort)258))`, `"02-01"`}},
		{Signature: "static ushort BitConverter.ToUInt16(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint16]),
			Example: Example{`BitConverter.ToUInt16(BitConverter.GetBytes((ushort)258), 0)`, `(ushort)258`}},
		{Signature: "static byte[] BitConverter.GetBytes(int value)", Kernel: text1(appendLittleEndian[uint32]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(258))`, `"02-01-00-00"`}},
		{Signature: "static int BitConverter.ToInt32(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint32]),
			Example: Example{`BitConverter.ToInt32(BitConverter.GetBytes(258), 0)`, `258`}},
		{Signature: "static byte[] BitConverter.GetBytes(uint value)", Kernel: text1(appendLittleEndian[uint32]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(258U))`, `"02-01-00-00"`}},
		{Signature: "static uint BitConverter.ToUInt32(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint32]),
			Example: Example{`BitConverter.ToUInt32(BitConverter.GetBytes(258U), 0)`, `258U`}},
		{Signature: "static byte[] BitConverter.GetBytes(long value)", Kernel: text1(appendLittleEndian[uint64]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(-2L))`, `"FE-FF-FF-FF-FF-FF-FF-FF"`}},
		{Signature: "static long BitConverter.ToInt64(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint64]),
			Example: Example{`BitConverter.ToInt64(BitConverter.GetBytes(-2L), 0)`, `-2L`}},
		{Signature: "static byte[] BitConverter.GetBytes(ulong value)", Kernel: text1(appendLittleEndian[uint64]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(258UL))`, `"02-01-00-00-00-00-00-00"`}},
		{Signature: "static ulong BitConverter.ToUInt64(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint64]),
			Example: Example{`BitConverter.ToUInt64(BitConverter.GetBytes(258UL), 0)`, `258UL`}},
		{Signature: "static byte[] BitConverter.GetBytes(float value)", Kernel: text1(appendLittleEndian[uint32]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(1.5f))`, `"00-00-C0-3F"`}},
		{Signature: "static float BitConverter.ToSingle(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint32]),
			Example: Example{`BitConverter.ToSingle(BitConverter.GetBytes(1.5f), 0)`, `1.5f`}},
		{Signature: "static byte[] BitConverter.GetBytes(double value)", Kernel: text1(appendLittleEndian[uint64]),
			Example: Example{`BitConverter.ToString(BitConverter.GetBytes(1.5))`, `"00-00-00-00-00-00-F8-3F"`}},
		{Signature: "static double BitConverter.ToDouble(byte[] value, int startIndex)", Throws: true, Kernel: try2(fromLittleEndian[uint64]),
			Example: Example{`BitConverter.ToDouble(BitConverter.GetBytes(1.5), 0)`, `1.5`}},
		{Signature: "static long BitConverter.DoubleToInt64Bits(double value)", Kernel: map1(math.Float64bits),
			Example: Example{`BitConverter.DoubleToInt64Bits(1.0)`, `4607182418800017408L`}},
		{Signature: "static double BitConverter.Int64BitsToDouble(long value)", Kernel: map1(math.Float64frombits),
			Example: Example{`BitConverter.Int64BitsToDouble(0x3FF8000000000000)`, `1.5`}},
		{Signature: "static string BitConverter.ToString(byte[] value)", Throws: true, Kernel: kernel(dashedHex),
			Example: Example{`BitConverter.ToString(new byte[] { 1, 171 })`, `"01-AB"`}},
		{Signature: "static string BitConverter.ToString(byte[] value, int startIndex)", Throws: true, Kernel: kernel(dashedHex),
			Example: Example{`BitConverter.ToString(new byte[] { 1, 171 }, 1)`, `"AB"`}},
		{Signature: "static string BitConverter.ToString(byte[] value, int startIndex, int length)", Throws: true, Kernel: kernel(dashedHex),
			Example: Example{`BitConverter.ToString(new byte[] { 1, 171 }, 0, 1)`, `"01"`}},
	}
}

// bitPattern stands for any value of its size.
type bitPattern interface {
	uint8 | uint16 | uint32 | uint64
}

func sizeOfPattern[T bitPattern]() int { return bits.Len64(uint64(^T(0))) / 8 }

func appendLittleEndian[T bitPattern](dst []byte, x T) ([]byte, error) {
	return binary.LittleEndian.AppendUint64(dst, uint64(x))[:len(dst)+sizeOfPattern[T]()], nil
}

func fromLittleEndian[T bitPattern](b []byte, start int32) (T, error) {
	size := sizeOfPattern[T]()
	if start < 0 || int(start)+size > len(b) {
		class := "ArgumentOutOfRangeException"
		if start >= 0 && int(start) < len(b) {
			class = "ArgumentException"
		}
		return 0, throw(class, "check Length first", "%d bytes from index %d do not fit in an array of %d", size, start, len(b))
	}
	var word [8]byte
	copy(word[:size], b[start:])
	return T(binary.LittleEndian.Uint64(word[:])), nil
}

func byteAsBool(b []byte, start int32) (bool, error) {
	x, err := fromLittleEndian[uint8](b, start)
	return x != 0, err
}

func dashedHex(c *call) error {
	const digits = "0123456789ABCDEF"
	bytes := readBytes(c, 0)
	start, count := readRange(c, 1)
	return eachString(c, func(dst []byte, row int32) ([]byte, error) {
		part, err := bytes(row)
		switch from, size := int(start.or(row, 0)), len(c.args[0].Str(row)); {
		case from < 0 || from > 0 && from >= size:
			return nil, throw("ArgumentOutOfRangeException", "check Length first", "index %d is outside an array of %d", from, size)
		case err != nil && count.or(row, 0) > 0:
			return nil, throw("ArgumentException", "check Length first", "%v", err)
		}
		for _, b := range part {
			dst = append(dst, digits[b>>4], digits[b&15], '-')
		}
		return dst[:max(0, len(dst)-1)], err
	})
}
