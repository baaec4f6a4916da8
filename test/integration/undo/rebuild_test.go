package undo_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

const rebuildDelay = 10 * time.Minute

func TestLostNodes(t *testing.T) {
	scenarios{
		"the command brings a replica back":        rebuiltByCommand,
		"the command refuses, and names the flags": rebuildRefuses,
		"the controller brings a replica back":     rebuiltByItself,
		"a lagging cache repeats no report":        rebuiltWithALaggingCache,
		"a failed call loses no report":            rebuiltWithAPodThatStays,
		"a node that returns in time":              nodeReturnsInTime,
		"two of three are lost":                    twoNodesLost,
		"a zone is lost":                           zoneLost,
		"two of five go one at a time":             rebuiltOneAtATime,
		"a new pod takes the old PVC":              podTakesTheOldClaim,
		"NODE-09 a provisioner fails once":         provisionerFailsOnce,
	}.run(t)
}

// farm is a set on nodes of its own, two more than it has replicas. Each replica has a local claim, data, and one on
// network storage, logs.
type farm struct {
	*world
	// These are by ordinal, as they were at the start.
	nodes, local, network []string
}

func (w *world) nodeNamed(name, zone string) sandbox.Node {
	return sandbox.Node{
		Name: name, Labels: map[string]string{worldKey: w.namespace, corev1.LabelTopologyZone: w.namespace + zone},
		Taints: []corev1.Taint{{Key: worldKey, Effect: corev1.TaintEffectNoSchedule}},
	}
}

func (w *world) newFarm(replicas int, optIn bool, zones ...string) *farm {
	w.Helper()
	for i := range replicas + 2 {
		zone := ""
		if i < len(zones) {
			zone = zones[i]
		}
		w.must(w.sandbox.AddNode(w.Context(), w.nodeNamed(fmt.Sprint(w.namespace, "-", i), zone)))
	}
	set := newSet(int32(replicas))
	if optIn {
		set.Annotations = map[string]string{api.OnNodeLossAnnotation: api.OnNodeLossRebuild}
	}
	set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, *newClaim("logs"))
	set.Spec.VolumeClaimTemplates[0].Spec.StorageClassName = new(sandbox.LocalClass)
	spec := &set.Spec.Template.Spec
	spec.NodeSelector = map[string]string{worldKey: w.namespace}
	spec.Tolerations = []corev1.Toleration{{Key: worldKey, Operator: corev1.TolerationOpExists}}
	spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{LabelSelector: set.Spec.Selector, TopologyKey: corev1.LabelHostname},
		},
	}}
	w.createSet(set)
	f := &farm{world: w}
	for i := range replicas {
		f.local = append(f.local, w.fill(fmt.Sprint("data-db-", i)))
		f.network = append(f.network, w.fill(fmt.Sprint("logs-db-", i)))
		w.await("a pod to run", func() bool { return f.pod(i).Status.Phase == corev1.PodRunning })
		f.nodes = append(f.nodes, f.pod(i).Spec.NodeName)
	}
	return f
}

func (f *farm) pod(ordinal int) *corev1.Pod {
	pod, _ := f.sandbox.Client.CoreV1().Pods(f.namespace).
		Get(f.Context(), fmt.Sprint("db-", ordinal), metav1.GetOptions{})
	return pod
}

func (f *farm) lose(ordinals ...int) {
	f.Helper()
	for _, ordinal := range ordinals {
		f.must(f.sandbox.RemoveNode(f.Context(), f.nodes[ordinal]))
	}
}

func (f *farm) awaitZones() {
	f.Helper()
	for _, volume := range f.local {
		f.await("the zone to be recorded", func() bool {
			return f.volume(volume).Annotations[api.NodeZoneAnnotation] != ""
		})
	}
}

func (f *farm) hasOldClaim(ordinal int) bool {
	claim := f.claim(fmt.Sprint("data-db-", ordinal))
	return claim.Spec.VolumeName == f.local[ordinal] && claim.DeletionTimestamp == nil
}

