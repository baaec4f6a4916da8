//go:build e2e

package e2e

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

var chartSecretRows = []scenario{
	{"BACK-13 Helm 3 finds the old password after the namespace was deleted",
		namespaceComesBack("helm3", reusingChart)},
	{"BACK-13 so does Helm 4", namespaceComesBack("helm", reusingChart)},
	{"a chart that makes a new password is warned of, and undone", namespaceComesBack("helm", forgetfulChart)},
	{"under reattach only the install is needed", installIsEnough(reusingChart)},
	{"so it is for a chart that makes a new password", installIsEnough(forgetfulChart)},
	{"a tenant restores before the install, with one command", tenantRestoresFirst},
	{"a tenant swaps after the install, with one command", swapAfterTheInstall(tenantWithEdit)},
	{"so does an administrator", swapAfterTheInstall(administrator)},
	{"so does one who may not read the vault", swapAfterTheInstall(administratorOfVolumes)},
	{"a reinstall over PVCs that stayed is loud, and a tenant undoes it", reinstallOverLivingData},
	{"a Secret applied by kubectl is the Secret that was", secretIsAsItWas(kubectlApply())},
	{"so is one applied server-side", secretIsAsItWas(kubectlApply("--server-side"))},
	{"so is one from Helm 4", secretIsAsItWas(helmUpgrade("helm"))},
}

const randomPassword = `(printf "` + passwordPrefix + `%s" (randAlphaNum 12) | b64enc)`

// A reusingChart looks its Secret up, as Bitnami's charts do. A forgetfulChart makes a new password each time.
var (
	reusingChart = chartWithAPassword(`(lookup "v1" "Secret" .Release.Namespace "db" | dig "data" "password" ` +
		randomPassword + `)`)
	forgetfulChart = chartWithAPassword(randomPassword)
)

func chartWithAPassword(password string) string {
	return "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" +
		"data:\n  password: {{ " + password + " }}\n---" + withPassword(2).String()
}

// administratorOfVolumes acts as a user who has holdfast-trash-admin, and may write Secrets in the one namespace.
func administratorOfVolumes(r *row, namespace string) string {
	r.clusterUserWith(namespace, "holdfast-trash-admin")
	return tenantWithEdit(r, namespace)
}

// install installs a chart, and returns its disks and the password that they go with.
func (r *row) install(helm, chart, namespace string) (disks []*disk, password string) {
	r.Helper()
	helmUpgrade(helm)(r, namespace, chart)
	return r.awaitDatabase(namespace, 2), r.password(namespace)
}

func (r *row) runsOn(disks []*disk, password string) {
	r.Helper()
	for ordinal, d := range disks {
		r.awaitBackOn(d)
		r.stage.awaitReady(r.T, d.namespace, fmt.Sprint("db-", ordinal))
	}
	r.hasPassword(disks[0].namespace, password)
}

func namespaceComesBack(helm, chart string) func(*row) {
	return func(r *row) {
		r.reach(running)
		namespace := r.namespace(protect)
		disks, password := r.install(helm, chart, namespace)
		r.awaitDryRun("", []string{"delete", "namespace", namespace}, "Secrets that come back: db")
		r.kubectl("delete", "namespace", namespace, "--wait=false")
		r.remake(namespace, protect)
		r.inTrash(disks[0])
		r.inTrash(disks[1])

		r.says(r.holdfast("restore", "-n", namespace, "--all", "--dry-run"),
			"Secret "+namespace+"/db would be restored")
		r.hasPassword(namespace, "")
		r.says(r.holdfast("restore", "-n", namespace, "--all"), "Secret "+namespace+"/db is restored",
			"Helm overwrites the Secret", "To stop that")
		r.awaitKept(disks...)
		helmUpgrade(helm)(r, namespace, chart)
		if chart == forgetfulChart {
			advice := r.awaitEventIn(namespace, "SecretChanged").Message
			r.says(advice, "from Helm", "To stop that")
			r.says(r.holdfast("status", "sts/db", "-n", namespace), "got a new value from Helm")
			r.holdfast(append(commandIn(advice), "--yes")...)
		}
		r.runsOn(disks, password)
	}
}

