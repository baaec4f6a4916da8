package rules

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// VolumeNodeGone finds data on a node that no longer exists, or is being deleted.
var VolumeNodeGone = Rule{
	ID: "volume-node-gone", Judges: model.AnyKind,
	Default: api.Warn, Protected: api.Warn, ComparesOld: true, OnDelete: true,
	Check: checkNodeGone,
	Page: Page{
		Summary: "A local PV's node no longer exists.",
		Finds: `
A bound local volume whose node is gone, a workload that starts on one, and
the deletion of a node that holds one. A volume is local if its affinity names
a node, by hostname or by a driver's key for one node. A zone does not make it
local. Without a cluster, the Nodes among the files are taken to be all there
are. The finding also says if a driver's finalizer on the node will delete its
PVCs.
`,
		Why: `
No other node can reach the disk. The pod stays ~Pending~ for as long as the
PVC exists.
`,
		Fix: `
Bring the node back under the same name. If its disk is lost and the replica
can copy its data from its peers, run ~holdfast rebuild NAMESPACE/POD~.
`,
		Cluster: `
apiVersion: v1
kind: Node
metadata: {name: node-a, labels: {kubernetes.io/hostname: node-a}}
`,
		Bad: Example{"There is no node-c.", exampleVolume + `  claimRef: {namespace: default, name: data}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: kubernetes.io/hostname, operator: In, values: [node-c]}
`},
		Good: Correction{"This node exists.", []string{"node-c", "node-a"}},
	},
}

// claimWithDataOn names the claim whose data is on a bound volume. A move lends the volume to its helper's claim, which
// nobody would recognise.
func claimWithDataOn(volume *corev1.PersistentVolume) types.NamespacedName {
	if found := record.Of(volume); found.IsMoving() {
		return found.Claim()
	}
	return types.NamespacedName{Namespace: volume.Spec.ClaimRef.Namespace, Name: volume.Spec.ClaimRef.Name}
}

// nodeGoneFix returns the fix for a volume whose node is gone. If the volume's claim belongs to a set, the fix names
// the replica.
func nodeGoneFix(volume *corev1.PersistentVolume, sets []*appsv1.StatefulSet) string {
	const fix = "Bring the node back under its name."
	claim := claimWithDataOn(volume)
	for _, set := range sets {
		if template, ordinal := statefulset.Produces(set, claim.Name); template != nil {
			pod := fmt.Sprintf("%s/%s-%d", claim.Namespace, set.Name, ordinal)
			return fix + " If the disk is lost, and the replica can copy its data from its peers: holdfast rebuild " +
				text.ShellWord(pod)
		}
	}
	return fix + " If the disk is lost, delete the PVC, and restore a backup into a new one."
}

func checkNodeGone(r *Request) []Problem {
	switch o := r.Object; {
	case r.Operation == model.Delete && o.IsNode():
		return nodeDeletionProblems(r)
	case r.Operation == model.Delete:
	case o.Volume != nil:
		if isStranded(r, o.Volume) && (r.Old == nil || !isStranded(r, r.Old.Volume)) {
			claim := claimWithDataOn(o.Volume)
			sets := statefulset.ProducersIn(r.Cluster, claim.Namespace, claim.Name)
			return []Problem{
				{Field: "spec.nodeAffinity", Message: describeStranded(o.Volume), Fix: nodeGoneFix(o.Volume, sets)},
			}
		}
	// Elsewhere the volume itself is judged.
	case o.StatefulSet != nil && r.Origin != model.FromCluster:
		return strandedStartProblems(r)
	}
	return nil
}

func isBound(volume *corev1.PersistentVolume) bool {
	// A manifest has no phase of its own.
	return volume.Spec.ClaimRef != nil &&
		(volume.Status.Phase == corev1.VolumeBound || volume.Status.Phase == corev1.VolumePending)
}

func isStranded(r *Request, volume *corev1.PersistentVolume) bool {
	names := volumes.NodeNames(volume)
	isThere := func(name string) bool {
		_, answer := r.Cluster.Node(name)
		return answer == lookup.Found || text.HasPlaceholder(name)
	}
	if !isBound(volume) || len(names) == 0 || slices.ContainsFunc(names, isThere) {
		return false
	}
	nodes, complete := r.Cluster.Nodes()
	// A Node's manifest that only adds a label says nothing of the others.
	isWhole := func(node *corev1.Node) bool { return node.Labels[corev1.LabelHostname] != "" }
	return (complete || slices.ContainsFunc(nodes, isWhole)) && volumes.HasLostItsNode(volume, nodes)
}

func describeStranded(volume *corev1.PersistentVolume) string {
	return "the data of PVC " + text.Quote(claimWithDataOn(volume).String()) + " is on node " +
		quoteAll(volumes.NodeNames(volume)) + ", which no longer exists, so its pod cannot start"
}

func strandedStartProblems(r *Request) (problems []Problem) {
	for _, name := range newlyUsedClaims(r) {
		claim, answer := r.Cluster.Claim(r.Object.Namespace, name)
		if answer != lookup.Found {
			continue
		}
		volume, answer := r.Cluster.Volume(claim.Spec.VolumeName)
		if answer == lookup.Found && volume.UID != "" && isStranded(r, volume) {
			fix := nodeGoneFix(volume, []*appsv1.StatefulSet{r.Object.StatefulSet})
			problems = append(problems,
				Problem{Field: "spec.volumeClaimTemplates", Message: describeStranded(volume), Fix: fix})
		}
	}
	return problems
}

func nodeDeletionProblems(r *Request) []Problem {
	var claims []string
	node, driver := &corev1.Node{ObjectMeta: *r.Object.ObjectMeta}, neighbours.NodeFinalizerOf(r.Object.ObjectMeta)
	for _, name := range volumes.NamesOf(&node.ObjectMeta) {
		for _, volume := range r.Cluster.LocalVolumes(name) {
			isOnlyThere := len(volumes.NodeNames(volume)) == 1 && !volumes.HasLostItsNode(volume, []*corev1.Node{node})
			isAtStake := isBound(volume) || driver != nil && record.Of(volume).InTrash()
			if isAtStake && isOnlyThere {
				claims = append(claims, claimWithDataOn(volume).String())
			}
		}
	}
	if len(claims) == 0 {
		return nil
	}
	lead := "the data of " + text.Count(len(claims), "PVC") + " exists only on this node"
	status := "holdfast status " + text.ShellWord("node/"+node.Name)
	if driver != nil {
		return []Problem{{
			Field: "metadata.finalizers",
			Message: lead + ": " + quoteAll(claims) + "; " + driver.OnNodeDeletion() +
				". If one of them is locked, the node's deletion is held up instead",
			Fix: "If its disks may return, set " + driver.Driver.KeepSetting +
				" before you delete a node. To see what is at stake: " + status,
		}}
	}
	return []Problem{{
		Field:   "metadata.name",
		Message: lead + ", and no pod can use it while the node is gone: " + quoteAll(claims),
		Fix: "Bring the node back under its name. If its disks are lost, " +
			"see where holdfast rebuild can help: " + status,
	}}
}
