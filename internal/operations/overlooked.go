package operations

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
)

const (
	// inUseFinalizer is the finalizer by which Kubernetes keeps a deleted claim for its pods.
	inUseFinalizer = "kubernetes.io/pvc-protection"
	// nudgeInterval is how long Kubernetes has to let a deleted claim go, before each nudge.
	nudgeInterval = 10 * time.Second
)

// NudgeIfOverlooked writes to a deleted claim that Kubernetes keeps although no pod holds it.
//
// Kubernetes looks at such a claim only when the claim changes or its cache of pods loses one. After an outage, a pod
// can come and go before that cache has caught up, and the claim then stays for ever (kubernetes/kubernetes#120041).
//
// A failure does not stop the operation: Kubernetes may only be slow, and the next round tries again.
func (c Cluster) NudgeIfOverlooked(ctx context.Context, claim *corev1.PersistentVolumeClaim) {
	intervals := int(c.Now().Sub(claim.DeletionTimestamp.Time) / nudgeInterval)
	nudge := strconv.Itoa(intervals)
	// A clock that is behind the API server's gives a negative number.
	isDue := intervals != 0 && claim.Annotations[api.NudgeAnnotation] != nudge
	if !isDue || !slices.Contains(claim.Finalizers, inUseFinalizer) {
		return
	}
	pods, err := PodsUsing(ctx, c.Client, ctrlclient.ObjectKeyFromObject(claim))
	if err != nil || slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
		return
	}
	err = client.EditClaim(ctx, c.Client, claim, func(edited *corev1.PersistentVolumeClaim) {
		metav1.SetMetaDataAnnotation(&edited.ObjectMeta, api.NudgeAnnotation, nudge)
	})
	if ctrlclient.IgnoreNotFound(err) != nil && !IsTemporary(err) {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot nudge a deleted PVC that no pod holds", "claim", claim.Name)
	}
}
