package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/placement"
	"github.com/holdfast-k8s/holdfast/internal/model/rollout"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/model/taints"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/text"
	"github.com/holdfast-k8s/holdfast/internal/text/table"
)

// Stuck is why a pod will not get further by itself.
type Stuck struct {
	Pod    string `json:"pod"`
	Reason string `json:"reason"`
	Cause  string `json:"cause"`
	Fix    string `json:"fix"`
}

// startPatience is how long a pod of the newest revision may be unready before it is reported.
const startPatience = 5 * time.Minute

// diagnosis looks at the pods of one set.
type diagnosis struct {
	set  *appsv1.StatefulSet
	view lookup.View
	now  time.Time
	// attachments is called only for a pod that has a node and has not started.
	attachments func() []storagev1.VolumeAttachment
}

func (d diagnosis) stuckPods() (found []Stuck) {
	pods, _ := d.view.Pods(d.set.Namespace, d.set.Spec.Selector)
	for _, pod := range pods {
		prefix, _, ok := statefulset.Ordinal(pod.Name)
		if !ok || prefix != d.set.Name || statefulset.IsReady(pod) && pod.DeletionTimestamp == nil {
			continue
		}
		if stuck := d.diagnose(pod); stuck != nil {
			stuck.Pod = pod.Name
			found = append(found, *stuck)
		}
	}
	return found
}

// diagnose returns why a pod is stuck, or nil. It looks first for the causes that a new pod would not cure.
func (d diagnosis) diagnose(pod *corev1.Pod) *Stuck {
	if pod.DeletionTimestamp != nil {
		if node, _ := d.view.Node(pod.Spec.NodeName); node != nil && taints.IsDown(node) {
			return &Stuck{
				Reason: "node-down",
				Cause:  "it cannot end, as its node " + node.Name + " is down, and no new pod comes until it has",
				Fix:    outOfService(node.Name),
			}
		}
		return nil
	}
	for _, volume := range d.volumesOf(pod) {
		if stuck := cmp.Or(d.outOfReach(pod, volume), d.unattached(pod, volume)); stuck != nil {
			return stuck
		}
	}
	return cmp.Or(d.oldRevision(pod), d.noRoom(pod), d.newRevision(pod))
}

func (d diagnosis) volumesOf(pod *corev1.Pod) (found []*corev1.PersistentVolume) {
	for _, claim := range d.claimsOf(pod) {
		if volume, _ := d.view.Volume(claim.Spec.VolumeName); volume != nil && volume.Spec.ClaimRef != nil {
			found = append(found, volume)
		}
	}
	return found
}

func (d diagnosis) claimsOf(pod *corev1.Pod) (found []*corev1.PersistentVolumeClaim) {
	for _, mounted := range pod.Spec.Volumes {
		if source := mounted.PersistentVolumeClaim; source != nil {
			if claim, _ := d.view.Claim(pod.Namespace, source.ClaimName); claim != nil {
				found = append(found, claim)
			}
		}
	}
	return found
}

func hasNodeAffinity(volume *corev1.PersistentVolume) bool {
	return volume.Spec.NodeAffinity != nil && volume.Spec.NodeAffinity.Required != nil
}

func describeAffinity(volume *corev1.PersistentVolume) string {
	return "the volume of PVC " + volume.Spec.ClaimRef.Name + " needs a node with " +
		placement.DescribeTerms(volume.Spec.NodeAffinity.Required.NodeSelectorTerms)
}

func (d diagnosis) outOfReach(pod *corev1.Pod, volume *corev1.PersistentVolume) *Stuck {
	nodes, complete := d.view.Nodes()
	if pod.Spec.NodeName != "" || !hasNodeAffinity(volume) || !complete {
		return nil
	}
	reaching, reason := volumes.NodesReaching(volume, nodes), "volume-zone"
	if volumes.IsLocal(volume) {
		reason = "volume-node"
	}
	stuck := func(why, fix string) *Stuck {
		return &Stuck{Reason: reason, Cause: describeAffinity(volume) + ", " + why, Fix: fix}
	}
	matches := placement.Of(model.ObjectOf(d.set)).Matcher()
	allowed := slices.DeleteFunc(slices.Clone(reaching), func(node *corev1.Node) bool { return !matches(node) })
	up := slices.DeleteFunc(slices.Clone(allowed), taints.IsDown)
	switch {
	case len(reaching) == 0 && volumes.IsLocal(volume):
		return stuck("and that node is gone",
			"Bring it back under its name. Or, if this replica can copy its data from its peers: holdfast rebuild "+
				pod.Namespace+"/"+pod.Name)
	case len(reaching) == 0:
		return stuck("and there is none",
			"Add a node there; the data is intact, so do not delete the PVC. To see the zones: kubectl get nodes -L "+
				corev1.LabelTopologyZone)
	case len(allowed) == 0:
		return stuck("which the set's node selector or affinity rules out",
			"Allow such a node in the manifest, and apply it. To see its labels: kubectl get node "+
				reaching[0].Name+" --show-labels")
	case len(up) == 0:
		return stuck("and each such node is down",
			"Repair it. To see what is wrong: kubectl describe node "+allowed[0].Name)
	case !slices.ContainsFunc(up, isSchedulable):
		return stuck("and each such node is cordoned", "Once its maintenance is over: kubectl uncordon "+up[0].Name)
	}
	return nil
}

