package undo_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

func (w *world) secrets() typedcorev1.SecretInterface {
	return w.sandbox.Client.CoreV1().Secrets(w.namespace)
}

// installPassword makes the Secret db anew. It is immutable, so that replacing it takes the most writes.
func (w *world) installPassword(password string) {
	w.Helper()
	w.must(ctrlclient.IgnoreNotFound(w.secrets().Delete(w.Context(), "db", metav1.DeleteOptions{})))
	_, err := w.secrets().Create(w.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "db", Labels: map[string]string{api.CopyFromLabel: w.namespace}},
		Data:       map[string][]byte{"password": []byte(password)}, Immutable: new(true),
	}, metav1.CreateOptions{FieldManager: "helm"})
	w.must(err)
}

func (w *world) deletePassword() {
	w.Helper()
	w.must(w.secrets().Delete(w.Context(), "db", metav1.DeleteOptions{}))
}

func (w *world) hasPassword() bool {
	_, err := w.secrets().Get(w.Context(), "db", metav1.GetOptions{})
	return !apierrors.IsNotFound(err)
}

// copies returns the password in each of the vault's copies, by the copy's name.
func (w *world) copies() map[string]string {
	w.Helper()
	kept, err := w.sandbox.Client.CoreV1().Secrets(api.VaultNamespace).
		List(w.Context(), metav1.ListOptions{LabelSelector: api.CopyFromLabel + "=" + w.namespace})
	w.must(err)
	passwords := map[string]string{}
	for _, one := range kept.Items {
		var secret corev1.Secret
		w.must(json.Unmarshal(one.Data[api.CopyKey], &secret))
		passwords[one.Name] = string(secret.Data["password"])
	}
	return passwords
}

func (w *world) awaitCopies(passwords ...string) {
	w.Helper()
	w.await(fmt.Sprint("the vault to have just ", passwords), func() bool {
		return slices.Equal(slices.Sorted(maps.Values(w.copies())), passwords)
	})
}

func (w *world) awaitListed(volume, password string) {
	w.Helper()
	w.awaitRecord(volume, "go with the password "+password, func(r record.Record) bool {
		return w.copies()[r.Secrets().Entry("db").Copy] == password
	})
}

// guardedWithPassword makes the claim data, which depends on the Secret.
func (w *world) guardedWithPassword(password string) (volume string) {
	w.Helper()
	w.installPassword(password)
	claim := newClaim("data")
	claim.Annotations = map[string]string{api.SecretsAnnotation: "db"}
	w.createClaim(claim)
	volume = w.guarded("data")
	w.awaitListed(volume, password)
	return volume
}

func (w *world) wantPassword(password string) {
	w.Helper()
	secret, err := w.secrets().Get(w.Context(), "db", metav1.GetOptions{})
	w.must(err)
	if string(secret.Data["password"]) != password || len(secret.ManagedFields) != 1 ||
		secret.ManagedFields[0].Manager != "helm" {
		w.Errorf("the Secret has %q, and the managers %v", secret.Data, secret.ManagedFields)
	}
}

func controllerCutInKeeping(w *world, f *fuse) {
	w.startOnFuse(f)
	volume := w.guardedWithPassword("1")
	w.installPassword("2")
	w.awaitListed(volume, "2")
	w.awaitCopies("1", "2")
	w.deleteClaim("data")
	w.awaitTrash(volume)
	w.letTheWindowRun(volume)
	// A controller that was cut off as the volume expired gives the copy one more window.
	w.await("the copies to go", func() bool {
		w.clock.Step(window)
		return len(w.copies()) == 0
	})
}

// reinstalled leaves the controller stopped, the old data in the trash, and a new claim with another password.
func (w *world) reinstalled() (old string) {
	w.Helper()
	w.start()
	old = w.guardedWithPassword("1")
	w.deleteClaim("data")
	w.awaitTrash(old)
	w.guardedWithPassword("2")
	w.stop()
	return old
}

func swapWithSecretsCut(w *world, f *fuse) {
	old := w.reinstalled()
	w.cutAndRepeat(f, "restore data --swap --yes")
	w.wantBound("data", old)
	w.wantPassword("1")
	w.awaitCopies("1", "2")
}

func requestedSwapWithSecretsCut(w *world, f *fuse) {
	old := w.reinstalled()
	w.patchClaim("data", askForRestoreWithSecrets)
	w.startOnFuse(f)
	w.await("the swap to be done", func() bool {
		claim := w.claim("data")
		return claim.Spec.VolumeName == old && claim.Status.Phase == corev1.ClaimBound
	})
	w.wantPassword("1")
	w.awaitCopies("1", "2")
}

