//go:build e2e

package e2e

import (
	"cmp"
	"strings"
)

// databaseWithAPassword is databaseOnAClaim, and the Secret that it depends on.
func databaseWithAPassword(password string) string {
	return strings.TrimPrefix(secretOf("db", password, "", ""), "---") + "---" + databaseOnAClaim +
		"      " + usesThePassword + "\n"
}

// passwordIsReattached expects a reverted prune to get its old password. The Secret is not in git, as when an operator
// or a person has made it, and is deleted along with the database.
func passwordIsReattached(a *application) {
	a.inGit = contents{labels: []string{protect, reattachScope}}
	a.commit()
	a.tracker = a.tool.track(a.T, a.repo)
	a.awaitSynced()
	a.create(a.namespace, secretOf("db", "1", "", ""))
	a.commitWorkloads(databaseOnAClaim + "      " + usesThePassword + "\n")
	a.awaitSynced()
	d := a.guarded(a.namespace, "data")
	a.awaitKept(d)

	a.prune(d)
	a.kubectl("delete", "-n", a.namespace, "secret/db")
	a.revert()
	a.awaitSynced()
	a.awaitRunningOn(d)
	a.hasPassword(a.namespace, "1")
}

// passwordIsOverwritten expects advice that undoes a sync's new password. A commit with another password stands for a
// chart that is rendered anew.
func passwordIsOverwritten(a *application) {
	d := a.deploy(databaseWithAPassword("1"), "data", protect)
	a.awaitKept(d)
	a.commitWorkloads(databaseWithAPassword("2"))
	a.awaitSynced()
	advice := a.awaitWarning(a.namespace, d.claim, "SecretChanged")
	a.says(advice, "got a new value from "+a.tool.name(), a.tool.name()+" overwrites the Secret at its next sync",
		"To stop that, put the value in git")
	a.awaitReported("got a new value from " + a.tool.name())

	// With the Secret out of git, nothing overwrites it again.
	a.commitWorkloads(databaseOnAClaim + "      " + usesThePassword + "\n")
	a.awaitSynced()
	a.awaitWarning(a.namespace, d.claim, "SecretDeleted")
	a.holdfast(append(commandIn(advice), "--yes")...)
	a.hasPassword(a.namespace, "1")
}

func newPasswordInGit(a *application) {
	d := a.deploy(databaseWithAPassword("1"), "data", protect, reattachScope)
	a.awaitKept(d)
	a.prune(d)
	a.commitWorkloads(databaseWithAPassword("2"))
	a.awaitSynced()
	a.awaitBackOn(d)
	a.says(a.awaitEvent(a.namespace, d.claim, "SecretsRestored").Message, "is given the kept value",
		a.tool.name()+" overwrites the Secret at its next sync", "To stop that")

	a.commitWorkloads(databaseWithAPassword("1"))
	// A self-heal toward the commit before may still be under way.
	a.await("the old password to be in force", func() error {
		return cmp.Or(a.tracker.sync(a.T), unless(a.password(a.namespace) == "1", "it is %q", a.password(a.namespace)))
	})
}
