package rules

import (
	"slices"
	"strings"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// DataLeftBehind finds a workload that starts on empty claims while its data still exists.
var DataLeftBehind = Rule{
	ID: "data-left-behind", Judges: model.AnyPodSpec,
	Default: api.Warn, Protected: api.Warn, Locked: api.Deny, ComparesOld: true, OnDelete: true,
	Check: checkLeftBehind,
	Page: Page{
		Summary: "A workload starts on empty PVCs while its data exists.",
		Finds: `
A StatefulSet or Deployment whose data is in the trash, or in PVCs that are
named for an earlier set or PVC template. A PVC that no set or pod uses counts
as the set's if it has the labels of its selector. If the labels match except
for the name of the set or of its Helm release, the finding is only ever a
warning. The rule also finds a set whose ~ordinals.start~ moves so far that no
replica keeps its PVCs.

Helm creates a renamed set before it deletes the old one, so there the warning
comes with the deletion. ~check --against~ pairs a removed workload with a new
one of the same selector, or of the same image and a similar name or label.

The rule is silent where ~undo.reattach~ will act, and about data that was
given up on purpose.
`,
		Why: `
Kubernetes finds a set's PVCs by name alone. Under any other name it makes
new ones, and the database starts empty while the old disks sit unused.
`,
		Fix: `
Keep the old name, or run the ~holdfast rename~ or ~holdfast restore~ commands
that the finding prints. If a fresh start is meant, annotate the workload
~holdfast.sh/allow: data-left-behind~.
`,
		Cluster: edited(exampleClaim, "{name: data}", "{name: data-postgres-0, labels: {app: db}}") +
			"  volumeName: disk-1\n",
		Bad:  Example{"The set was called postgres.", exampleSet},
		Good: Correction{"Under its old name it finds its PVC.", []string{"{name: db}", "{name: postgres}"}},
	},
}

// stray is data that a claim should have, but that is somewhere else.
type stray struct {
	// from names the claim that has the data, and to the claim that should have it. If volume is set, the data is in
	// the trash on that volume, and from names its deleted claim.
	from, to, volume string
	// likely says that the data only looks like the workload's.
	likely bool
}

func checkLeftBehind(r *Request) []Problem {
	o := r.Object
	switch {
	case o.StatefulSet == nil && o.Deployment == nil:
		return nil
	case r.Operation == model.Delete:
		if successor, strays := straysOfSuccessor(r); len(strays) > 0 {
			problem := renameProblem(r,
				"StatefulSet "+text.Quote(successor)+" has just started on new PVCs, and this set's data", strays)
			// It is too late for a refusal to help.
			problem.Mild = true
			return []Problem{problem}
		}
		return nil
	}
	lead := "it starts on empty PVCs, while its data"
	if r.Origin == model.FromCluster {
		lead = "it runs on new PVCs, while its earlier data"
	}
	var problems []Problem
	if strays := straysInTrash(r); len(strays) > 0 {
		problems = append(problems, restoreProblem(r, lead, strays))
	}
	strays := straysOfChange(r)
	if len(strays) == 0 {
		strays = straysByLabels(r)
	}
	if len(strays) > 0 {
		problems = append(problems, renameProblem(r, lead, strays))
	} else if strays := straysOfOrdinals(r); len(strays) > 0 {
		problem := renameProblem(r, lead, strays)
		problem.Field = "spec.ordinals.start"
		forOrdinals := strings.NewReplacer("the old name", "the old ordinals", "the new one is", "the new ones are")
		problem.Fix = forOrdinals.Replace(problem.Fix)
		problems = append(problems, problem)
	}
	return problems
}

func renameProblem(r *Request, lead string, strays []stray) Problem {
	var names, commands []string
	for _, s := range strays {
		names = append(names, s.from)
		commands = append(commands,
			"holdfast rename "+text.ShellWord(r.Object.Namespace+"/"+s.from)+" "+text.ShellWord(s.to)+" --swap")
	}
	problem := Problem{
		Field: "metadata.name", Message: lead + " stays behind in " + quoteAll(names),
		Fix:         withCommands("Keep the old name, or bring the data over once no pod uses it", commands),
		FixIfPassed: withCommands("To bring the data over", commands),
	}
	if slices.ContainsFunc(strays, func(s stray) bool { return s.likely }) {
		problem.Message, problem.Mild = lead+" seems to be in "+quoteAll(names)+", which nothing uses", true
	} else if lock := lockOver(r, names[0]); lock != nil {
		// A locked claim cannot be renamed either.
		problem.Locked, problem.Fix = true, "Keep the old name. If the new one is meant, "+howToLift(*lock, r)
	}
	return problem
}

func restoreProblem(r *Request, lead string, strays []stray) Problem {
	var volumes, claims []string
	for _, s := range strays {
		volumes = append(volumes, text.Quote(s.from)+" on volume "+text.ShellWord(s.volume))
		claims = append(claims, text.ShellWord(r.Object.Namespace+"/"+s.from))
	}
	if len(claims) > maxCommands {
		claims = []string{"-n", text.ShellWord(r.Object.Namespace), "--all"}
	}
	// One command swaps them all, so that the Secrets which they share are back before the first is bound.
	command := "holdfast restore " + strings.Join(claims, " ")
	return Problem{
		Field: "metadata.name", Message: lead + " is in the trash: " + text.Some(volumes),
		Fix: "To bring it back: " + command + " --swap", Locked: lockOver(r) != nil,
	}
}
