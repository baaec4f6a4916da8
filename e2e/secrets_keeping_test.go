//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/sandbox"
)

var keptSecretRows = []scenario{
	{"what is kept, and what never is", whatIsKept},
	{"a replica that returns after a rotation rolls nothing back", rotationIsNotRolledBack},
	{"replicas that went before and after a rotation get the later password", laterPasswordWins},
	{"reattach replaces neither a rotated Secret nor one that only the annotation names", reattachReplacesLittle},
	{"swapping back brings the newer password back", swapBackReturnsThePassword},
	{"no number of rewrites pushes out the first value", rewritesKeepTheOldest},
	{"copies go with their PV, and a driver's after the disk", copiesExpire},
	{"a purge destroys the copies that no other PV needs", purgeDestroysCopies},
	{"a rename to another namespace leaves them behind", renameLeavesSecrets},
	{"names in use push out former ones, whose deletion is no news", renamedSecretsGiveWay},
	{"an owner's later PVC depends on its restored Secrets", laterClaimInherits},
	{"a key that is only added is no news, and a swap leaves it", addedKeysStay},
	{"replicas that are swapped one by one get the password with the last", swappedOneByOne},
	{"the warning names one command that swaps all replicas", swappedAsAdvised},
	{"after two empty starts, a tenant swaps each replica with its first volume", swappedAfterTwoEmptyStarts},
	{"an administrator's cancel leaves a swapped replica its password", halfASwapIsCalledOff(administrator)},
	{"a tenant's cancel leaves a swapped replica its password", halfASwapIsCalledOff(tenantWithEdit)},
	{"a full quota stops a swap before an immutable Secret is deleted", quotaKeepsTheSecret},
	{"past a limit, status says what is not kept", limitsAreReported},
	{"protect returns with the copies made, even without the controller", protectMakesTheCopies},
}

func whatIsKept(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	owned := r.newOwner(namespace, sharedGroup)
	secrets := secretOf("unrelated", "unrelated", "", "") + secretOf("owned", "owned", owned, "") +
		secretOf("issued", "issued", `labels: {controller.cert-manager.io/fao: "true"}`, "") +
		secretOf("release", "release", "", "type: helm.sh/release.v1") +
		secretOf("token", "token", "annotations: {kubernetes.io/service-account.name: default}",
			"type: kubernetes.io/service-account-token")
	kept := []string{"variable", "mounted", "projected", "driver", "annotated"}
	for _, name := range kept {
		secrets += secretOf(name, name, "", "")
	}
	r.create(namespace, secrets)
	source := strings.Replace(csiSource(namespace, ""), "volumeAttributes",
		"nodeStageSecretRef: {name: driver, namespace: "+namespace+"}, "+
			"nodePublishSecretRef: {name: holdfast-ca, namespace: "+home+"}, volumeAttributes", 1)
	annotated := `annotations: {holdfast.sh/secrets: "annotated, token, release, issued, ` + home + `/holdfast-ca"}`
	r.create(namespace, staticVolume{name: namespace, source: source}.String()+
		claim{class: namespace, metadata: owned + ", " + annotated}.String())
	d := r.guarded(namespace, "data")
	r.create(namespace, barePod(`imagePullSecrets: [{name: unrelated}],
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}},
    {name: a, secret: {secretName: mounted}}, {name: b, projected: {sources: [{secret: {name: projected}}]}}],
  containers: [{`+idle+`, env: [{name: A, valueFrom: {secretKeyRef: {name: variable, key: password}}}],
    envFrom: [{secretRef: {name: optional, optional: true}}]}]`))
	r.awaitCopies(namespace, append(kept, "owned")...)

	r.create(namespace, secretOf("optional", "optional", "", "")+secretOf("later", "later", owned, ""))
	r.awaitCopies(namespace, append(kept, "owned", "optional", "later")...)
	r.unmount(d)
	r.awaitNoPod(namespace, "app")
	r.awaitDryRun("", d.deletion(),
		"Secrets that come back: annotated, driver, later, mounted, optional, owned, projected, variable",
		"left to cert-manager: issued")
}

