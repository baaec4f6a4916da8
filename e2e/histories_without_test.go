//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var withoutSafeguards = flag.Bool("histories-without-safeguards", false,
	"take each safeguard out in turn, and expect the histories to find a breach")

// sabotage replaces a text in a file of the source or of the chart.
type sabotage struct{ file, old, new string }

// removableSafeguards lists the safeguards that the invariants rest on, each with the edits that take it out. Where two
// stand in for each other, both go.
var removableSafeguards = map[string][]sabotage{
	"undo ends slowly": {{"internal/protection/lifecycle/release.go",
		"	case d.Overridden:\n", "	case len(d.Locks) == 0:\n"}},
	"a deletion waits for the switch": {{"internal/rules/deletion_irreversible.go",
		"return s.AwaitsSwitch() || losesItsVolume(s)", "return losesItsVolume(s)"}},
	"a label's removal waits for the switch": {{"internal/rules/deletion_irreversible.go",
		"	if len(unready) == 0 {", "	if len(unready) >= 0 {"}},
	"a window runs in full": {{"internal/protection/lifecycle/trash.go",
		"s.Now, s.Now.Add(d.Window.Duration)", "s.Now, s.Now.Add(d.Window.Duration/4)"}},
	"a promised window stands": {{"internal/protection/lifecycle/guard.go",
		"|| !s.windowWasPromised()", "|| true"}},
	"no window, no deletion": {{"internal/rules/deletion_irreversible.go",
		"losesItsVolume(s) || s.HasNoWindow()", "losesItsVolume(s)"}},
	"an unreadable owner may be gone": {{"internal/protection/owners.go",
		`if p.Reason == "" && p.Unknown != "" {`, "if false {"}},
	"a purge spares what a claim waits for": {{"internal/protection/record/item.go",
		`if volume != "" && claim.DeletionTimestamp == nil {`, "if false {"}},
	"a volume keeps its guard": {{registered,
		"oldObject.metadata.?annotations[?'holdfast.sh/undo'].hasValue()",
		"request.operation == 'DELETE' && oldObject.metadata.?annotations[?'holdfast.sh/undo'].hasValue()"}},
	"the webhook marks a namespace": {{"handlers/effects.go",
		"NamespaceMarksOf(namespace.Labels).Include(wanted) {",
		"NamespaceMarksOf(namespace.Labels).Include(wanted) || true {"}},
	"an outage refuses":                {{registered, "    failurePolicy: Fail", "    failurePolicy: Ignore"}},
	"an unmarked namespace is covered": {{registered, "policyName: holdfast-unmarked", "policyName: none"}},
	"only the namespace that lost a volume gets it": {{"internal/protection/tenancy.go",
		"	case t.NameIsStable:", "	case t.NameIsStable || t.Namespace != nil:"}},
	"an uninstall keeps Retain": {{"deploy/chart/templates/cleanup.yaml",
		"{{ if not .Values.cleanup.returnPolicies }}, --keep-policies{{ end }}", ""}},

	// Holdfast loses nothing that would have lived without it.
	"Retain by hand is honoured": {{"internal/protection/lifecycle/review.go",
		"&& r.asksForRetain():", "&& false:"}},

	// No claim ends up on older or emptier data than was asked for.
	"what was swapped out comes back only by name": {
		{"internal/protection/tenancy.go", "if record.Of(last).IsSwappedOut() {", "if false {"},
		{"internal/cli/trash/trash.go", "return i.Route.IsReplacement() && !i.Restoring", "return false"},
	},
	"a swap first proves that its claim can be made": {{"internal/operations/restore/check.go",
		"if ctrlclient.IgnoreAlreadyExists(err) != nil {",
		"if ctrlclient.IgnoreAlreadyExists(err) != nil && len(gone) == 0 {"}},
	"only what was given up starts empty": {{"internal/protection/departure.go",
		"deletion.GivenUp = evidence.givenUp", "deletion.GivenUp = true"}},

	// A restored disk has the Secrets that it had.
	"a restore makes a missing Secret": {{"internal/operations/secrets/restore.go",
		"case r.Mode == Revert && !chosen.Displaced:", "case live == nil || r.Mode == Revert && !chosen.Displaced:"}},
	"only a swap replaces a Secret": {{"internal/operations/secrets/restore.go",
		`return "only a swap replaces a Secret", nil`, `return "", nil`}},
	"a password in use stays": {{"internal/operations/secrets/restore.go",
		"if isNamed || isOwned ||", "if isNamed && isOwned &&"}},

	// No tenant gets another's Secret.
	"only the namespace that lost a Secret gets it": {{"internal/operations/secrets/entry.go",
		"|| to.NameIsStable)", "|| true)"}},
}

// TestHistoriesWithoutASafeguard shows that the search can find what it looks for. Without its flag, it checks only
// that each safeguard is still where the table says.
func TestHistoriesWithoutASafeguard(t *testing.T) {
	for name, edits := range removableSafeguards {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			chart := filepath.Join(dir, "deploy", "chart")
			must(t, os.CopyFS(chart, os.DirFS(chartPath)))
			overlay := map[string]string{}
			for _, edit := range edits {
				if original, edited := edit.writeTo(t, dir); strings.HasSuffix(edit.file, ".go") {
					overlay[original] = edited
				}
			}
			if !*withoutSafeguards {
				return
			}
			holdfast := buildWith(t, dir, overlay)
			s := newSearch(t, connect(t, newSandboxHost(t, holdfast), holdfast), chart)
			s.expectsLoss = true
			if s.playRandom(t); s.losses.Load() == 0 {
				t.Errorf("no breach was found in %s", *historiesDuration)
			}
		})
	}
}

func (s sabotage) writeTo(t *testing.T, dir string) (original, edited string) {
	original, err := filepath.Abs(filepath.Join("..", s.file))
	must(t, err)
	text, err := os.ReadFile(original)
	must(t, err)
	if count := strings.Count(string(text), s.old); count == 0 || count > 1 && s.file != registered {
		t.Fatalf("%s has %q %d times, want once", s.file, s.old, count)
	}
	edited = filepath.Join(dir, s.file)
	must(t, os.MkdirAll(filepath.Dir(edited), 0o700))
	must(t, os.WriteFile(edited, []byte(strings.ReplaceAll(string(text), s.old, s.new)), 0o600))
	return original, edited
}

// buildWith builds Holdfast with some of its files replaced.
func buildWith(t *testing.T, dir string, overlay map[string]string) (holdfast string) {
	text, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	must(t, err)
	holdfast, list := filepath.Join(dir, "holdfast"), filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(list, text, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", list, "-o", holdfast, "..")
	output, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return holdfast
}

// registered is the chart's file of webhooks and admission policies. It is generated and repeats itself, so an edit of
// it is made wherever it fits.
const registered = "deploy/chart/templates/webhooks.yaml"
