//go:build unix

package faults_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

const farmKey = "example.com/farm"

// lostNodes takes one or two nodes from a set of three, and brings some back at a random time.
func lostNodes(a *actor, ready func()) {
	a.enterNamespace(longWindowPrefix)
	var nodes []string
	var claims []types.UID
	var kept []func() bool
	for _, r := range a.startFarm() {
		nodes, claims = append(nodes, r.node), append(claims, r.claim)
		kept = append(kept, a.keep(r.volume, &time.Time{}))
	}
	a.invariant = func() {
		if slices.ContainsFunc(kept, func(isThere func() bool) bool { return !isThere() }) {
			a.Fatal("a lost node's data was destroyed")
		}
		a.checkOneAtATime(claims)
	}
	ready()

	lost := 1 + a.random.IntN(2)
	for _, node := range nodes[:lost] {
		must(a.T, a.Disconnect(node))
		a.remove(a.Client.CoreV1().Nodes().Delete, node)
	}
	// Of two, one must return for the other to be rebuilt. A single one may return too, in time or too late.
	if a.pass(a.upTo(2 * rebuildDelay)); lost == 2 || a.random.IntN(2) == 0 {
		a.addNode(nodes[lost-1])
		lost--
	}
	a.await("every replica to be Ready on a node that exists", func() bool {
		for i := range 3 {
			pod := get(a, a.pods.Get, fmt.Sprint("db-", i))
			if !a.isReady(i) || pod == nil || slices.Contains(nodes[:lost], pod.Spec.NodeName) {
				return false
			}
		}
		return true
	})
}

type replica struct {
	node   string
	claim  types.UID
	volume *corev1.PersistentVolume
}

// startFarm runs a set of three on five nodes of its own, and returns once each replica could be rebuilt.
func (a *actor) startFarm() (replicas []replica) {
	for i := range 5 {
		a.addNode(fmt.Sprint(a.namespace, "-", i))
	}
	a.createFarm()
	for i := range 3 {
		name := fmt.Sprint("data-db-", i)
		volume := a.guarded(name)
		a.await("the zone to be recorded", func() bool {
			return a.volume(volume.Name).Annotations[api.NodeZoneAnnotation] != ""
		})
		a.await("the pod to be Ready", func() bool { return a.isReady(i) })
		node := get(a, a.pods.Get, fmt.Sprint("db-", i)).Spec.NodeName
		replicas = append(replicas, replica{node, a.bound(name).UID, volume})
	}
	return replicas
}

func (a *actor) isReady(ordinal int) bool {
	pod := get(a, a.pods.Get, fmt.Sprint("db-", ordinal))
	return pod != nil && statefulset.IsReady(pod)
}

// checkOneAtATime fails the test if two replicas have given up their data at once, or if the third has, whose node
// never goes. It makes its calls once, as a retry would check the invariant again.
func (a *actor) checkOneAtATime(original []types.UID) {
	claims, err := a.claims.List(a.Context(), metav1.ListOptions{})
	// A replica that is Ready again stays so, which makes the later reading of pods safe.
	pods, podsErr := a.pods.List(a.Context(), metav1.ListOptions{})
	if err != nil || podsErr != nil {
		return
	}
	var without []int
	for i, uid := range original {
		hasItsData := slices.ContainsFunc(claims.Items, func(claim corev1.PersistentVolumeClaim) bool {
			return claim.UID == uid && claim.DeletionTimestamp == nil
		})
		caughtUp := slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool {
			return pod.Name == fmt.Sprint("db-", i) && statefulset.IsReady(&pod)
		})
		if !hasItsData && i == 2 {
			a.Fatal("the last copy was given up")
		}
		if !hasItsData && !caughtUp {
			without = append(without, i)
		}
	}
	if len(without) > 1 {
		a.Fatalf("the data of replicas %v is given up at once", without)
	}
}

func (a *actor) addNode(name string) {
	node := sandbox.Node{
		Name: name, Labels: map[string]string{farmKey: a.namespace, corev1.LabelTopologyZone: a.namespace},
		Taints: []corev1.Taint{{Key: farmKey, Effect: corev1.TaintEffectNoSchedule}},
	}
	a.retry("node "+name+" to be added", func() error { return a.AddNode(a.Context(), node) })
	a.Cleanup(func() { _ = a.RemoveNode(context.Background(), name) })
}

func (a *actor) createFarm() {
	set := newSet(3)
	set.Annotations = map[string]string{api.OnNodeLossAnnotation: api.OnNodeLossRebuild}
	set.Spec.VolumeClaimTemplates[0].Spec.StorageClassName = new(sandbox.LocalClass)
	spec := &set.Spec.Template.Spec
	spec.NodeName, spec.NodeSelector = "", map[string]string{farmKey: a.namespace}
	spec.Tolerations = []corev1.Toleration{{Key: farmKey, Operator: corev1.TolerationOpExists}}
	spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{LabelSelector: set.Spec.Selector, TopologyKey: corev1.LabelHostname},
		},
	}}
	create(a, a.Client.AppsV1().StatefulSets(a.namespace).Create, set)
}
