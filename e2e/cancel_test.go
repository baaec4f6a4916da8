//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

var cancelRows = []scenario{
	{"an administrator calls off a swap whose deletion was refused", swapCancelledAtTheDeletion(administrator)},
	{"a tenant calls off a swap whose deletion was refused", swapCancelledAtTheDeletion(tenantWithEdit)},
	{"an administrator calls off a swap while the old PVC terminates", swapCancelledWhileTerminating(administrator)},
	{"a tenant calls off a swap while the old PVC terminates", swapCancelledWhileTerminating(tenantWithEdit)},
	{"an administrator calls off a swap after the old PVC has gone", swapCancelledAtTheCreation(administrator)},
	{"a tenant calls off a swap after the old PVC has gone", swapCancelledAtTheCreation(tenantWithEdit)},
	{"a tenant whose cancel comes too late is told the way back", swapCancelledTooLate},
	{"a second cancel spares the PVC that the first is bringing back", secondCancelSparesTheWayBack},
	{"a tenant calls off a swap that no controller has begun", unbegunSwapCancelled(cancelByCommand)},
	{"a tenant calls off such a swap with kubectl", unbegunSwapCancelled(cancelWithKubectl)},
	{"a tenant calls off a restore", restoreCancelled},
	{"an administrator calls off a rename", renameCancelled},
	{"with nothing to call off, nothing changes", nothingToCancel},
}

// stall begins a swap that something keeps from finishing, and returns once checkProgress passes.
func (r *row) stall(old *disk, as string, checkProgress func(output string) error) {
	r.Helper()
	r.listed(old, as)
	r.leaveUnfinished([]string{"restore", old.path(), "--swap", "--yes", as}, checkProgress)
}

func cancelByCommand(r *row, d *disk, as string) {
	r.Helper()
	r.holdfast("restore", d.path(), "--cancel", "--yes", "--timeout=1m", as)
}

func cancelWithKubectl(r *row, d *disk, as string) {
	r.Helper()
	r.kubectl("annotate", "-n", d.namespace, "pvc/"+d.claim, "holdfast.sh/restoring-", as)
}

func (r *row) isListedAs(d *disk, state string) error {
	r.Helper()
	listed := r.listed(d).State
	return unless(listed == state, "the trash shows %s as %s", d.volume, listed)
}

// isAsBeforeTheSwap expects the present claim to be on its own disk, and the old disk to be in the trash. It then
// deletes the claim, to show that this does not count as swapped out.
func (r *row) isAsBeforeTheSwap(old, present *disk) {
	r.Helper()
	r.awaitBackOn(present)
	r.await("the old disk to be back in the trash", func() error { return r.isListedAs(old, "trash") })
	r.await("the present disk's record to follow", func() error {
		return unless(!strings.Contains(r.volume(present).Annotations[undoRecord], "expiresAt"),
			"it still has a window")
	})
	r.staysOn(present)
	r.inTrash(old)
	r.discard(present)
	r.expect(contains(r.listed(present).Route, "hand"))
}

func swapCancelledAtTheDeletion(who actor) func(*row) {
	return func(r *row) {
		old, present := r.trashedAndReplaced(r.namespace(protect))
		as, uid := who(r, old.namespace), r.mustClaim(present).UID
		relent := r.refuseClaims(old.namespace, isDeletion)
		r.listed(old, as)
		r.fails([]string{"restore", old.path(), "--swap", "--yes", "--timeout=1m", as}, otherRefusal)
		cancelByCommand(r, old, as)
		relent()
		r.expect(unless(r.mustClaim(present).UID == uid, "the PVC was made again"))
		r.isAsBeforeTheSwap(old, present)
	}
}

// swapCancelledWhileTerminating expects the claim to be made again once its pod has ended, as a deletion cannot be
// taken back.
func swapCancelledWhileTerminating(who actor) func(*row) {
	return func(r *row) {
		old, present := r.trashedAndReplaced(r.namespace(protect))
		as := who(r, old.namespace)
		r.beginToCancelWhileTerminating(old, present, as)
		r.stage.sandbox.Release(old.namespace, "app")
		cancelByCommand(r, old, as)
		r.isAsBeforeTheSwap(old, present)
	}
}

// beginToCancelWhileTerminating calls off a swap, which cannot bring the present claim back until
// the pod app is released.
func (r *row) beginToCancelWhileTerminating(old, present *disk, as string) {
	r.Helper()
	r.stage.sandbox.HoldTerminating(old.namespace, r.mount(present).Name)
	r.stall(old, as, func(string) error {
		return unless(r.mustClaim(present).DeletionTimestamp != nil, "the PVC is not terminating")
	})
	r.leaveUnfinished([]string{"restore", old.path(), "--cancel", "--yes", as}, func(string) error {
		return r.isListedAs(old, "trash")
	})
}