func (f *farm) isRebuilt(ordinal int) bool {
	pod := f.pod(ordinal)
	return pod.Status.Phase == corev1.PodRunning && pod.Spec.NodeName != f.nodes[ordinal] && !f.hasOldClaim(ordinal)
}

// wantRebuilt lets time pass until the replica runs elsewhere, and checks both its volumes.
func (f *farm) wantRebuilt(ordinal int) {
	f.Helper()
	lastStep := time.Now()
	f.await("the replica to run elsewhere", func() bool {
		// No minutes pass between the guarding of a volume and its claim's deletion, unless the
		// controller has stopped there.
		if record.Of(f.volume(f.local[ordinal])).Deletion().Route == "" || !f.hasOldClaim(ordinal) ||
			time.Since(lastStep) > 3*time.Second {
			lastStep = time.Now()
			f.clock.Step(time.Minute)
		}
		return f.isRebuilt(ordinal)
	})
	f.wantKept(f.local[ordinal])
	deletion := record.Of(f.volume(f.local[ordinal])).Deletion()
	if deletion.Route != api.ByRebuild || !deletion.GivenUp {
		f.Errorf("the old volume's deletion is %+v", deletion)
	}
	logs := f.claim(fmt.Sprint("logs-db-", ordinal))
	if logs.Spec.VolumeName != f.network[ordinal] || logs.DeletionTimestamp != nil {
		f.Errorf("the claim on network storage is on %q", logs.Spec.VolumeName)
	}
}

// awaitStranded waits until the event and status give a reason, and counts the replicas that have it.
func (f *farm) awaitStranded(reason string, replicas int) {
	f.Helper()
	f.await("the reason "+reason, func() bool {
		events, err := f.sandbox.Client.CoreV1().Events(f.namespace).
			List(f.Context(), metav1.ListOptions{FieldSelector: "reason=ReplicaStranded"})
		f.must(err)
		told := slices.ContainsFunc(events.Items, func(event corev1.Event) bool {
			return event.Annotations[api.ReasonAnnotation] == reason
		})
		return told && strings.Count(f.expect(0, "", "status sts/db -o json"), `"reason": "`+reason+`"`) == replicas
	})
}

func rebuiltByCommand(w *world) {
	w.unprotectNamespace()
	f := w.newFarm(3, false)
	w.succeeds("status node/"+f.nodes[1], "data-db-1", "loses 1 of 3 replicas: db-1", "2 Ready elsewhere")
	w.start()
	f.lose(1)
	f.awaitStranded("not-opted-in", 1)
	w.clock.Step(rebuildDelay)
	w.await("the alert's gauge", func() bool { return w.gauge("holdfast_stranded_overdue_replicas") == 1 })
	w.succeeds("status node/"+f.nodes[1], "is gone")
	w.succeeds("rebuild db-1 --dry-run", "data-db-1 (1Gi on node "+f.nodes[1]+") goes to the trash", "logs-db-1 stays")
	if w.expect(2, "n\n", "rebuild db-1", "not confirmed"); !f.hasOldClaim(1) {
		w.Fatal("the claim went unasked")
	}
	w.expect(0, "y\n", "rebuild "+w.namespace+"/db-1", "has a node again")
	f.wantRebuilt(1)
	w.succeeds("rebuild db-1", "has just been rebuilt")
	w.awaitTrash(f.local[1])
	w.succeeds("trash", "rebuild")
	w.await("the gauge to fall", func() bool { return w.gauge("holdfast_stranded_overdue_replicas") == 0 })
}

func rebuildRefuses(w *world) {
	f := w.newFarm(2, false)
	w.fails("rebuild db-7 --yes", "no StatefulSet")
	w.fails("rebuild db-0 --yes", "still exists", "--even-if-node-exists")
	f.lose(1)
	w.fails("rebuild db-0 --yes --even-if-node-exists", "last copy", "--even-if-last-copy")
	w.succeeds("protect sts/db --lock")
	w.fails("rebuild db-1 --yes", "holdfast unprotect sts/db")
	w.succeeds("unprotect sts/db")
	if !f.hasOldClaim(0) || !f.hasOldClaim(1) {
		w.Fatal("a refusal changed something")
	}
	w.succeeds("rebuild db-0 --yes --even-if-node-exists --even-if-last-copy")
	if w.wantKept(f.local[0]); f.hasOldClaim(0) {
		w.Error("the flags did not override")
	}
}

