//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

var movedManifestRows = []scenario{
	{"a forced client-side apply outlasts a move", outlastsAMove(kubectlApply("--force"), kubectlApply("--force"))},
	{"a server-side apply outlasts a move",
		outlastsAMove(kubectlApply("--server-side"), kubectlApply("--server-side"))},
	{"a replace outlasts a move", outlastsAMove(kubectlApply(), kubectlReplace)},
	{"Helm 4 outlasts a move", helmOutlastsAMove("helm")},
	{"Helm 3 outlasts a move", helmOutlastsAMove("helm3")},
	{"a mixed set takes either values, or no class", mixedSetTakesEither},
	{"an administrator swaps back and forth", swapsBackAndForth(administrator)},
	{"a tenant swaps back and forth", swapsBackAndForth(tenantWithEdit)},
	{"a set that is made again grows nothing back", remadeSetStaysMoved},
	{"the old manifest is reattached", oldManifestIsReattached},
	{"a new replica gets neither a reverted typo nor a size to grow from", newReplicaGetsItsSize},
	{"an outage neither grows back nor makes a wrong PVC", movedManifestInAnOutage},
}

const claimClasses, heldBackKey = "holdfast.sh/claim-classes", "holdfast.sh/held-back"

// storage is what a manifest asks for. An empty class is not named.
type storage struct{ class, size string }

var beforeMove = storage{sandbox.DefaultClass, "4Gi"}

func (s storage) field() string {
	if s.class == "" {
		return ""
	}
	return "storageClassName: " + s.class
}

func (s storage) set(d database) string { return sizedSet(d, s.size, s.field()) }

