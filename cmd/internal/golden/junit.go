package golden

import (
	"encoding/xml"
	"path"
	"strconv"
	"strings"
	"time"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns outcomes in the XML form that build servers read.
func JUnit(outcomes []Outcome, elapsed time.Duration) ([]byte, error) {
	suite := junitSuite{Name: "usql", Tests: len(outcomes), Time: seconds(elapsed)}
	for _, outcome := range outcomes {
		group, name := path.Split(outcome.Case.Name)
		result := junitCase{Name: name, Class: path.Join("usql", group), Time: seconds(outcome.Time)}
		if len(outcome.Problems) > 0 {
			suite.Failures++
			headline, _, _ := strings.Cut(outcome.Problems[0], "\n")
			result.Failure = &junitFailure{headline, strings.Join(outcome.Problems, "\n")}
		}
		suite.Cases = append(suite.Cases, result)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   junitSuite
	}{Suite: suite}, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', 3, 64) }
