// Package recycle wipes released volumes that have opted in, and makes them available again.
// The function next is the whole state machine, and its state is the volume's recycling record.
// Until a volume is proved empty, its claimRef always holds a UID, so nothing else can bind to it.
package recycle

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// state is all that a step depends on.
type state struct {
	now    time.Time
	volume *corev1.PersistentVolume
	// classOptsIn says that the volume's StorageClass has opted in, and adopt that the policy adopts volumes which
	// Kubernetes cannot recycle.
	classOptsIn, adopt bool
	// heldByUndo says that the volume is in the trash, or may be about to be.
	heldByUndo bool
	// refusal says why the volume cannot be scrubbed safely.
	refusal string
	// oldClaimExists says that the claim whose data is on the volume still exists.
	oldClaimExists bool
	// blockingPods are the pods that may still have the volume mounted.
	blockingPods []string
	// atConcurrencyLimit says that as many scrubs are running as the policy allows.
	atConcurrencyLimit bool
	// claim and pod have the name of the attempt under way, or are nil.
	claim *corev1.PersistentVolumeClaim
	pod   *corev1.Pod
	// nodeIsDown says that the node of that pod is down.
	nodeIsDown bool
	// claimWithSource names a claim that would take the scrubbed volume in place of its snapshot or clone.
	claimWithSource string
	// newAttempt is the namespace and a name that no attempt has had.
	newAttempt api.Attempt
}

type action string

const (
	adopt           action = "adopt the volume"
	recordClaim     action = "record the volume's PVC"
	beginScrub      action = "begin a scrub"
	createClaim     action = "create the scrub's PVC"
	bind            action = "bind the volume to the scrub's PVC"
	createPod       action = "create the scrub's pod"
	recordResult    action = "record the scrub's result"
	deletePod       action = "delete the scrub's pod"
	deleteClaim     action = "delete the scrub's PVC"
	makeAvailable   action = "make the volume available"
	restoreClaimRef action = "return the volume's claimRef"
	setFailed       action = "set the volume's phase to Failed"
	awaitPods       action = "wait for pods"
	awaitSource     action = "wait for a PVC that has a data source"
	awaitSlot       action = "wait for other scrubs"
)

// step is an action, with the volume to write if it is a write to the volume.
type step struct {
	action    action
	volume    *corev1.PersistentVolume
	requeueAt time.Time
	// stuck, with no action, tells the operator what an attempt has waited too long for.
	stuck string
	// slow, with no action, says that the scrub is still at work past its usual time.
	slow bool
}

const (
	// recheckInterval is how soon an obstacle that brings no event is looked at again.
	recheckInterval          = 15 * time.Second
	firstRetry, slowestRetry = 10 * time.Second, time.Hour
)

func next(s state) step {
	record := api.RecyclingOf(s.volume)
	switch {
	case record != nil && record.Attempt != nil:
		// A scrub's pod that comes and goes while its watch is down brings no event at all.
		st := s.duringAttempt(*record)
		st.requeueAt = cmp.Or(st.requeueAt, s.now.Add(recheckInterval))
		return st
	case s.volume.DeletionTimestamp != nil:
		return step{}
	case s.adopt && volumes.HasUnsupportedRecycle(s.volume):
		return step{action: adopt, volume: lifecycle.AdoptedForRecycling(s.volume)}
	case s.heldByUndo:
		return step{}
	case s.volume.Status.Phase == corev1.VolumeBound && s.volume.Spec.ClaimRef != nil:
		return s.whileBound(record)
	case volumes.IsReleased(s.volume) && !s.oldClaimExists:
		return s.onceReleased(record)
	}
	return step{}
}

func (s state) whileBound(record *api.Recycling) step {
	wanted := api.Recycling{VolumeUID: s.volume.UID, ClaimUID: s.volume.Spec.ClaimRef.UID}
	if s.classOptsIn {
		wanted.Class = storagehelpers.GetPersistentVolumeClass(s.volume)
	}
	// The phase may be a moment behind a claim's deletion, which must not count as seen Bound.
	if !s.oldClaimExists {
		return step{}
	}
	isRecorded := record != nil && *record == wanted
	needsNoRecord := record == nil && !s.classOptsIn && !api.OptsIn(s.volume)
	if isRecorded || needsNoRecord {
		return step{}
	}
	return step{action: recordClaim, volume: wanted.On(s.volume)}
}

func (s state) optedIn(record *api.Recycling) bool {
	byClass := s.classOptsIn && record != nil && record.Class != "" &&
		record.Class == storagehelpers.GetPersistentVolumeClass(s.volume)
	return byClass || api.OptsIn(s.volume)
}

func (s state) onceReleased(record *api.Recycling) step {
	ref := s.volume.Spec.ClaimRef
	if record == nil || record.ClaimUID != ref.UID {
		record = &api.Recycling{VolumeUID: s.volume.UID, ClaimUID: ref.UID}
	}
	switch policy := s.volume.Spec.PersistentVolumeReclaimPolicy; {
	case !s.optedIn(record), policy == corev1.PersistentVolumeReclaimDelete,
		policy == corev1.PersistentVolumeReclaimRecycle:
		return step{}
	case wasDelete(s.volume):
		return step{}
	case policy != api.Retain:
		return s.failed(unknownPolicy, time.Time{})
	case s.now.Before(record.RetryAt):
		return s.failed(record.Failure, record.RetryAt)
	case len(s.blockingPods) > 0:
		return step{action: awaitPods, requeueAt: s.now.Add(recheckInterval)}
	case s.refusal != "":
		return s.failed(s.refusal, s.now.Add(4*recheckInterval))
	case s.atConcurrencyLimit:
		return step{action: awaitSlot}
	}
	attempt := s.newAttempt
	attempt.Started, attempt.ClaimRef = s.now.UTC(), *ref
	record.Attempt = &attempt
	return step{action: beginScrub, volume: record.On(s.volume)}
}

// wasDelete reports a volume that undo gave back to Delete. If it is Retain again, somebody is rescuing its data.
func wasDelete(volume *corev1.PersistentVolume) bool {
	undo := record.Of(volume)
	return undo.OwnPolicy() == corev1.PersistentVolumeReclaimDelete && undo.ClaimUID() == volume.Spec.ClaimRef.UID
}

// failed returns the step that sets the phase to Failed. Unlike Kubernetes' own recycler, it keeps the message current.
func (s state) failed(message string, requeueAt time.Time) step {
	if s.volume.Status.Phase == corev1.VolumeFailed && s.volume.Status.Message == message {
		return step{requeueAt: requeueAt}
	}
	volume := s.volume.DeepCopy()
	volume.Status.Phase, volume.Status.Message = corev1.VolumeFailed, message
	return step{action: setFailed, volume: volume}
}