// claim is the PVC files, which stands alone.
func (s storage) claim() string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: files}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}, %s}
`, s.size, s.field())
}

func (s storage) both(replicas int) string { return s.set(database{replicas: replicas}) + s.claim() }

func kubectlReplace(r *row, namespace, manifests string) {
	r.Helper()
	r.run(manifests, "kubectl", "replace", "-n", namespace, "-f-")
}

// shrink moves each target to a new class, at half the size.
func (r *row) shrink(namespace string, targets ...string) storage {
	r.Helper()
	to := storage{r.growingClass(namespace, ""), "2Gi"}
	for _, target := range targets {
		r.move(namespace, target, "--class="+to.class, "--size="+to.size)
	}
	return to
}

// deployAndShrink deploys the set db and the PVC files, moves both, and returns their old disks.
func (r *row) deployAndShrink(namespace string, deploy deployer) (to storage, ofSet, alone *disk) {
	r.Helper()
	deploy(r, namespace, beforeMove.both(1))
	r.stage.awaitReady(r.T, namespace, "db-0")
	ofSet, alone = r.fill(namespace, "data-db-0"), r.fill(namespace, "files")
	to = r.shrink(namespace, "sts/db", "pvc/files")
	r.awaitAnnotations(namespace, "data="+to.size, "data="+to.class)
	return to, ofSet, alone
}

func (r *row) awaitAnnotations(namespace, sizes, classes string) {
	r.Helper()
	r.await("the set to follow its PVCs", func() error {
		has := r.set(namespace).Annotations
		return unless(has[claimSizes] == sizes && has[claimClasses] == classes, "it has %v", has)
	})
}

// claimsMatch returns a check that each claim has the class, and both asks for the size and has it.
func (r *row) claimsMatch(namespace string, s storage, claims ...string) func() error {
	return func() (err error) {
		for _, name := range claims {
			claim, readErr := r.claim(namespace, name)
			if readErr != nil {
				return readErr
			}
			has := storage{*claim.Spec.StorageClassName, claim.Spec.Resources.Requests.Storage().String()}
			matches := has == s && claim.Status.Capacity.Storage().String() == s.size
			isBound := claim.Status.Phase == corev1.ClaimBound && claim.DeletionTimestamp == nil
			err = errors.Join(err, unless(matches && isBound, "%s is %s, asks for %v and has %s",
				name, claim.Status.Phase, has, claim.Status.Capacity.Storage()))
		}
		return err
	}
}

// footprint returns a text that changes if the set or a claim is made again, or changes in its spec or in one of
// Holdfast's annotations.
func (r *row) footprint(namespace string) string {
	r.Helper()
	set := r.set(namespace)
	all := fmt.Sprintln(set.UID, set.Generation, set.Annotations[claimSizes], set.Annotations[claimClasses],
		set.Annotations[heldBackKey])
	claims, err := r.core().PersistentVolumeClaims(namespace).List(r.Context(), metav1.ListOptions{})
	r.must(err)
	for _, claim := range claims.Items {
		all += fmt.Sprintln(claim.UID, claim.Spec.String(), claim.Annotations["holdfast.sh/moved-from"])
	}
	return all
}

func (r *row) leavesAsItIs(namespace string, apply func()) {
	r.Helper()
	before := r.footprint(namespace)
	apply()
	after := r.footprint(namespace)
	r.expect(unless(after == before, "the manifest has changed\n%sto\n%s", before, after))
}

func (r *row) awaitHeldBack(namespace, wanted string) {
	r.Helper()
	r.await("the set to hold back "+wanted, func() error {
		has := r.set(namespace).Annotations[heldBackKey]
		return unless(has == wanted, "it holds back %q", has)
	})
}

// neverGrew expects the controller's events to show no growth of a claim.
func (r *row) neverGrew(namespace string) {
	r.Helper()
	grown := r.events(namespace, "db", "GrowingClaim")
	r.expect(unless(len(grown) == 0, "a PVC was grown: %v", grown))
}

func outlastsAMove(first, again deployer) func(*row) {
	return func(r *row) {
		namespace := r.namespace()
		to, _, _ := r.deployAndShrink(namespace, first)
		r.leavesAsItIs(namespace, func() {
			again(r, namespace, beforeMove.both(1))
			again(r, namespace, beforeMove.both(1))
		})
		r.says(r.holdfast("status", "sts/db", "-n", namespace), "Held back",
			"Put 2Gi in the manifest", "gets 2Gi of the class "+to.class)
		r.says(r.holdfast("status", "pvc/files", "-n", namespace), "Held back",
			"holdfast move pvc/files -n "+namespace+" --class "+sandbox.DefaultClass)
		r.says(r.holdfast("list", "-n", namespace), "2 held-back")

		again(r, namespace, beforeMove.both(2))
		r.await("a new replica", r.claimsMatch(namespace, to, "data-db-0", "data-db-1", "files"))
		r.neverGrew(namespace)

		again(r, namespace, to.both(2))
		r.awaitHeldBack(namespace, "")
		r.leavesAsItIs(namespace, func() { again(r, namespace, to.both(2)) })

		r.stage.awaitReady(r.T, namespace, "db-1")
		to.size = "3Gi"
		again(r, namespace, to.both(2))
		r.await("a deliberate growth", r.claimsMatch(namespace, to, "data-db-0", "data-db-1"))
		files, err := r.claim(namespace, "files")
		r.must(err)
		hasGrown := files.Spec.Resources.Requests.Storage().String() == to.size
		r.expect(unless(hasGrown && files.Annotations[heldBackKey] == "", "files is %v", files))
	}
}

func helmOutlastsAMove(helm string) func(*row) {
	return func(r *row) {
		namespace, upgrade := r.namespace(), helmUpgrade(helm)
		to, _, _ := r.deployAndShrink(namespace, upgrade)
		force := map[string][]string{"helm": {"--force-replace", "--server-side=false"}, "helm3": {"--force"}}[helm]
		r.leavesAsItIs(namespace, func() {
			upgrade(r, namespace, beforeMove.both(1))
			upgrade(r, namespace, to.both(1))
			r.awaitHeldBack(namespace, "")
			r.run("", helm, "rollback", "app", "1", "-n", namespace)
			args := []string{"upgrade", "app", r.chart(beforeMove.both(1)), "-n", namespace}
			r.run("", helm, append(args, force...)...)
		})
		r.lasts(quiet, r.claimsMatch(namespace, to, "data-db-0", "files"))
	}
}

func mixedSetTakesEither(r *row) {
	namespace, apply, d := r.namespace(protect), kubectlApply("--force"), database{replicas: 2}
	// The set has grown, so its annotation asks for the old size all along.
	apply(r, namespace, storage{size: "1Gi"}.set(d))
	r.awaitSize(namespace, 2, "1Gi")
	r.awaitUIDs(namespace, 2)
	unnamed := storage{size: beforeMove.size}
	apply(r, namespace, unnamed.set(d))
	r.awaitSize(namespace, 2, "4Gi")

	to := r.shrink(namespace, "pvc/data-db-1")
	r.leavesAsItIs(namespace, func() {
		for _, s := range []storage{to, beforeMove, unnamed} {
			apply(r, namespace, s.set(d))
		}
	})
	r.lasts(quiet, func() error {
		return errors.Join(
			r.claimsMatch(namespace, beforeMove, "data-db-0")(),
			r.claimsMatch(namespace, to, "data-db-1")(),
		)
	})

	r.move(namespace, "sts/db", "--class="+to.class, "--size="+to.size)
	r.awaitAnnotations(namespace, "data=2Gi", "data="+to.class)
	r.awaitHeldBack(namespace, "data=4Gi")
	apply(r, namespace, unnamed.set(database{replicas: 3}))
	r.await("a new replica", r.claimsMatch(namespace, to, "data-db-0", "data-db-1", "data-db-2"))

	r.refusesToApply(namespace, storage{"local", "1Gi"}.set(d),
		"holdfast move sts/db -n "+namespace+" --class local --size 1Gi")
	r.kubectl("annotate", "statefulset/db", "-n", namespace, "--overwrite", claimSizes+"=data=4Gi")
	r.awaitSize(namespace, 3, "4Gi")
}

func swapsBackAndForth(user func(*row, string) string) func(*row) {
	return func(r *row) {
		namespace, apply := r.namespace(), kubectlApply("--force")
		as := user(r, namespace)
		swapIn := func(d *disk) {
			r.listed(d, as, "-n", namespace)
			r.holdfast("restore", d.path(), "--swap", "--volume", d.volume, "--yes", as)
			r.awaitBackOn(d)
		}
		to, ofSet, alone := r.deployAndShrink(namespace, apply)
		moved := r.successorOf(ofSet)
		apply(r, namespace, to.both(1))

		swapIn(ofSet)
		swapIn(alone)
		r.awaitAnnotations(namespace, "", "")
		r.leavesAsItIs(namespace, func() {
			apply(r, namespace, beforeMove.both(1))
			apply(r, namespace, to.both(1))
		})
		r.expect(r.claimsMatch(namespace, beforeMove, "data-db-0", "files")())

		// The stored template asks for more than this volume has.
		r.stage.awaitReady(r.T, namespace, "db-0")
		swapIn(moved)
		r.awaitAnnotations(namespace, "data=2Gi", "data="+to.class)
		r.expect(r.claimsMatch(namespace, to, "data-db-0")())
	}
}

func remadeSetStaysMoved(r *row) {
	namespace := r.namespace()
	manifest := func(replicas int) string {
		return beforeMove.set(database{replicas: replicas, metadata: "annotations: {" + claimSizes + ": data=4Gi}"})
	}
	kubectlApply()(r, namespace, manifest(1))
	r.awaitUIDs(namespace, 1)
	to := r.shrink(namespace, "sts/db")
	r.awaitAnnotations(namespace, "data=2Gi", "data="+to.class)
	r.leavesAsItIs(namespace, func() { kubectlApply()(r, namespace, manifest(1)) })

	r.kubectl("delete", "statefulset/db", "-n", namespace)
	r.awaitNoPod(namespace, "db-0")
	kubectlApply()(r, namespace, manifest(2))
	r.awaitUIDs(namespace, 2)
	r.lasts(quiet, r.claimsMatch(namespace, to, "data-db-0", "data-db-1"))
	r.awaitAnnotations(namespace, "data=2Gi", "data="+to.class)
	r.neverGrew(namespace)
}

func oldManifestIsReattached(r *row) {
	r.reach(running)
	namespace := r.namespace(protect, reattachScope)
	to, ofSet, alone := r.deployAndShrink(namespace, kubectlApply())
	moved := []*disk{r.successorOf(ofSet), r.successorOf(alone)}
	r.kubectl("delete", "statefulset/db", "-n", namespace)
	for _, d := range moved {
		r.discard(d)
	}
	kubectlApply()(r, namespace, beforeMove.both(1))
	for _, d := range moved {
		r.awaitBackOn(d)
	}
	r.awaitAnnotations(namespace, "data=2Gi", "data="+to.class)
	r.leavesAsItIs(namespace, func() { kubectlApply("--force")(r, namespace, beforeMove.both(1)) })
	r.expect(r.claimsMatch(namespace, to, "data-db-0", "files")())
}

func newReplicaGetsItsSize(r *row) {
	namespace, apply := r.namespace(protect), kubectlApply()
	apply(r, namespace, sizedSet(database{replicas: 1}, "2Gi", ""))
	r.awaitSize(namespace, 1, "2Gi")
	// A tool that forces makes the set again with the typo.
	r.guarded(namespace, "data-db-0")
	r.kubectl("delete", "statefulset/db", "-n", namespace)
	apply(r, namespace, sizedSet(database{replicas: 1}, "2Ti", ""))
	apply(r, namespace, sizedSet(database{replicas: 2}, "2Gi", ""))
	r.awaitSize(namespace, 2, "2Gi")
	r.neverGrew(namespace)

	namespace = r.namespace(protect)
	apply(r, namespace, sizedSet(database{replicas: 0}, "1Gi", ""))
	apply(r, namespace, sizedSet(database{replicas: 1}, "3Gi", ""))
	r.awaitSize(namespace, 1, "3Gi")
	r.neverGrew(namespace)
}

func movedManifestInAnOutage(r *row) {
	namespace := r.namespace()
	to, _, _ := r.deployAndShrink(namespace, kubectlApply())
	r.awaitOutdated(namespace)
	r.reach(webhookDown)
	r.leavesAsItIs(namespace, func() {
		for _, manifest := range []string{
			beforeMove.claim(), storage{to.class, "4Gi"}.claim(), to.set(database{replicas: 1}),
		} {
			output, err := r.try(manifest, "kubectl", "apply", "--force", "-n", namespace, "-f-")
			r.expect(errors.Join(unless(err != nil, "the apply passed"), contains(output, "failed calling webhook")))
		}
		kubectlApply()(r, namespace, to.claim())
		r.kubectl("label", "statefulset/db", "pvc/files", "-n", namespace, "team=b")
		r.kubectl("patch", "pvc/files", "-n", namespace, "--field-manager=a-controller",
			`-p={"metadata":{"finalizers":["example.com/a"]}}`)
		r.kubectl("patch", "pvc/files", "-n", namespace, "--field-manager=a-controller",
			`-p={"metadata":{"$deleteFromPrimitiveList/finalizers":["example.com/a"]}}`)
	})
	r.kubectl("scale", "statefulset/db", "-n", namespace, "--replicas=2")
	r.await("the new PVC to be refused", func() error {
		return contains(fmt.Sprint(r.events(namespace, "db", "FailedCreate")), "holdfast-replicas")
	})

	r.reach(webhookBack)
	// This spares the test the StatefulSet controller's backoff.
	r.kubectl("label", "statefulset/db", "-n", namespace, "--overwrite", "team=a")
	r.await("the new replica", r.claimsMatch(namespace, to, "data-db-0", "data-db-1", "files"))
}

func (r *row) awaitOutdated(namespace string) {
	r.Helper()
	r.await("the namespace to list the template", func() error {
		stored, err := r.core().Namespaces().Get(r.Context(), namespace, metav1.GetOptions{})
		r.must(err)
		return contains(stored.Annotations["holdfast.sh/outdated-templates"], "data-db")
	})
}

// gitOutlastsAMove expects a GitOps tool to sync both the old values and the new ones after a move.
func gitOutlastsAMove(a *application) {
	a.deploy(beforeMove.both(1), "files", protect)
	to := a.shrink(a.namespace, "sts/db", "pvc/files")
	a.awaitAnnotations(a.namespace, "data=2Gi", "data="+to.class)
	settles := func() {
		a.Helper()
		a.awaitSynced()
		a.expect(a.tracker.syncAgain(a.T))
	}
	a.leavesAsItIs(a.namespace, func() {
		settles()
		a.awaitReported("Held back")
		a.commitWorkloads(to.both(1))
		settles()
		for _, object := range []string{"sts/db", "pvc/files"} {
			status := a.holdfast("status", object, "-n", a.namespace)
			a.expect(unless(!strings.Contains(status, "Held back"), "the new values are held back: %s", status))
		}
		a.revert()
		settles()
	})
	a.reach(webhookDown)
	a.inGit.setting = "second"
	a.commitWorkloads(beforeMove.both(1))
	a.awaitFailure("failed calling webhook")
	a.reach(webhookBack)
	a.commitWorkloads(to.both(1))
	settles()
	a.expect(a.claimsMatch(a.namespace, to, "data-db-0", "files")())
	a.triedNoDeletion()
}
