package undo_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// TestInterruptedAfterEachWrite cuts each operation off after its first write, then after its second, and so on
// until it runs through.
func TestInterruptedAfterEachWrite(t *testing.T) {
	const mostWrites = 30
	s := cluster(t)
	var sweeps sync.WaitGroup
	for name, scenario := range map[string]func(*world, *fuse){
		"controller in undo":                controllerCutInUndo,
		"controller in swap":                controllerCutInSwap,
		"controller in growth":              controllerCutInGrowth,
		"controller in a requested restore": requestedRestoreCut,
		"controller in a requested swap":    requestedSwapCut,
		"controller in a rebuild":           controllerCutInRebuild,
		"controller in keeping Secrets":     controllerCutInKeeping,
		"controller in a swap with Secrets": requestedSwapWithSecretsCut,
		"rebuild":                           rebuildCut,
		"swap with Secrets":                 swapWithSecretsCut,
		"swap, and then a new PVC":          swapCutThenANewClaim,
		"requested swap, and then another":  requestedSwapCutThenANewRequest,
		"restore under reattach":            restoreWithoutSecretsCutUnderReattach,
		"restore":                           restoreCut,
		"swap":                              swapCut,
		"purge all":                         purgeAllCut,
		"rename":                            renameCut(true),
		"rename unprotected":                renameCut(false),
		"rename with a swap":                renameSwapCut,
	} {
		sweeps.Go(func() {
			for n := 1; n <= mostWrites; n++ {
				f := &fuse{writes: n}
				passed := t.Run(fmt.Sprint(name, " ", n), func(t *testing.T) {
					w := newWorld(t, s)
					if scenario(w, f); n == 1 && !f.blown() {
						t.Error("it made no write")
					}
				})
				if !passed || !f.blown() {
					return
				}
			}
			t.Errorf("%s makes more than %d writes", name, mostWrites)
		})
	}
	sweeps.Wait()
}

// addBystanders adds a pending claim that fits a trashed volume, and a copy of
// the volume under a new UID. It returns a check that neither has been touched.
func (w *world) addBystanders(name string) (check func()) {
	w.Helper()
	// The provisioner serves no such selector, so the rival waits for a volume of this world.
	rival := newClaim("rival")
	rival.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{worldKey: w.namespace}}
	w.createClaim(rival)

	twin := w.volume(name)
	twin.ObjectMeta = metav1.ObjectMeta{Name: name + "-copy", Labels: twin.Labels, Annotations: twin.Annotations}
	twin.Spec.CSI.VolumeHandle += "-copy"
	_, err := w.volumes.Create(w.Context(), twin, metav1.CreateOptions{})
	w.must(err)
	return func() {
		w.Helper()
		if got := w.claim("rival"); got.Status.Phase != corev1.ClaimPending || got.Spec.VolumeName != "" {
			w.Errorf("the rival is %s on %q", got.Status.Phase, got.Spec.VolumeName)
		}
		got := w.volume(twin.Name)
		if got.Spec.PersistentVolumeReclaimPolicy != api.Retain ||
			got.Annotations[api.UndoAnnotation] != twin.Annotations[api.UndoAnnotation] {
			w.Errorf("the copy has policy %s and record %s",
				got.Spec.PersistentVolumeReclaimPolicy, got.Annotations[api.UndoAnnotation])
		}
		w.must(w.volumes.Delete(w.Context(), twin.Name, metav1.DeleteOptions{}))
	}
}

// letTheWindowRun steps the clock until a volume in the trash is destroyed. That takes a second window if the
// controller was cut off before it had watched the first.
func (w *world) letTheWindowRun(name string) {
	w.Helper()
	w.clock.Step(window)
	var now record.Record
	w.await(name+" to come to its window's end", func() bool {
		volume, err := client.IfFound(w.volumes.Get(w.Context(), name, metav1.GetOptions{}))
		now = record.Of(volume)
		return err == nil && (!now.IsGuarded() || now.WasRestarted())
	})
	if now.IsGuarded() {
		w.clock.Step(window)
	}
	w.awaitDestroyed(name)
}

func controllerCutInUndo(w *world, f *fuse) {
	w.startOnFuse(f)
	volume := w.trashed("data")
	check := w.addBystanders(volume)
	w.succeeds("restore data")
	w.wantBound("data", volume)
	w.deleteClaim("data")
	w.awaitTrash(volume)
	w.wantKept(volume)
	w.letTheWindowRun(volume)
	check()
}

func controllerCutInSwap(w *world, f *fuse) {
	w.startOnFuse(f)
	w.createSet(newSet(1))
	old := w.guarded("data-db-0")
	w.comeBackEmpty(old)
	check := w.addBystanders(old)
	fresh := w.guarded("data-db-0")
	w.awaitPod("db-0", fresh)
	w.succeeds("restore data-db-0 --swap --yes")
	w.wantSwapped(old, fresh)
	check()
}

// wantSwapped checks that the displaced volume waits out a window, which the restored one survives.
func (w *world) wantSwapped(old, fresh string) {
	w.Helper()
	w.awaitTrash(fresh)
	w.wantKept(fresh)
	w.letTheWindowRun(fresh)
	w.awaitPod("db-0", old)
}

