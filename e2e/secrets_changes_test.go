//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"strings"
)

func renamedSecretsGiveWay(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	d := r.newDiskOf(namespace, claim{})
	podUsing := func(names ...string) string {
		var sources []string
		for _, name := range names {
			sources = append(sources, "{secretRef: {name: "+name+"}}")
		}
		return barePod("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}], containers: [{" + idle +
			", envFrom: [" + strings.Join(sources, ", ") + "]}]")
	}
	var former []string
	secrets := secretOf("db", "present", "", "")
	for i := range 32 {
		former = append(former, fmt.Sprintf("db-%02d", i))
		secrets += secretOf(former[i], former[i], "", "")
	}
	r.create(namespace, secrets+"---\n"+podUsing(former...))
	r.awaitCopies(namespace, former...)
	r.unmount(d)
	r.awaitNoPod(namespace, "app")
	r.create(namespace, podUsing("db"))
	r.awaitKept(d)

	r.kubectl("delete", "-n", namespace, "secret/db-31")
	r.await("the deletion to be recorded", func() error {
		return contains(r.volume(d).Annotations[keptSecrets], `"deleted"`)
	})
	said := r.holdfast("status", "pvc/data", "-n", namespace)
	r.expect(unless(len(r.events(namespace, "data", "SecretDeleted")) == 0 && !strings.Contains(said, "was deleted"),
		"it is reported: %s", said))
}

func laterClaimInherits(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	owned := r.newOwner(namespace, sharedGroup)
	r.create(namespace, secretOf("db", "1", owned, ""))
	first := r.newDiskOf(namespace, claim{metadata: owned})
	r.awaitKept(first)
	r.kubectl("delete", "-n", namespace, "secret/db")
	r.holdfast("restore", "--secret", namespace+"/db")
	r.awaitKept(r.newDiskOf(namespace, claim{name: "later", metadata: owned}))
}

func addedKeysStay(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	apply := func(password, more string) {
		kubectlApply()(r, namespace,
			strings.Replace(secretOf("db", password, "", ""), "stringData: {", "stringData: {"+more, 1))
	}
	apply("1", "")
	d := r.newDiskOf(namespace, dependingOn("db"))
	r.awaitKept(d)
	list := r.volume(d).Annotations[keptSecrets]
	apply("1", "user: app, ")
	r.await("the new value to be listed", func() error {
		return unless(r.volume(d).Annotations[keptSecrets] != list, "it is not")
	})
	r.expect(unless(!strings.Contains(r.holdfast("status", "pvc/data", "-n", namespace), "new value"),
		"an added key counts as a loss"))

	apply("2", "user: app, host: db, ")
	advice := r.awaitWarning(namespace, "data", "SecretChanged")
	r.says(advice, "from kubectl apply")
	tenant := tenantWithEdit(r, namespace)
	r.await("a tenant's audit to show it", func() error {
		return contains(r.holdfast("audit", "-n", namespace, tenant), "from kubectl apply")
	})
	r.holdfast(append(commandIn(advice), "--yes")...)
	r.hasPassword(namespace, "1")
	r.expect(unless(len(r.secret(namespace, "db").Data) == 3, "the swap has dropped a key"))
}

func swappedOneByOne(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	old := r.newTrashedDatabase(namespace, "1", 2)
	r.newDatabaseWithAPassword(namespace, "2", 2)
	r.says(r.holdfast("restore", old[0].path(), "--swap", "--yes"), "PVC data-db-1 depends on it")
	r.hasPassword(namespace, "2")
	r.holdfast("restore", old[1].path(), "--swap", "--yes")
	r.runsOn(old, "1")
}

func swappedAsAdvised(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	old, tenant := r.newTrashedDatabase(namespace, "1", 2), tenantWithEdit(r, namespace)
	r.awaitDryRun("---\n"+withPassword(2).String(), []string{"create", "-n", namespace, "-f-"},
		"holdfast restore "+old[0].path()+" "+old[1].path()+" --swap")
	r.newDatabaseWithAPassword(namespace, "2", 2)
	r.fails([]string{"restore", old[0].path(), "default/data", tenant}, "one namespace at a time")
	r.fails([]string{"restore", old[0].path(), namespace + "/typo", "--swap", "--yes", tenant}, "none of the PVCs")
	r.expect(unless(r.mustClaim(old[0]).Spec.VolumeName != old[0].volume, "one PVC was swapped alone"))
	plan := r.holdfast("restore", old[0].path(), old[1].path(), "--swap", "--dry-run")
	output := plan + r.holdfast("restore", old[0].path(), old[1].path(), "--swap", "--yes", tenant)
	r.expect(unless(!strings.Contains(output, "depends on it"), "one PVC came back before the password: %s", output))
	r.runsOn(old, "1")
}

