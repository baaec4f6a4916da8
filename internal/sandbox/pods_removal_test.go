package sandbox

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// A real API server leaves a pod like this only if etcd fails between two of its writes, which no test can time.
func TestARemovalThatWasCutShortIsFinished(t *testing.T) {
	var deletions atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deletions.Add(1)
		}
	}))
	defer server.Close()
	k := &kubelet{client: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL})}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "default", Name: "app", DeletionGracePeriodSeconds: new(int64(0)),
		Finalizers: []string{"example.com/hold"},
	}}
	if err := k.removePod(t.Context(), pod); err != nil || deletions.Load() != 0 {
		t.Fatalf("with a finalizer: %d deletions and the error %v, want neither", deletions.Load(), err)
	}
	pod.Finalizers = nil
	if err := k.removePod(t.Context(), pod); err != nil || deletions.Load() != 1 {
		t.Errorf("without a finalizer: %d deletions and the error %v, want one deletion", deletions.Load(), err)
	}
}
