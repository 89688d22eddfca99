package engine

import "fmt"

// Notation is a way to show a job.
type Notation string

// The notations. Text is the plan as a tree; the others are the graph of its stages.
const (
	Text    Notation = "text"
	Dot     Notation = "dot"
	Mermaid Notation = "mermaid"
	JSON    Notation = "json"
)

// Explain shows how the job will run.
func (j *Job) Explain(notation Notation) (string, error) {
	switch notation {
	case Text:
		return j.plan.Explain(), nil
	case Dot:
		return j.graph().Dot(), nil
	case Mermaid:
		return j.graph().Mermaid(), nil
	case JSON:
		return j.graph().JSON()
	}
	return "", fmt.Errorf("there is no notation %q", notation)
}
