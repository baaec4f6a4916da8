// Package restore gives a volume to a claim: one that comes back from the trash, takes the place of another, or has a
// new name. There is one restore, whether a command or a label asks for it.
package restore

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// Request asks that the volume of one claim go to another, which is mostly of the same name.
type Request struct {
	operations.Cluster
	From, To types.NamespacedName
	// Rename says that From may still be living. It is deleted on the way.
	Rename bool
	// ByLabel says that a claim asks for it, with a tenant's rights.
	ByLabel bool
	// Target is the claim that is to have the volume, once it has been seen. If it is deleted, it is not made again.
	Target types.UID
	// Secrets brings back those that the data depends on. It may be nil.
	Secrets SecretsStep
}

// Plan is a request that has been worked out, with nothing written yet.
type Plan struct {
	Request
	Volume string
	// Done says that an earlier run has finished.
	Done bool
	// Conflict is another claim that has the name. Running such a plan is a swap:
	// that claim and its pods are deleted, and its volume goes to the trash.
	Conflict *corev1.PersistentVolumeClaim

	// found is the volume as it was before the restore, whose record has the claim to bring back.
	found     *corev1.PersistentVolume
	namespace *corev1.Namespace
	// source is a rename's living claim.
	source   *corev1.PersistentVolumeClaim
	replaces types.UID
	reverts  bool
	// protected is a claim that is known to need no label.
	protected types.UID
	last      Step
	// These say that the plan's SecretsStep is done, and that it has had to wait.
	hasSecrets, awaitsSecrets bool
}

// Resume returns the volume of an earlier run of the same request, or nil. Wanted may be empty, and the
// candidates are guarded volumes. A claim that has restored data already counts as such a run, so that none is
// ever swapped out unasked.
func (r Request) Resume(
	ctx context.Context, candidates []*corev1.PersistentVolume, wanted string,
) (*corev1.PersistentVolume, error) {
	existing, err := r.ReadClaim(ctx, r.To)
	if err != nil {
		return nil, err
	}
	if volume, err := r.unfinishedAmong(candidates, wanted); err != nil || volume != nil {
		return volume, err
	}
	if existing == nil || existing.DeletionTimestamp != nil ||
		cmp.Or(wanted, existing.Spec.VolumeName) != existing.Spec.VolumeName {
		return nil, nil
	}
	volume, err := r.ReadVolume(ctx, existing.Spec.VolumeName)
	if volume == nil || !r.hasBegun(record.Of(volume), wanted) && !r.hasFinished(existing, volume) {
		return nil, err
	}
	return volume, nil
}

// unfinishedAmong returns the volume on which this request has begun, or nil. It refuses while another volume is on its
// way to the name, as that one would bind to the next claim.
func (r Request) unfinishedAmong(
	candidates []*corev1.PersistentVolume, wanted string,
) (own *corev1.PersistentVolume, err error) {
	for _, volume := range candidates {
		found := record.Of(volume)
		switch begun, _ := found.Restore(); {
		case !found.IsRestoring() || begun.To != r.To:
		case cmp.Or(wanted, volume.Name) == volume.Name && r.hasBegun(found, wanted):
			own = volume
		default:
			return nil, StillOnItsWay(volume.Name, r.To)
		}
	}
	return own, nil
}

// StillOnItsWay is the refusal of a restore to a name for which another is unfinished.
func StillOnItsWay(volume string, to types.NamespacedName) error {
	return fmt.Errorf("volume %s is still on its way to PVC %s. Nothing was changed; first run: "+
		"holdfast restore %[2]s --cancel", text.ShellWord(volume), to)
}

// hasBegun reports a record on which this request has begun. The way back from a cancelled swap counts only if its
// volume was asked for by name.
func (r Request) hasBegun(found record.Record, wanted string) bool {
	restore, _ := found.Restore()
	return r.isRecordedIn(found) && (!restore.Reverts || wanted != "")
}

// isRecordedIn reports a record that shows this request, under way or done.
func (r Request) isRecordedIn(found record.Record) bool {
	restore, exists := found.Restore()
	return exists && restore.To == r.To && restore.From == r.From.Name
}

// hasFinished reports a claim that has what the request is for, though the volume's record may not show that any more.
func (r Request) hasFinished(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) bool {
	return r.isRenamed(claim) || r.From == r.To && protection.HasRestoredData(claim, volume)
}

// Plan works out how a volume gets to its claim, or says why it cannot.
func (r Request) Plan(ctx context.Context, volume *corev1.PersistentVolume) (*Plan, error) {
	p := &Plan{Request: r, Volume: volume.Name, found: volume}
	existing, err := p.ReadClaim(ctx, p.To)
	if err != nil {
		return nil, err
	}
	if begun, _ := record.Of(volume).RestoreFor(existing); p.isRecordedIn(record.Of(volume)) {
		p.replaces, p.reverts = begun.Replaces, begun.Reverts
	}
	if p.namespace, err = p.readDestination(ctx); err != nil {
		return nil, err
	}
	if p.source, err = p.readSource(ctx, volume); err != nil {
		return nil, err
	}
	switch {
	case existing == nil:
	case p.isTarget(existing):
		p.Target = cmp.Or(p.Target, existing.UID)
		next, _ := p.next(state{volume: volume, claim: existing, protected: true})
		p.Done = next == Finished
	case !p.isRevertingFrom(existing):
		p.Conflict, p.replaces, p.reverts = existing, existing.UID, false
	}
	return p, nil
}

// restore is the plan as the volume's record has it.
func (p *Plan) restore() record.Restore {
	return record.Restore{
		From:         p.From.Name,
		To:           p.To,
		NamespaceUID: p.namespace.UID,
		Replaces:     p.replaces,
		Requested:    p.ByLabel,
		Reverts:      p.reverts,
	}
}

// isTarget reports the claim that is to have the volume. During a swap, a StatefulSet may make it
// before the restore can.
func (p *Plan) isTarget(claim *corev1.PersistentVolumeClaim) bool {
	if claim.UID == p.replaces {
		// It was pending, and Kubernetes has given it the reserved volume before the swap could delete it.
		return !p.reverts && claim.Spec.VolumeName == p.Volume && claim.DeletionTimestamp == nil
	}
	return claim.Spec.VolumeName == p.Volume || claim.Spec.VolumeName == "" && p.replaces != ""
}

// isRevertingFrom reports the claim that a cancelled swap has deleted, and that has yet to go.
func (p *Plan) isRevertingFrom(claim *corev1.PersistentVolumeClaim) bool {
	return p.reverts && claim.UID == p.replaces
}

func (p *Plan) leftTrashError() error {
	return fmt.Errorf("volume %s has left the trash: its window has ended, or its policy was changed", p.Volume)
}

func (r Request) readDestination(ctx context.Context) (*corev1.Namespace, error) {
	namespace, err := client.IfFound(r.Client.CoreV1().Namespaces().Get(ctx, r.To.Namespace, metav1.GetOptions{}))
	word := text.ShellWord(r.To.Namespace)
	switch {
	case err != nil:
		return nil, err
	case namespace == nil && r.Rename:
		return nil, fmt.Errorf("namespace %s does not exist; create it first", word)
	case namespace == nil:
		return nil, fmt.Errorf("namespace %s no longer exists. The data is safe in the trash; create the namespace, "+
			"then restore again:\n  kubectl create namespace %[1]s", word)
	case namespace.DeletionTimestamp != nil:
		return nil, fmt.Errorf("namespace %s is being deleted; once it is gone, create it and try again", word)
	}
	return namespace, nil
}
