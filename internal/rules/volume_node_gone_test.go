package rules_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/engine"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	. "github.com/holdfast-k8s/holdfast/test/scenario"
)

func TestVolumeNodeGone(t *testing.T) {
	const warn = "warn volume-node-gone"
	at := func(requirement string) Object {
		return VolumeOf(0).Spec("claimRef: {uid: null}, nodeAffinity: {required: {nodeSelectorTerms: [" +
			Term(requirement) + "]}}")
	}
	node := func(name string) Object {
		return Node(name, "kubernetes.io/hostname: "+name+", topology.topolvm.io/node: lvm-"+name)
	}
	onC, nodes := at("kubernetes.io/hostname In c"), Objects{node("a"), node("b")}
	lent := GuardedVolumeOf(0).Annotate(api.GuardAnnotation, `{"state":"protected","move":{"id":"1","lead":"pv-0"}}`).
		Spec("claimRef: {namespace: holdfast-system, name: holdfast-move-1, uid: helper}").
		Spec("nodeAffinity: {required: {nodeSelectorTerms: [" + Term("kubernetes.io/hostname In c") + "]}}")
	Run(t, []Scenario{
		{Name: "its node is gone", New: onC, Cluster: nodes, Want: warn,
			Says: `the data of PVC "db/data-pg-0" is on node "c", which no longer exists`},
		{Name: "while a move's helper has it", New: lent, Cluster: nodes, Want: warn, Says: `PVC "db/data-pg-0"`},
		{Name: "by a driver's key", New: at("topology.topolvm.io/node In lvm-c"), Cluster: nodes, Want: warn},
		{Name: "by the files' nodes", New: onC, Cluster: nodes, Offline: true, Want: warn},
		{Name: "a set starts on it", New: Set, Cluster: append(Objects{ClaimOf(0), onC}, nodes...), Want: warn},

		{Name: "its node is there", New: at("topology.topolvm.io/node In lvm-a"), Cluster: nodes},
		{Name: "a zone may be empty", New: at("topology.kubernetes.io/zone In c"), Cluster: nodes},
		{Name: "nobody has it", New: onC.Released(), Cluster: nodes},
		{Name: "no node is among the files", New: onC, Offline: true},
	})
	for name, want := range map[string]int{"c": 1, "a": 0} {
		// The webhook reads only the metadata of a node that is deleted.
		deletion := Scenario{Old: node(name), Cluster: Objects{onC}}.Request()
		deletion.Object = model.ObjectOf(&metav1.PartialObjectMetadata{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Node"},
			ObjectMeta: *deletion.Object.ObjectMeta,
		})
		if findings := engine.Review(policy.Default(), deletion); len(findings) != want {
			t.Errorf("deleting node %s: got %+v", name, findings)
		}
	}
}
