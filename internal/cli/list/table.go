package list

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/overview"
	"github.com/holdfast-k8s/holdfast/internal/text"
	"github.com/holdfast-k8s/holdfast/internal/text/table"
)

// writeTable prints the rows. With wide set, each StorageClass gets a line of its own.
func writeTable(w io.Writer, rows []*overview.Row, wide bool) error {
	out := table.NewPage(w)
	if len(rows) == 0 {
		out.Line("Found no PVC, living or in the trash.")
		return out.Err()
	}
	lines := [][]string{
		{"NAMESPACE", "LEVEL", "WINDOW", "REATTACH", "PROTECTED", "EXPOSED", "TRASH", "NEEDS ATTENTION"},
	}
	if wide {
		lines[0] = []string{
			"NAMESPACE", "LEVEL", "WINDOW", "REATTACH", "CLASS", "PROTECTED", "EXPOSED", "RETAINED",
			"TRASH", "NEEDS ATTENTION",
		}
	}
	for _, row := range rows {
		settings := []string{
			row.Namespace, string(row.Level), windowOf(row), map[bool]string{true: "yes", false: "no"}[row.Reattach],
		}
		if !wide {
			lines = append(lines,
				append(settings, sizeOf(row.Protected), sizeOf(row.Exposed), sizeOf(row.Trash), attentionOf(row)))
			continue
		}
		classes, attention := row.Classes, attentionOf(row)
		if len(classes) == 0 {
			classes = []overview.Class{{}}
		}
		for _, class := range classes {
			sizes := []string{
				class.Name, sizeOf(class.Protected), sizeOf(class.Exposed), sizeOf(class.Retained),
				sizeOf(class.Trash), attention,
			}
			lines, attention = append(lines, slices.Concat(settings, sizes)), ""
		}
	}
	out.Table(lines)
	return out.Err()
}

func windowOf(row *overview.Row) string {
	switch {
	case row.Level == overview.None:
		return ""
	case row.WindowSeconds == nil:
		return "unknown"
	}
	return text.Span(api.Seconds(*row.WindowSeconds))
}

func sizeOf(amount overview.Amount) string {
	if amount.Claims == 0 {
		return ""
	}
	return text.Bytes(amount.Bytes)
}

func attentionOf(row *overview.Row) string {
	var counts []string
	for _, concern := range overview.Concerns {
		if count := row.Attention[concern]; count > 0 {
			counts = append(counts, fmt.Sprint(count, " ", concern))
		}
	}
	return strings.Join(counts, ", ")
}
