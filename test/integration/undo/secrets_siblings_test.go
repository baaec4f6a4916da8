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

// halfSwapped installs a pair with the password 1, and then another with 2. It runs one swap for both claims, which
// brings the old password and the old data back, but fails for the sibling.
func (w *world) halfSwapped() (old, fresh pair) {
	w.Helper()
	w.start()
	old = w.installPair("1")
	w.deleteClaim("data")
	w.deleteClaim("sibling")
	w.awaitTrash(old.data)
	w.awaitTrash(old.sibling)
	fresh = w.installPair("2")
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
	w.awaitCompared(old.data, "1")
	return old, fresh
}

func TestASiblingThatIsSwappedLater(t *testing.T) {
	scenarios{
		"its data goes to the trash with its own password": func(w *world) {
			old, fresh := w.halfSwapped()
			w.succeeds(swapBoth)
			w.wantBound("sibling", old.sibling)
			w.awaitTrash(fresh.sibling)
			if listed := w.copies()[record.Of(w.volume(fresh.sibling)).Secrets().Entry("db").Copy]; listed != "2" {
				w.Errorf("the data that was written under the password 2 is listed with %q", listed)
			}
			w.succeeds("restore sibling --swap --yes --volume " + fresh.sibling)
			w.succeeds("restore data --swap --yes --volume " + fresh.data)
			w.wantPassword("2")
		},
		"it follows the next password if it is never swapped": func(w *world) {
			_, fresh := w.halfSwapped()
			w.installPassword("3")
			w.awaitListed(fresh.sibling, "3")
		},
	}.run(t)
}
