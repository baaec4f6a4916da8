package rebuild

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
)

// Job gives up some disks of one replica.
type Job struct {
	operations.Cluster
	Set     Set
	Replica *Replica
	Disks   []Disk
}

// Advance makes the writes that are due, on live reads. It says what it waits for, or nothing once
// the new pod has a node.
func (j Job) Advance(ctx context.Context) (waitsFor string, err error) {
	// The pod is read first. A set makes claims before their pod, so one that is missing afterwards is really missing.
	pod, err := client.IfFound(j.Client.CoreV1().Pods(j.Set.Namespace).Get(ctx, j.Replica.Name, metav1.GetOptions{}))
	if err != nil {
		return "", err
	}
	old, missing, err := j.readClaims(ctx)
	isScheduled := pod != nil && pod.Spec.NodeName != ""
	switch {
	case err != nil:
		return "", err
	case len(old) > 0:
		if err = j.giveUp(ctx, old); err == nil && isScheduled {
			err = j.deletePod(ctx, pod)
		}
		return "the old PVCs to go", err
	case pod == nil, pod.DeletionTimestamp != nil:
		return "the StatefulSet to make the pod, " +
			"which an ordered one does only once the earlier replicas are Ready", nil
	case missing && !isScheduled:
		// The set makes a claim only along with a pod, and this one came while the old claim was still there.
		return "the StatefulSet to make new PVCs", j.deletePod(ctx, pod)
	case !isScheduled:
		return "the scheduler to find the pod a node", nil
	}
	return "", nil
}

// readClaims returns those of the job's claims that still exist, and whether the replica lacks any claim.
func (j Job) readClaims(ctx context.Context) (old []operations.Discard, missing bool, err error) {
	for _, name := range j.Replica.claimNames(j.Set.StatefulSet) {
		claim, err := j.ReadClaim(ctx, types.NamespacedName{Namespace: j.Set.Namespace, Name: name})
		if err != nil {
			return nil, false, err
		}
		missing = missing || claim == nil
		for _, disk := range j.Disks {
			if claim != nil && claim.UID == disk.Claim.UID {
				old = append(old, operations.Discard{Claim: claim, Guard: lifecycle.Displace(claim.UID, api.ByRebuild)})
			}
		}
	}
	return old, missing, nil
}

// Check says why one of the job's claims could not go to the trash. It writes nothing.
func (j Job) Check(ctx context.Context) error {
	old, _, err := j.readClaims(ctx)
	if err != nil {
		return err
	}
	return j.check(ctx, old)
}

// Begin sends the job's claims to the trash, and leaves the pod to Advance.
func (j Job) Begin(ctx context.Context) error {
	old, _, err := j.readClaims(ctx)
	if err != nil {
		return err
	}
	return j.giveUp(ctx, old)
}

func (j Job) check(ctx context.Context, old []operations.Discard) error {
	for _, discard := range old {
		if discard.Claim.DeletionTimestamp == nil {
			if _, err := j.CheckDiscard(ctx, discard); err != nil {
				return err
			}
		}
	}
	return nil
}

// giveUp sends the old claims to the trash. It deletes none unless all can go.
func (j Job) giveUp(ctx context.Context, old []operations.Discard) error {
	if err := j.check(ctx, old); err != nil {
		return err
	}
	return j.Discard(ctx, old...)
}

// deletePod deletes the replica's pod, by force if its node is gone. Kubernetes would do the same a minute later.
func (j Job) deletePod(ctx context.Context, pod *corev1.Pod) error {
	options := client.Exactly(pod)
	if pod.Spec.NodeName != "" {
		node, err := client.IfFound(j.Client.CoreV1().Nodes().Get(ctx, pod.Spec.NodeName, metav1.GetOptions{}))
		if err != nil || node != nil && pod.DeletionTimestamp != nil {
			return err
		}
		if node == nil {
			options.GracePeriodSeconds = new(int64(0))
		}
	}
	return ctrlclient.IgnoreNotFound(j.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, options))
}
