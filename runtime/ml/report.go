package ml

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/usql/usql/lang/diag"
)

// Report says how training went.
type Report struct {
	// Trained are the rows that the model has learned from. If it was Refitted, the HeldOut are among them.
	Trained    int  `json:"trained"`
	HeldOut    int  `json:"heldOut"`
	Refitted   bool `json:"refitted"`
	Unlabelled int  `json:"unlabelled"`

	Metrics    []Metric     `json:"metrics,omitempty"`
	Confusion  confusion    `json:"confusion,omitempty"`
	Importance []Importance `json:"importance"`
	// Notes say what has kept the model from learning more.
	Notes []string `json:"notes,omitempty"`
}

// Metric is a measure on the held-out rows, of the model and of one that ignores the features.
type Metric struct {
	Name     string  `json:"name"`
	Model    float64 `json:"model"`
	Baseline float64 `json:"baseline"`
}

// Importance is a column's share of what the model has learned.
type Importance struct {
	Column string  `json:"column"`
	Share  float64 `json:"share"`
}

func (r *Report) check(classes int) bool {
	return (r.Confusion == nil || len(r.Confusion) == classes) && !slices.ContainsFunc(r.Notes, unprintable) &&
		!slices.ContainsFunc(r.Confusion, func(counts []int) bool { return len(counts) != classes }) &&
		!slices.ContainsFunc(r.Importance, func(i Importance) bool { return i.Share < 0 || i.Share > 1.001 })
}

// Describe returns the report as text for a terminal.
func (m *Model) Describe() string {
	var b strings.Builder
	m.describeTraining(&b)
	for _, section := range []func(*tabwriter.Writer){m.describeMetrics, m.describeConfusion, m.describeImportance} {
		table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
		section(table)
		_ = table.Flush() // a Builder does not fail
	}
	m.Report.describeNotes(&b)
	return b.String()
}

func (m *Model) describeTraining(to *strings.Builder) {
	r, task, algorithm := &m.Report, "a number", "a linear model"
	if classes := len(m.Label.Classes); classes > 0 {
		task = fmt.Sprint(classes, " classes")
	}
	if m.Forest != nil {
		algorithm = diag.Count(len(m.Forest.Trees), "boosted tree")
	}
	fmt.Fprintf(to, "Predicts %s (%s) from %s, with %s.\n", shown(m.Label.Column), task, diag.Count(len(r.Importance), "column"), algorithm)
	switch {
	case r.HeldOut == 0:
		fmt.Fprintf(to, "Trained on %s, too few to hold any out.\n", diag.Count(r.Trained, "row"))
	case r.Refitted:
		fmt.Fprintf(to, "Judged on %s that it had not seen, and then trained on all %s.\n", diag.Count(r.HeldOut, "row"), humanize.Comma(int64(r.Trained)))
	default:
		fmt.Fprintf(to, "Trained on %s, and judged on %s others.\n", diag.Count(r.Trained, "row"), humanize.Comma(int64(r.HeldOut)))
	}
	if r.Unlabelled > 0 {
		fmt.Fprintf(to, "Left out %s with a null label.\n", diag.Count(r.Unlabelled, "row"))
	}
}

func (m *Model) describeMetrics(table *tabwriter.Writer) {
	if len(m.Report.Metrics) == 0 {
		return
	}
	baseline := "the mean"
	if len(m.Label.Classes) > 0 {
		baseline = "the commonest class"
	}
	fmt.Fprintf(table, "\n\tmodel\tbaseline (%s)\t\n", baseline)
	for _, metric := range m.Report.Metrics {
		fmt.Fprintf(table, "%s\t%s\t%s\t\n", shown(metric.Name), figure(metric.Model), figure(metric.Baseline))
	}
}

func (m *Model) describeConfusion(table *tabwriter.Writer) {
	if m.Report.Confusion == nil {
		return
	}
	const mostClasses = 12
	names := m.Label.Classes
	if len(names) > mostClasses {
		names = append(slices.Clip(names[:mostClasses-1]), fmt.Sprintf("(%d others)", len(names)-mostClasses+1))
	}
	counts := newConfusion(len(names))
	for class, predicted := range m.Report.Confusion {
		for other, rows := range predicted {
			counts[min(class, len(names)-1)][min(other, len(names)-1)] += rows
		}
	}
	fmt.Fprint(table, "\nactual \\ predicted\t")
	for _, name := range names {
		fmt.Fprint(table, shown(name), "\t")
	}
	for class, predicted := range counts {
		fmt.Fprint(table, "\n", shown(names[class]), "\t")
		for _, rows := range predicted {
			fmt.Fprint(table, rows, "\t")
		}
	}
	fmt.Fprintln(table)
}

func (m *Model) describeImportance(table *tabwriter.Writer) {
	const mostColumns, barWidth = 20, 30
	fmt.Fprint(table, "\ncolumn\timportance\t\n")
	for i, column := range m.Report.Importance {
		if i == mostColumns {
			fmt.Fprintf(table, "and %d more\t\t\n", len(m.Report.Importance)-i)
			break
		}
		bar := strings.Repeat("#", int(math.Round(column.Share*barWidth)))
		fmt.Fprintf(table, "%s\t%.1f%%\t%s\n", shown(column.Column), 100*column.Share, strings.TrimRight("  "+bar, " "))
	}
}

func figure(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-4 || size >= 1e12) {
		return fmt.Sprintf("%.3g", x)
	}
	return fmt.Sprintf("%.4f", x)
}

// shown quotes a name that a terminal or a table would not show as it is.
func shown(name string) string {
	const longest = 40
	if name == "" || len(name) > longest || name != strings.TrimSpace(name) || unprintable(name) {
		return diag.Quote(name)
	}
	return name
}
