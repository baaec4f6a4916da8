package trash

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// restoreFlags are those that restore and rename share.
type restoreFlags struct {
	*cmdutil.ConnectionFlags
	*cmdutil.Confirmation
	volume         string
	swap, dryRun   bool
	withoutSecrets bool
	timeout        time.Duration
}

func (f *restoreFlags) addTo(cmd *cobra.Command) {
	f.ConnectionFlags = cmdutil.AddConnectionFlags(cmd, cmdutil.OneNamespace)
	f.Confirmation = cmdutil.AddConfirmation(cmd)
	flags := cmd.Flags()
	addVolumeFlag(cmd, &f.volume)
	flags.BoolVar(&f.swap, "swap", false, "if a PVC already has the name, move it to the trash after asking")
	flags.BoolVar(&f.withoutSecrets, "without-secrets", false, "do not restore the Secrets that the data depends on")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be done, and write nothing")
	cmdutil.DurationVar(flags, &f.timeout, "timeout", 5*time.Minute, "give up after this long without a PVC finishing")
}

// ask prints the consequence and asks the question. In a dry run it only prints the consequence.
func (f *restoreFlags) ask(cmd *cobra.Command, consequence, question string) error {
	if f.dryRun {
		return cmdutil.Printf(cmd, "%s", consequence)
	}
	return f.Confirm(cmd, consequence+" "+question)
}

// confirmSwap asks whether a claim may go to the trash to make way. The text in before comes first in the question.
func (f *restoreFlags) confirmSwap(
	cmd *cobra.Command, clientset kubernetes.Interface, claim types.NamespacedName, before, question string,
) error {
	pods, err := restore.PodsToDelete(cmd.Context(), clientset, claim)
	if err != nil {
		return err
	}
	consequence := before + "The present PVC " + claim.String() +
		" goes to the trash. Whatever was written to it stays on its volume, and is not carried over."
	if len(pods) > 0 {
		consequence += "\nThe pods that use it are deleted: " + text.Some(pods) + "."
	}
	if f.SkipsQuestions() && !f.dryRun {
		cmd.PrintErrln(consequence)
	}
	return f.ask(cmd, consequence, question)
}

func nameIsTaken(claim, volume string) error {
	return fmt.Errorf("a PVC %s exists already, probably made anew and empty.\n"+
		"The old data is safe on volume %s. Restore again with:\n"+
		"  --swap       to move that PVC to the trash and put the old one in its place\n"+
		"  --name NAME  to have both", claim, volume)
}

func stillBeingDeleted(claim types.NamespacedName) error {
	return fmt.Errorf("PVC %s is not in the trash yet: Kubernetes keeps a deleted PVC while a pod uses it. "+
		"Stop that pod, and then restore it. If no pod is left, have Kubernetes look again: "+
		"kubectl annotate --overwrite pvc %s -n %s %s=%d",
		claim, claim.Name, claim.Namespace, api.NudgeAnnotation, time.Now().Unix())
}

// nothingChanged adds to a lock's refusal how to get past the lock, and returns any other error as it is. wayOut is
// empty, or a clause that ends in "or".
func nothingChanged(err error, wayOut string) error {
	if locked := (protection.LockedError{}); errors.As(err, &locked) {
		return fmt.Errorf("%w.\nNothing was changed. To go on, %s%s", err, wayOut, cmdutil.HowToGetPast(locked))
	}
	return err
}

func volumesOf(items []Item) (volumes []*corev1.PersistentVolume) {
	for _, item := range items {
		volumes = append(volumes, item.volume)
	}
	return volumes
}

// carryOut advances a plan, and returns its result once the claim is Bound. The verb is as in "restored".
func (f *restoreFlags) carryOut(
	ctx context.Context, b *batch, plan *restore.Plan, verb string, progress func(string),
) (string, error) {
	outcome := verb
	switch {
	case plan.Done:
		outcome = "is already " + verb
	case f.dryRun:
		outcome = "would be " + verb
	default:
		finished, err := plan.Advance(ctx, func(step restore.Step) { progress(string(step)) })
		if err != nil {
			return "", fmt.Errorf("%s: %w", plan.To, err)
		} else if !finished {
			return "", nil
		}
	}
	if !f.dryRun {
		// The claim has its data by now, so this is no failure.
		if err := plan.Close(ctx); err != nil {
			b.noteOnce(fmt.Sprintf("the last write to the record of volume %s was not confirmed: %v", plan.Volume, err))
		}
	}
	if plan.Rename {
		return fmt.Sprintf("%s %s to %s, on %s", plan.From, outcome, plan.To, plan.Volume), nil
	}
	return fmt.Sprintf("%s %s on %s", plan.To, outcome, plan.Volume), nil
}
