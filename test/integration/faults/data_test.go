//go:build unix

package faults_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli"
	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

// shortestWindow allows for a controller whose clock has jumped: the API server tells it only whole seconds.
const shortestWindow = window - time.Second

// keep writes a file to a volume, and from then on fails if it is gone before the time that until points to.
func (a *actor) keep(volume *corev1.PersistentVolume, until *time.Time) (isThere func() bool) {
	path := filepath.Join(a.VolumeDir(volume), "data")
	must(a.T, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(a.namespace), 0o600)))
	isThere = func() bool {
		content, _ := os.ReadFile(path)
		return string(content) == a.namespace
	}
	a.invariant = func() {
		if !isThere() && (until.IsZero() || time.Now().Before(*until)) {
			a.Fatalf("the data on volume %s was lost inside its window", volume.Name)
		}
	}
	return isThere
}

// restoredData deletes a claim and restores it. Its window outlasts any fault, so the restore must succeed.
func restoredData(a *actor, ready func()) {
	a.enterNamespace(longWindowPrefix)
	create(a, a.claims.Create, newClaim("data"))
	volume, deleted := a.guarded("data"), a.bound("data")
	a.keep(volume, &time.Time{})
	ready()

	a.remove(a.claims.Delete, "data")
	a.await("the claim to go", func() bool { return get(a, a.claims.Get, "data") == nil })
	a.pass(a.upTo(window))
	a.retry("the restore to succeed", func() error {
		var stderr strings.Builder
		args := []string{"restore", "--kubeconfig", a.proxy.kubeconfig, "--timeout=5s", a.namespace + "/data"}
		if code := cli.Run(a.Context(), args, nil, io.Discard, &stderr); code != 0 {
			return fmt.Errorf("exit code %d: %s", code, &stderr)
		}
		return nil
	})
	a.pass(time.Second)
	if claim := a.bound("data"); claim.UID == deleted.UID || claim.Spec.VolumeName != volume.Name {
		a.Errorf("claim %s is on volume %s, want a new claim on %s", claim.UID, claim.Spec.VolumeName, volume.Name)
	}
	a.invariant()
}

func expiredData(a *actor, ready func()) {
	a.createSet(2)
	volume, claim := a.guarded("data-db-1"), a.bound("data-db-1")
	a.await("the pod", func() bool { return get(a, a.pods.Get, "db-1") != nil })
	var safeUntil time.Time
	isThere := a.keep(volume, &safeUntil)
	patch := func(body string) error {
		_, err := a.Client.AppsV1().StatefulSets(a.namespace).
			Patch(a.Context(), "db", types.MergePatchType, []byte(body), metav1.PatchOptions{})
		return err
	}
	ready()

	for end := time.Now().Add(toleration); time.Now().Before(end); a.pass(300 * time.Millisecond) {
		if patch(`{"spec":{"replicas":1}}`) == nil {
			a.Fatal("a protected set was scaled down without consent")
		}
	}
	safeUntil = time.Now().Add(shortestWindow)
	a.retry("the scale-down", func() error {
		return patch(fmt.Sprintf(`{"metadata":{"annotations":{%q:"%s:%s"}},"spec":{"replicas":1}}`,
			api.AllowClaimLossAnnotation, claim.Name, claim.UID))
	})
	// The window runs from the claim's end, which a busy cluster can put off for longer than the window itself.
	a.await("the claim to go", func() bool {
		asked := time.Now()
		if get(a, a.claims.Get, claim.Name) == nil {
			return true
		}
		safeUntil = asked.Add(shortestWindow)
		return false
	})
	a.await("the volume to be deleted after its window", func() bool { return !isThere() })
	a.invariant()
}

func recycledVolume(a *actor, ready func()) {
	claim := newClaim("first")
	claim.Spec.StorageClassName, claim.Labels = &a.namespace, map[string]string{api.ProtectLabel: "false"}
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: a.namespace, Labels: map[string]string{api.ReclaimKey: api.ReclaimRecycle}},
		Spec: corev1.PersistentVolumeSpec{
			StorageClassName: a.namespace, AccessModes: claim.Spec.AccessModes, Capacity: claim.Spec.Resources.Requests,
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: sandbox.Provisioner, VolumeHandle: a.namespace},
			},
		},
	}
	create(a, a.Client.CoreV1().PersistentVolumes().Create, volume)
	create(a, a.claims.Create, claim)
	a.bound("first")
	a.await("the volume to be seen Bound", func() bool { return api.RecyclingOf(a.volume(volume.Name)) != nil })
	var safeUntil time.Time
	isThere := a.keep(volume, &safeUntil)
	claim.Name = "rival"
	create(a, a.claims.Create, claim)
	ready()

	safeUntil = time.Now()
	a.remove(a.claims.Delete, "first")
	a.retry("the rival to get the volume", func() error {
		now := a.volume(volume.Name)
		ref := now.Spec.ClaimRef
		if (ref == nil || ref.UID == "" || ref.Name == "rival") && isThere() {
			a.Fatalf("the volume is bindable, or bound, with old data on it: %v", ref)
		}
		if ref == nil || ref.Name != "rival" {
			return fmt.Errorf("it is %s, for %v, with the annotations %v", now.Status.Phase, ref, now.Annotations)
		}
		return nil
	})
	a.remove(a.Client.CoreV1().PersistentVolumes().Delete, volume.Name)
}
