package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/sandbox/sandboxtest"
)

// completions returns what kubectl would be offered for a line, joined by spaces.
func completions(t *testing.T, line string) string {
	t.Helper()
	var out strings.Builder
	runAs(t.Context(), "kubectl_complete-holdfast", strings.Split(line, " "), nil, &out, io.Discard)
	var words []string
	for offer := range strings.Lines(out.String()) {
		if !strings.HasPrefix(offer, ":") {
			words = append(words, strings.Fields(offer)[0])
		}
	}
	return strings.Join(words, " ")
}

func TestCompletionGivesUpOnASilentServer(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	const timeout = 2 * time.Second
	start := time.Now()
	got := completions(t, "status --kubeconfig /dev/null --server http://"+silent.Addr().String()+" sts/")
	if took := time.Since(start); got != "" || took < timeout || took > 10*timeout {
		t.Errorf("got %q after %s", got, took)
	}
}

const completable = `
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: db, image: db}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: NAMESPACE}, spec: {accessModes: [ReadWriteOnce],
  capacity: {storage: 1Gi}, csi: {driver: none, volumeHandle: none},
  claimRef: {namespace: NAMESPACE, name: gone, uid: gone}}}
`

func TestCompletion(t *testing.T) {
	s := sandboxtest.Shared(t)
	namespace, client := sandboxtest.Namespace(t, s), s.Client.CoreV1().PersistentVolumes()
	manifests := "---" + strings.ReplaceAll(completable, "NAMESPACE", namespace)
	_, stderr, err := sandboxtest.Kubectl(t, s, manifests, "create", "-n", namespace, "-f", "-")
	if err != nil {
		t.Fatal(err, stderr)
	}
	t.Cleanup(func() {
		// Other tests count the volumes, and no controller here would remove the finalizer.
		ctx := context.WithoutCancel(t.Context())
		_, err := client.Patch(ctx, namespace, types.MergePatchType,
			[]byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		if err = errors.Join(err, client.Delete(ctx, namespace, metav1.DeleteOptions{})); err != nil {
			t.Error(err)
		}
	})
	volume, err := client.Get(t.Context(), namespace, metav1.GetOptions{})
	if err != nil {
		t.Fatal(err)
	}
	volume = sandboxtest.WithRecord(volume, `{"namespace":"`+namespace+`","name":"gone","uid":"gone"}`)
	if volume, err = client.Update(t.Context(), volume, metav1.UpdateOptions{}); err != nil {
		t.Fatal(err)
	}
	volume.Status.Phase = corev1.VolumeReleased
	if _, err = client.UpdateStatus(t.Context(), volume, metav1.UpdateOptions{}); err != nil {
		t.Fatal(err)
	}
	fill := strings.NewReplacer("NS", namespace, "CONFIG", "--kubeconfig="+s.Kubeconfig).Replace
	for line, want := range map[string]string{
		"explain subpath-m":             "subpath-missing subpath-moved",
		"check -o s":                    "text json yaml sarif junit github policyreport",
		"status ":                       "ds/ node/ pvc/ sts/",
		"status CONFIG -n NS sts/":      "sts/db",
		"status CONFIG -n NS ds/":       "",
		"status CONFIG -n NS pvc d":     "data",
		"audit CONFIG -n kube-s":        "kube-system",
		"restore CONFIG --name copy NS": "NS/gone",
		"restore CONFIG NS/other NS":    "NS/gone",
		"restore CONFIG NS/gone NS":     "",
		"protect CONFIG kube-s":         "kube-system",
		"protect CONFIG -n NS st":       "sts/",
		"unprotect CONFIG -n NS pvc/":   "pvc/data",
		"allow-loss CONFIG -n NS sts/":  "sts/db",
		"allow-loss CONFIG -n NS pvc/":  "pvc/data",
		"trash keep CONFIG NS/":         "NS/data NS/gone",
		"trash purge CONFIG -n NS ":     "gone",
	} {
		// Completion gives up after two seconds, which a busy API server can exceed.
		sandboxtest.Eventually(t, "the completion of "+line, func() error {
			if got := completions(t, fill(line)); got != fill(want) {
				return fmt.Errorf("it offers %q, want %q", got, fill(want))
			}
			return nil
		})
	}
}
