//go:build e2e

package e2e

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

var secretRightsRows = []scenario{
	{"whoever may not write Secrets cannot have one copied or restored", askingTakesTheRight},
	{"a later tenant of the name gets none", laterTenantGetsNoSecret},
	{"the webhook reads no Secret, and the controller writes no token", accountsHaveLittlePower},
	{"copies outlast Holdfast and its namespace, no value leaks, and the right can be refused", vaultOutlastsHoldfast},
}

// userOfClaims returns the flag of a user who may do anything to a namespace's PVCs and StatefulSets, and nothing to
// its Secrets.
func (r *row) userOfClaims(namespace string) string {
	r.kubectl("create", "role", "claims", "-n", namespace, "--verb=*",
		"--resource=pvc,pvc/status,statefulsets,configmaps,events")
	r.kubectl("create", "rolebinding", "claims", "-n", namespace, "--role=claims", "--user=claims")
	as := r.stage.impersonating(r.T, "claims")
	r.awaitKubectl("get", "pvc", "-n", namespace, as)
	return as
}

func askingTakesTheRight(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	user, disks := r.userOfClaims(namespace), r.newDatabaseWithAPassword(namespace, "1", 1)
	const refusal = "takes the right to get, create and update Secrets"
	for _, key := range []string{"holdfast.sh/secrets", "holdfast.sh/restore-secrets"} {
		annotations := "annotations: {" + key + ": db}"
		for _, object := range []string{"pvc/data-db-0", "statefulset/db"} {
			r.refused(refusal, "annotate", "-n", namespace, object, key+"=db", user)
		}
		r.refused(refusal, "patch", "-n", namespace, "pvc/data-db-0", "--subresource=status", "--type=merge",
			"--patch=metadata: {"+annotations+"}", user)
		r.notCreated(namespace, claim{metadata: annotations}.String(), user, refusal)
		inATemplate := strings.NewReplacer("{name: db, }", "{name: other}",
			"{name: data}", "{name: data, "+annotations+"}").Replace(database{}.String())
		r.notCreated(namespace, inATemplate, user, refusal)
	}

	r.removeDatabase(disks...)
	r.listed(disks[0], user)
	r.fails([]string{"restore", "--secret", namespace + "/db", user}, refusal)
	r.fails([]string{"restore", disks[0].path(), user}, refusal, "--without-secrets")
	r.holdfast("restore", disks[0].path(), "--without-secrets", user)
	r.discard(disks[0])
	r.run("---\n"+claimToRestore("data-db-0", ""), "kubectl", "create", "-n", namespace, "-f-", user)
	r.awaitBackOn(disks[0])
	r.says(r.awaitWarning(namespace, "data-db-0", "SecretsNotRestored"), "did not ask for: db")
	r.hasPassword(namespace, "")

	// A template that someone with the right has written serves Kubernetes' own controller.
	r.create(namespace, strings.NewReplacer("{name: db, }", "{name: other}", "{name: data}",
		"{name: data, annotations: {holdfast.sh/secrets: db}}").Replace(database{replicas: 1}.String()))
	r.awaitBound(namespace, "data-other-0")
	r.kubectl("annotate", "-n", namespace, "pvc/data-db-0", "holdfast.sh/restore-secrets=db",
		tenantWithEdit(r, namespace))
	r.awaitEvent(namespace, "data-db-0", "SecretsRestored")
	r.hasPassword(namespace, "1")
}

func laterTenantGetsNoSecret(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	disks := r.newDatabaseWithAPassword(namespace, "1", 1)
	copies := slices.Collect(maps.Keys(r.copiesFrom(namespace)))
	_, id, _ := strings.Cut(copies[0], "-")
	r.kubectl("delete", "namespace", namespace, "--wait=false")
	r.remake(namespace, protect)
	tenant := tenantWithEdit(r, namespace)
	own := r.newDiskOf(namespace, dependingOn("db"))

	r.fails([]string{"restore", "--secret", namespace + "/db", tenant}, "there is no copy")
	r.kubectl("annotate", "-n", namespace, "pvc/"+own.claim, "holdfast.sh/restore-secrets=true,db,db:"+id, tenant)
	r.says(r.awaitWarning(namespace, own.claim, "SecretsNotRestored"), "no such copy")
	r.hasPassword(namespace, "")

	r.holdfast("restore", disks[0].path(), "--without-secrets")
	r.await("status to say whose it is", func() error {
		return contains(r.holdfast("status", "pvc/data-db-0", "-n", namespace, tenant),
			"only an administrator can restore it")
	})
	r.kubectl("annotate", "-n", namespace, "pvc/data-db-0", "holdfast.sh/restore-secrets=true", tenant)
	r.says(r.awaitWarning(namespace, "data-db-0", "SecretsNotRestored"), "earlier namespace")
	r.hasPassword(namespace, "")
	r.fails([]string{"restore", "--secret", namespace + "/db"}, "may have been another tenant's", "--copy "+id)
	r.holdfast("restore", "--secret", namespace+"/db", "--copy", id)
	r.hasPassword(namespace, "1")
}

