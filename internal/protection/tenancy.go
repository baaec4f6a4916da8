package protection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// Tenant is one namespace's right to the trash. It rests on the volumes' records and the policy,
// which no tenant can write.
type Tenant struct {
	Scope
	Namespace *corev1.Namespace
}

// TenantOf returns the tenant of a namespace, which must not be nil.
func TenantOf(p *policy.Policy, namespace *corev1.Namespace) Tenant {
	return Tenant{ScopeFor(p, namespace.Name, namespace.Labels), namespace}
}

// Owns reports a guarded volume whose claim was in this very namespace, or in one whose name never changes hands.
func (t Tenant) Owns(volume *corev1.PersistentVolume) bool {
	switch r := record.Of(volume); {
	case !r.IsGuarded() || r.Claim().Namespace != t.Namespace.Name:
		return false
	case t.NameIsStable:
		return true
	case r.NamespaceUID() != "":
		return r.NamespaceUID() == t.Namespace.UID
	}
	// An older record has no UID. But no namespace that was there before the volume can have been made again since.
	return !t.Namespace.CreationTimestamp.After(volume.CreationTimestamp.Time)
}

// isReservedFor reports a volume that a swap holds ready for whichever claim next has this name.
func (t Tenant) isReservedFor(volume *corev1.PersistentVolume, name string) bool {
	r := record.Of(volume)
	restore, _ := r.Restore()
	return r.IsGuarded() && r.IsRestoring() && volumes.IsReservedFor(volume, t.Namespace.Name, name) &&
		cmp.Or(restore.NamespaceUID, t.Namespace.UID) == t.Namespace.UID
}

// CheckNoSwapInTheWay refuses a volume for a name that is in the middle of a swap, unless it is the swap's volume or
// the one that the swap displaces.
func (t Tenant) CheckNoSwapInTheWay(
	claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume, view lookup.View,
) error {
	for _, other := range view.VolumesOf(claim.Namespace, claim.Name) {
		swap, _ := record.Of(other).Restore()
		isAnotherSwap := other.Name != volume.Name && t.isReservedFor(other, claim.Name)
		if isAnotherSwap && swap.Replaces != record.Of(volume).ClaimUID() && !t.isReservedFor(volume, claim.Name) {
			return fmt.Errorf(
				"a swap of this PVC for volume %s is unfinished, and holdfast restore --cancel calls it off",
				other.Name)
		}
	}
	return nil
}

// Last returns the volume that the last claim of this name had, other than the given one, or nil.
// One that was swapped out comes back only by name, so it counts as the volume that is on its way in, if any.
func (t Tenant) Last(claim *corev1.PersistentVolumeClaim, view lookup.View) *corev1.PersistentVolume {
	generations := view.VolumesOf(claim.Namespace, claim.Name)
	i := slices.IndexFunc(generations, func(volume *corev1.PersistentVolume) bool {
		return t.isReservedFor(volume, claim.Name)
	})
	if i >= 0 {
		return generations[i]
	}
	generations = slices.DeleteFunc(generations, func(volume *corev1.PersistentVolume) bool {
		return !t.Owns(volume) || volumes.IsBoundTo(volume, claim)
	})
	if len(generations) == 0 {
		return nil
	}
	// A volume that was restored unseen has had a later claim than its record shows.
	wasRestoredUnseen := func(volume *corev1.PersistentVolume) bool { return record.Of(volume).RestoreHasServed() }
	if i := slices.IndexFunc(generations, wasRestoredUnseen); i >= 0 {
		return generations[i]
	}
	last := slices.MaxFunc(generations, func(a, b *corev1.PersistentVolume) int {
		return compareAge(record.Of(a), record.Of(b))
	})
	if record.Of(last).IsSwappedOut() {
		return replacementOf(last, generations)
	}
	return last
}

// replacementOf returns the volume that an unfinished swap is to put in a volume's place, or nil.
func replacementOf(displaced *corev1.PersistentVolume, candidates []*corev1.PersistentVolume) *corev1.PersistentVolume {
	for _, volume := range candidates {
		r := record.Of(volume)
		if swap, _ := r.Restore(); r.IsRestoring() && swap.Replaces == record.Of(displaced).ClaimUID() {
			return volume
		}
	}
	return nil
}

