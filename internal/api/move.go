package api

import (
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// The keys of a move.
const (
	// MoveAnnotation holds a MoveRequest, on a claim. Taking it off calls the move off.
	MoveAnnotation = "holdfast.sh/move"
	// MoveStatusAnnotation holds a MoveStatus: on a claim whose move waits or has failed, on the staging claim of one
	// under way, and on the namespace once that claim has gone.
	MoveStatusAnnotation = "holdfast.sh/move-status"
	// MoveApprovedAnnotation, on a volume, has the UID of a claim that may move though its namespace's trash is full.
	// No tenant can write it.
	MoveApprovedAnnotation = "holdfast.sh/move-approved"
	// StagingLabel has the ID of a move, on the claims through which its new volumes are provisioned.
	StagingLabel = "holdfast.sh/staging"
	// FencedLabel is "true" on a namespace that has FencedClaimsAnnotation, which lists the claims that
	// nobody may create or mount.
	FencedLabel            = "holdfast.sh/fenced"
	FencedClaimsAnnotation = "holdfast.sh/fenced-claims"
)

// StagingPrefix starts the name of each staging claim.
const StagingPrefix = "holdfast-move-"

// FencePolicy names the admission policy that enforces FencedClaimsAnnotation.
const FencePolicy = "holdfast-fence"

// Destination is where a claim's data is to go. What is empty stays as it is.
type Destination struct {
	Class string `json:"class,omitempty"`
	Size  string `json:"size,omitempty"`
	Zone  string `json:"zone,omitempty"`
	Node  string `json:"node,omitempty"`
	// Leave is a node that the data must not stay on.
	Leave string `json:"leave,omitempty"`
	// Unencrypted agrees to a class that does not encrypt, in place of one that does.
	Unencrypted bool `json:"unencrypted,omitempty"`
}

// Fulfils reports whether a destination has everything that another asks for.
func (d Destination) Fulfils(asked Destination) bool {
	has := func(value, wanted string) bool { return wanted == "" || wanted == value }
	size, _ := ParseSize(d.Size)
	wantedSize, namesASize := ParseSize(asked.Size)
	return has(d.Class, asked.Class) && has(d.Zone, asked.Zone) && has(d.Node, asked.Node) &&
		has(d.Leave, asked.Leave) && (!namesASize || size.Equal(wantedSize))
}

// MoveRequest asks the controller to move a claim. A tenant can write it, so it names no volume, and is judged again.
type MoveRequest struct {
	// UID is the claim's, so that a manifest or a backup with this annotation starts nothing.
	UID types.UID `json:"uid"`
	Destination
	// With names the other claims of the same pods that move too. The move waits until each of them asks.
	With []string `json:"with,omitempty"`
}

// MoveRequestOf reads a claim's request. It reports false if there is none, or if it is damaged or another claim's.
func MoveRequestOf(claim *corev1.PersistentVolumeClaim) (request MoveRequest, asks bool) {
	written := claim.Annotations[MoveAnnotation]
	if written == "" || json.Unmarshal([]byte(written), &request) != nil || request.UID != claim.UID {
		return MoveRequest{}, false
	}
	return request, true
}

// Text is the value of MoveAnnotation.
func (r MoveRequest) Text() string { return textOf(r) }

// MovePhase is how far a move has got.
type MovePhase string

// The phases, in their order.
const (
	// MoveWaiting is a request that has yet to begin.
	MoveWaiting MovePhase = "waiting"
	// MoveProvisioning makes the new volumes, while the pods still run.
	MoveProvisioning MovePhase = "provisioning"
	// MoveStopping fences the claims, and evicts their pods.
	MoveStopping MovePhase = "stopping"
	// MoveDetaching deletes the claims, so that the helper pods can have their volumes.
	MoveDetaching MovePhase = "detaching"
	MoveCopying   MovePhase = "copying"
	// MoveSwitching makes the claims again on the new volumes, whose copies are proved.
	MoveSwitching MovePhase = "switching"
	// MoveFinishing lets the pods start, and sends the old volumes to the trash.
	MoveFinishing MovePhase = "finishing"
	// MoveReverting gives the claims their old volumes back, and MoveReverted then lets the pods start.
	MoveReverting MovePhase = "reverting"
	MoveReverted  MovePhase = "reverted"
	// MoveFailed is a move that was refused, has failed or was called off, and is over.
	MoveFailed MovePhase = "failed"
)

// MoveStatus shows a move to its namespace. Tenants can write it, so it is for display only.
type MoveStatus struct {
	Claims []string  `json:"claims"`
	Phase  MovePhase `json:"phase"`
	Since  time.Time `json:"since,omitzero"`
	// To is where the first claim goes, once the move is under way.
	To Destination `json:"to,omitzero"`
	// WaitsFor completes "it waits for".
	WaitsFor string `json:"waitsFor,omitempty"`
	// Failure says why the move was refused, or is reverted.
	Failure string        `json:"failure,omitempty"`
	Copy    *CopyProgress `json:"copy,omitempty"`
}

// MoveStatusOf reads an object's status. It reports false if there is none, or if it is damaged.
func MoveStatusOf(object metav1.Object) (status MoveStatus, exists bool) {
	written := object.GetAnnotations()[MoveStatusAnnotation]
	if written == "" || json.Unmarshal([]byte(written), &status) != nil {
		return MoveStatus{}, false
	}
	return status, true
}

// Text is the value of MoveStatusAnnotation.
func (s MoveStatus) Text() string { return textOf(s) }

// IsStuck reports a move that has waited too long in one phase. A copy may take any time, as it fails by
// itself once it stalls.
func (s MoveStatus) IsStuck(now time.Time) bool {
	switch s.Phase {
	case MoveFailed, MoveCopying:
		return false
	case MoveReverting:
		// The pod is down, and no time limit ends this phase.
		return now.Sub(s.Since) >= 2*time.Minute
	case MoveWaiting:
		// The replica before it may have much to catch up on. One that only waits for its turn has no start.
		return !s.Since.IsZero() && now.Sub(s.Since) >= time.Hour
	}
	return now.Sub(s.Since) >= 10*time.Minute
}

// IsStaging reports the claim through which a move has a new volume provisioned.
func IsStaging(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Labels[StagingLabel] != "" && strings.HasPrefix(claim.Name, StagingPrefix)
}
