package undo_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

const swapBoth = "restore data sibling --swap --yes"

// pair has the volumes of the claims data and sibling.
type pair struct{ data, sibling string }

func (w *world) installPair(password string) pair {
	w.Helper()
	data, claim := w.guardedWithPassword(password), newClaim("sibling")
	claim.Annotations = map[string]string{api.SecretsAnnotation: "db"}
	w.createClaim(claim)
	p := pair{data, w.guarded("sibling")}
	w.awaitListed(p.sibling, password)
	return p
}

// wantEntry checks the password that a volume is listed with, and the one that was overwritten, which may be "".
func (w *world) wantEntry(volume, password, earlier string) {
	w.Helper()
	entry, copies := record.Of(w.volume(volume)).Secrets().Entry("db"), w.copies()
	if copies[entry.Copy] != password || copies[entry.Earlier] != earlier {
		w.Errorf("the volume is listed with the password %q, and before that %q; want %q and %q",
			copies[entry.Copy], copies[entry.Earlier], password, earlier)
	}
}

func (w *world) halfSwapped() (old, fresh pair) {
	w.Helper()
	return w.halfSwappedAfter(func(pair) {})
}

// halfSwappedAfter installs a pair with the password 1, and then another with 2. It then runs one swap for both claims,
// which brings the old password and the old data back, but fails for the sibling.
func (w *world) halfSwappedAfter(meanwhile func(fresh pair)) (old, fresh pair) {
	w.Helper()
	w.start()
	old = w.installPair("1")
	w.deleteClaim("data")
	w.deleteClaim("sibling")
	w.awaitTrash(old.data)
	w.awaitTrash(old.sibling)
	fresh = w.installPair("2")
	meanwhile(fresh)
	w.command(w.through(func(next http.RoundTripper) http.RoundTripper {
		return transport(func(r *http.Request) (*http.Response, error) {
			if isWrite(r) && strings.HasSuffix(r.URL.Path, old.sibling) {
				return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
			}
			return next.RoundTrip(r)
		})
	}), "", swapBoth)
	w.wantBound("data", old.data)
	w.wantBound("sibling", fresh.sibling)
	w.awaitRecord(fresh.sibling, "be compared with the password 1", func(r record.Record) bool {
		return w.copies()[r.Secrets().Entry("db").LastSeen()] == "1"
	})
	return old, fresh
}

func TestASiblingThatIsSwappedLater(t *testing.T) {
	scenarios{
		"its data goes to the trash with its own password": func(w *world) {
			old, fresh := w.halfSwapped()
			w.succeeds(swapBoth)
			w.wantBound("sibling", old.sibling)
			w.awaitTrash(fresh.sibling)
			w.wantEntry(fresh.sibling, "2", "")
			w.succeeds("restore sibling --swap --yes --volume " + fresh.sibling)
			w.succeeds("restore data --swap --yes --volume " + fresh.data)
			w.wantPassword("2")
		},
		"an open warning goes to the trash with it": func(w *world) {
			_, fresh := w.halfSwappedAfter(func(fresh pair) {
				w.installPassword("3")
				w.awaitListed(fresh.sibling, "3")
			})
			w.succeeds(swapBoth)
			w.awaitTrash(fresh.sibling)
			w.wantEntry(fresh.sibling, "3", "2")
		},
	}.run(t)
}

func TestASiblingThatIsNeverSwapped(t *testing.T) {
	scenarios{
		"it lets the other swap back to their password": func(w *world) {
			_, fresh := w.halfSwapped()
			w.succeeds("restore data --swap --yes --volume " + fresh.data)
			w.wantPassword("2")
		},
		"it reports a tool's overwrite": func(w *world) {
			_, fresh := w.halfSwapped()
			w.installPassword("3")
			w.awaitListed(fresh.sibling, "3")
			w.wantEntry(fresh.sibling, "3", "1")
		},
		"it follows a value that is restored by name": func(w *world) {
			var wanted string
			_, fresh := w.halfSwappedAfter(func(fresh pair) {
				_, wanted = api.SplitCopyName(record.Of(w.volume(fresh.sibling)).Secrets().Entry("db").Copy)
				w.installPassword("3")
				w.awaitListed(fresh.sibling, "3")
			})
			w.succeeds("restore --secret db --swap --yes --copy " + wanted)
			w.awaitListed(fresh.sibling, "2")
		},
		"it does not choose the password of a later restore": func(w *world) {
			old, _ := w.halfSwapped()
			w.deletePassword()
			w.deleteClaim("data")
			w.awaitTrash(old.data)
			w.succeeds("restore data --volume " + old.data)
			w.wantPassword("1")
		},
	}.run(t)
}
