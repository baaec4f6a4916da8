package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/rules"
)

// Discard is a claim that is to go to the trash, and the transition that guards its volume for that.
type Discard struct {
	Claim *corev1.PersistentVolumeClaim
	Guard lifecycle.Transition
}

// CheckDiscard says why a claim could not go to the trash, and writes nothing.
// It returns the volume as it would be guarded, or nil if the claim has none.
func (c Cluster) CheckDiscard(ctx context.Context, d Discard) (*corev1.PersistentVolume, error) {
	volume, err := c.volumeOf(ctx, d.Claim)
	if err != nil {
		return nil, err
	}
	var step lifecycle.Step
	if volume != nil {
		if step, err = c.Preview(ctx, volume.Name, d.Guard); err != nil {
			return nil, notYetIfGone(err)
		}
	}
	return cmp.Or(step.Volume, volume), RehearseDeletion(ctx, c.Client, d.Claim, record.Of(volume).IsGuarded())
}

// RehearseDeletion asks the API server and every webhook, by a dry run, whether a claim may be deleted. It overlooks
// the refusals that guarding the volume will lift.
func RehearseDeletion(
	ctx context.Context, clientset kubernetes.Interface, claim *corev1.PersistentVolumeClaim, isGuarded bool,
) error {
	err := clientset.CoreV1().PersistentVolumeClaims(claim.Namespace).
		Delete(ctx, claim.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
	_, trashIsFull := client.RefusedBy(err, rules.DeletionTrashFull.ID)
	_, isIrreversible := client.RefusedBy(err, rules.DeletionIrreversible.ID)
	if ctrlclient.IgnoreNotFound(err) == nil || isIrreversible && !isGuarded || trashIsFull && !isIrreversible {
		return nil
	}
	return fmt.Errorf("PVC %s could not be deleted: %w", protection.NameOf(claim), err)
}

// Guard guards the volumes of claims that are to be discarded.
func (c Cluster) Guard(ctx context.Context, discards ...Discard) error {
	for _, d := range discards {
		volume, err := c.volumeOf(ctx, d.Claim)
		if err == nil && volume != nil {
			_, err = c.Apply(ctx, volume.Name, d.Guard)
		}
		if err != nil {
			return notYetIfGone(err)
		}
	}
	return nil
}

// Discard guards the volumes of all the claims, and only then deletes any. So wherever it stops, the data is
// either still its claim's, or in the trash. A claim whose deletion is refused is left as it was.
func (c Cluster) Discard(ctx context.Context, discards ...Discard) error {
	if err := c.Guard(ctx, discards...); err != nil {
		return err
	}
	for i, d := range discards {
		if d.Claim.DeletionTimestamp != nil {
			c.NudgeIfOverlooked(ctx, d.Claim)
			continue
		}
		err := ctrlclient.IgnoreNotFound(c.Client.CoreV1().PersistentVolumeClaims(d.Claim.Namespace).
			Delete(ctx, d.Claim.Name, client.Exactly(d.Claim)))
		if err != nil && !IsTemporary(err) && ctx.Err() == nil {
			return errors.Join(err, c.Spare(ctx, discards[i:]...))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// notYetIfGone turns the refusal for a claim that has gone into ErrNotYet, so that the caller reads again.
func notYetIfGone(err error) error {
	if lifecycle.ObstacleIn(err) == lifecycle.WrongState {
		return fmt.Errorf("%w: %w", ErrNotYet, err)
	}
	return err
}

// Spare takes back the guarding of claims that are to stay after all.
func (c Cluster) Spare(ctx context.Context, discards ...Discard) error {
	for _, d := range discards {
		if name := d.Claim.Spec.VolumeName; name != "" {
			if _, err := c.Apply(ctx, name, lifecycle.Spare); err != nil {
				return err
			}
		}
	}
	return nil
}

// volumeOf returns a claim's volume, or nil if the claim has no data to lose.
func (c Cluster) volumeOf(ctx context.Context, claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	volume, err := c.ReadVolume(ctx, claim.Spec.VolumeName)
	switch {
	case volume == nil || volumes.IsBoundTo(volume, claim):
		return volume, err
	case volumes.InUse(claim):
		// A replace has taken the claimRef, which Kubernetes puts back within moments.
		return nil, fmt.Errorf("guarding volume %s is %w, as it does not name its PVC", volume.Name, ErrNotYet)
	}
	return nil, nil
}
