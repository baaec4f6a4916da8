package record

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/protection/internal/stored"
)

// Restore describes the handing of a volume to a claim.
type Restore struct {
	// From is the name of the claim that had the volume.
	From string
	To   types.NamespacedName
	// NamespaceUID is that of To's namespace. It is empty once the restore is closed.
	NamespaceUID types.UID
	// Replaces is the claim that a swap moves out of the way.
	Replaces types.UID
	// Requested says that a claim's label asks for it, so it has only a tenant's rights.
	Requested bool
	// Reverts says that it brings back the claim which a cancelled swap had deleted.
	Reverts bool
}

// Restore returns the restore that is under way, or that gave the record's claim this volume.
func (r Record) Restore() (restore Restore, exists bool) {
	content := r.read()
	if content.Restore == nil {
		return Restore{}, false
	}
	to := content.Destination
	return Restore{
		From: content.Restore.From,
		To: types.NamespacedName{
			Namespace: cmp.Or(to.Namespace, content.Claim.Namespace),
			Name:      content.Restore.As,
		},
		NamespaceUID: to.NamespaceUID,
		Replaces:     content.Restore.Replaces,
		Requested:    to.Requested,
		Reverts:      to.Reverts,
	}, true
}

// RestoreFor returns the restore that is under way, or that gave this very claim the volume. The claim may be nil.
// A finished restore stays in the record until the controller sees its claim go, and has no bearing on the next claim.
func (r Record) RestoreFor(claim *corev1.PersistentVolumeClaim) (restore Restore, exists bool) {
	if !r.IsRestoring() && (claim == nil || claim.UID != r.ClaimUID()) {
		return Restore{}, false
	}
	return r.Restore()
}

// IsRestoring reports a restore that has begun and not finished.
func (r Record) IsRestoring() bool { return r.read().IsRestoring() }

// IsRestoringTo reports an unfinished restore to this name, in this very namespace.
func (r Record) IsRestoringTo(name types.NamespacedName, namespaceUID types.UID) bool {
	restore, _ := r.Restore()
	return r.IsRestoring() && restore.To == name && restore.NamespaceUID == namespaceUID
}

// RestoreIsOverdue says that an unfinished restore has been reported for keeping the window open.
func (r Record) RestoreIsOverdue() bool { return r.IsRestoring() && r.content.Restore.Overdue }

// RestoreIsOpen reports a restore whose last write is still to come.
func (r Record) RestoreIsOpen() bool { return r.read().Destination != stored.Destination{} }

// IsOnlyForARename reports a volume that gets its own policy back once it has its new claim.
func (r Record) IsOnlyForARename() bool { return r.read().Destination.Unprotected }

// RestoreHasServed reports an unfinished restore that Kubernetes has carried on unseen: the claimRef already names the
// claim that the restore was for.
func (r Record) RestoreHasServed() bool {
	if !r.IsRestoring() {
		return false
	}
	restore, _ := r.Restore()
	ref := r.volume.Spec.ClaimRef
	return ref != nil && ref.UID != "" && ref.UID != r.ClaimUID() &&
		restore.To == types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
}