func TestNoRequestForSecretsIsServedWithoutTheAdmissionPolicy(t *testing.T) {
	without := func(resource string) func(*world) {
		return func(w *world) {
			w.missing = "/" + resource + "/" + api.SecretsPolicy
			w.start()
			w.guardedWithPassword("1")
			w.deletePassword()
			w.patchClaim("data", fmt.Sprintf(`{"metadata":{"annotations":{%q:"db"}}}`, api.RestoreSecretsAnnotation))
			w.await("the answer", func() bool { return !api.AsksForSecrets(w.claim("data")) })
			if w.hasPassword() {
				w.Error("the Secret is back")
			}
		}
	}
	scenarios{
		"the policy":  without("validatingadmissionpolicies"),
		"its binding": without("validatingadmissionpolicybindings"),
	}.run(t)
}

func TestSecretsOverTime(t *testing.T) {
	scenarios{
		"a replaced value lasts one window, and the data's for as long as its volume": func(w *world) {
			w.start()
			volume := w.guardedWithPassword("1")
			w.installPassword("2")
			w.awaitListed(volume, "2")
			w.clock.Step(window - time.Minute)
			w.deleteClaim("data")
			w.awaitTrash(volume)
			w.succeeds("trash keep data")
			for _, password := range []string{"3", "4"} {
				w.installPassword(password)
				w.await("a copy of "+password, func() bool {
					return slices.Contains(slices.Collect(maps.Values(w.copies())), password)
				})
			}
			w.awaitCopies("1", "2", "3", "4")
			w.await("the value in between to expire", func() bool {
				w.clock.Step(window)
				return len(w.copies()) == 3
			})
			// The first stays too, as the PVC went before anyone had looked into that change.
			w.awaitCopies("1", "2", "4")
			w.succeeds("trash purge data --yes")
			w.awaitCopies()
		},
		"an overwritten Secret that is deleted and restored still names what overwrote it": func(w *world) {
			w.start()
			volume := w.guardedWithPassword("1")
			w.installPassword("2")
			w.awaitListed(volume, "2")
			entry := func() api.SecretEntry { return record.Of(w.volume(volume)).Secrets().Entry("db") }
			overwritten := entry()
			w.clock.Step(time.Minute)
			w.deletePassword()
			w.await("the deletion to be recorded", func() bool { return entry().Change == api.SecretDeleted })
			w.succeeds("restore --secret db")
			w.await("the return to be recorded", func() bool { return entry().Change != api.SecretDeleted })
			if entry() != overwritten || overwritten.Tool != "Helm" {
				w.Errorf("the entry was %+v, and is %+v", overwritten, entry())
			}
		},
		"a swap that is called off gives the present data its password back": func(w *world) {
			old := w.reinstalled()
			fresh := w.claim("data").Spec.VolumeName
			w.command(w.through(func(next http.RoundTripper) http.RoundTripper {
				return transport(func(r *http.Request) (*http.Response, error) {
					if isWrite(r) && r.Method == http.MethodDelete &&
						strings.Contains(r.URL.Path, "/persistentvolumeclaims/") {
						w.wantPassword("1")
						return &http.Response{StatusCode: http.StatusServiceUnavailable, Body: http.NoBody}, nil
					}
					return next.RoundTrip(r)
				})
			}), "", "restore data --swap --yes --timeout 1s")
			w.wantPassword("1")
			w.succeeds("restore data --cancel")
			w.wantPassword("2")
			w.wantBound("data", fresh)
			w.wantKept(old)
		},
		"an idle hour costs no write, nor does a restart": func(w *world) {
			w.start()
			w.guardedWithPassword("1")
			w.await("the listing", func() bool {
				listing, err := client.ReadListing(w.Context(), w.sandbox.Client, w.namespace)
				return err == nil && len(listing.Secret("db").Values) == 1
			})
			const plenty = 1000
			counter := &fuse{writes: plenty}
			w.startOnFuse(counter)
			for range 60 {
				w.clock.Step(time.Minute)
			}
			// The controller's answer to this shows that it has caught up, and is its only write.
			w.deletePassword()
			w.await("the deletion to be noticed", func() bool { return w.gauge("holdfast_secrets_changed") == 1 })
			if w.stop(); plenty-counter.writes != 1 {
				w.Errorf("it made %d writes", plenty-counter.writes)
			}
		},
	}.run(t)
}