func rotationIsNotRolledBack(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	disks := r.newDatabaseWithAPassword(namespace, "1", 2)
	r.kubectl("scale", "-n", namespace, "statefulset/db", "--replicas=1")
	r.discard(disks[1])
	r.rotate(namespace, "2")
	r.awaitKept(disks[0])

	r.says(r.holdfast("restore", disks[1].path(), "--swap", "--yes"), "is left as it is",
		"PVC data-db-0 depends on it", "--swap --copy")
	r.hasPassword(namespace, "2")
	r.awaitKept(disks...)
	r.awaitCopies(namespace, "1", "2")
	r.expect(unless(len(r.events(namespace, "data-db-0", "SecretChanged")) == 0, "a rotation by hand counts as a loss"))
}

func laterPasswordWins(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	tenant, disks := tenantWithEdit(r, namespace), r.newDatabaseWithAPassword(namespace, "1", 2)
	r.kubectl("scale", "-n", namespace, "statefulset/db", "--replicas=1")
	r.discard(disks[1])
	r.rotate(namespace, "2")
	r.awaitKept(disks[0])
	r.removeDatabase(disks[0])
	r.listed(disks[0], tenant)
	r.holdfast("restore", "-n", namespace, "--all", tenant)
	r.hasPassword(namespace, "2")
}

func reattachReplacesLittle(r *row) {
	r.reach(running)
	rotated, annotated := r.namespace(protect, reattachScope), r.namespace(protect, reattachScope)
	disks := r.newDatabaseWithAPassword(rotated, "1", 1)
	r.kubectl("delete", "-n", rotated, "statefulset/db")
	r.discard(disks[0])
	r.rotate(rotated, "2")
	r.create(rotated, withPassword(1).String())
	r.runsOn(disks, "2")
	r.says(r.awaitWarning(rotated, "data-db-0", "SecretsNotRestored"), "it was changed, and not made again",
		"holdfast restore --secret")

	r.create(annotated, secretOf("db", "1", "", ""))
	d := r.newDiskOf(annotated, dependingOn("db"))
	r.awaitKept(d)
	r.removeDatabase(d)
	r.create(annotated, secretOf("db", "2", "", "")+claim{}.String())
	r.awaitBackOn(d)
	r.says(r.awaitWarning(annotated, "data", "SecretsNotRestored"), "only the annotation")
	r.hasPassword(annotated, "2")
}

func swapBackReturnsThePassword(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	old := r.newTrashedDatabase(namespace, "1", 1)
	fresh := r.newDatabaseWithAPassword(namespace, "2", 1)

	r.holdfast("restore", old[0].path(), "--name", "look")
	r.hasPassword(namespace, "2")
	r.discard(&disk{namespace: namespace, claim: "look", volume: old[0].volume})
	r.holdfast("rename", namespace+"/look", "data-db-0", "--swap", "--yes")
	r.runsOn(old, "2")
	r.holdfast("restore", "--secret", namespace+"/db", "--swap", "--yes")
	r.awaitKept(old...)
	r.awaitWindow(fresh[0])
	for _, turn := range []struct {
		disks    []*disk
		password string
		other    *disk
	}{{fresh, "2", old[0]}, {old, "1", fresh[0]}} {
		r.holdfast("restore", old[0].path(), "--swap", "--yes", "--volume", turn.disks[0].volume)
		r.runsOn(turn.disks, turn.password)
		r.awaitKept(turn.disks...)
		r.awaitWindow(turn.other)
	}
}

