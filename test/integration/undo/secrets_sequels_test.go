package undo_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/daemon"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/sandbox/sandboxtest"
)

// In these scenarios something else happens to the PVC or its Secret in the middle of a restore, or just after one.

const askForRestoreWithSecrets = `{"metadata":{"labels":{"` + api.RestoreLabel + `":"true"},` +
	`"annotations":{"` + api.RestoreSecretsAnnotation + `":"true"}}}`

func (w *world) askForTheDataAndItsSecrets() {
	w.Helper()
	w.createClaim(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Name:        "data",
		Labels:      map[string]string{api.RestoreLabel: "true"},
		Annotations: map[string]string{api.RestoreSecretsAnnotation: "true"},
	}})
}

// awaitAnswered waits until the claim is bound and asks for nothing more, and returns its volume.
func (w *world) awaitAnswered() (volume string) {
	w.Helper()
	w.await("data to be bound", func() bool {
		claim := w.claim("data")
		stillAsks := api.PromiseOf(claim).Volume != "" || api.AsksForSecrets(claim)
		return claim.Status.Phase == corev1.ClaimBound && !stillAsks
	})
	return w.claim("data").Spec.VolumeName
}

func (w *world) freeTheName() {
	w.Helper()
	w.must(ctrlclient.IgnoreNotFound(w.claims.Delete(w.Context(), "data", metav1.DeleteOptions{})))
	w.await("the claim to go", func() bool { return w.claim("data").UID == "" })
}

func (w *world) startReattaching() {
	w.Helper()
	file := filepath.Join(w.TempDir(), "policy.yaml")
	policy := "{apiVersion: holdfast.sh/v1alpha1, kind: Policy, " +
		"scopes: [{namespaces: [" + w.namespace + "], undo: {reattach: true}}]}"
	w.must(os.WriteFile(file, []byte(policy), 0o600))
	w.startWith(daemon.ControllerConfig{PolicyFile: file})
}

// trashedWithPassword leaves the controller stopped.
func (w *world) trashedWithPassword() (volume string) {
	w.Helper()
	w.start()
	volume = w.guardedWithPassword("1")
	w.deleteClaim("data")
	w.awaitTrash(volume)
	w.stop()
	return volume
}

func swapCutThenANewClaim(w *world, f *fuse) {
	old := w.reinstalled()
	w.command(w.through(f.wrap), "", "restore data --swap --yes")
	w.freeTheName()
	w.createClaim(newClaim("data"))
	if w.awaitAnswered() == old {
		w.wantPassword("1")
		return
	}
	newcomer := w.claim("data").UID
	w.succeeds("restore data --cancel")
	if claim := w.claim("data"); claim.UID != newcomer || claim.DeletionTimestamp != nil {
		w.Error("calling the swap off has deleted a PVC that had no part in it")
	}
	w.wantKept(old)
}

func requestedSwapCutThenANewRequest(w *world, f *fuse) {
	old := w.reinstalled()
	passwordOf := map[string]string{old: "1", w.claim("data").Spec.VolumeName: "2"}
	w.patchClaim("data", askForRestoreWithSecrets)
	w.startOnFuse(f)
	sandboxtest.Eventually(w, "the cut, or the swap's end", func() bool {
		claim := w.claim("data")
		return f.blown() || claim.Spec.VolumeName == old && claim.Status.Phase == corev1.ClaimBound
	})
	w.stop()
	w.fuse = nil
	w.freeTheName()
	w.must(ctrlclient.IgnoreNotFound(w.secrets().Delete(w.Context(), "db", metav1.DeleteOptions{})))
	w.askForTheDataAndItsSecrets()
	w.start()
	w.wantPassword(passwordOf[w.awaitAnswered()])
}

func restoreWithoutSecretsCutUnderReattach(w *world, f *fuse) {
	const line = "restore data --without-secrets"
	w.trashedWithPassword()
	w.deletePassword()
	w.command(w.through(f.wrap), "", line)
	w.startReattaching()
	if claim := w.claim("data"); claim.UID == "" || api.IsMadeByHoldfast(claim) {
		w.succeeds(line)
	}
	if w.awaitAnswered(); w.hasPassword() {
		w.Error("the Secret is back")
	}
}

