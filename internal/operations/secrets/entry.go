package secrets

import (
	"cmp"
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/protection"
)

// follow brings a living claim's entry up to date with its Secret.
func (r *Round) follow(ctx context.Context, entry api.SecretEntry) api.SecretEntry {
	switch found := r.find(ctx, entry.Name); {
	case found.isPassing:
		if entry.Copy == "" {
			entry.NotKept = cmp.Or(entry.NotKept, found.NotKept)
		}
		return entry
	case found.NotKept == api.SecretAbsent:
		entry.Returning = false
		return r.withoutItsSecret(ctx, entry)
	case found.NotKept == api.FilledElsewhere, found.NotKept == api.NeverKept:
		return api.SecretEntry{Name: entry.Name, Use: entry.Use, NotKept: found.NotKept, Tool: found.Tool}
	case found.Copy == "":
		entry.NotKept = found.NotKept
		return entry
	case entry.Copy != "" && entry.Copy != found.Copy:
		return r.withAnotherValue(ctx, entry, found)
	default:
		return r.withoutALoss(entry, found)
	}
}

// withoutALoss updates the entry of a Secret that has all that the entry's copy has.
func (r *Round) withoutALoss(entry api.SecretEntry, found Finding) api.SecretEntry {
	entry.Copy, entry.SiblingsCopy, entry.NotKept, entry.Returning = found.Copy, "", "", false
	return r.withoutExpiredChange(entry)
}

func (r *Round) withoutItsSecret(ctx context.Context, entry api.SecretEntry) api.SecretEntry {
	values := r.Index.Of(r.Namespace, entry.Name)
	if entry.Copy == "" && len(values) > 0 && entry.NotKept != api.FilledElsewhere {
		entry.Copy = values[0].Name()
	}
	if entry.Copy == "" {
		if !entry.IsAtRisk() && entry.NotKept != api.FilledElsewhere {
			entry.NotKept = api.SecretAbsent
		}
		return entry
	}
	if entry.Change != api.SecretDeleted {
		entry.Change, entry.ChangedAt = api.SecretDeleted, r.Now().UTC().Truncate(time.Second)
	}
	if entry.Earlier == "" {
		entry.Tool = ""
	}
	entry = r.withItsCopyChecked(ctx, entry)
	kept, found := r.Index.Get(r.Name, entry.Copy)
	if found && !Belongs(kept, protection.TenantOf(r.Policy, r.Namespace)) {
		entry.NotKept = api.OfAnEarlierNamespace
	}
	return entry
}

// Belongs reports a copy from this very namespace, or from one whose name never changes hands.
func Belongs(c Copy, to protection.Tenant) bool {
	return c.Namespace == to.Namespace.Name && (c.NamespaceUID == to.Namespace.UID || to.NameIsStable)
}

// withAnotherValue updates the entry of a Secret whose value has changed. It records a loss unless that was meant.
func (r *Round) withAnotherValue(ctx context.Context, entry api.SecretEntry, found Finding) api.SecretEntry {
	switch awaits, err := r.awaitsItsSwap(ctx, entry, found); {
	case err != nil:
		r.failures = append(r.failures, err)
		return entry
	case awaits:
		// The data takes the value that it was written with to the trash.
		entry = r.withoutALoss(entry, Finding{Copy: entry.Copy})
		entry.SiblingsCopy = found.Copy
		return entry
	}
	moved := api.SecretEntry{Name: entry.Name, Use: entry.Use, Copy: found.Copy}
	from, isKept := r.Index.Get(r.Name, entry.LastSeen())
	to, _ := r.Index.Get(r.Name, found.Copy)
	if !isKept || isMeant(entry, from, to, found.Tool) {
		return moved
	}
	switch isHarmless, err := r.onlyAddsKeys(ctx, from, to); {
	case err != nil:
		r.failures = append(r.failures, err)
		return entry
	case isHarmless:
		return r.withoutALoss(entry, found)
	}
	moved.Change = api.SecretChanged
	moved.ChangedAt = r.Now().UTC().Truncate(time.Second)
	moved.Earlier, moved.Tool = entry.Earlier, found.Tool
	if moved.Earlier == "" || moved.Earlier == moved.Copy {
		moved.Earlier = entry.LastSeen()
	}
	if to.Restored {
		moved.Tool = byARestore
	}
	return moved
}

// awaitsItsSwap reports whether a Secret has the value that a sibling's swap has brought. A swap replaces a Secret only
// if each claim that depends on it is to be swapped too, or has lost that very value.
func (r *Round) awaitsItsSwap(ctx context.Context, entry api.SecretEntry, found Finding) (bool, error) {
	from, _ := r.Index.Get(r.Name, entry.LastSeen())
	to, _ := r.Index.Get(r.Name, found.Copy)
	isSwapped := from.Displaced && from.ForASwap && (to.Restored || found.isByHoldfast)
	if entry.Returning || !isSwapped {
		return entry.SiblingsCopy == found.Copy, nil
	}
	lost, hasLostOne := r.Index.Get(r.Name, entry.Earlier)
	if !hasLostOne {
		return true, nil
	}
	isBack, err := r.onlyAddsKeys(ctx, lost, to)
	return !isBack, err
}