func installIsEnough(chart string) func(*row) {
	return func(r *row) {
		r.reach(running)
		namespace := r.stage.namespace(r.T, stableNames)
		disks, password := r.install("helm", chart, namespace)
		r.kubectl("delete", "namespace", namespace, "--wait=false")
		r.remake(namespace)
		r.awaitWindow(disks[0])
		r.awaitWindow(disks[1])
		listed, err := r.core().PersistentVolumeClaims(namespace).List(r.Context(), metav1.ListOptions{})
		r.must(err)

		helmUpgrade("helm")(r, namespace, chart)
		r.runsOn(disks, password)
		// No pod can start before its PVC is bound, and resource versions count all writes in order.
		changes, err := r.core().PersistentVolumeClaims(namespace).
			Watch(r.Context(), metav1.ListOptions{ResourceVersion: listed.ResourceVersion})
		r.must(err)
		defer changes.Stop()
		for change := range changes.ResultChan() {
			if claim := change.Object.(*corev1.PersistentVolumeClaim); claim.Status.Phase == corev1.ClaimBound {
				order, err := resourceversion.CompareResourceVersion(r.secret(namespace, "db").ResourceVersion,
					claim.ResourceVersion)
				r.expect(cmp.Or(err, unless(order < 0, "%s was bound before the password was back", claim.Name)))
				break
			}
		}
		r.says(r.awaitEventIn(namespace, "SecretsRestored").Message, "is given the kept value",
			"Helm overwrites the Secret")
		r.awaitKept(disks...)
		r.expect(unless(!strings.Contains(r.holdfast("status", "sts/db", "-n", namespace), "new value"),
			"the restore counts as a change"))
	}
}

// uninstall removes the release, deletes its PVCs, and waits until the user sees them in the trash.
func (r *row) uninstall(disks []*disk, user string) {
	r.Helper()
	r.run("", "helm", "uninstall", "app", "-n", disks[0].namespace, user)
	r.kubectl("delete", "pvc", "--all", "-n", disks[0].namespace, user)
	for _, d := range disks {
		r.awaitWindow(d)
		r.listed(d, user)
	}
}

func tenantRestoresFirst(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	tenant := tenantWithEdit(r, namespace)
	disks, password := r.install("helm", reusingChart, namespace)
	r.uninstall(disks, tenant)
	r.says(r.holdfast("trash", "-n", namespace, tenant), "SECRETS", namespace+" db")
	r.says(r.holdfast("restore", "-n", namespace, "--all", tenant), "Secret "+namespace+"/db is restored")
	r.run("", "helm", "install", "app", r.chart(reusingChart), "-n", namespace, tenant)
	r.runsOn(disks, password)
	r.expect(unless(r.mustClaim(disks[0]).Annotations["holdfast.sh/restore-secrets"] == "",
		"the request stays on the PVC"))
}

func swapAfterTheInstall(who actor) func(*row) {
	return func(r *row) {
		r.reach(running)
		namespace := r.namespace(protect)
		user := who(r, namespace)
		disks, password := r.install("helm", reusingChart, namespace)
		r.uninstall(disks, user)
		_, newPassword := r.install("helm", reusingChart, namespace)

		r.fails([]string{"restore", "-n", namespace, "--all", "--swap", user}, "--yes")
		r.hasPassword(namespace, newPassword)
		r.says(r.holdfast("restore", "-n", namespace, "--all", "--swap", "--yes", user),
			"Secret "+namespace+"/db is given the kept value")
		r.runsOn(disks, password)
		version := r.secret(namespace, "db").ResourceVersion
		r.holdfast("restore", "-n", namespace, "--all", "--swap", "--yes", user)
		r.expect(unless(r.secret(namespace, "db").ResourceVersion == version, "a second run wrote the Secret"))
		r.awaitCopies(namespace, password, newPassword)
		helmUpgrade("helm")(r, namespace, reusingChart)
		r.hasPassword(namespace, password)
	}
}