func rebuiltByItself(w *world) {
	f := w.newFarm(3, true)
	w.start()
	f.awaitZones()
	f.lose(0)
	lost := w.clock.Now()
	f.awaitStranded("delay", 1)
	f.wantRebuilt(0)
	w.awaitTrash(f.local[0])
	if waited := record.Of(w.volume(f.local[0])).DeletedAt().Sub(lost); waited < rebuildDelay {
		w.Errorf("it was rebuilt after %s", waited)
	}
	// The old data is handed to nobody when its node returns.
	w.must(w.sandbox.AddNode(w.Context(), w.nodeNamed(f.nodes[0], "")))
	w.succeeds("status node/"+f.nodes[0], "trash")
}

func rebuiltWithALaggingCache(w *world) {
	// Without its watch, the cache moves only when it lists again, seconds later.
	w.wantOneReportDespiteRefusing(func(r *http.Request) bool {
		return r.URL.Path == "/api/v1/persistentvolumeclaims" && r.URL.Query().Has("watch")
	})
}

func rebuiltWithAPodThatStays(w *world) {
	w.wantOneReportDespiteRefusing(func(r *http.Request) bool {
		return r.Method == http.MethodDelete && strings.HasSuffix(r.URL.Path, "/pods/db-0")
	})
}

// wantOneReportDespiteRefusing rebuilds a replica while some of the controller's requests fail, up to its report.
func (w *world) wantOneReportDespiteRefusing(picks func(*http.Request) bool) {
	var isReported atomic.Bool
	w.isRefused = func(r *http.Request) bool { return !isReported.Load() && picks(r) }
	f := w.newFarm(3, true)
	w.patchClaim("data-db-0", `{"metadata":{"finalizers":["example.com/slow"]}}`)
	w.start()
	f.awaitZones()
	f.lose(0)
	f.awaitStranded("delay", 1)
	w.clock.Step(rebuildDelay)
	rebuilds := func() float64 { return w.metric("holdfast_rebuilds_total").GetCounter().GetValue() }
	w.await("the report", func() bool { return rebuilds() > 0 })
	isReported.Store(true)
	w.await("the controller to wait for the old PVC", func() bool {
		w.clock.Step(time.Second)
		return w.stranded("rebuilding") == 1
	})
	w.patchClaim("data-db-0", `{"metadata":{"finalizers":null}}`)
	if f.wantRebuilt(0); rebuilds() != 1 {
		w.Errorf("one rebuild was counted %v times", rebuilds())
	}
}

func nodeReturnsInTime(w *world) {
	f := w.newFarm(3, true)
	w.start()
	f.awaitZones()
	for range 2 {
		f.lose(0)
		w.await("the loss to be seen", func() bool { return w.stranded("delay") == 1 })
		w.clock.Step(rebuildDelay - time.Minute)
		w.must(w.sandbox.AddNode(w.Context(), w.nodeNamed(f.nodes[0], "")))
		w.await("the return to be seen", func() bool { return w.stranded("delay") == 0 })
	}
	if !f.hasOldClaim(0) {
		w.Error("two short absences added up to a rebuild")
	}
}

func (w *world) stranded(reason string) float64 {
	families, err := w.metrics.Gather()
	w.must(err)
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "holdfast_stranded_replicas" && metric.GetLabel()[0].GetValue() == reason {
				return metric.GetGauge().GetValue()
			}
		}
	}
	return -1
}

func (f *farm) staysStranded(reason string, ordinals ...int) {
	f.Helper()
	f.lose(ordinals...)
	f.awaitStranded(reason, len(ordinals))
	f.clock.Step(2 * rebuildDelay)
	f.await("all to be overdue", func() bool {
		return int(f.gauge("holdfast_stranded_overdue_replicas")) == len(ordinals)
	})
	// A new leader takes a fresh look, and comes to the same.
	f.start()
	f.await("a second look", func() bool { return int(f.stranded(reason)) == len(ordinals) })
	for _, ordinal := range ordinals {
		if !f.hasOldClaim(ordinal) {
			f.Errorf("replica %d was rebuilt", ordinal)
		}
	}
}