func isSchedulable(node *corev1.Node) bool {
	return !node.Spec.Unschedulable && !taints.Has(node.Spec.Taints, corev1.TaintNodeUnschedulable)
}

// noRoom reports a pod that cannot be scheduled on any of the nodes that can reach its volume.
func (d diagnosis) noRoom(pod *corev1.Pod) *Stuck {
	tied := slices.DeleteFunc(d.volumesOf(pod), func(volume *corev1.PersistentVolume) bool {
		return !hasNodeAffinity(volume)
	})
	scheduled := conditionOf(pod, corev1.PodScheduled)
	if len(tied) == 0 || scheduled.Reason != corev1.PodReasonUnschedulable {
		return nil
	}
	return &Stuck{
		Reason: "volume-no-room",
		Cause:  describeAffinity(tied[0]) + ", and the scheduler says " + text.Quote(scheduled.Message),
		Fix:    "Make room there, as no other node can mount the data. To see more: " + d.podCommand("describe", pod),
	}
}

func (d diagnosis) unattached(pod *corev1.Pod, volume *corev1.PersistentVolume) *Stuck {
	if pod.Spec.NodeName == "" || pod.Status.Phase != corev1.PodPending {
		return nil
	}
	shared := slices.Contains(volume.Spec.AccessModes, corev1.ReadWriteMany) ||
		slices.Contains(volume.Spec.AccessModes, corev1.ReadOnlyMany)
	var found *Stuck
	for _, attachment := range d.attachments() {
		of, at := "the volume of PVC "+volume.Spec.ClaimRef.Name, attachment.Spec.NodeName
		stuck := &Stuck{
			Reason: "volume-attachment",
			Fix: "Do not delete the attachment by hand. To see what the driver says: " +
				"kubectl describe volumeattachment " + attachment.Name,
		}
		switch {
		case ptr.Deref(attachment.Spec.Source.PersistentVolumeName, "") != volume.Name:
		case at != pod.Spec.NodeName && !shared:
			stuck.Cause = of + " is still attached to node " + at
			if node, _ := d.view.Node(at); node != nil && taints.IsDown(node) {
				stuck.Cause, stuck.Fix = stuck.Cause+", which is down", outOfService(at)
			}
			return stuck
		case at == pod.Spec.NodeName && !attachment.Status.Attached:
			found, stuck.Cause = stuck, of+" is not yet attached to node "+at
			if failure := attachment.Status.AttachError; failure != nil {
				stuck.Cause += ": " + text.Quote(failure.Message)
			}
		}
	}
	return found
}

// oldRevision finds the pod that an ordered rolling update waits for, and will never replace.
func (d diagnosis) oldRevision(pod *corev1.Pod) *Stuck {
	status, revision := d.set.Status, rollout.RevisionOf(pod)
	// A parallel set replaces such a pod by itself, once those above it are Ready.
	if !rollout.IsSuperseded(d.set, pod) || d.set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement {
		return nil
	}
	return &Stuck{
		Reason: "bad-revision",
		Cause: fmt.Sprintf("it %s on revision %s, and Kubernetes waits for it to be Ready before it brings in %s",
			cmp.Or(rollout.SymptomOf(pod), "is not Ready"), revision, status.UpdateRevision),
		Fix: rollout.Advice(d.set, pod, d.view),
	}
}

func (d diagnosis) newRevision(pod *corev1.Pod) *Stuck {
	status := d.set.Status
	since := cmp.Or(conditionOf(pod, corev1.PodReady).LastTransitionTime.Time, pod.CreationTimestamp.Time)
	isOnANewRevision := status.CurrentRevision != status.UpdateRevision &&
		pod.Labels[appsv1.StatefulSetRevisionLabel] == status.UpdateRevision
	if !rollout.IsRolling(d.set) || !isOnANewRevision || d.now.Sub(since) < startPatience {
		return nil
	}
	return &Stuck{
		Reason: "new-revision",
		Cause:  "it does not become ready on the newest revision, so the rolling update goes no further",
		Fix: "Correct the manifest, apply it, and ask here again. To see what is wrong: " +
			d.podCommand("describe", pod),
	}
}

func (d diagnosis) podCommand(verb string, pod *corev1.Pod) string {
	return "kubectl " + verb + " pod " + pod.Name + " -n " + pod.Namespace
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

// outOfService says how to taint a node as out of service. It warns first, because on a machine that still runs, two
// pods would write to one disk.
func outOfService(node string) string {
	return "Only once you know that the machine is powered off: kubectl taint node " + node + " " +
		corev1.TaintNodeOutOfService + "=nodeshutdown:NoExecute"
}

func writeStuck(out *table.Page, found []Stuck) {
	for _, stuck := range found {
		out.Gap()
		out.Line("Pod %s is stuck:", stuck.Pod)
		out.Wrap("  ", "%s", stuck.Cause)
		report.WriteFix(out, stuck.Fix)
	}
}
