package secrets

import (
	"fmt"
	"time"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// Outcome is what a restore did about one Secret, or would do.
type Outcome struct {
	Namespace, Name string
	Result          Result
	// Why is a clause, for a Secret that did not come back. ID is that of the copy which it would have had.
	Why, ID string
	// Tool may overwrite the Secret again.
	Tool string
}

// Result is the sort of an outcome.
type Result int

// The results.
const (
	// InPlace is for a Secret that had the value already.
	InPlace Result = iota
	Made
	Replaced
	// Left is for one that lives on with another value, and Lost for one of which there is no copy to be had.
	Left
	Lost
)

// AllInPlace answers a request that leaves nothing to do.
const AllInPlace = "Each Secret that was asked for has that value already."

// IsWanting reports a Secret that lacks the value which the data goes with.
func (o Outcome) IsWanting() bool { return o.Result == Left || o.Result == Lost }

// Words describes the outcome in whole sentences. In a dry run they say what would happen.
func (o Outcome) Words(dryRun bool) string {
	subject, is := "Secret "+o.Namespace+"/"+o.Name, "is"
	if dryRun {
		is = "would be"
	}
	var words string
	switch o.Result {
	case InPlace:
		return subject + " has that value already."
	case Made:
		words = subject + " " + is + " restored."
	case Replaced:
		words = subject + " " + is + " given the kept value, and the one that it had " + is +
			" kept. A pod that has read that one needs a restart."
	case Left:
		return fmt.Sprintf(
			"%s is left as it is, as %s. It differs from the one that was kept; to put that in its place: %s",
			subject, o.Why, Command(o.Namespace, o.Name, o.ID))
	case Lost:
		return subject + " does not come back, as " + o.Why + "."
	}
	if advice := neighbours.OverwriteAdvice(o.Tool); advice != "" {
		words += " " + advice + "."
	}
	return words
}

// Command returns the command that brings one Secret back. With the ID of a copy, it replaces the present value.
func Command(namespace, secret, id string) string {
	command := "holdfast restore --secret " + text.ShellWord(namespace+"/"+secret)
	if id != "" {
		command += " --swap --copy " + text.ShellWord(id)
	}
	return command
}

// Advice says what has happened to a living claim's Secret, and what to do. Both are empty if all is well.
func Advice(namespace string, e api.SecretEntry) (message, fix string) {
	subject := "Secret " + text.ShellWord(e.Name)
	_, earlier := api.SplitCopyName(e.Earlier)
	switch at := e.ChangedAt.Format(time.RFC3339); {
	case e.Use == api.FormerUse:
		return "", ""
	case e.Change == api.SecretDeleted && e.IsAtRisk():
		return subject + " was deleted at " + at + ", and " + e.WhyAtRisk(), ""
	case e.IsAtRisk() && e.Copy != "":
		return "the present value of " + subject + " is not kept, as " + e.WhyAtRisk(), ""
	case e.IsAtRisk():
		return subject + " is not kept, as " + e.WhyAtRisk(), ""
	case e.Change == api.SecretDeleted:
		return subject + " was deleted at " + at, "To bring it back before a new one is made: " +
			Command(namespace, e.Name, "")
	case e.Change != api.SecretChanged:
		return "", ""
	case e.Tool == byARestore && earlier != "":
		return subject + " has a value from a restore, and a PVC that came back at " + at + " had another",
			"If the data needs the value that it had, which is kept for one undo window: " +
				Command(namespace, e.Name, earlier)
	case e.Tool != "":
		message = subject + " got a new value from " + e.Tool + " at " + at
	default:
		message = subject + " was made again, with a new value, at " + at
	}
	if advice := neighbours.OverwriteAdvice(e.Tool); advice != "" {
		fix = advice + ". "
	}
	if earlier == "" {
		return message, fix + "If the data needs an earlier one: " + Command(namespace, e.Name, "") + " --swap"
	}
	return message, fix + "If the data needs the value from before the first change, which is kept for one undo " +
		"window, run this (without --swap and --copy, it lists the values that are kept): " +
		Command(namespace, e.Name, earlier)
}