func accountsHaveLittlePower(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	r.newDatabaseWithAPassword(namespace, "1", 1)
	account := func(name string) string { return "--as=system:serviceaccount:" + home + ":holdfast-" + name }
	for _, in := range []string{namespace, vault} {
		r.refused("forbidden", "get", "secrets", "-n", in, account("webhook"))
	}
	token := secretOf("token", "1", "annotations: {kubernetes.io/service-account.name: default}",
		"type: kubernetes.io/service-account-token")
	r.notCreated(namespace, token, account("controller"), "may not write a token")
	r.refused("forbidden", "create", "namespace", namespace+"-other", account("controller"))

	r.kubectl("create", "clusterrole", namespace, "--verb=create", "--resource=namespaces")
	squatter := r.clusterUserWith(namespace, namespace)
	r.awaitRefusal("reserved for the copies", "create", "namespace", vault, squatter)
	r.refused("[deletion-locked]", "delete", "namespace", vault, "--dry-run=server")
}

func vaultOutlastsHoldfast(r *row) {
	r.reach(running)
	namespace, unkept, orphaned := r.namespace(protect), r.namespace(protect), r.namespace(protect)
	r.newDatabaseWithAPassword(orphaned, "1", 1)
	disks := r.newTrashedDatabase(namespace, "1", 1)

	r.reach(webhookDown)
	r.leaksNoValue()
	r.reach(uninstalled)
	r.kubectl("delete", "namespace", home, "--wait=false")
	r.awaitNamespaceGone(home)
	r.reach(reinstalled)
	tenant := tenantWithEdit(r, namespace)
	r.listed(disks[0], tenant)
	r.holdfast("restore", disks[0].path(), tenant)
	r.hasPassword(namespace, "1")

	r.setValues("controller.keepSecrets=false")
	r.kubectl("rollout", "status", "-n", home, "deployment/holdfast-controller")
	r.refused("forbidden", "get", "secrets", "-n", namespace, "--as=system:serviceaccount:"+home+":holdfast-controller")
	r.create(unkept, secretOf("db", "1", "", ""))
	d := r.newDiskOf(unkept, dependingOn("db"))
	const refused = "Secrets that do not come back (the controller has no right to keep Secrets): db"
	r.awaitDryRun("", d.deletion(), refused)
	r.says(r.holdfast("protect", unkept), refused)
	r.awaitCopies(unkept)
	r.discard(d)
	r.restoreFromTrash(d)

	r.kubectl("delete", "-n", orphaned, "secret/db")
	r.reach(cleanedUp)
	r.holdfast("restore", "--secret", orphaned+"/db")
	r.hasPassword(orphaned, "1")
	r.expect(unless(len(r.copiesFrom(namespace)) == 0, "cleanup has left the copy of a PV that it released"))
}

// leaksNoValue expects no Secret's value wherever Holdfast writes. It is called once the other rows have had their
// turn.
func (r *row) leaksNoValue() {
	r.Helper()
	for pod, log := range r.stage.sandbox.PodLogs() {
		r.expect(hasNoValue("the log of "+pod, log))
	}
	page, err := metricsOf(awaitReplica(r.T, r.stage.cluster, "controller", r.stage.tag))
	r.expect(cmp.Or(err, contains(page, "holdfast_secret_copies"), hasNoValue("a metric", page)))
	objects := r.kubectl("get", "-A", "-o=json",
		"events,configmaps,persistentvolumes,persistentvolumeclaims,namespaces,statefulsets")
	r.expect(cmp.Or(contains(objects, keptSecrets, "SecretChanged"),
		hasNoValue("an event, a ConfigMap or an annotation", objects)))
	descriptions := r.kubectl("get", "-n", vault, "secrets", "-o=jsonpath={.items[*].metadata}")
	r.expect(cmp.Or(contains(descriptions, "holdfast.sh/copy"), hasNoValue("a copy's metadata", descriptions)))
}