func rewritesKeepTheOldest(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	disks := r.newDatabaseWithAPassword(namespace, "0", 1)
	for rewrite := range 12 {
		patch := fmt.Sprintf(`{"stringData":{"password":"%s%d"}}`, passwordPrefix, rewrite+1)
		_, err := r.core().Secrets(namespace).Patch(r.Context(), "db", types.MergePatchType, []byte(patch),
			metav1.PatchOptions{FieldManager: "argocd-controller"})
		r.must(err)
		r.awaitKept(disks...)
	}
	r.awaitCopies(namespace, "0", "1", "2", "3", "4", "5", "6", "7", "11", "12")
	r.fails([]string{"restore", "--secret", namespace + "/db", "--swap", "--yes"}, "9 earlier values", "--copy")
	r.fails([]string{"restore", "--secret", namespace + "/db", "--swap", "--yes", "--copy=none"},
		"there is no copy none")

	var status struct{ SecretProblems []struct{ Fix string } }
	r.must(json.Unmarshal([]byte(r.holdfast("status", "pvc/data-db-0", "-n", namespace, "-o=json")), &status))
	r.holdfast(append(commandIn(status.SecretProblems[0].Fix), "--yes")...)
	r.hasPassword(namespace, "0")
}

func copiesExpire(r *row) {
	r.reach(running)
	namespace := r.namespace(protect, shortWindow)
	source := strings.Replace(csiSource(namespace, ""), "volumeAttributes",
		"nodeStageSecretRef: {name: key, namespace: "+namespace+"}, volumeAttributes", 1)
	annotated := dependingOn("db")
	annotated.class = namespace
	r.create(namespace, secretOf("db", "1", "", "")+secretOf("key", "key", "", "")+
		staticVolume{name: namespace, source: source}.String()+annotated.String())
	d := r.guarded(namespace, "data")
	r.awaitKept(d)
	r.rotate(namespace, "2")
	r.awaitCopies(namespace, "1", "2", "key")
	r.awaitCopies(namespace, "2", "key")

	// This stands for a driver that is slow to delete the disk.
	r.patchVolume(d, "driver", `{"metadata":{"annotations":{"pv.kubernetes.io/provisioned-by":"slow.example.com"}}}`)
	r.discard(d)
	r.awaitCopies(namespace, "key")
	r.lasts(window+quiet, func() error {
		return unless(len(r.copiesFrom(namespace)) == 1, "the driver's key went before the disk")
	})
	r.giveUp(d)
	r.patchVolume(d, "driver",
		`{"metadata":{"annotations":{"pv.kubernetes.io/provisioned-by":"`+sandbox.Provisioner+`"}}}`)
	r.awaitDestroyed(d)
	r.awaitCopies(namespace)
}

func purgeDestroysCopies(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	disks := r.newTrashedDatabase(namespace, "1", 3)
	withoutTheVault := administratorOfVolumes(r, namespace)
	for _, d := range disks {
		r.giveUp(d)
	}
	r.says(r.holdfast("trash", "purge", disks[0].path(), "--yes"), "unless another PV needs them: db")
	r.awaitDestroyed(disks[0])
	r.lasts(quiet, func() error { return unless(len(r.copiesFrom(namespace)) == 1, "the other PVs' copy is gone") })
	r.holdfast("trash", "purge", "-n", namespace, "--all", "--yes", withoutTheVault)
	r.awaitCopies(namespace)

	leaked := r.newTrashedDatabase(namespace, "2", 1)
	purge := []string{"trash", "purge", "--secret", namespace + "/db", "--yes"}
	r.fails(append(purge, withoutTheVault), vault)
	r.holdfast(append(purge, "--dry-run")...)
	r.awaitCopies(namespace, "2")
	r.says(r.holdfast(purge...), "1 kept value")
	r.awaitCopies(namespace)
	r.await("the trash to say so", func() error {
		return contains(r.holdfast("trash", "-n", namespace), "db (not kept: purged)")
	})
	r.says(r.holdfast("restore", leaked[0].path()), "does not come back, as its copy was destroyed")
}

func renameLeavesSecrets(r *row) {
	r.reach(running)
	from, to := r.namespace(protect), r.namespace(protect)
	disks := r.newTrashedDatabase(from, "1", 1)
	r.says(r.holdfast("rename", disks[0].path(), to+"/data", "--yes"), "left behind in namespace "+from, ": db")
	r.hasPassword(to, "")
	r.expect(unless(r.volume(disks[0]).Annotations[keptSecrets] == "", "the list has gone along"))
	r.fails([]string{"restore", "--secret", to + "/db"}, "there is no copy")
	r.holdfast("restore", "--secret", from+"/db")
	r.hasPassword(from, "1")
}