func twoNodesLost(w *world) {
	f := w.newFarm(3, true)
	w.start()
	f.awaitZones()
	f.staysStranded("peers-not-ready", 0, 1)
	w.succeeds("status sts/db", "most of the other replicas must be Ready, and 1 of 2 are",
		"holdfast rebuild "+w.namespace+"/db-0")
}

func zoneLost(w *world) {
	f := w.newFarm(3, true, "a", "b", "c", "d", "e")
	w.start()
	f.awaitZones()
	f.staysStranded("zone-lost", 0)
}

func rebuiltOneAtATime(w *world) {
	f := w.newFarm(5, true)
	w.start()
	f.awaitZones()
	w.sandbox.HoldUnready(w.namespace, "db-1")
	f.lose(1, 3)
	f.awaitStranded("delay", 2)
	f.wantRebuilt(1)
	f.awaitStranded("another-replica", 1)
	if !f.hasOldClaim(3) {
		w.Fatal("two were rebuilt at once")
	}
	w.sandbox.Release(w.namespace, "db-1")
	f.wantRebuilt(3)
}

// podTakesTheOldClaim checks that a rebuild gets past a new pod that uses the old claim. A finalizer keeps that claim
// for a while, and the pod that a set with a stale cache would make is made by hand.
func podTakesTheOldClaim(w *world) {
	f := w.newFarm(3, false)
	successor := f.pod(0)
	successor.ResourceVersion, successor.UID, successor.Spec.NodeName = "", "", ""
	w.patchClaim("data-db-0", `{"metadata":{"finalizers":["example.com/slow"]}}`)
	f.lose(0)
	w.await("the rebuild to get as far as the finalizer", func() bool {
		w.fails("rebuild db-0 --yes --timeout 2s", "the same command carries on")
		return w.claim("data-db-0").DeletionTimestamp != nil && f.pod(0).Spec.NodeName == ""
	})
	_, err := w.sandbox.Client.CoreV1().Pods(w.namespace).Create(w.Context(), successor, metav1.CreateOptions{})
	// On a busy machine the set's cache really is stale, and the set has made the pod itself.
	w.must(ctrlclient.IgnoreAlreadyExists(err))
	w.patchClaim("data-db-0", `{"metadata":{"finalizers":null}}`)
	w.succeeds("rebuild db-0 --timeout 45s")
	f.wantRebuilt(0)
}

func rebuildCut(w *world, fuse *fuse) {
	w.unprotectNamespace()
	f := w.newFarm(2, false)
	f.lose(0)
	if output, code := w.command(w.through(fuse.wrap), "", "rebuild db-0 --yes"); code != 0 && !fuse.blown() {
		w.Fatalf("exit code %d: %s", code, output)
	}
	w.succeeds("rebuild db-0 --yes --timeout 45s")
	f.wantRebuilt(0)
}

func controllerCutInRebuild(w *world, fuse *fuse) {
	w.unprotectNamespace()
	f := w.newFarm(2, true)
	w.start()
	f.awaitZones()
	w.startOnFuse(fuse)
	f.lose(0)
	f.wantRebuilt(0)
}

func provisionerFailsOnce(w *world) {
	w.start()
	volume := w.trashed("data")
	// The sandbox's provisioner, like a real one, passes over a volume that is Failed.
	failed := w.volume(volume)
	failed.Status.Phase, failed.Status.Message = corev1.VolumeFailed, "the disk is busy"
	_, err := w.volumes.UpdateStatus(w.Context(), failed, metav1.UpdateOptions{})
	w.must(err)
	w.clock.Step(window)
	w.awaitDestroyed(volume)
	w.await("the event", func() bool {
		events, err := w.sandbox.Client.CoreV1().Events("").List(w.Context(), metav1.ListOptions{
			FieldSelector: "reason=VolumeNotDeleted,involvedObject.name=" + volume,
		})
		return err == nil && len(events.Items) == 1 && strings.Contains(events.Items[0].Message, "the disk is busy")
	})
}
