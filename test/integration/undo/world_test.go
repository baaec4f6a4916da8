package undo_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli"
	"github.com/holdfast-k8s/holdfast/internal/cli/trash"
	"github.com/holdfast-k8s/holdfast/internal/controllers/recycle"
	"github.com/holdfast-k8s/holdfast/internal/daemon"
	"github.com/holdfast-k8s/holdfast/internal/daemon/local"
	"github.com/holdfast-k8s/holdfast/internal/sandbox"
	"github.com/holdfast-k8s/holdfast/internal/sandbox/sandboxtest"
)

const (
	window = 7 * 24 * time.Hour
	// worldKey labels the volumes that a world's controller sees.
	worldKey = "example.com/world"
)

// world is a protected namespace with a controller and a clock of its own.
type world struct {
	// missing ends the path of an object that all worlds share, and that this one's controller does not find.
	missing string
	// isRefused, if set, picks the controller's requests that fail for now.
	isRefused func(*http.Request) bool

	*testing.T
	sandbox   *sandbox.Sandbox
	namespace string
	claims    typedcorev1.PersistentVolumeClaimInterface
	volumes   typedcorev1.PersistentVolumeInterface
	clock     *clocktesting.FakeClock

	metrics *prometheus.Registry
	stop    func()
	// fuse, if set, is on the controller's connection.
	fuse *fuse
	// crashes gives each next controller a fuse of one write.
	crashes bool
}

func newWorld(t *testing.T, s *sandbox.Sandbox) *world {
	// Deleting a namespace costs more than a scenario, so these go with the sandbox.
	core := s.Client.CoreV1()
	meta := metav1.ObjectMeta{GenerateName: "world-", Labels: map[string]string{api.ProtectLabel: "true"}}
	namespace, err := core.Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: meta}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	name := namespace.Name
	w := &world{
		T: t, sandbox: s, namespace: name, claims: core.PersistentVolumeClaims(name), volumes: core.PersistentVolumes(),
		clock: clocktesting.NewFakeClock(time.Now().Truncate(time.Second)), stop: func() {},
	}
	t.Cleanup(func() { w.stop() })
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) start() { w.startWith(daemon.ControllerConfig{}) }

// startOnFuse starts a controller that is cut off when the fuse blows.
func (w *world) startOnFuse(f *fuse) {
	w.fuse = f
	w.start()
}

// startWith replaces the world's controller.
func (w *world) startWith(config daemon.ControllerConfig) {
	w.Helper()
	w.stop()
	w.metrics = prometheus.NewRegistry()
	config.Cluster, config.Clock, config.Registry = rest.CopyConfig(w.sandbox.Config), w.clock, w.metrics
	config.Scrub = recycle.Options{Namespace: w.namespace, Image: "holdfast"}
	config.Cluster.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if w.isRefused != nil && w.isRefused(r) {
				return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
			}
			// No pod has the label, so eviction makes no writes.
			if strings.HasSuffix(r.URL.Path, "/persistentvolumes") || r.URL.Path == "/api/v1/pods" {
				r = r.Clone(r.Context())
				r.URL.RawQuery += "&labelSelector=" + worldKey + "%3D" + w.namespace
			}
			if r.URL.Path == "/api/v1/persistentvolumeclaims" || r.URL.Path == "/apis/apps/v1/statefulsets" {
				r = r.Clone(r.Context())
				r.URL.RawQuery += "&fieldSelector=metadata.namespace%3D" + w.namespace
			}
			// A world's own Secrets have the label of its copies, so that one selector finds both.
			if strings.HasSuffix(r.URL.Path, "/secrets") && r.Method == http.MethodGet {
				r = r.Clone(r.Context())
				r.URL.RawQuery += "&labelSelector=" + api.CopyFromLabel + "%3D" + w.namespace
			}
			if w.missing != "" && strings.HasSuffix(r.URL.Path, w.missing) {
				r = r.Clone(r.Context())
				r.URL.Path += "-missing"
			}
			if r.URL.Path == "/api/v1/namespaces" {
				r = r.Clone(r.Context())
				r.URL.RawQuery += "&fieldSelector=metadata.name%3D" + w.namespace
			}
			return next.RoundTrip(r)
		})
	})
	if w.fuse != nil {
		config.Cluster.Wrap(w.fuse.wrap)
	}
	stop, err := local.StartController(w.Context(), config)
	w.must(err)
	w.stop = stop
}

// await waits until done returns true. It restarts a controller that was cut off only once it is needed again, so the
// cluster moves on without it.
func (w *world) await(what string, done func() bool) {
	w.Helper()
	sandboxtest.Eventually(w, what, func() bool {
		if done() {
			return true
		}
		if w.fuse != nil && w.fuse.blown() {
			w.stop()
			if w.fuse = (&fuse{writes: 1, repeats: w.fuse.repeats}); !w.crashes {
				w.fuse = nil
			}
			w.start()
		}
		return false
	})
}

// command runs holdfast in the world's namespace.
func (w *world) command(kubeconfig, stdin, line string) (output string, code int) {
	var out strings.Builder
	code = cli.Run(w.Context(), append(strings.Fields(line), "--kubeconfig", kubeconfig, "-n", w.namespace),
		strings.NewReader(stdin), &out, &out)
	return out.String(), code
}

func (w *world) expect(wantCode int, stdin, line string, phrases ...string) string {
	w.Helper()
	output, code := w.command(w.sandbox.Kubeconfig, stdin, line)
	if code != wantCode {
		w.Fatalf("holdfast %s: exit code %d, want %d:\n%s", line, code, wantCode, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			w.Fatalf("holdfast %s does not say %q:\n%s", line, phrase, output)
		}
	}
	return output
}

func (w *world) succeeds(line string, phrases ...string) {
	w.Helper()
	w.expect(0, "", line, phrases...)
}

func (w *world) fails(line string, phrases ...string) {
	w.Helper()
	w.expect(2, "", line, phrases...)
}

func (w *world) trash() []trash.Item {
	w.Helper()
	var listing struct{ Trash []trash.Item }
	w.must(json.Unmarshal([]byte(w.expect(0, "", "trash -o json")), &listing))
	return listing.Trash
}

func (w *world) gauge(name string) float64 {
	w.Helper()
	return w.metric(name).GetGauge().GetValue()
}

func (w *world) metric(name string) *dto.Metric {
	w.Helper()
	families, err := w.metrics.Gather()
	w.must(err)
	for _, family := range families {
		if family.GetName() == name {
			return family.GetMetric()[0]
		}
	}
	w.Fatalf("no metric %s", name)
	return nil
}
