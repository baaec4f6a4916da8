package restore

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
)

func discardOfConflict(claim *corev1.PersistentVolumeClaim) operations.Discard {
	return operations.Discard{Claim: claim, Guard: lifecycle.Displace(claim.UID, api.BySwap)}
}

// reserve holds the volume for whichever claim next has the name. Kubernetes may bind it at any moment from then on,
// so the Secrets come first.
func (p *Plan) reserve(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	err := p.swapSecrets(ctx, claim)
	if err == nil {
		err = p.apply(ctx, lifecycle.Reserve(p.restore()))
	}
	return p.callOffIfRefused(ctx, claim, err)
}

// swapSecrets takes the SecretsStep of a swap. It first guards the present claim's volume, whose list of Secrets then
// no longer changes, so that swapping back finds the present values.
func (p *Plan) swapSecrets(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.UID == p.replaces {
		if err := p.Guard(ctx, discardOfConflict(claim)); err != nil {
			return err
		}
	}
	return p.bringSecrets(ctx, claim)
}

// callOffIfRefused returns a step's failure. If that is lasting, the present claim stays, so it also takes back all
// that the swap has done. The volume must not lie in wait for that claim's next deletion.
func (p *Plan) callOffIfRefused(ctx context.Context, claim *corev1.PersistentVolumeClaim, failure error) error {
	isPassing := failure == nil || operations.IsTemporary(failure) || errors.Is(failure, errAwaitsSecrets)
	if isPassing || ctx.Err() != nil || claim.UID != p.replaces || claim.DeletionTimestamp != nil {
		return failure
	}
	return errors.Join(failure, revertSecrets(ctx, p.Cluster, p.Secrets, claim),
		p.apply(ctx, lifecycle.CallOff), p.Spare(ctx, discardOfConflict(claim)))
}

// swapOut sends the claim that has the name to the trash, and deletes the pods that hold it.
func (p *Plan) swapOut(ctx context.Context, claim *corev1.PersistentVolumeClaim) (err error) {
	// A command that is run again sees to the Secrets again. The controller comes here each second while a pod is
	// slow to stop, and would keep undoing a change of the password.
	if !p.ByLabel || p.reverts {
		err = p.swapSecrets(ctx, claim)
	}
	if err == nil {
		err = p.Discard(ctx, discardOfConflict(claim))
	}
	if err != nil {
		return p.callOffIfRefused(ctx, claim, err)
	}
	pods, err := podsHolding(ctx, p.Client, p.To)
	if err != nil {
		return err
	}
	// If the claim has gone meanwhile, these may be the pods of its successor.
	if claim, err := p.ReadClaim(ctx, p.To); err != nil || claim == nil || claim.UID != p.replaces {
		return err
	}
	for _, pod := range pods {
		err := p.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, client.Exactly(pod))
		if ctrlclient.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// PodsToDelete names the pods that a swap of this claim would delete.
func PodsToDelete(ctx context.Context, clientset kubernetes.Interface, claim types.NamespacedName) ([]string, error) {
	pods, err := podsHolding(ctx, clientset, claim)
	return namesOf(pods), err
}

// RehearsePodDeletions asks by dry runs whether the pods that hold a claim may be deleted. One that stayed would hold
// the deleted claim for ever.
func RehearsePodDeletions(ctx context.Context, clientset kubernetes.Interface, claim types.NamespacedName) error {
	pods, err := podsHolding(ctx, clientset, claim)
	for _, pod := range pods {
		err := clientset.CoreV1().Pods(pod.Namespace).
			Delete(ctx, pod.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})
		if ctrlclient.IgnoreNotFound(err) != nil {
			return fmt.Errorf("pod %s could not be deleted: %w", pod.Name, err)
		}
	}
	return err
}

// podsHolding returns the pods that would keep a deleted claim from going.
func podsHolding(
	ctx context.Context, clientset kubernetes.Interface, claim types.NamespacedName,
) ([]*corev1.Pod, error) {
	pods, err := operations.PodsUsing(ctx, clientset, claim)
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		return pod.Spec.NodeName == "" || pod.DeletionTimestamp != nil
	}), err
}

func namesOf(pods []*corev1.Pod) (names []string) {
	for _, pod := range pods {
		names = append(names, pod.Name)
	}
	return names
}