func swappedAfterTwoEmptyStarts(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	old, tenant := r.newTrashedDatabase(namespace, "1", 2), tenantWithEdit(r, namespace)
	second := r.newTrashedDatabase(namespace, "2", 2)
	r.newDatabaseWithAPassword(namespace, "3", 2)
	r.says(r.holdfast("list", "-n", namespace), "2 started-empty")
	r.await("the tenant to be told of the first data", func() error {
		return contains(r.holdfast("audit", "-n", namespace, tenant), old[1].volume)
	})
	swap := func(volumes string) []string {
		return []string{"restore", old[0].path(), old[1].path(), "--swap", "--yes", tenant, "--volume=" + volumes}
	}
	r.fails(swap(old[0].volume), "one PV for each PVC")
	r.fails(swap(old[1].volume+","+old[0].volume), "has the data of PVC "+old[1].claim, "none of the PVCs")
	r.fails(swap(old[0].volume+","), "one PV for each PVC")
	r.fails([]string{"restore", old[0].path(), old[0].path(), "--volume", old[0].volume + "," + second[0].volume},
		"is named twice")
	for _, turn := range []struct {
		disks    []*disk
		password string
	}{{second, "2"}, {old, "1"}, {second, "2"}} {
		r.holdfast(swap(turn.disks[0].volume + "," + turn.disks[1].volume)...)
		r.runsOn(turn.disks, turn.password)
		r.awaitKept(turn.disks...)
	}
}

func halfASwapIsCalledOff(who actor) func(*row) {
	return func(r *row) {
		r.reach(running)
		namespace := r.namespace(protect)
		old, as := r.newTrashedDatabase(namespace, "1", 2), who(r, namespace)
		fresh := r.newDatabaseWithAPassword(namespace, "2", 2)
		r.listed(old[0], as)
		r.listed(old[1], as)
		r.stage.sandbox.HoldTerminating(namespace, "db-1")
		r.leaveUnfinished([]string{"restore", old[0].path(), old[1].path(), "--swap", "--yes", as}, func(string) error {
			claim, err := r.claim(namespace, old[0].claim)
			return cmp.Or(err, unless(claim.Spec.VolumeName == old[0].volume, "the first has yet to be swapped"),
				unless(r.mustClaim(old[1]).DeletionTimestamp != nil, "the second is not terminating"))
		})
		r.awaitBackOn(old[0])
		r.fails([]string{"restore", old[1].path(), "--swap", "--yes", "--volume=another", as}, "still on its way")
		r.leaveUnfinished([]string{"restore", old[1].path(), "--cancel", "--yes", as}, func(string) error {
			return r.isListedAs(old[1], "trash")
		})
		r.stage.sandbox.Release(namespace, "db-1")
		cancelByCommand(r, old[1], as)
		r.awaitBackOn(fresh[1])
		r.hasPassword(namespace, "1")
		r.says(r.awaitWarning(namespace, fresh[1].claim, "SecretChanged"), "from a restore")
		r.holdfast("restore", old[1].path(), "--swap", "--yes", as)
		r.runsOn(old, "1")
	}
}

func quotaKeepsTheSecret(r *row) {
	r.reach(running)
	namespace := r.namespace(protect)
	old := r.newTrashedDatabase(namespace, "1", 1)
	r.create(namespace, secretOf("db", "2", "", "immutable: true")+"---"+withPassword(1).String())
	fresh := r.awaitDatabase(namespace, 1)
	r.kubectl("create", "quota", "secrets", "-n", namespace, "--hard=secrets=1")
	r.awaitRefusal("exceeded quota", "create", "secret", "generic", "other", "-n", namespace, "--dry-run=server")
	r.fails([]string{"restore", old[0].path(), "--swap", "--yes"}, "room for one more")
	r.runsOn(fresh, "2")
}
