package secrets

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/operations"
)

// put makes a Secret what a copy holds. Live is nil if there is none. A value that it takes away is kept first.
func (v Vault) put(
	ctx context.Context, namespace *corev1.Namespace, wanted, live *corev1.Secret, isForASwap bool,
) error {
	if live != nil {
		if err := v.rehearse(ctx, wanted, live); err != nil {
			return err
		}
		displace := func(c *api.SecretCopy) { c.Displaced, c.ForASwap = true, isForASwap }
		if err := v.keepAndEdit(ctx, namespace, live, displace); err != nil {
			return err
		}
	}
	written, err := v.write(ctx, wanted, live, nil)
	if err != nil {
		return err
	}
	return v.finish(ctx, namespace, wanted, written)
}

// rehearse asks by a dry run whether the Secret could be written.
func (v Vault) rehearse(ctx context.Context, wanted, live *corev1.Secret) error {
	_, err := v.write(ctx, wanted, live, []string{metav1.DryRunAll})
	if live != nil && client.ExceedsQuota(err) {
		// A quota goes on counting a deleted Secret for a while, in which there would be none.
		return fmt.Errorf("it has to be made anew, which takes room for one more: %w", err)
	}
	// Admission comes before storage, so a name that is taken hides no refusal.
	return ctrlclient.IgnoreAlreadyExists(err)
}

// write creates a Secret, or updates the living one, which keeps its owners and finalizers. One that cannot be changed
// is made anew.
func (v Vault) write(
	ctx context.Context, wanted, live *corev1.Secret, dryRun []string,
) (written *corev1.Secret, err error) {
	next, all := wanted.DeepCopy(), v.Client.CoreV1().Secrets(wanted.Namespace)
	// Whoever writes an object gets the fields that it changes, so the managers come back in a write of their own.
	next.ManagedFields = nil
	if live != nil {
		next.OwnerReferences = live.OwnerReferences
		if !ptr.Deref(live.Immutable, false) && live.Type == next.Type {
			next.UID, next.ResourceVersion, next.Finalizers = live.UID, live.ResourceVersion, live.Finalizers
			written, err = all.Update(ctx, next,
				metav1.UpdateOptions{FieldManager: client.FieldManager, DryRun: dryRun})
			return written, withoutValues(err)
		}
		if len(live.Finalizers) > 0 {
			return nil, obstacle("it would have to be made anew, and has a finalizer")
		}
		exactly := client.Exactly(live)
		exactly.DryRun = dryRun
		if err := all.Delete(ctx, live.Name, exactly); ctrlclient.IgnoreNotFound(err) != nil {
			return nil, withoutValues(err)
		}
	}
	written, err = all.Create(ctx, next, metav1.CreateOptions{FieldManager: client.FieldManager, DryRun: dryRun})
	return written, withoutValues(err)
}

// finish gives a Secret that Holdfast has written its managers back. That write comes last, so until it is made a
// second run finishes the first.
func (v Vault) finish(ctx context.Context, namespace *corev1.Namespace, wanted, written *corev1.Secret) error {
	// The Secret is back by now, so a vault that is full is no failure.
	err := v.keepAndEdit(ctx, namespace, written, func(c *api.SecretCopy) { c.Restored, c.Displaced = true, false })
	if err != nil && !isAnObstacle(err) {
		return err
	}
	if len(wanted.ManagedFields) == 0 {
		return nil
	}
	written.ManagedFields = wanted.ManagedFields
	_, err = v.Client.CoreV1().Secrets(written.Namespace).
		Update(ctx, written, metav1.UpdateOptions{FieldManager: client.FieldManager})
	return withoutValues(err)
}

// isUnfinished reports a Secret that has yet to get its managers back.
func isUnfinished(wanted, live *corev1.Secret) bool {
	return len(wanted.ManagedFields) > 0 && slices.ContainsFunc(live.ManagedFields,
		func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == client.FieldManager })
}

// obstacle is a clause that says why a living Secret must stay as it is.
type obstacle string

func (o obstacle) Error() string { return string(o) }

func isAnObstacle(err error) bool {
	_, is := errors.AsType[obstacle](err)
	return is
}

// keepAndEdit keeps a Secret's present value, and changes that copy's description.
func (v Vault) keepAndEdit(
	ctx context.Context, namespace *corev1.Namespace, secret *corev1.Secret, change func(*api.SecretCopy),
) error {
	// The controller keeps the same value at the same moment.
	isOvertaken := func(err error) bool { return errors.Is(err, operations.ErrNotYet) }
	return retry.OnError(retry.DefaultBackoff, isOvertaken, func() error {
		found, err := v.Keep(ctx, namespace, secret)
		if err != nil {
			return err
		}
		kept, isKept := v.Index.Get(namespace.Name, found.Copy)
		if !isKept {
			return obstacle("that value could not be kept: " + api.SecretEntry{NotKept: found.NotKept}.WhyAtRisk())
		}
		_, err = v.edit(ctx, kept, nil, change)
		return err
	})
}
