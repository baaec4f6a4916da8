//go:build unix

package faults_test

import (
	"io"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli"
)

// After an outage, the controller manager's cache of pods may lag for minutes. It then keeps a deleted claim for a pod
// that only a live read shows, and never hears that the pod has gone.
func TestAClaimThatKubernetesOverlooksStillGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, defaultMode, 1)
	w.actor(t, 0).hidePodsFromTheControllerManager()
	w.round(t, []workload{{"in a rebuild", overlookedInARebuild}, {"in a swap", overlookedInASwap}})
}

// hidePodsFromTheControllerManager stops its cache of pods. Each controller reads live with an account of its own.
func (a *actor) hidePodsFromTheControllerManager() {
	roles := a.Client.RbacV1().ClusterRoles()
	role := get(a, roles.Get, "system:kube-controller-manager")
	role.Annotations[rbacv1.AutoUpdateAnnotationKey] = "false"
	role.Rules = []rbacv1.PolicyRule{
		{Verbs: []string{"*"}, APIGroups: []string{"apps", "storage.k8s.io"}, Resources: []string{"*"}},
		{Verbs: []string{"*"}, APIGroups: []string{""}, Resources: []string{
			"namespaces", "nodes", "persistentvolumeclaims", "persistentvolumes",
			"serviceaccounts", "serviceaccounts/token",
		}},
	}
	_, err := roles.Update(a.Context(), role, metav1.UpdateOptions{})
	must(a.T, err)
	// A watch that is open is not authorized again.
	a.outage("kube-apiserver", 0)
}

func overlookedInARebuild(a *actor, ready func()) {
	a.enterNamespace(longWindowPrefix)
	lost := a.startFarm()[0]
	a.keep(lost.volume, &time.Time{})
	a.setFinalizers("db-0", `["example.com/slow"]`)
	ready()

	must(a.T, a.RemoveNode(a.Context(), lost.node))
	a.outlastTheLastLook("db-0", "data-db-0")
	a.awaitRelease(lost.volume)
}

func overlookedInASwap(a *actor, ready func()) {
	a.enterNamespace(longWindowPrefix)
	create(a, a.claims.Create, newClaim("data"))
	volume := a.guarded("data")
	a.keep(volume, &time.Time{})
	a.remove(a.claims.Delete, "data")
	a.awaitRelease(volume)
	create(a, a.claims.Create, newClaim("data"))
	a.guarded("data")
	pod := newPod("app", "node-a")
	pod.Finalizers = []string{"example.com/slow"}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"},
	}}}
	create(a, a.pods.Create, pod)
	ready()

	swap := func() bool {
		args := []string{"restore", "--kubeconfig", a.proxy.kubeconfig, "--timeout=5s", "--swap", "--yes",
			"--volume", volume.Name, a.namespace + "/data"}
		return cli.Run(a.Context(), args, nil, io.Discard, io.Discard) == 0
	}
	a.await("the swap to delete the pod", func() bool {
		return !swap() && get(a, a.pods.Get, "app").DeletionTimestamp != nil
	})
	a.outlastTheLastLook("app", "data")
	a.await("the swap to finish", swap)
	if claim := a.bound("data"); claim.Spec.VolumeName != volume.Name || claim.Annotations[api.NudgeAnnotation] != "" {
		a.Errorf("the claim is on volume %s, with the annotations %v", claim.Spec.VolumeName, claim.Annotations)
	}
}

// outlastTheLastLook lets a pod go, which a finalizer holds, only once Kubernetes has kept the deleted claim for it.
func (a *actor) outlastTheLastLook(pod, claim string) {
	a.await("the pod to be deleted", func() bool { return get(a, a.pods.Get, pod).DeletionTimestamp != nil })
	// Kubernetes takes a namespace's claims in order, so it has seen the first by the time that a second has gone.
	create(a, a.claims.Create, newClaim("second"))
	a.remove(a.claims.Delete, "second")
	a.await("a second claim to go", func() bool { return get(a, a.claims.Get, "second") == nil })
	if held := get(a, a.claims.Get, claim); held == nil || held.DeletionTimestamp == nil {
		a.Fatalf("the pod does not hold up the deletion of claim %s", claim)
	}
	a.setFinalizers(pod, "null")
}

func (a *actor) awaitRelease(volume *corev1.PersistentVolume) {
	a.Helper()
	a.await("the volume's claim to go", func() bool {
		return a.volume(volume.Name).Status.Phase == corev1.VolumeReleased
	})
}

func (a *actor) setFinalizers(pod, list string) {
	a.retry("the pod's finalizers to be set", func() error {
		patch := []byte(`{"metadata":{"finalizers":` + list + `}}`)
		_, err := a.pods.Patch(a.Context(), pod, types.MergePatchType, patch, metav1.PatchOptions{})
		return err
	})
}