// byARestore stands for the tool that has written a value, where Holdfast has.
const byARestore = "a restore"

// isMeant reports whether a claim's data is meant to go on with another value, as after a rotation by hand or a
// restore. The tool is the one that wrote that value.
func isMeant(entry api.SecretEntry, from, to Copy, tool string) bool {
	isRotatedByHand := tool == "" && from.UID == to.UID
	switch {
	case entry.Returning && to.Restored:
		// That restore was for other data, and may have rolled back a rotation which this data has been through.
		return to.isRotatedFrom(from)
	case to.Name() == entry.Earlier:
		return true
	case !entry.Returning:
		return isRotatedByHand || from.Displaced || to.Restored
	}
	return isRotatedByHand && !from.Displaced
}

// isRotatedFrom reports whether a value first appeared in the very Secret that had another, and later than that.
func (c Copy) isRotatedFrom(other Copy) bool {
	order, err := resourceversion.CompareResourceVersion(c.FirstVersion, other.ResourceVersion)
	return c.FirstUID == other.UID && err == nil && order > 0
}

// onlyAddsKeys reports whether one copy has every key of another, with the same value. So it also holds for the same
// value in a later namespace. It reads two copies once in a round.
func (r *Round) onlyAddsKeys(ctx context.Context, from, to Copy) (bool, error) {
	pair := [2]string{from.Name(), to.Name()}
	if answer, isKnown := r.keepsItsKeys[pair]; isKnown {
		return answer, nil
	}
	before, beforeErr := r.read(ctx, from)
	after, afterErr := r.read(ctx, to)
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		return false, err
	}
	if r.keepsItsKeys == nil {
		r.keepsItsKeys = map[[2]string]bool{}
	}
	r.keepsItsKeys[pair] = before == nil || after == nil || hasSameValue(withKeysOf(after, before), after)
	return r.keepsItsKeys[pair], nil
}

// withoutExpiredChange clears an entry's change once the value that it replaced has expired.
func (r *Round) withoutExpiredChange(entry api.SecretEntry) api.SecretEntry {
	if earlier, isKept := r.Index.Get(r.Name, entry.Earlier); isKept && r.Now().Before(earlier.ExpiresAt) {
		r.lookAgainAt(earlier.ExpiresAt)
		if entry.Change != api.SecretChanged {
			// The Secret is back with the value that had overwritten the earlier one, so that change stands again.
			entry.Change, entry.ChangedAt = api.SecretChanged, earlier.ReplacedAt.Truncate(time.Second)
		}
		return entry
	}
	entry.Earlier = ""
	last, _ := r.Index.Get(r.Name, entry.Copy)
	if entry.Change != api.SecretChanged || last.Restored || r.isAWindowAgo(entry.ChangedAt) {
		entry.Change, entry.ChangedAt, entry.Tool = "", time.Time{}, ""
	}
	return entry
}

// afterItsClaim updates the entry of a claim that is gone or going. The entry keeps its copy, and only whether that
// will come back can change. The Secret's last value is still kept.
func (r *Round) afterItsClaim(ctx context.Context, entry api.SecretEntry) api.SecretEntry {
	if entry.Copy == "" {
		return entry
	}
	prefix, _ := api.SplitCopyName(entry.Copy)
	if r.Namespace != nil && prefix == api.CopyPrefix(r.Namespace.UID, entry.Name) {
		r.find(ctx, entry.Name)
	}
	return r.withItsCopyChecked(ctx, entry)
}

func (r *Round) withItsCopyChecked(ctx context.Context, entry api.SecretEntry) api.SecretEntry {
	if r.HasNoRight {
		entry.NotKept = api.NoRight
		return entry
	}
	_, isKept := r.Index.Get(r.Name, entry.Copy)
	if !isKept && entry.NotKept != api.CopyGone {
		// A command may have made it a moment ago.
		kept, err := client.IfFound(r.copies().Get(ctx, entry.Copy, metav1.GetOptions{}))
		if err != nil {
			r.failures = append(r.failures, err)
			return entry
		} else if kept != nil {
			r.Index.Put(kept)
		}
		_, isKept = r.Index.Get(r.Name, entry.Copy)
	}
	switch {
	case !isKept:
		entry.NotKept = api.CopyGone
	case entry.NotKept == api.NoRight, entry.NotKept == api.CopyGone, entry.NotKept == api.OfAnEarlierNamespace:
		entry.NotKept = ""
	}
	return entry
}