func TestAnUnfinishedRestoreLeavesTheSecretsRight(t *testing.T) {
	scenarios{
		"a PVC that is reattached in a command's place gets the password": func(w *world) {
			volume := w.trashedWithPassword()
			w.command(w.through((&fuse{writes: 1}).wrap), "", "restore data")
			w.deletePassword()
			// This is what a webhook with that scope makes of a new claim.
			claim := newClaim("data")
			claim.Spec.VolumeName, claim.Annotations = volume, map[string]string{api.RestoringAnnotation: volume}
			w.createClaim(claim)
			w.startReattaching()
			w.awaitAnswered()
			w.wantPassword("1")
		},
		"a swap that waits for the old PVC undoes no later rotation": func(w *world) {
			w.reinstalled()
			w.patchClaim("data", `{"metadata":{"finalizers":["example.com/slow"]}}`)
			w.patchClaim("data", askForRestoreWithSecrets)
			var looksForPods atomic.Int32
			w.isRefused = func(r *http.Request) bool {
				if strings.HasSuffix(r.URL.Path, w.namespace+"/pods") {
					looksForPods.Add(1)
				}
				return false
			}
			w.start()
			w.await("the deletion", func() bool { return w.claim("data").DeletionTimestamp != nil })
			w.wantPassword("1")
			w.installPassword("3")
			before := looksForPods.Load()
			w.await("the swap to look twice more", func() bool { return looksForPods.Load() >= before+2 })
			w.wantPassword("3")
		},
	}.run(t)
}

// swappedInThenDeleted leaves the controller stopped, so that the volume's record still shows the finished swap.
func (w *world) swappedInThenDeleted() (volume string) {
	w.Helper()
	volume = w.reinstalled()
	w.succeeds("restore data --swap --yes")
	w.deleteClaim("data")
	w.await("the volume's release", func() bool { return w.volume(volume).Status.Phase == corev1.VolumeReleased })
	return volume
}

func TestAFinishedSwapIsNoPartOfTheNextRestore(t *testing.T) {
	scenarios{
		"a request gets its missing Secret": func(w *world) {
			volume := w.swappedInThenDeleted()
			w.deletePassword()
			w.askForTheDataAndItsSecrets()
			// The write that takes the volume to the trash would clear the swap from its record.
			w.isRefused = func(r *http.Request) bool {
				if !isWrite(r) || !strings.Contains(r.URL.Path, "/persistentvolumes/") {
					return false
				}
				return !w.hasPassword()
			}
			w.start()
			w.awaitAnswered()
			w.wantBound("data", volume)
			w.wantPassword("1")
		},
		"a command gives the volume to no other PVC without --swap": func(w *world) {
			volume := w.swappedInThenDeleted()
			pending := newClaim("data")
			pending.Spec.StorageClassName = new("missing")
			w.createClaim(pending)
			w.fails("restore data --yes --timeout 2s --volume "+volume, "--swap")
		},
	}.run(t)
}

const byHand = "kubectl-patch"

// rotatedBetweenTwoDeletions trashes the claim early with the password 1, and the claim data with 2. The
// writer is the field manager of the rotation.
func (w *world) rotatedBetweenTwoDeletions(writer string) (early, late string) {
	w.Helper()
	w.start()
	secret, err := w.secrets().Create(w.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "db", Labels: map[string]string{api.CopyFromLabel: w.namespace}},
		StringData: map[string]string{"password": "1"},
	}, metav1.CreateOptions{})
	w.must(err)
	for name, volume := range map[string]*string{"early": &early, "data": &late} {
		claim := newClaim(name)
		claim.Annotations = map[string]string{api.SecretsAnnotation: "db"}
		w.createClaim(claim)
		*volume = w.guarded(name)
		w.awaitListed(*volume, "1")
	}
	// The API server dates a claim by the real time, and both must be older than the first deletion.
	w.clock.Step(time.Hour)
	w.deleteClaim("early")
	w.awaitTrash(early)
	w.clock.Step(time.Minute)
	secret.StringData = map[string]string{"password": "2"}
	_, err = w.secrets().Update(w.Context(), secret, metav1.UpdateOptions{FieldManager: writer})
	w.must(err)
	w.awaitListed(late, "2")
	w.deleteClaim("data")
	w.awaitTrash(late)
	return early, late
}

