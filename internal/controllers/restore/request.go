package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// request is the restore or swap that is under way for one claim's name.
type request struct {
	*Controller
	cluster   operations.Cluster
	name      types.NamespacedName
	namespace *corev1.Namespace
	// claim is nil in the middle of a swap.
	claim   *corev1.PersistentVolumeClaim
	promise api.Promise
	// promised is the volume that the promise names, incoming that of a swap which has begun, and returning
	// that of the claim which a cancelled swap had deleted. Each may be nil.
	promised, incoming, returning *corev1.PersistentVolume
}

func (r *request) readVolumes(view lookup.Session) {
	if r.claim != nil {
		r.promise = api.PromiseOf(r.claim)
		r.promised, _ = view.WholeVolume(r.promise.Volume)
	}
	candidates := []*corev1.PersistentVolume{r.promised}
	for _, packed := range r.Cache.HeldIn(r.name.Namespace) {
		if !packed.Restoring {
			continue
		}
		if begun, _ := record.Of(packed.AsVolume()).Restore(); begun.To == r.name {
			volume, _ := view.WholeVolume(packed.Name)
			candidates = append(candidates, volume)
		}
	}
	for _, volume := range candidates {
		switch begun, _ := record.Of(volume).RestoreFor(r.claim); {
		case !begun.Requested || begun.To != r.name || begun.NamespaceUID != r.namespace.UID || begun.Replaces == "":
		case begun.Reverts:
			r.returning = volume
		case r.incoming == nil || record.Of(volume).IsRestoring():
			r.incoming = volume
		}
	}
}

func (r *request) isIdle() bool {
	if r.incoming != nil || r.returning != nil {
		return false
	}
	// A command that has made a claim finishes it too, so that the two do not get in each other's way.
	return r.promise.Volume == "" || r.claim.DeletionTimestamp != nil ||
		r.isByAdministrator() && api.IsMadeByHoldfast(r.claim)
}

// isByAdministrator reports a restore that a command has begun, which needs no tenant's right.
func (r *request) isByAdministrator() bool {
	begun, _ := record.Of(r.promised).RestoreFor(r.claim)
	return begun.To == r.name && begun.NamespaceUID == r.namespace.UID && !begun.Requested
}

// isWithdrawn reports a swap whose claim no longer asks for it, or whose name a claim has taken that
// asks for another volume.
func (r *request) isWithdrawn() bool {
	begun, _ := record.Of(r.incoming).Restore()
	switch {
	case !record.Of(r.incoming).IsRestoring():
		return false
	case r.claim != nil && r.claim.UID == begun.Replaces:
		return r.promise.Volume != r.incoming.Name
	}
	return r.returning != nil || r.promise.Volume != "" && r.promise.Volume != r.incoming.Name
}

func (r *request) carryOut(ctx context.Context) (waits bool, err error) {
	plan, err := r.plan(ctx)
	if plan == nil || err != nil {
		return false, r.report(ctx, err)
	}
	finished, err := plan.Advance(ctx, func(step restore.Step) {
		r.Log.Debug("Restoring", "claim", r.name.String(), "volume", plan.Volume, "step", step)
		if step == restore.Wake {
			r.announce(plan.Volume)
		}
	})
	if errors.Is(err, restore.ErrWithdrawn) {
		return true, nil
	} else if err != nil || !finished {
		return err == nil, r.report(ctx, err)
	}
	if r.promise.Volume == "" && r.claim != nil {
		// A StatefulSet has made the claim, so there was no promise to take off it.
		r.announce(plan.Volume)
		// Its request for Secrets, if any, is served once the swap is closed.
		waits = api.AsksForSecrets(r.claim)
	}
	return waits, plan.Close(ctx)
}

