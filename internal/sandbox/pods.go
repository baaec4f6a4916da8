package sandbox

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
)

// syncPod takes a pod one step along its life. Each write brings the pod back here.
func (k *kubelet) syncPod(ctx context.Context, name toolscache.ObjectName) error {
	pod, err := k.pods.Pods(name.Namespace).Get(name.Name)
	process := k.programs.runOf(name, pod)
	if err != nil {
		return err
	}
	node, held := k.node(pod.Spec.NodeName), k.holdsOn(pod)
	deleted := pod.DeletionTimestamp != nil
	ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	switch {
	case !node.reachable, deleted && held.terminating:
		return nil
	case deleted && ended:
		return k.removePod(ctx, pod)
	case !ended && (process != nil || !deleted && k.programs.canRun(pod)):
		return k.syncProgram(ctx, pod, process, node, !held.unready)
	case deleted:
		return k.report(ctx, pod, exitedStatus(&pod.Status, 0))
	case ended:
		return nil
	default:
		return k.runPod(ctx, pod, node, !held.unready)
	}
}

// runPod pretends that the pod's containers run.
func (k *kubelet) runPod(ctx context.Context, pod *corev1.Pod, node nodeState, ready bool) error {
	status := runningStatus(pod, ready)
	if reason := pod.Labels[WaitingKey]; reason != "" {
		status = waitingStatus(pod, reason)
	}
	if status.PodIP == "" {
		address := node.address
		if !pod.Spec.HostNetwork {
			address = k.nextAddress()
		}
		setAddresses(status, node.address, address)
	}
	return k.report(ctx, pod, status)
}

func (k *kubelet) report(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) error {
	if equality.Semantic.DeepEqual(&pod.Status, status) {
		return nil
	}
	pod = pod.DeepCopy()
	pod.Status = *status
	_, err := k.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// removePod confirms a deletion. The UID spares a successor of the same name.
func (k *kubelet) removePod(ctx context.Context, pod *corev1.Pod) error {
	// The API server sets the grace period to 0 and then removes the pod, and etcd can fail between the two.
	if grace := pod.DeletionGracePeriodSeconds; grace != nil && *grace == 0 && len(pod.Finalizers) > 0 {
		return nil // Only finalizers keep it.
	}
	return k.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}
