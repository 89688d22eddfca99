package builtin

// enumEntries are the members of every enum. Their receiver keeps its own type.
func enumEntries() []Entry {
	return append(enumNameEntries(),
		Entry{Signature: "string Enum.ToString()", Kernel: kernel(enumName),
			Example: Example{`DayOfWeek.Friday.ToString()`, `"Friday"`}},
		Entry{Signature: "string Enum.ToString(string format)", Throws: true, Kernel: kernel(enumFormatted),
			Example: Example{`DayOfWeek.Friday.ToString("D")`, `"5"`}},
	)
}

func enumName(c *call) error {
	return eachText(c, func(dst []byte, row int32) ([]byte, error) { return appendValue(dst, c.args[0], row), nil })
}

func enumFormatted(c *call) error {
	formats := prepared(c, func(args []any) (formatter, error) {
		format, _ := args[0].(string)
		return enumFormat(c.Args[0].Plain(), format)
	}, 1)
	return eachText(c, func(dst []byte, row int32) ([]byte, error) { return formats[row](dst, c.args[0], row), nil })
}