// plan returns the plan of the restore, or nil if nothing is left to do. It does not trust the promise, and judges the
// request again from the volume's record.
func (r *request) plan(ctx context.Context) (*restore.Plan, error) {
	if r.isWithdrawn() {
		view := r.Cache.Session(ctx)
		generations := view.VolumesOf(r.name.Namespace, r.name.Name)
		if view.Err() != nil {
			return nil, view.Err()
		}
		return restore.Cancel(ctx, r.cluster, r.bringSecrets, r.incoming, generations)
	}
	volume := cmp.Or(r.returning, r.incoming, r.promised)
	found := record.Of(volume)
	if !found.IsGuarded() {
		return nil, fmt.Errorf("volume %s %w", text.ShellWord(r.promise.Volume), protection.ErrNotInTrash)
	}
	from := found.Claim()
	begun, _ := found.RestoreFor(r.claim)
	if begun.To == r.name {
		from.Name = begun.From
	}
	asked := restore.Request{
		Cluster: r.cluster,
		From:    from,
		To:      r.name,
		ByLabel: !r.isByAdministrator(),
		Secrets: r.bringSecrets,
	}
	hasItAlready := begun.To == r.name && !found.IsRestoring()
	if hasItAlready || r.promise.Volume == volume.Name && r.promise.Replaces == "" {
		asked.Target = r.claim.UID
	}
	plan, err := asked.Plan(ctx, volume)
	switch hasBegun := volume != r.promised || r.incoming != nil || r.returning != nil; {
	case err != nil:
		return nil, err
	case plan.Conflict != nil && api.PromiseOf(plan.Conflict).Volume != volume.Name:
		// Only the claim that asked may be deleted.
		return nil, fmt.Errorf(
			"this PVC took the name during a swap, and did not get volume %s, which stays in the trash. "+
				"To try again, give it the label %s", volume.Name, api.RestoreLabel)
	case !hasBegun && !r.isByAdministrator() && (r.promise.Replaces != "" || !volumes.IsBoundTo(volume, r.claim)):
		return plan, plan.Check(ctx)
	}
	return plan, nil
}

func (r *request) announce(volume string) {
	if r.claim != nil {
		r.Events.Event(r.claim, corev1.EventTypeNormal, restoredReason, "The PVC has its old data, on volume "+volume)
	}
}

// report tells the tenant of a failure. It gives the promise up, unless the failure is temporary or the swap cannot be
// turned back.
func (r *request) report(ctx context.Context, failure error) error {
	switch {
	case failure == nil || r.claim == nil || ctx.Err() != nil:
		return failure
	case operations.IsTemporary(failure), r.promise.Volume == "", r.claim.DeletionTimestamp != nil,
		r.mayStillBind(failure):
		r.Events.Event(r.claim, corev1.EventTypeWarning, api.RestoreDelayedReason, failure.Error())
		return failure
	}
	message := fmt.Sprintf("volume %s was not swapped in: %v", text.ShellWord(r.promise.Volume), r.forTenant(failure))
	if r.promise.Replaces == "" {
		message = fmt.Sprintf(
			"%v, so this PVC will never bind. Delete it; one that is made anew without the label gets an empty volume",
			r.forTenant(failure))
	}
	err := client.EditClaim(ctx, r.Client, r.claim, func(claim *corev1.PersistentVolumeClaim) {
		delete(claim.Annotations, api.RestoringAnnotation)
		delete(claim.Annotations, api.RestoreSecretsAnnotation)
	})
	if err == nil {
		r.Log.Info(message, "claim", r.name.String(), "step", api.RestoreFailedReason)
		r.Events.Event(r.claim, corev1.EventTypeWarning, api.RestoreFailedReason, message)
	}
	return err
}

// mayStillBind reports a waiting claim that is entitled to its volume, although the API server has refused a write.
func (r *request) mayStillBind(failure error) bool {
	return r.promise.Replaces == "" && apierrors.ReasonForError(failure) != metav1.StatusReasonUnknown
}

// forTenant returns the error that a tenant may see. It reveals nothing of another namespace's volume, not even that it
// exists.
func (r *request) forTenant(failure error) error {
	if r.promised == nil || !protection.TenantOf(r.Policy(), r.namespace).Owns(r.promised) {
		return fmt.Errorf("volume %s %w", text.ShellWord(r.promise.Volume), protection.ErrNotInTrash)
	}
	return failure
}