// swapCancelledTooLate has the claim go, and another take its name, before a controller has seen the withdrawal.
func swapCancelledTooLate(r *row) {
	old, present := r.trashedAndReplaced(r.namespace(protect))
	as := tenantWithEdit(r, old.namespace)
	r.stage.sandbox.HoldTerminating(old.namespace, r.mount(present).Name)
	r.stall(old, as, func(string) error {
		return unless(r.mustClaim(present).DeletionTimestamp != nil, "the PVC is not terminating")
	})
	r.reach(controllerDown)
	var cancelling sync.WaitGroup
	defer cancelling.Wait()
	wayBack := []string{"restore", old.path(), "--swap", "--volume", present.volume}
	cancelling.Go(func() {
		r.fails([]string{"restore", old.path(), "--cancel", "--yes", "--timeout=2m", as}, strings.Join(wayBack, " "))
	})
	r.await("the request to be withdrawn", func() error {
		return unless(r.mustClaim(present).Annotations["holdfast.sh/restoring"] == "", "the PVC still asks")
	})
	r.stage.sandbox.Release(old.namespace, "app")
	r.await("the PVC to go", func() error {
		_, err := r.claim(present.namespace, present.claim)
		return unless(apierrors.IsNotFound(err), "the PVC is there, or cannot be read: %v", err)
	})
	r.create(old.namespace, claim{name: old.claim}.String())
	cancelling.Wait()
	r.reach(controllerBack)
	r.holds(old.namespace, old.claim, old)
	r.listed(present, as)
	r.holdfast(append(wayBack, "--yes", as)...)
	r.holds(old.namespace, old.claim, present)
}

func secondCancelSparesTheWayBack(r *row) {
	old, present := r.trashedAndReplaced(r.namespace(protect))
	as, deleted := tenantWithEdit(r, old.namespace), r.mustClaim(present).UID
	relent := r.freezeClaimsBut(present)
	r.beginToCancelWhileTerminating(old, present, as)
	r.stage.sandbox.Release(old.namespace, "app")
	r.await("the PVC to be made again", func() error {
		claim, err := r.claim(present.namespace, present.claim)
		return cmp.Or(err, unless(claim.UID != deleted, "the deleted one is still there"))
	})
	returning := r.mustClaim(present)
	r.must(unless(returning.Status.Phase == corev1.ClaimPending, "the PVC is %s already", returning.Status.Phase))

	cancelByCommand(r, old, as)
	r.must(r.alive(present))
	relent()
	r.expect(unless(r.mustClaim(present).UID == returning.UID, "the PVC was deleted once more"))
	r.isAsBeforeTheSwap(old, present)
}

func swapCancelledAtTheCreation(who actor) func(*row) {
	return func(r *row) {
		old, present := r.trashedAndReplaced(r.namespace(protect))
		as := who(r, old.namespace)
		relent := r.refuseClaims(old.namespace, createsClaimOn(old))
		r.stall(old, as, func(string) error {
			_, err := r.claim(present.namespace, present.claim)
			return unless(apierrors.IsNotFound(err), "the PVC is there, or cannot be read: %v", err)
		})
		r.listed(present, as)
		cancelByCommand(r, old, as)
		relent()
		r.isAsBeforeTheSwap(old, present)
	}
}

func unbegunSwapCancelled(cancel func(r *row, d *disk, as string)) func(*row) {
	return func(r *row) {
		old, present := r.trashedAndReplaced(r.namespace(protect))
		as, uid := tenantWithEdit(r, old.namespace), r.mustClaim(present).UID
		r.listed(old, as)
		r.reach(controllerDown)
		r.stall(old, as, func(string) error { return r.isListedAs(old, "restoring") })
		cancel(r, old, as)
		r.reach(controllerBack)
		r.staysOn(present)
		r.expect(unless(r.mustClaim(present).UID == uid, "the PVC was made again"))
		r.isAsBeforeTheSwap(old, present)
	}
}

func restoreCancelled(r *row) {
	d := r.newDisk(r.namespace(protect))
	as := tenantWithEdit(r, d.namespace)
	r.discard(d)
	r.listed(d, as)
	r.reach(controllerDown)
	r.leaveUnfinished([]string{"restore", d.path(), as}, func(output string) error {
		return errors.Join(contains(output, "not finished"), r.alive(d))
	})
	cancelByCommand(r, d, as)
	r.reach(controllerBack)
	r.lasts(quiet, func() error { return unless(r.alive(d) != nil, "the PVC is there") })
	r.expect(r.isListedAs(d, "trash"))
	r.restoreFromTrash(d)
}

func renameCancelled(r *row) {
	d := r.newDisk(r.namespace(protect))
	relent := r.refuseClaims(d.namespace, isDeletion)
	r.fails([]string{"rename", d.path(), "renamed", "--yes", "--timeout=1m"}, otherRefusal)
	cancelByCommand(r, d, administrator(r, d.namespace))
	relent()
	r.staysOn(d)
	r.discard(d)
	r.expect(errors.Join(r.isListedAs(d, "trash"), contains(r.listed(d).Route, "hand")))
}

func nothingToCancel(r *row) {
	old, swappedOut := r.trashedAndReplaced(r.namespace(protect))
	r.holdfast("restore", old.path(), "--swap", "--yes")
	for _, who := range []actor{administrator, tenantWithEdit} {
		as := who(r, old.namespace)
		r.listed(swappedOut, as)
		cancelByCommand(r, old, as)
		r.staysOn(old)
	}
	r.inTrash(swappedOut)
}
