package restore

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// Step is one stage of a restore, or a wait. Its text is shown as progress.
type Step string

const (
	discardSource Step = "guarding the volume, and deleting the old PVC"
	awaitRelease  Step = "waiting for the old PVC to go"
	begin         Step = "keeping the window open"
	remake        Step = "making the volume's object again, as it is being deleted"
	reserve       Step = "reserving the volume for the PVC's name"
	swapOut       Step = "moving the present PVC to the trash"
	create        Step = "creating the PVC"
	protect       Step = "protecting the PVC"
	handOver      Step = "giving the PVC its metadata and managers back"
	bind          Step = "binding the volume"
	// Wake is the last write to the claim, which has its data by then.
	Wake             Step = "asking Kubernetes to bind the PVC"
	awaitReservation Step = "waiting for Kubernetes to take note of the reservation"
	awaitSecrets     Step = "waiting for Holdfast's controller to restore the Secrets"
	awaitBinding     Step = "waiting for Kubernetes to bind the PVC"
	// Finished is no step.
	Finished Step = "restored"
)

// ErrWithdrawn says that the claim which was to have the volume has been deleted, or no longer asks for it.
var ErrWithdrawn = errors.New(
	"the PVC was deleted meanwhile, or its request was taken back; the data is safe in the trash")

// state is what a step depends on. The claim is whichever has the name, and the source is a rename's old
// one. Both may be nil.
type state struct {
	volume        *corev1.PersistentVolume
	claim, source *corev1.PersistentVolumeClaim
	protected     bool
}

// next chooses the next step. The lifecycle decides whether that is allowed, when the step writes.
func (p *Plan) next(s state) (Step, error) {
	if s.volume == nil || s.volume.UID != p.found.UID {
		return "", p.leftTrashError()
	}
	r, ref := record.Of(s.volume), s.volume.Spec.ClaimRef
	bound := s.claim != nil && volumes.IsBoundTo(s.volume, s.claim) && !p.isRevertingFrom(s.claim)
	sourceIsLeaving := p.Rename && s.volume.Status.Phase == corev1.VolumeBound && ref != nil &&
		ref.UID == r.ClaimUID() && r.Claim() == p.From
	// The claim is read first, so it may be the volume that shows its deletion.
	targetIsGone := p.Target != "" &&
		(s.claim == nil || s.claim.UID != p.Target || r.ClaimUID() == p.Target && !r.DeletedAt().IsZero())
	switch {
	case targetIsGone:
		return "", ErrWithdrawn
	case bound && !p.isRecordedIn(r) && p.hasFinished(s.claim, s.volume) && api.PromiseOf(s.claim).Volume == "":
		return Finished, nil
	case s.source != nil && (s.source.DeletionTimestamp == nil || !r.IsGuarded() || !p.isUnderWay(r)):
		return discardSource, nil
	case !r.IsGuarded():
		return "", p.leftTrashError()
	case s.source != nil, sourceIsLeaving:
		return awaitRelease, nil
	case bound:
		return p.onceBound(s, r), nil
	}
	return p.whileUnbound(s, r)
}

// isUnderWay reports a record that shows this very plan, begun and not finished.
func (p *Plan) isUnderWay(r record.Record) bool {
	begun, _ := r.Restore()
	return p.isRecordedIn(r) && r.IsRestoringTo(p.To, p.namespace.UID) && begun.Replaces == p.replaces
}

// whileUnbound chooses the step for a volume that its claim does not have yet. It never clears claimRef.uid outside a
// swap: the claim comes first, and then the UID moves to it.
func (p *Plan) whileUnbound(s state, r record.Record) (Step, error) {
	namesTheVolume := s.claim != nil && p.isTarget(s.claim) && s.claim.Spec.VolumeName == p.Volume
	isBeingReplaced := s.claim != nil && s.claim.UID == p.replaces
	switch {
	case isBeingReplaced && p.ByLabel && !p.reverts && api.PromiseOf(s.claim).Replaces == "":
		return "", ErrWithdrawn
	case !p.isUnderWay(r) && (!namesTheVolume || s.volume.DeletionTimestamp != nil || !p.ByLabel):
		// A claim that asks by its label holds the window open by naming the volume.
		return begin, nil
	case s.volume.DeletionTimestamp != nil:
		return remake, nil
	case s.claim == nil:
		return create, nil
	case !isBeingReplaced && !p.isTarget(s.claim):
		return "", fmt.Errorf(
			"another PVC named %s appeared; the data is safe, so try again with --swap, or with another name",
			p.To.Name)
	case !namesTheVolume && !volumes.IsReservedFor(s.volume, p.To.Namespace, p.To.Name):
		// A StatefulSet makes its claim again within milliseconds of the old one's
		// end. Reserved by name, the volume goes to that claim whoever is first.
		return reserve, nil
	case isBeingReplaced && s.claim.DeletionTimestamp == nil && s.volume.Status.Phase != corev1.VolumeAvailable:
		// A binder that is behind would have the next claim provisioned, empty.
		return awaitReservation, nil
	case isBeingReplaced:
		return swapOut, nil
	case !namesTheVolume || s.claim.DeletionTimestamp != nil:
		return awaitBinding, nil
	}
	return cmp.Or(p.stepLeftForClaim(s, r), bind), nil
}

func (p *Plan) onceBound(s state, r record.Record) Step {
	switch unfinished := p.stepLeftForClaim(s, r); {
	case !p.isRecordedIn(r):
		return begin
	case s.claim.Spec.VolumeName != p.Volume || s.claim.DeletionTimestamp != nil:
		return awaitBinding
	case unfinished != "":
		return unfinished
	case r.IsRestoring():
		return bind
	case s.volume.Status.Phase != corev1.VolumeBound:
		return awaitBinding
	case metav1.HasAnnotation(s.claim.ObjectMeta, api.RestoringAnnotation) && !p.isFollowedByASwap(s.claim),
		p.Rename && !p.isRenamed(s.claim):
		// The binder has now seen the volume. It looks at a claim only when that changes, or every 15 seconds.
		return Wake
	case s.claim.Status.Phase != corev1.ClaimBound:
		return awaitBinding
	}
	return Finished
}

// isFollowedByASwap reports a claim that has this plan's volume, and already asks for another.
func (p *Plan) isFollowedByASwap(claim *corev1.PersistentVolumeClaim) bool {
	promise := api.PromiseOf(claim)
	return promise.Replaces != "" && promise.Volume != p.Volume
}

// stepLeftForClaim returns the step that the claim still needs, or "".
func (p *Plan) stepLeftForClaim(s state, r record.Record) Step {
	switch {
	case !s.protected && !r.IsOnlyForARename() && !p.reverts:
		return protect
	case api.IsMadeByHoldfast(s.claim):
		// This comes last, as the controller may then finish a command's restore.
		return handOver
	}
	return ""
}