func reinstallOverLivingData(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	tenant := tenantWithEdit(r, namespace)
	disks, password := r.install("helm", reusingChart, namespace)
	status := func(wanted string) {
		r.await("status to say "+wanted, func() error {
			return contains(r.holdfast("status", "pvc/data-db-1", "-n", namespace, tenant), wanted)
		})
	}
	r.run("", "helm", "uninstall", "app", "-n", namespace)
	r.says(r.awaitEventIn(namespace, "SecretDeleted").Message, "holdfast restore --secret "+namespace+"/db")
	status("Secret db was deleted")

	helmUpgrade("helm")(r, namespace, reusingChart)
	r.awaitEventIn(namespace, "SecretChanged")
	status("got a new value from Helm")
	r.says(r.report("audit", "-n", namespace), "got a new value from Helm")
	r.awaitMetric("controller", "holdfast_secrets_changed")
	restore := []string{"restore", "--secret", namespace + "/db", tenant}
	r.await("a restore to ask for --swap", func() error { return contains(r.report(restore...), "--swap puts") })
	r.says(r.holdfast(append(restore, "--swap", "--yes")...), "is given the kept value")
	r.says(r.holdfast(append(restore, "--swap", "--yes")...), "already")
	r.runsOn(disks, password)
	r.await("status to be calm", func() error {
		said := r.holdfast("status", "sts/db", "-n", namespace)
		return cmp.Or(contains(said, "Secrets that come back: db"),
			unless(!strings.Contains(said, "new value"), "it says %s", said))
	})
}

func secretIsAsItWas(deploy deployer) func(*row) {
	return func(r *row) {
		r.reach(running)
		namespace := r.namespace(protect)
		owned := r.newOwner(namespace, sharedGroup)
		secret := secretOf("db", "1", "labels: {tier: gold}, annotations: {note: kept}",
			"type: kubernetes.io/basic-auth, immutable: true")
		plain := passwordPrefix + "1"
		encoded := base64.StdEncoding.EncodeToString([]byte(plain))
		manifest := strings.Replace(secret, "stringData: {password: "+plain+"}", "data: {password: "+encoded+"}", 1)
		deploy(r, namespace, manifest)
		d := r.newDiskOf(namespace, dependingOn("db"))
		r.awaitKept(d)
		was := r.secret(namespace, "db")
		r.kubectl("patch", "-n", namespace, "secret/db", "--type=merge", "--patch=metadata: {"+owned+"}")
		r.discard(d)
		r.kubectl("delete", "-n", namespace, "secret/db")

		// The second time, an immutable Secret of another type has taken its place.
		for _, command := range [][]string{
			{"restore", d.path()},
			{"restore", "--secret", namespace + "/db", "--swap", "--yes"},
		} {
			r.holdfast(command...)
			now := r.secret(namespace, "db")
			r.expect(unless(equality.Semantic.DeepEqual(lastingPartOf(now), lastingPartOf(was)),
				"it was %+v, and is %+v", lastingPartOf(was), lastingPartOf(now)))
			deploy(r, namespace, manifest)
			r.expect(unless(r.secret(namespace, "db").ResourceVersion == now.ResourceVersion,
				"applying its manifest changed it"))

			r.awaitKept(d)
			r.kubectl("delete", "-n", namespace, "secret/db")
			r.create(namespace, secretOf("db", "2", "", "immutable: true"))
			r.awaitKept(d)
		}
	}
}

func lastingPartOf(secret *corev1.Secret) *corev1.Secret {
	lasting := secret.DeepCopy()
	lasting.UID, lasting.ResourceVersion, lasting.CreationTimestamp = "", "", metav1.Time{}
	lasting.ManagedFields = slices.DeleteFunc(lasting.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kubectl-patch"
	})
	for i := range lasting.ManagedFields {
		lasting.ManagedFields[i].Time = nil
	}
	return lasting
}
