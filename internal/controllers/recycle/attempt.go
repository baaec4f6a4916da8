package recycle

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

const (
	// startTimeout is how long a scrub may take to bind its claim, be scheduled and pull its image.
	startTimeout = 10 * time.Minute
	// deletionTimeout is how long a deleted pod or claim may linger before the operator is told.
	deletionTimeout = 5 * time.Minute
)

func (s state) duringAttempt(record api.Recycling) step {
	a := record.Attempt
	if a.Scrubbed || a.Error != "" {
		return s.cleanUp(record)
	}
	if a.Error = s.abortReason(&record); a.Error != "" {
		return step{action: recordResult, volume: record.On(s.volume)}
	}
	switch {
	case a.PodUID != "" && s.pod.Status.Phase == corev1.PodSucceeded:
		a.Scrubbed = true
	case a.PodUID != "" && s.pod.Status.Phase == corev1.PodFailed:
		a.Error = failureMessage(s.pod)
	case a.PodUID != "" && s.pod.Status.Phase == corev1.PodRunning:
		return s.whileRunning(a)
	case !s.now.Before(a.Started.Add(startTimeout)):
		a.Error = "the scrub did not finish in time" + pendingReason(s.pod)
	case s.claim == nil:
		return step{action: createClaim}
	case a.ScrubClaimUID == "":
		a.ScrubClaimUID = s.claim.UID
		volume := record.On(s.volume)
		volume.Spec.ClaimRef = volumes.ClaimRef(s.claim)
		return step{action: bind, volume: volume}
	case a.PodUID == "" && s.pod != nil && s.pod.DeletionTimestamp == nil:
		// A pod that is not on record is never adopted, whoever made it.
		return step{action: deletePod}
	case s.pod == nil && s.claim.Status.Phase == corev1.ClaimBound && s.volume.Status.Phase == corev1.VolumeBound:
		// The pod waits for both to be Bound, or the change of phase would conflict with the write that records the
		// pod.
		return step{action: createPod}
	default:
		return step{}
	}
	return step{action: recordResult, volume: record.On(s.volume)}
}

// whileRunning returns the step for a running scrub. There is no deadline, because the scrub ends itself if it makes no
// progress.
func (s state) whileRunning(a *api.Attempt) step {
	st := step{requeueAt: s.now.Add(4 * recheckInterval), slow: !s.now.Before(a.Started.Add(usualScrubTime(s.volume)))}
	if s.nodeIsDown {
		st.stuck = fmt.Sprintf("Scrub pod %s/%s is on a node that is down, so this volume stays unavailable. %s",
			a.Namespace, a.Name, bringBack(s.pod.Spec.NodeName))
	}
	return st
}

func bringBack(node string) string {
	return "Bring node " + node + " back, or delete the Node once the machine is off"
}

// abortReason says why an attempt must not go on, or returns "".
func (s state) abortReason(record *api.Recycling) string {
	a, ref := record.Attempt, s.volume.Spec.ClaimRef
	switch {
	case ref == nil || ref.UID != cmp.Or(a.ScrubClaimUID, a.ClaimRef.UID):
		return "the volume's claimRef was changed"
	case s.volume.DeletionTimestamp != nil ||
		s.volume.Spec.PersistentVolumeReclaimPolicy != api.Retain || !s.optedIn(record):
		return "the volume is no longer up for recycling"
	case a.ScrubClaimUID != "" &&
		(s.claim == nil || s.claim.UID != a.ScrubClaimUID || s.claim.DeletionTimestamp != nil):
		return "recycler PVC was deleted"
	case s.claim != nil && s.claim.Spec.VolumeName != s.volume.Name:
		return "another PVC has the name of the recycler's"
	case a.PodUID != "" && (s.pod == nil || s.pod.UID != a.PodUID || s.pod.DeletionTimestamp != nil):
		return "recycler pod was deleted"
	case a.PodUID == "" && s.refusal != "":
		return strings.TrimPrefix(s.refusal, failedPrefix)
	}
	return ""
}

