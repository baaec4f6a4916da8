package protection

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// CheckNoOperatorInTheWay refuses to give a volume to a claim while the custom resource exists whose operator would
// clear it, or ignore it. The claim is the one that has the name or asks for it, or else just the name. A copy under
// another name is left alone, as it lacks the operator's label.
func CheckNoOperatorInTheWay(
	claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume, view lookup.View,
) error {
	operator, recorded := neighbours.OperatorOf(&claim.ObjectMeta), record.Of(volume).ClaimMetadata()
	isOwned := operator.Habits().OwnerOf(&claim.ObjectMeta) != nil
	if !isOwned && recorded.Name == claim.Name {
		operator = neighbours.OperatorOf(recorded)
	}
	if !operator.Habits().Initialises || !isOwned && recorded.Name != claim.Name {
		return nil
	}
	if operator.Instance = livingResource(operator, claim, view); operator.Instance == "" {
		return nil
	}
	advice := wayAround(operator, NameOf(claim), volume.Name, record.Of(volume).Deletion().Route)
	if runsOnRestoredData(operator, claim.Namespace, view) {
		advice = "It has restored data already. " + copyAdvice(NameOf(claim), volume.Name)
	}
	return fmt.Errorf("%s exists, and %s would clear or ignore a PVC that came back now. %s",
		operator.Origin(), operator.Name, advice)
}

func runsOnRestoredData(operator neighbours.Manager, namespace string, view lookup.View) bool {
	claims, _ := view.Claims(namespace, "")
	return slices.ContainsFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool {
		if owner := operator.Operator.OwnerOf(&claim.ObjectMeta); owner == nil || owner.Name != operator.Instance {
			return false
		}
		volume, _ := view.Volume(claim.Spec.VolumeName)
		return HasRestoredData(claim, volume)
	})
}

// livingResource returns the name of the operator's resource, or nothing if that is gone. Whoever may not read it goes
// by the claims that it owns.
func livingResource(operator neighbours.Manager, claim *corev1.PersistentVolumeClaim, view lookup.View) string {
	claims, _ := view.Claims(claim.Namespace, "")
	for _, witness := range append([]*corev1.PersistentVolumeClaim{claim}, claims...) {
		owner := operator.Operator.OwnerOf(&witness.ObjectMeta)
		if owner == nil || witness.DeletionTimestamp != nil ||
			owner.Name != operator.Instance && witness.Name != claim.Name {
			continue
		}
		if _, answer := view.OwnerOfAnyKind(claim.Namespace, owner); answer != lookup.Absent {
			return owner.Name
		}
	}
	byName := &metav1.OwnerReference{
		APIVersion: operator.Operator.APIVersion,
		Kind:       operator.Kind,
		Name:       cmp.Or(operator.Instance, claim.Name),
	}
	if _, answer := view.OwnerOfAnyKind(claim.Namespace, byName); answer == lookup.Found {
		return byName.Name
	}
	return ""
}

func copyAdvice(claim types.NamespacedName, volume string) string {
	return "To have this volume beside that: " + restoreCommand(claim, volume) + " --name " +
		text.ShellWord(claim.Name+"-old")
}

// wayAround says how to get data back under an operator that initialises its claims.
func wayAround(operator neighbours.Manager, claim types.NamespacedName, volume string, route api.Route) string {
	if route == api.ByHand {
		return "The PVC went while its " + operator.Kind +
			" lived on, as in a scale-down, so that has the newer data. " + copyAdvice(claim, volume)
	}
	command := restoreCommand(claim, volume)
	if operator.Operator.AdoptsAtCreation {
		command = "holdfast restore -n " + text.ShellWord(claim.Namespace) + " --all --volume " + text.ShellWord(volume)
	}
	return fmt.Sprintf(
		"To get the data back, suspend whatever applies the %s, delete that %[1]s, and wait for its PVCs to go. "+
			"Resume, or create it again, only after: %s", operator.Kind, command)
}
