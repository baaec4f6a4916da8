package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// Cancel calls off the unfinished restore of a volume, which stays in the trash. If that was a swap which has deleted
// the present claim, and the name is still free, it returns the plan that brings that claim back. The others must
// include that claim's volume, if it had one.
func Cancel(
	ctx context.Context,
	c operations.Cluster,
	secrets SecretsStep,
	incoming *corev1.PersistentVolume,
	others []*corev1.PersistentVolume,
) (wayBack *Plan, err error) {
	begun, _ := record.Of(incoming).Restore()
	claim, err := c.ReadClaim(ctx, begun.To)
	if err != nil {
		return nil, err
	}
	isSuccessor := claim != nil && claim.UID != begun.Replaces && claim.Spec.VolumeName == ""
	if isSuccessor && volumes.IsReservedFor(incoming, claim.Namespace, claim.Name) {
		return nil, fmt.Errorf("it is too late to call that off: the new PVC %s is about to get volume %s",
			begun.To, incoming.Name)
	}
	if _, err := c.Preview(ctx, incoming.Name, lifecycle.CallOff); err != nil {
		return nil, fmt.Errorf("it is too late to call that off: %w", err)
	}
	if claim != nil && (claim.Spec.VolumeName == incoming.Name || api.PromiseOf(claim).Volume == incoming.Name) {
		if claim, err = Withdraw(ctx, c.Client, claim); err != nil {
			return nil, err
		}
	}
	displaced := displacedBy(begun, others)
	presentStays := claim != nil && claim.UID == begun.Replaces && claim.DeletionTimestamp == nil
	if displaced != nil && presentStays {
		if err = revertSecrets(ctx, c, secrets, claim); err == nil {
			_, err = c.Apply(ctx, displaced.Name, lifecycle.Spare)
		}
	} else if displaced != nil && !hasTakenTheName(claim, begun, displaced.Name) {
		wayBack, err = revert(ctx, c, secrets, begun, displaced)
	}
	if err != nil {
		return nil, err
	}
	// Until now both volumes were reserved, so a StatefulSet could not make its claim again, empty.
	_, err = c.Apply(ctx, incoming.Name, lifecycle.CallOff)
	if lifecycle.ObstacleIn(err) == lifecycle.WrongState && wayBack != nil {
		return nil, errors.Join(fmt.Errorf("it is too late to call that off: %w", err),
			wayBack.apply(ctx, lifecycle.CallOff))
	}
	return wayBack, err
}

// hasTakenTheName reports a later claim with a volume of its own. Calling a swap off never deletes such a one. The
// claim may be nil.
func hasTakenTheName(claim *corev1.PersistentVolumeClaim, swap record.Restore, displaced string) bool {
	return claim != nil && claim.UID != swap.Replaces && cmp.Or(claim.Spec.VolumeName, displaced) != displaced
}

func displacedBy(swap record.Restore, candidates []*corev1.PersistentVolume) *corev1.PersistentVolume {
	for _, volume := range candidates {
		if r := record.Of(volume); swap.Replaces != "" && r.IsGuarded() && r.ClaimUID() == swap.Replaces {
			return volume
		}
	}
	return nil
}

// revert reserves the displaced volume for its own claim's name.
func revert(
	ctx context.Context,
	c operations.Cluster,
	secrets SecretsStep,
	swap record.Restore,
	displaced *corev1.PersistentVolume,
) (*Plan, error) {
	swap.From, swap.Reverts = swap.To.Name, true
	step, err := c.Apply(ctx, displaced.Name, lifecycle.Reserve(swap))
	if err != nil {
		return nil, err
	}
	request := Request{Cluster: c, From: swap.To, To: swap.To, ByLabel: swap.Requested, Secrets: secrets}
	plan, err := request.Plan(ctx, cmp.Or(step.Volume, displaced))
	if err != nil {
		return nil, err
	}
	// A StatefulSet may make the claim at any moment. The step stays to be taken, as that claim may ask for more.
	if secrets != nil {
		_, err = secrets(ctx, plan.occasion(nil))
	}
	return plan, err
}

// Withdraw takes back what a claim has asked for, which is all that a tenant need do to call a restore off.
// A claim that was made for the restore has no data, and is deleted. It returns the claim as it now is, or nil.
func Withdraw(
	ctx context.Context, clientset kubernetes.Interface, claim *corev1.PersistentVolumeClaim,
) (*corev1.PersistentVolumeClaim, error) {
	if api.PromiseOf(claim).Replaces != "" {
		return claim, client.EditClaim(ctx, clientset, claim, func(claim *corev1.PersistentVolumeClaim) {
			delete(claim.Labels, api.RestoreLabel)
			delete(claim.Annotations, api.RestoringAnnotation)
			delete(claim.Annotations, api.RestoreVolumeAnnotation)
			delete(claim.Annotations, api.RestoreSecretsAnnotation)
		})
	}
	if claim.Status.Phase != corev1.ClaimPending {
		return nil, fmt.Errorf("PVC %s has its volume already, so it is too late to call that off",
			protection.NameOf(claim))
	}
	return nil, ctrlclient.IgnoreNotFound(clientset.CoreV1().PersistentVolumeClaims(claim.Namespace).
		Delete(ctx, claim.Name, client.Exactly(claim)))
}
