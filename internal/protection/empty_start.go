package protection

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// StartedEmptyBeside returns the claim that has taken the name of a volume in the trash, and lacks its data.
// It is nil if there is none, or if that was meant. The volume must be whole.
func (s Scope) StartedEmptyBeside(volume *corev1.PersistentVolume, view lookup.View) *corev1.PersistentVolumeClaim {
	r := record.Of(volume)
	if r.State() != api.Trash {
		return nil
	}
	claim, _ := view.Claim(r.Claim().Namespace, r.Claim().Name)
	if claim == nil || claim.UID == r.ClaimUID() || claim.DeletionTimestamp != nil || s.IsScratch(claim) {
		return nil
	}
	own, _ := view.Volume(claim.Spec.VolumeName)
	getsOldData := claim.Spec.VolumeName == volume.Name || api.PromiseOf(claim).Volume != "" ||
		HasRestoredData(claim, own)
	deletion := DeletionOf(r, view)
	if getsOldData || WantsOtherData(claim, r) || deletion.GivenUp || wasScaledAway(claim, deletion) {
		return nil
	}
	return claim
}

// wasScaledAway reports a replica that its own operator has deleted, and now fills from the others.
func wasScaledAway(claim *corev1.PersistentVolumeClaim, deletion api.Deletion) bool {
	operator := neighbours.OperatorOf(&claim.ObjectMeta)
	return operator.Habits().AdoptsAtCreation && deletion.Route == api.ByHand && operator.IsSender(deletion.By)
}

// WantsOtherData reports a new claim that is to be filled from a source which its namesake lacked.
// An operator that initialises its claims names a source of its own making, which says nothing of what is wanted.
func WantsOtherData(claim *corev1.PersistentVolumeClaim, namesake record.Record) bool {
	source := volumes.SourceOf(&claim.Spec)
	return source != "" && source != volumes.SourceOf(&namesake.ClaimAs(NameOf(claim)).Spec) &&
		!neighbours.OperatorOf(&claim.ObjectMeta).Habits().Initialises
}

// WayBack says how a claim gets the data of its namesake's volume, which went to the trash by some route.
func WayBack(claim *corev1.PersistentVolumeClaim, volume string, route api.Route) string {
	operator, name := neighbours.OperatorOf(&claim.ObjectMeta), NameOf(claim)
	if operator.Habits().Initialises {
		return wayAround(operator, name, volume, route)
	}
	return "To get it back: holdfast restore " + text.ShellWord(name.String()) + " --swap --volume " +
		text.ShellWord(volume)
}

func restoreCommand(claim types.NamespacedName, volume string) string {
	return "holdfast restore " + text.ShellWord(claim.String()) + " --volume " + text.ShellWord(volume)
}