// compareAge orders records so that the latest claim comes last. Times are in whole seconds, and one whose deletion is
// still to be recorded is the latest.
func compareAge(a, b record.Record) int {
	return cmp.Or(
		a.ClaimCreatedAt().Compare(b.ClaimCreatedAt()),
		falseFirst(!a.IsSwappedOut(), !b.IsSwappedOut()),
		falseFirst(a.DeletedAt().IsZero(), b.DeletedAt().IsZero()),
		a.DeletedAt().Compare(b.DeletedAt()),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// ErrNotInTrash is the error both for a volume that does not exist and for another tenant's, so it gives nothing away.
var ErrNotInTrash = errors.New("is not in this namespace's trash")

// MayTake says why a claim cannot have a volume, which may be nil. A volume counts from the moment
// that its claim is gone.
func (t Tenant) MayTake(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume, view lookup.View) error {
	if volume != nil && t.isReservedFor(volume, claim.Name) {
		return nil
	}
	if volume == nil || !t.Owns(volume) {
		return ErrNotInTrash
	}
	r, ref := record.Of(volume), volume.Spec.ClaimRef
	switch restore, _ := r.Restore(); {
	case r.IsMoving():
		return errors.New("is being moved")
	case r.IsRestoring() && restore.To != NameOf(claim):
		return errors.New("is being restored to another PVC")
	case ref == nil || ref.UID != r.ClaimUID() && !r.RestoreHasServed():
		return ErrNotInTrash
	case volume.DeletionTimestamp != nil:
		return errors.New("is being deleted, so only an administrator's holdfast restore can bring it back")
	case ref.Name == claim.Name && ref.UID != claim.UID:
		// No two claims have one name at once.
		return nil
	}
	holder, answer := view.Live().Claim(ref.Namespace, ref.Name)
	if answer == lookup.Unknowable || answer == lookup.Found && holder.UID == ref.UID {
		return fmt.Errorf("belongs to PVC %s, which still exists", text.ShellWord(ref.Name))
	}
	return nil
}

// NameOf returns a claim's namespace and name.
func NameOf(claim *corev1.PersistentVolumeClaim) types.NamespacedName {
	return types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
}

// HasRestoredData reports a claim that got this volume by a restore, a swap or a rename. No other is swapped
// in unless it is named.
func HasRestoredData(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) bool {
	restore, exists := record.Of(volume).Restore()
	if volume == nil || !volumes.IsBoundTo(volume, claim) {
		return false
	}
	wasRestored := exists && restore.To.Name == claim.Name && !restore.Reverts
	return wasRestored || claim.Annotations[api.RenamedFromAnnotation] != ""
}

// Misfit names what a new claim asks for that a volume of the trash cannot give. It is empty if there is nothing.
func Misfit(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) string {
	spec, was := claim.Spec, record.Of(volume).ClaimAs(NameOf(claim))
	// A claim that was growing may ask for as much again.
	if spec.Resources.Requests.Storage().Cmp(*was.Spec.Resources.Requests.Storage()) <= 0 {
		spec.Resources = corev1.VolumeResourceRequirements{}
	}
	class := storagehelpers.GetPersistentVolumeClass(volume)
	if storagehelpers.GetPersistentVolumeClaimClass(claim) != class {
		return "spec.storageClassName must be the volume's, " + text.Quote(class)
	}
	selector, err := metav1.LabelSelectorAsSelector(spec.Selector)
	if spec.Selector != nil && err == nil && !selector.Matches(labels.Set(volume.Labels)) {
		return "spec.selector does not match the volume's labels"
	}
	return volumes.Misfit(&spec, volume)
}

// HasLostItsNode reports a local volume whose node is gone. It is false if the nodes are not known.
func HasLostItsNode(volume *corev1.PersistentVolume, view lookup.View) bool {
	if !volumes.IsLocal(volume) {
		return false
	}
	nodes, complete := view.Nodes()
	return complete && volumes.HasLostItsNode(volume, nodes)
}
