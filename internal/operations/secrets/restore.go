package secrets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/secretrefs"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// Mode says which living Secrets a claim's restore may replace. Each makes those that are missing.
type Mode int

// The modes.
const (
	ReplaceNone Mode = iota
	// Swap replaces one that no bound claim outside the restore depends on.
	Swap
	// Reattach does so only if the Secret has been made again, and a pod or the volume has named it.
	Reattach
	// Revert only takes back what a swap has replaced, which is then called off. The value stays for a sibling whose
	// swap has finished.
	Revert
)

// Restore brings back the Secrets of one volume, before its claim can bind.
type Restore struct {
	Vault
	Namespace *corev1.Namespace
	Volume    *corev1.PersistentVolume
	// Claim is the name that the volume is to have, and Together has the other claims that are restored with it.
	Claim    string
	Together api.Together
	Mode     Mode
	// ByAdministrator lets copies from an earlier namespace of the name return.
	ByAdministrator bool
	// Volumes returns the namespace's volumes that have a list of Secrets.
	Volumes func() ([]*corev1.PersistentVolume, error)
}

// Run restores the Secrets. It may be cut off after any write, and run again. Under the vault's DryRun it only proves
// that it could write.
func (r Restore) Run(ctx context.Context) (outcomes []Outcome, err error) {
	list := record.Of(r.Volume).Secrets()
	if list.Namespace != r.Namespace.Name {
		return nil, nil
	}
	users := sync.OnceValues(func() (Users, error) { return ReadUsers(ctx, r.Client, r.Namespace.Name) })
	for _, entry := range list.Secrets {
		outcome := Outcome{Namespace: r.Namespace.Name, Name: entry.Name}
		if entry.Copy == "" && !entry.IsAtRisk() {
			continue
		}
		err := outcome.settle(func() (Result, error) { return r.bringBack(ctx, entry, users, &outcome) })
		if err != nil {
			return outcomes, err
		}
		if r.Mode != Revert || outcome.Result != InPlace && outcome.Result != Lost {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes, nil
}

// settle gives an outcome its result. It tries again if another claim's restore, or a tool, writes the
// Secret at the same moment.
func (o *Outcome) settle(try func() (Result, error)) error {
	isOvertaken := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	switch err := retry.OnError(retry.DefaultBackoff, isOvertaken, func() error {
		result, err := try()
		// An earlier try may have got as far as writing the value.
		if hasWritten := o.Result == Made || o.Result == Replaced; result != InPlace || !hasWritten {
			o.Result = result
		}
		return err
	}); {
	case isAnObstacle(err):
		o.Result, o.Why = Left, err.Error()
	case isOvertaken(err):
		return fmt.Errorf("restoring Secret %s/%s is %w, as something else keeps writing it",
			o.Namespace, o.Name, operations.ErrNotYet)
	case err != nil:
		return fmt.Errorf("restoring Secret %s/%s: %w", o.Namespace, o.Name, err)
	}
	return nil
}

func (r Restore) bringBack(
	ctx context.Context, entry api.SecretEntry, users func() (Users, error), o *Outcome,
) (Result, error) {
	live, err := client.IfFound(r.Client.CoreV1().Secrets(r.Namespace.Name).Get(ctx, entry.Name, metav1.GetOptions{}))
	if err != nil {
		return 0, err
	}
	chosen, wanted, err := r.choose(ctx, entry, live)
	switch o.ID = chosen.ID; {
	case err != nil:
		return 0, err
	case wanted == nil:
		o.Why = cmp.Or(entry.WhyAtRisk(), api.SecretEntry{NotKept: api.CopyGone}.WhyAtRisk())
		return Lost, nil
	case !r.ByAdministrator && !Belongs(chosen, protection.TenantOf(r.Policy, r.Namespace)):
		o.Why = api.SecretEntry{NotKept: api.OfAnEarlierNamespace}.WhyAtRisk()
		return Lost, nil
	case r.Mode == Revert && !chosen.Displaced:
		return InPlace, nil
	}
	if r.Mode != Revert {
		wanted = withKeysOf(live, wanted)
	}
	if live != nil && !hasSameValue(wanted, live) {
		if o.Why, err = r.whyItStays(entry, chosen, live, users); err != nil || o.Why != "" {
			return Left, err
		}
	}
	o.Tool = deployerOf(wanted)
	return r.give(ctx, r.Namespace, wanted, live, r.Mode == Swap)
}

func deployerOf(secret *corev1.Secret) string {
	if manager := neighbours.ManagerOf(&secret.ObjectMeta); manager.IsDeployer() {
		return manager.Name
	}
	return ""
}

// give writes a Secret, unless it has that value. Live is nil if there is none.
func (v Vault) give(
	ctx context.Context, namespace *corev1.Namespace, wanted, live *corev1.Secret, isForASwap bool,
) (result Result, err error) {
	switch {
	case live != nil && live.DeletionTimestamp != nil:
		return 0, fmt.Errorf("%w, as the Secret is still being deleted", operations.ErrNotYet)
	case live != nil && hasSameValue(wanted, live) && isUnfinished(wanted, live) && !v.DryRun:
		return InPlace, v.finish(ctx, namespace, wanted, live)
	case live != nil && hasSameValue(wanted, live):
		return InPlace, nil
	case live != nil:
		result = Replaced
	default:
		result = Made
	}
	if v.DryRun {
		return result, v.rehearse(ctx, wanted, live)
	}
	return result, v.put(ctx, namespace, wanted, live, isForASwap)
}

// withKeysOf returns a Secret with the keys added that only the other has, as a newer chart's pods may not start
// without them. The other may be nil.
func withKeysOf(other, secret *corev1.Secret) *corev1.Secret {
	if other == nil {
		return secret
	}
	merged := *secret
	merged.Data = map[string][]byte{}
	maps.Copy(merged.Data, other.Data)
	maps.Copy(merged.Data, secret.Data)
	return &merged
}

// choose returns the copy to restore, and the Secret in it. That is the volume's own value, unless a sibling has lived
// on through a rotation. The Secret is nil if there is no copy.
func (r Restore) choose(
	ctx context.Context, entry api.SecretEntry, live *corev1.Secret,
) (chosen Copy, wanted *corev1.Secret, err error) {
	chosen, found := r.Index.Get(r.Namespace.Name, entry.Copy)
	if !found || chosen.Secret != entry.Name {
		return Copy{}, nil, nil
	}
	others, err := r.Volumes()
	if err != nil {
		return Copy{}, nil, err
	}
	own, isInUse := record.Of(r.Volume), false
	for _, volume := range others {
		other := record.Of(volume)
		theirs, found := r.Index.Get(r.Namespace.Name, other.Secrets().Entry(entry.Name).Copy)
		switch isOutside := r.isOutside(other.Claim().Name); {
		case !found || r.Mode == Revert || !other.IsGuarded() || volume.Name == r.Volume.Name:
		case !other.InTrash():
			inUse, isKept := r.Index.Get(r.Namespace.Name, other.Secrets().Entry(entry.Name).LastSeen())
			if live == nil && isOutside && volume.Status.Phase == corev1.VolumeBound && isKept &&
				inUse.NamespaceUID == r.Namespace.UID {
				chosen, isInUse = inUse, true
			}
		case isInUse, other.Claim().Name == own.Claim().Name, isOutside && r.Mode != Reattach, other.IsSwappedOut():
		case theirs.NamespaceUID == chosen.NamespaceUID && theirs.Since.After(chosen.Since) &&
			!other.ClaimCreatedAt().After(cmp.Or(own.DeletedAt(), r.Now())):
			chosen = theirs
		}
	}
	wanted, err = r.read(ctx, chosen)
	return chosen, wanted, err
}

func (r Restore) isOutside(claim string) bool {
	_, isTogether := r.Together[claim]
	return claim != r.Claim && !isTogether
}

// awaitsItsData reports a claim of this restore that has yet to get its volume.
func (r Restore) awaitsItsData(claim *corev1.PersistentVolumeClaim, present *corev1.PersistentVolume) bool {
	switch named, isTogether := r.Together[claim.Name]; {
	case claim.Name == r.Claim:
		return true
	case named != "":
		return named != claim.Spec.VolumeName
	default:
		return isTogether && !protection.HasRestoredData(claim, present)
	}
}

// whyItStays returns a clause that says why a living Secret may not be replaced, or "" if it may.
func (r Restore) whyItStays(
	entry api.SecretEntry, chosen Copy, live *corev1.Secret, readUsers func() (Users, error),
) (string, error) {
	switch filler := neighbours.FillerOf(&live.ObjectMeta); {
	case filler != nil:
		return filler.Name + " fills it", nil
	case secretrefs.IsNeverKept(live):
		return "it is now of a type that Holdfast does not touch", nil
	case r.Mode == ReplaceNone:
		return "only a swap replaces a Secret", nil
	case r.Mode == Reattach && live.UID == chosen.UID:
		return "it was changed, and not made again", nil
	case r.Mode == Reattach && entry.Use == api.UseByAnnotation:
		return "only the annotation " + api.SecretsAnnotation + " names it", nil
	case r.Mode == Reattach && entry.Use == api.UseByOwner:
		return "only its owner ties it to the data", nil
	}
	users, err := readUsers()
	if err != nil {
		return "", err
	}
	listed, err := r.Volumes()
	if dependent := r.boundDependent(live, chosen, users, listed); dependent != "" {
		return "PVC " + dependent + " depends on it", err
	}
	return "", err
}

// boundDependent names a claim outside the restore, protected or not, whose data may go with the
// Secret's present value.
func (r Restore) boundDependent(
	secret *corev1.Secret, wanted Copy, users Users, listed []*corev1.PersistentVolume,
) string {
	owner := secretrefs.OfClaim(&secret.ObjectMeta).Owner
	for _, claim := range users.Claims {
		var volume *corev1.PersistentVolume
		i := slices.IndexFunc(listed, func(v *corev1.PersistentVolume) bool { return v.Name == claim.Spec.VolumeName })
		if i >= 0 {
			volume = listed[i]
		}
		if claim.Status.Phase != corev1.ClaimBound || r.awaitsItsData(claim, volume) ||
			r.cameBackWanting(wanted, secret, claim, volume) || wasLeftBehindWith(wanted, volume) ||
			r.Mode == Revert && !r.cameBackUnder(secret, claim, volume) {
			continue
		}
		refs := users.RefsOf(claim)
		_, isNamed := secretrefs.Uses(refs, nil)[secret.Name]
		isOwned := owner != "" && slices.ContainsFunc(refs, func(refs secretrefs.Refs) bool {
			return refs.Owner == owner
		})
		if isNamed || isOwned || record.Of(volume).Secrets().Entry(secret.Name).Name != "" {
			return claim.Name
		}
	}
	return ""
}

// wasLeftBehindWith reports a volume whose data goes with the wanted value, which a sibling's swap has taken away.
func wasLeftBehindWith(wanted Copy, volume *corev1.PersistentVolume) bool {
	entry := record.Of(volume).Secrets().Entry(wanted.Secret)
	return entry.SiblingsCopy != "" && entry.Copy == wanted.Name()
}

// cameBackWanting reports a claim that an earlier command has restored under the Secret's present value, and whose data
// goes with the wanted one.
func (r Restore) cameBackWanting(
	wanted Copy, live *corev1.Secret, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume,
) bool {
	entry := record.Of(volume).Secrets().Entry(live.Name)
	return wanted.Name() == cmp.Or(entry.Earlier, entry.Copy) && r.cameBackUnder(live, claim, volume)
}

// cameBackUnder reports a claim that was restored while the Secret had its present value.
func (r Restore) cameBackUnder(
	live *corev1.Secret, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume,
) bool {
	values := r.Index.Of(r.Namespace, live.Name)
	return protection.HasRestoredData(claim, volume) &&
		len(values) > 0 && values[0].ResourceVersion == live.ResourceVersion &&
		!claim.CreationTimestamp.Time.Before(values[0].Since.Truncate(time.Second))
}
