//go:build e2e

package e2e

import (
	"strings"

	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

var rolloutRows = []scenario{
	{"status names the pod that is stuck on a bad revision", stuckOnABadRevision},
	{"a scope has it repaired with the chart's permissions", stuckPodIsRepaired},
}

func stuckOnABadRevision(r *row) {
	namespace := r.namespace()
	r.correctABadRevision(namespace, database{replicas: 2}, sandbox.UnreadyKey+`: "true"`, "Running")
	command := "kubectl delete pod db-1 -n " + namespace
	r.await("the diagnosis", func() error {
		return contains(r.holdfast("status", "sts/db", "-n", namespace), "Pod db-1 is stuck", command)
	})
	r.kubectl(strings.Fields(command)[1:]...)
	r.awaitUIDs(namespace, 2)
}

func stuckPodIsRepaired(r *row) {
	r.reach(running)
	namespace := r.namespace(repairScope)
	r.leaveARolloutStuck(namespace, database{replicas: 2})
	r.awaitEventIn(namespace, "RolloutRepaired")
	r.stage.awaitReady(r.T, namespace, "db-1")
}

// leaveARolloutStuck deploys two replicas, rolls out a revision on which db-1 crashes, and corrects the manifest.
func (r *row) leaveARolloutStuck(namespace string, d database) {
	r.correctABadRevision(namespace, d, sandbox.WaitingKey+": CrashLoopBackOff", "CrashLoopBackOff")
}

// correctABadRevision deploys two replicas, rolls out a revision whose pods have the sandbox's label for a fault, and
// corrects the manifest once kubectl shows the first such pod with the status.
func (r *row) correctABadRevision(namespace string, d database, label, status string) {
	good := strings.Replace(d.String(), "Parallel", "OrderedReady", 1)
	kubectlApply()(r, namespace, good)
	r.awaitUIDs(namespace, 2)
	kubectlApply()(r, namespace, strings.Replace(good, "{labels: {app: db}}", "{labels: {app: db, "+label+"}}", 1))
	key, _, _ := strings.Cut(label, ":")
	r.await("the bad pod", func() error {
		return contains(r.kubectl("get", "pods", "-n", namespace, "-l", key, "--no-headers"), "db-1", status)
	})
	kubectlApply()(r, namespace, good)
}