// cleanUp returns the next step in ending an attempt. It removes the scrub's claim before it touches claimRef, or
// Kubernetes would bind the two again.
func (s state) cleanUp(record api.Recycling) step {
	a := record.Attempt
	ownClaim := s.claim != nil && s.claim.Spec.VolumeName == s.volume.Name
	switch {
	case s.pod != nil && s.pod.DeletionTimestamp == nil:
		return step{action: deletePod}
	case s.pod != nil:
		return s.awaitDeletion("pod", s.pod, s.pod.Spec.NodeName)
	case ownClaim && s.claim.DeletionTimestamp != nil:
		return s.awaitDeletion("PVC", s.claim, "")
	case ownClaim:
		return step{action: deleteClaim}
	}
	ref := s.volume.Spec.ClaimRef
	stillOurs := ref != nil && ref.Namespace == a.Namespace && ref.Name == a.Name
	if stillOurs && s.volume.Status.Phase == corev1.VolumeBound {
		// Kubernetes has yet to see the claim go.
		return step{}
	}
	if stillOurs && a.Scrubbed && s.claimWithSource != "" {
		return step{action: awaitSource}
	}
	if stillOurs && a.Scrubbed {
		return step{action: makeAvailable, volume: availableVolume(s.volume, a.ClaimRef)}
	}
	record.Attempt, record.Failure = nil, failedPrefix+cmp.Or(a.Error, "the volume's claimRef was changed")
	record.RetryAt = s.now.Add(min(firstRetry<<min(max(record.Failures, 0), 10), slowestRetry)).UTC()
	record.Failures++
	volume := record.On(s.volume)
	if stillOurs {
		volume.Spec.ClaimRef = &a.ClaimRef
	}
	return step{action: restoreClaimRef, volume: volume}
}

// awaitDeletion returns the step that waits for a deleted pod or claim to go. It never gives up, because a pod on a
// node that is only cut off could still erase the next tenant's data.
func (s state) awaitDeletion(kind string, object metav1.Object, node string) step {
	if s.now.Sub(object.GetDeletionTimestamp().Time) < deletionTimeout {
		return step{}
	}
	st := step{stuck: fmt.Sprintf("Scrub %s %s/%s was deleted but has not gone, so this volume stays unavailable",
		kind, object.GetNamespace(), object.GetName())}
	if finalizers := object.GetFinalizers(); len(finalizers) > 0 {
		st.stuck += ". It has the finalizers " + strings.Join(finalizers, ", ")
	} else if node != "" {
		st.stuck += ". " + bringBack(node)
	}
	return st
}

// staysReserved reports a volume that somebody bound by hand. A provisioner's claimRef is not a reservation, even
// though CSI drivers do not annotate it as bound by a controller.
func staysReserved(volume *corev1.PersistentVolume) bool {
	return !metav1.HasAnnotation(volume.ObjectMeta, storagehelpers.AnnBoundByController) &&
		!metav1.HasAnnotation(volume.ObjectMeta, storagehelpers.AnnDynamicallyProvisioned)
}

// availableVolume returns a scrubbed volume, ready for its next claim. It keeps a reservation, but no record of the
// last claim.
func availableVolume(volume *corev1.PersistentVolume, original corev1.ObjectReference) *corev1.PersistentVolume {
	volume = lifecycle.Scrubbed(volume)
	original.UID, original.ResourceVersion = "", ""
	volume.Spec.ClaimRef = nil
	if staysReserved(volume) {
		volume.Spec.ClaimRef = &original
	}
	for _, key := range []string{storagehelpers.AnnBoundByController, api.RecyclingAnnotation, api.NodeZoneAnnotation} {
		delete(volume.Annotations, key)
	}
	return volume
}

// failureMessage says why a scrub pod failed: the pod's own message, or else the last line that the scrub printed.
func failureMessage(pod *corev1.Pod) string {
	const longest = 500
	message := pod.Status.Message
	for _, status := range pod.Status.ContainerStatuses {
		if ended := status.State.Terminated; ended != nil && message == "" {
			message = strings.TrimSpace(ended.Message)
			message = strings.TrimPrefix(message[strings.LastIndexByte(message, '\n')+1:], "error: ")
		}
	}
	message = strings.ToValidUTF8(message[:min(len(message), longest)], "")
	return cmp.Or(printable.Line(message), "pod failed, pod.Status.Message unknown")
}

func pendingReason(pod *corev1.Pod) string {
	if pod == nil {
		return ": its PVC did not bind"
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return ": " + condition.Message
		}
	}
	for _, status := range pod.Status.ContainerStatuses {
		if waiting := status.State.Waiting; waiting != nil {
			return ": " + waiting.Reason
		}
	}
	return ""
}
