//go:build unix

package faults_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// After an outage, the controller manager's cache of pods may lag for minutes. It then keeps a deleted claim for a pod
// that only a live read shows, and never hears that the pod has gone.
func TestAClaimThatKubernetesOverlooksStillGoes(t *testing.T) {
	t.Parallel()
	w := newWorld(t, defaultMode, 1)
	w.actor(t, 0).hidePodsFromTheControllerManager()
	w.round(t, []workload{
		{"in a rebuild", overlookedInARebuild}, {"in a swap", overlookedInASwap}, {"in a rename", overlookedInARename},
	})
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
	create(a, a.pods.Create, slowPodOn("data"))
	ready()

	swap := func() bool { return a.succeeds("restore data --swap --yes --volume " + volume.Name) }
	a.await("the swap to delete the pod", func() bool {
		return !swap() && get(a, a.pods.Get, "app").DeletionTimestamp != nil
	})
	// A claim that a pod really holds is left alone, for longer than a nudge takes to fall due.
	for range 3 {
		if swap() || get(a, a.claims.Get, "data").Annotations[api.NudgeAnnotation] != "" {
			a.Fatal("the swap has not left the claim to its pod")
		}
	}
	a.outlastTheLastLook("app", "data")
	a.await("the swap to finish", swap)
	if claim := a.bound("data"); claim.Spec.VolumeName != volume.Name || claim.Annotations[api.NudgeAnnotation] != "" {
		a.Errorf("the claim is on volume %s, with the annotations %v", claim.Spec.VolumeName, claim.Annotations)
	}
}

// overlookedInARename has a pod slip in after the rename has found the claim unused.
func overlookedInARename(a *actor, ready func()) {
	a.enterNamespace(longWindowPrefix)
	create(a, a.claims.Create, newClaim("data"))
	volume := a.guarded("data")
	a.keep(volume, &time.Time{})
	isGuardedForTheRename := func() bool { return record.Of(a.volume(volume.Name)).IsRestoring() }
	a.proxy.before.Store(new(func(r *http.Request) {
		isOfTheClaim := strings.HasSuffix(r.URL.Path, a.namespace+"/persistentvolumeclaims/data")
		if r.Method == http.MethodDelete && isOfTheClaim && isGuardedForTheRename() {
			a.proxy.before.Store(nil)
			create(a, a.pods.Create, slowPodOn("data"))
		}
	}))
	ready()

	rename := func() bool { return a.succeeds("rename data renamed --yes") }
	a.await("the pod to slip in", func() bool { return !rename() && get(a, a.pods.Get, "app") != nil })
	a.remove(a.pods.Delete, "app")
	a.outlastTheLastLook("app", "data")
	a.await("the rename to finish", rename)
	if claim := a.bound("renamed"); claim.Spec.VolumeName != volume.Name {
		a.Errorf("the claim is on volume %s", claim.Spec.VolumeName)
	}
}

func slowPodOn(claim string) *corev1.Pod {
	pod := newPod("app", "node-a")
	pod.Finalizers = []string{"example.com/slow"}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
	}}}
	return pod
}

// succeeds runs a command in the actor's namespace, for at most five seconds.
func (a *actor) succeeds(line string) bool {
	args := append(strings.Fields(line), "--kubeconfig", a.proxy.kubeconfig, "-n", a.namespace, "--timeout=5s")
	return cli.Run(a.Context(), args, nil, a.Output(), a.Output()) == 0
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
