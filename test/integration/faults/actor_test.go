//go:build unix

package faults_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

// patience outlasts an outage, and the back-off of Kubernetes' own controllers after it.
const patience = 5 * time.Minute

var namespaces atomic.Int64

// actor is a user with a protected namespace, who tries each call until it gets through.
type actor struct {
	*testing.T
	*world
	random    *rand.Rand
	namespace string
	pods      coreclient.PodInterface
	claims    coreclient.PersistentVolumeClaimInterface
	// invariant is checked at every turn of every wait.
	invariant func()
}

func (w *world) actor(t *testing.T, number uint64) *actor {
	a := &actor{T: t, world: w, random: rand.New(rand.NewPCG(w.seed, w.rounds<<8|number)), invariant: func() {}}
	a.enterNamespace("ns-")
	return a
}

// enterNamespace moves the actor to a new protected namespace.
func (a *actor) enterNamespace(prefix string) {
	core, name := a.Client.CoreV1(), fmt.Sprint(prefix, namespaces.Add(1))
	a.namespace, a.pods, a.claims = name, core.Pods(name), core.PersistentVolumeClaims(name)
	create(a, core.Namespaces().Create, &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{api.ProtectLabel: "true"}},
	})
	create(a, core.ServiceAccounts(name).Create, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}})
	a.Cleanup(func() { _ = core.Namespaces().Delete(context.Background(), name, metav1.DeleteOptions{}) })
}

func (a *actor) retry(what string, try func() error) {
	a.Helper()
	for end := time.Now().Add(patience); ; <-time.After(150 * time.Millisecond) {
		a.invariant()
		if err := try(); err == nil {
			return
		} else if time.Now().After(end) {
			a.Fatalf("waited %s for %s: %v\n%s", patience, what, err, a.describe())
		}
	}
}

// describe shows what is in the namespace, as a rare failure may not come again.
func (a *actor) describe() []byte {
	kubectl, err := sandbox.Binary(a.Context(), "kubectl", nil)
	must(a.T, err)
	// What kubectl says of its own failure is in its output.
	output, _ := exec.CommandContext(a.Context(), kubectl, "--kubeconfig", a.Kubeconfig, "--namespace", a.namespace,
		"describe", "statefulsets,pods,persistentvolumeclaims").CombinedOutput()
	return output
}

func (a *actor) await(what string, done func() bool) {
	a.Helper()
	a.retry(what, func() error {
		if !done() {
			return errors.New("not so")
		}
		return nil
	})
}

// pass lets time go by, in which the invariant must hold.
func (a *actor) pass(d time.Duration) {
	end := time.Now().Add(d)
	a.await("time to pass", func() bool { return time.Now().After(end) })
}

func (a *actor) upTo(d time.Duration) time.Duration { return time.Duration(a.random.Int64N(int64(d))) }

func create[T any](a *actor, call func(context.Context, *T, metav1.CreateOptions) (*T, error), object *T) {
	a.Helper()
	a.retry(fmt.Sprintf("a %T to be created", object), func() error {
		if _, err := call(a.Context(), object, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			return err
		}
		return nil
	})
}

// get reads an object, and returns nil if it does not exist.
func get[T any](a *actor, call func(context.Context, string, metav1.GetOptions) (*T, error), name string) (object *T) {
	a.Helper()
	a.retry("a read of "+name, func() (err error) {
		if object, err = call(a.Context(), name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			object, err = nil, nil
		}
		return err
	})
	return object
}

func (a *actor) remove(call func(context.Context, string, metav1.DeleteOptions) error, name string) {
	a.Helper()
	a.retry(name+" to be deleted", func() error {
		if err := call(a.Context(), name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	})
}

func (a *actor) volume(name string) *corev1.PersistentVolume {
	return get(a, a.Client.CoreV1().PersistentVolumes().Get, name)
}

func (a *actor) bound(name string) (claim *corev1.PersistentVolumeClaim) {
	a.Helper()
	a.await("claim "+name+" to be Bound", func() bool {
		claim = get(a, a.claims.Get, name)
		return claim != nil && claim.Status.Phase == corev1.ClaimBound
	})
	return claim
}

// guarded returns a claim's volume once it has been switched.
func (a *actor) guarded(claim string) (volume *corev1.PersistentVolume) {
	a.Helper()
	name := a.bound(claim).Spec.VolumeName
	a.await("the volume to be switched", func() bool {
		volume = a.volume(name)
		return record.Of(volume).IsGuarded()
	})
	return volume
}

func newClaim(name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
			},
		}}
}

func newPod(name, node string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"app": name}},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "app", Image: "app"}}},
	}
}

func (a *actor) createSet(replicas int32) {
	create(a, a.Client.AppsV1().StatefulSets(a.namespace).Create, newSet(replicas))
}

// newSet returns a StatefulSet whose pods stay on node-a, which is never tainted.
func newSet(replicas int32) *appsv1.StatefulSet {
	pod := newPod("db", "node-a")
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	return &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: appsv1.StatefulSetSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
		PodManagementPolicy:  appsv1.ParallelPodManagement,
		Template:             corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{*newClaim("data")},
		PersistentVolumeClaimRetentionPolicy: &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenScaled: appsv1.DeletePersistentVolumeClaimRetentionPolicyType,
		},
	}}
}
