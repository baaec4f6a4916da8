package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/growth"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// switchOver gives the claims' names to the new volumes.
func (j *Job) switchOver(ctx context.Context) (waitsFor string, err error) {
	if waitsFor, err := j.removeHelpers(ctx); waitsFor != "" || err != nil {
		return waitsFor, err
	}
	if j.Nodes != nil && j.canRevert(ctx) {
		// The new volumes' node may have been lost since the proof.
		if err := j.checkTargets(ctx); err != nil {
			return "", err
		}
	}
	return j.handOverAll(ctx, func(leg api.Leg) string { return leg.Target })
}

// revert gives the claims' names to the old volumes, which nothing has written to.
func (j *Job) revert(ctx context.Context) (waitsFor string, err error) {
	if waitsFor, err := j.removeHelpers(ctx); waitsFor != "" || err != nil {
		return waitsFor, err
	}
	for i := range j.journal.Legs {
		staging, err := j.readClaim(ctx, stagingName(j.id, i))
		if staging != nil && staging.Status.Phase == corev1.ClaimBound && j.journal.Legs[i].Target == "" {
			// Its volume came too late to be used. Within the move, a free one is offered again.
			err = j.enlistTarget(ctx, i, staging)
		}
		if operations.IsTemporary(err) {
			return "", err
		}
	}
	return j.handOverAll(ctx, func(leg api.Leg) string { return leg.Source })
}

func (j *Job) handOverAll(ctx context.Context, volumeOf func(api.Leg) string) (waitsFor string, err error) {
	for _, leg := range j.journal.Legs {
		legWaitsFor, err := j.handOver(ctx, leg, volumeOf(leg))
		if waitsFor = cmp.Or(waitsFor, legWaitsFor); err != nil {
			return "", err
		}
	}
	return waitsFor, nil
}

// handOver makes a leg's claim again, on one of its two volumes. Where no claim can have that, it
// is left for the trash.
func (j *Job) handOver(ctx context.Context, leg api.Leg, name string) (waitsFor string, err error) {
	old, err := j.ReadVolume(ctx, leg.Source)
	was := record.Of(old)
	if err != nil || j.namespace == nil || was.Move().ID != j.id {
		return "", err
	}
	claim, err := j.readClaim(ctx, leg.Claim)
	wasDeletedByTheMove := was.Deletion().Route == api.ByMove
	switch {
	case err != nil:
		return "", err
	case !wasDeletedByTheMove, claim != nil && claim.Spec.VolumeName != name:
		return "", nil
	case claim != nil && claim.DeletionTimestamp != nil:
		j.NudgeIfOverlooked(ctx, claim)
		return "PVC " + leg.Claim + " to go, so that it can be made again", nil
	case claim != nil && claim.UID == leg.ClaimUID:
		return "", nil
	case claim == nil:
		if claim, err = j.createClaim(ctx, leg, old, name); claim == nil {
			return "", err
		}
	}
	if api.IsMadeByHoldfast(claim) {
		// Whoever creates an object gets all its fields, so the managers come back in a write of their own.
		managers := was.ClaimAs(was.Claim()).ManagedFields
		err := client.EditClaim(ctx, j.Client, claim, func(c *corev1.PersistentVolumeClaim) {
			c.ManagedFields = api.WithManagers(c.ManagedFields, managers)
		})
		if err != nil {
			return "", err
		}
	}
	return j.bind(ctx, claim)
}

// createClaim makes a leg's claim again on the named volume. It returns nil if that volume has gone.
func (j *Job) createClaim(
	ctx context.Context, leg api.Leg, old *corev1.PersistentVolume, name string,
) (*corev1.PersistentVolumeClaim, error) {
	volume, err := j.ReadVolume(ctx, name)
	if volume == nil || volume.DeletionTimestamp != nil {
		return nil, err
	}
	was := record.Of(old).ClaimAs(record.Of(old).Claim())
	claim := was.DeepCopy()
	claim.ManagedFields = nil
	if name == leg.Target {
		size, _ := api.ParseSize(leg.Size)
		setClassAndSize(claim, leg.Class, size)
		claim.Spec.VolumeName, claim.Spec.VolumeAttributesClassName = name, volume.Spec.VolumeAttributesClassName
		delete(claim.Annotations, storagehelpers.AnnSelectedNode)
		growth.NoteMove(was, claim)
	}
	claim, err = j.Client.CoreV1().PersistentVolumeClaims(claim.Namespace).Create(ctx, claim, createOptions)
	if client.ExceedsQuota(err) {
		// The staging claims have held the room until now, and the quota counts them for a moment longer.
		_, removal := j.removeStagingClaims(ctx)
		err = errors.Join(fmt.Errorf("creating PVC %s is %w: %w", leg.Claim, operations.ErrNotYet, err), removal)
	}
	if err != nil {
		return nil, err
	}
	return claim, nil
}

func setClassAndSize(claim *corev1.PersistentVolumeClaim, class string, size resource.Quantity) {
	_, hasOldSpelling := claim.Annotations[corev1.BetaStorageClassAnnotation]
	if hasOldSpelling {
		claim.Annotations[corev1.BetaStorageClassAnnotation] = class
	}
	if !hasOldSpelling || claim.Spec.StorageClassName != nil {
		claim.Spec.StorageClassName = &class
	}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: size}
}

// bind points a volume at the claim that names it. It then nudges the claim, as Kubernetes looks at one only when it
// changes, or every 15 seconds.
func (j *Job) bind(ctx context.Context, claim *corev1.PersistentVolumeClaim) (waitsFor string, err error) {
	_, err = j.Apply(ctx, claim.Spec.VolumeName, lifecycle.PassOn(claim))
	if err != nil || claim.Status.Phase == corev1.ClaimBound {
		return "", err
	}
	claims := j.Client.CoreV1().PersistentVolumeClaims(claim.Namespace)
	return "Kubernetes to bind PVC " + claim.Name, nudge(ctx, claims.Patch, claim.Name)
}

// nudge has a controller of Kubernetes look at an object again, and leaves that as it was.
func nudge[T any](ctx context.Context, patch patcher[T], name string, subresource ...string) error {
	for _, value := range []string{"true", ""} {
		body := client.MetadataPatch("", nil, map[string]string{api.NudgeAnnotation: value})
		if _, err := patch(ctx, name, types.MergePatchType, body, patchOptions, subresource...); err != nil {
			return ctrlclient.IgnoreNotFound(err)
		}
	}
	return nil
}

type patcher[T any] func(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)

// annotate sets annotations of this very claim, and removes the empty ones.
func annotate(
	ctx context.Context,
	clientset kubernetes.Interface,
	claim *corev1.PersistentVolumeClaim,
	annotations map[string]string,
) error {
	body := client.MetadataPatch(claim.UID, nil, annotations)
	_, err := clientset.CoreV1().PersistentVolumeClaims(claim.Namespace).
		Patch(ctx, claim.Name, types.MergePatchType, body, patchOptions)
	return err
}