// cutAndRepeat runs a command without the controller until the fuse blows, and again after the window has passed.
func (w *world) cutAndRepeat(f *fuse, line string) {
	w.Helper()
	output, code := w.command(w.through(f.wrap), "", line)
	// Only a swap or a rename can have a result and then be cut off, in the write that closes it.
	if code != 0 && !f.blown() || code == 0 && f.blown() && !strings.Contains(output, "was not confirmed") {
		w.Fatalf("exit code %d, cut off: %t\n%s", code, f.blown(), output)
	}
	w.clock.Step(2 * window)
	w.start()
	w.succeeds(line + " --timeout 45s")
}

func restoreCut(w *world, f *fuse) {
	w.start()
	volume := w.trashed("data")
	check := w.addBystanders(volume)
	w.stop()
	w.unprotectNamespace()
	w.cutAndRepeat(f, "restore data")
	w.wantBound("data", volume)
	w.awaitRecord(volume, "be protected by its PVC", func(r record.Record) bool {
		return r.ProtectedBy().Name == "data" && !r.IsRestoring() && r.ExpiresAt().IsZero()
	})
	check()
}

// swapCut interrupts a swap. The new claim is unprotected here, so the swap has every write to make.
func swapCut(w *world, f *fuse) {
	w.start()
	old := w.trashed("data-db-0")
	check := w.addBystanders(old)
	w.stop()
	w.unprotectNamespace()
	w.createSet(newSet(1))
	fresh := w.fill("data-db-0")
	w.await("db-0 to be scheduled", func() bool {
		pod, err := w.sandbox.Client.CoreV1().Pods(w.namespace).Get(w.Context(), "db-0", metav1.GetOptions{})
		return err == nil && pod.Spec.NodeName != ""
	})
	w.cutAndRepeat(f, "restore data-db-0 --swap --yes")
	w.wantSwapped(old, fresh)
	check()
}

func renameCut(protected bool) func(*world, *fuse) {
	return func(w *world, f *fuse) {
		if !protected {
			w.unprotectNamespace()
		}
		w.createClaim(newClaim("before"))
		volume := w.fill("before")
		w.cutAndRepeat(f, "rename before after --yes")
		if protected {
			w.wantBound("after", volume)
		} else if w.awaitPolicyBack(volume); w.claim("after").Spec.VolumeName != volume ||
			w.claim("after").Status.Phase != corev1.ClaimBound {
			w.Errorf("the new claim is %+v", w.claim("after"))
		}
		if w.claim("before").UID != "" || len(w.trash()) > 0 {
			w.Errorf("the old claim is left, or the trash has %+v", w.trash())
		}
	}
}

func renameSwapCut(w *world, f *fuse) {
	w.start()
	w.createClaim(newClaim("before"))
	w.createSet(newSet(1))
	old, fresh := w.guarded("before"), w.guarded("data-db-0")
	w.awaitPod("db-0", fresh)
	w.stop()
	w.cutAndRepeat(f, "rename before data-db-0 --swap --yes")
	w.wantSwapped(old, fresh)
}

const askForRestore = `{"metadata":{"labels":{"` + api.RestoreLabel + `":"true"}}}`

func requestedRestoreCut(w *world, f *fuse) {
	w.start()
	volume := w.trashed("data")
	w.stop()
	w.createClaim(&corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data", Labels: map[string]string{api.RestoreLabel: "true"}},
	})
	// The window runs out too, so the restore must win against its end.
	w.clock.Step(2 * window)
	w.startOnFuse(f)
	w.await("the promise to be kept", func() bool {
		claim := w.claim("data")
		return claim.Status.Phase == corev1.ClaimBound && api.PromiseOf(claim).Volume == ""
	})
	w.wantBound("data", volume)
}

func requestedSwapCut(w *world, f *fuse) {
	w.start()
	w.createSet(newSet(1))
	old := w.guarded("data-db-0")
	w.comeBackEmpty(old)
	fresh := w.guarded("data-db-0")
	w.awaitPod("db-0", fresh)
	w.stop()
	w.patchClaim("data-db-0", askForRestore)
	w.startOnFuse(f)
	w.awaitRecord(old, "be swapped in", func(r record.Record) bool {
		_, wasRestored := r.Restore()
		return wasRestored && !r.IsRestoring() && !r.RestoreIsOpen()
	})
	w.wantSwapped(old, fresh)
}

func purgeAllCut(w *world, f *fuse) {
	w.start()
	first, second, kept := w.trashed("first"), w.trashed("second"), w.trashed("kept")
	w.succeeds("trash keep kept")
	if output, code := w.command(w.through(f.wrap), "", "trash purge --all --yes"); (code != 0) != f.blown() {
		w.Fatalf("exit code %d, cut off: %t\n%s", code, f.blown(), output)
	}
	w.succeeds("trash purge --all --yes", "kept (kept)")
	w.awaitDestroyed(first)
	w.awaitDestroyed(second)
	w.wantKept(kept)
}