// awaitCompared waits until a restored volume's list goes with a password, and returns its entry.
func (w *world) awaitCompared(volume, password string) api.SecretEntry {
	w.Helper()
	w.awaitRecord(volume, "be compared with the password "+password, func(r record.Record) bool {
		entry := r.Secrets().Entry("db")
		return !entry.Returning && w.copies()[entry.Copy] == password
	})
	return record.Of(w.volume(volume)).Secrets().Entry("db")
}

func TestReplicasThatWentBeforeAndAfterARotation(t *testing.T) {
	oneByOne := func(writer, first string, secretIsDeleted bool) func(*world) {
		return func(w *world) {
			early, late := w.rotatedBetweenTwoDeletions(writer)
			if secretIsDeleted {
				w.deletePassword()
			}
			w.succeeds(first)
			w.awaitCompared(early, "1")
			w.succeeds("restore data")
			entry := w.awaitCompared(late, "1")
			if !entry.IsLost() || w.copies()[entry.Earlier] != "2" {
				w.Fatalf("the rollback goes unreported: %+v", entry)
			}
			_, id := api.SplitCopyName(entry.Earlier)
			w.succeeds("status pvc/data", "Secret db has a value from", id)
			w.succeeds("restore --secret db --swap --yes --copy " + id)
			if w.awaitCompared(late, "2").IsLost() || w.awaitCompared(early, "2").IsLost() {
				w.Error("the advised command leaves a warning")
			}
		}
	}
	withNoWarning := func(line string, secretIsDeleted bool) func(*world) {
		return func(w *world) {
			early, _ := w.rotatedBetweenTwoDeletions(byHand)
			if secretIsDeleted {
				w.deletePassword()
			}
			w.succeeds(line)
			if entry := w.awaitCompared(early, "2"); entry.IsLost() {
				w.Errorf("the rotation counts as a loss: %+v", entry)
			}
		}
	}
	scenarios{
		"the earlier one's restore makes the Secret": oneByOne(byHand, "restore early", true),
		"the earlier one's swap replaces the Secret": oneByOne(byHand, "restore early --swap --yes", false),
		"a tool made the rotation":                   oneByOne("kubectl-client-side-apply", "restore early", true),
		"they come back together":                    withNoWarning("restore --all", true),
		"the earlier one finds the rotated Secret":   withNoWarning("restore early", false),
	}.run(t)
}

func TestADeletedSecretsEarlierValuesAreNamed(t *testing.T) {
	scenarios{
		"its last value comes back": func(w *world) {
			early, _ := w.rotatedBetweenTwoDeletions(byHand)
			w.deletePassword()
			_, id := api.SplitCopyName(record.Of(w.volume(early)).Secrets().Entry("db").Copy)
			w.succeeds("restore --secret db", "another value comes back only by name", "--copy "+id)
		},
	}.run(t)
}

func TestASwapThatIsAskedForAsAnotherEnds(t *testing.T) {
	scenarios{
		"the earlier swap leaves the request alone": func(w *world) {
			old := w.reinstalled()
			fresh := w.claim("data").Spec.VolumeName
			hasOldData := func() bool {
				claim := w.claim("data")
				return claim.Spec.VolumeName == old && claim.Status.Phase == corev1.ClaimBound &&
					api.PromiseOf(claim).Volume == ""
			}
			var hasAskedAgain atomic.Bool
			// This holds back the write that closes the first swap.
			w.isRefused = func(r *http.Request) bool {
				return isWrite(r) && strings.HasSuffix(r.URL.Path, old) && !hasAskedAgain.Load() &&
					!record.Of(w.volume(old)).IsRestoring() && w.claim("data").Spec.VolumeName == old
			}
			w.patchClaim("data", askForRestoreWithSecrets)
			w.start()
			w.await("the first swap", hasOldData)
			w.awaitTrash(fresh)
			w.patchClaim("data", `{"metadata":{"labels":{"`+api.RestoreLabel+`":"true"},"annotations":{"`+
				api.RestoreVolumeAnnotation+`":"`+fresh+`","`+api.RestoreSecretsAnnotation+`":"true"}}}`)
			hasAskedAgain.Store(true)
			w.await("the request to be served or dropped", func() bool {
				claim := w.claim("data")
				return hasOldData() || claim.Spec.VolumeName == fresh
			})
			if volume := w.awaitAnswered(); volume != fresh {
				w.Fatalf("the PVC is on %s, and its request for %s is gone", volume, fresh)
			}
			w.wantPassword("2")
		},
	}.run(t)
}