func limitsAreReported(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	add := func(name string, bytes int) {
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Data:       map[string][]byte{"password": []byte(passwordPrefix + name), "rest": make([]byte, bytes)},
		}
		_, err := r.core().Secrets(namespace).Create(r.Context(), secret, metav1.CreateOptions{})
		r.must(err)
	}
	// Each of these takes 480 KiB as JSON, so 34 fit.
	names := make([]string, 36)
	for i := range names {
		names[i] = fmt.Sprintf("s%02d", i)
		add(names[i], 360<<10)
	}
	add("huge", 600<<10)
	first := r.newDiskOf(namespace, dependingOn(strings.Join(names, ",")))
	r.awaitCopies(namespace, names[:32]...)
	second := dependingOn(strings.Join(names[32:], ",") + ",huge")
	second.name = "second"
	r.newDiskOf(namespace, second)
	r.await("status to say what is not kept", func() error {
		return contains(r.holdfast("status", "pvc/second", "-n", namespace), "come back: s32, s33",
			"larger than 512 KiB): huge", "16 MiB): s34, s35")
	})
	r.says(r.holdfast("status", "pvc/"+first.claim, "-n", namespace), "a PVC can have only 32: 4 more")
	r.awaitCopies(namespace, names[:34]...)
	r.awaitWarning(namespace, "second", "SecretNotKept")
	r.says(r.awaitWarning(namespace, first.claim, "SecretNotKept"), "4 more")
	r.awaitMetric("controller", "holdfast_secrets_not_kept")
}

func protectMakesTheCopies(r *row) {
	r.reach(running)
	unprotected := func() (namespace string) {
		namespace = r.namespace()
		r.create(namespace, secretOf("db", "1", "", "")+"---"+withPassword(1).String())
		r.stage.awaitReady(r.T, namespace, "db-0")
		return namespace
	}
	protects := func(namespace string, args ...string) {
		r.says(r.holdfast(append([]string{"protect"}, args...)...), "Secrets that come back: db")
		r.expect(unless(len(r.copiesFrom(namespace)) == 1, "protect has returned before the copy was made"))
	}
	ofATenant, inAnOutage := unprotected(), unprotected()
	r.expect(unless(len(r.copiesFrom(ofATenant)) == 0, "a Secret of unprotected data was copied"))
	tenant := tenantWithEdit(r, ofATenant)
	protects(ofATenant, "sts/db", "-n", ofATenant, tenant)
	r.await("the listing to have the copy", func() error {
		return contains(r.report("restore", "--secret", ofATenant+"/db", "--dry-run", tenant), "would be asked")
	})

	r.reach(controllerDown)
	protects(inAnOutage, inAnOutage)
	d := r.guarded(inAnOutage, "data-db-0")
	rotated := r.guarded(ofATenant, "data-db-0")
	r.rotate(ofATenant, "2")
	r.holdfast("protect", "sts/db", "-n", ofATenant)
	r.awaitKept(rotated)

	r.fails([]string{"restore", "--secret", ofATenant + "/db", "--timeout=1s", tenant}, "withdrawn")
	r.expect(unless(r.mustClaim(rotated).Annotations["holdfast.sh/restore-secrets"] == "",
		"the request stays on the PVC"))

	r.kubectl("delete", "-n", inAnOutage, "statefulset/db", "secret/db", "pvc/"+d.claim)
	r.awaitReleased(d)
	r.create(inAnOutage, secretOf("db", "2", "", ""))

	// The controller must not take the successor's password for the data's.
	r.reach(controllerBack)
	r.awaitWindow(d)
	r.awaitCopies(inAnOutage, "1", "2")
	r.holdfast("restore", d.path(), "--swap", "--yes")
	r.hasPassword(inAnOutage, "1")
}
