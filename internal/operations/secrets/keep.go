package secrets

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/secretrefs"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
)

// Finding is what became of one Secret, when it was last read.
type Finding struct {
	// Copy names the copy of its present value. Without one, NotKept says why.
	Copy    string
	NotKept api.NotKept
	// Tool has written that value, or fills the Secret from elsewhere. It is empty for a person, and for a
	// program that is not known.
	Tool string
	// isByHoldfast says that a restore has just written that value, which its copy may not show yet.
	isByHoldfast bool
	// isPassing says that a failed copy is likely to work at the next try, so nobody need hear of it.
	isPassing bool
}

// Keep makes sure that the vault has a Secret's present value, as its last.
func (v Vault) Keep(ctx context.Context, namespace *corev1.Namespace, secret *corev1.Secret) (Finding, error) {
	found := Finding{Tool: toolThatWrote(secret), isByHoldfast: lastWriteOf(secret).Manager == api.FieldManager}
	if filler := neighbours.FillerOf(&secret.ObjectMeta); filler != nil {
		found.NotKept, found.Tool = api.FilledElsewhere, filler.Name
		return found, nil
	} else if secretrefs.IsNeverKept(secret) {
		found.NotKept = api.NeverKept
		return found, nil
	}
	values := v.Index.Of(namespace, secret.Name)
	last, notKept, err := v.copyOf(ctx, namespace, secret, values)
	if err != nil || notKept != "" {
		found.NotKept = cmp.Or(notKept, api.CopyFailed)
		return found, err
	}
	found.Copy = last.Name()
	for _, earlier := range values {
		if earlier.ID != last.ID && earlier.ReplacedAt.IsZero() && err == nil {
			_, err = v.edit(ctx, earlier, nil, func(c *api.SecretCopy) {
				c.ReplacedAt, c.ExpiresAt, c.Restored = v.Now().UTC(), v.endOfWindow(namespace.Name, namespace), false
			})
		}
	}
	return found, err
}

// copyOf returns the copy of a Secret's present value, and makes it if there is none. Each value has one copy, so a
// Secret whose labels change, or that gets an old value back, takes no more room.
func (v Vault) copyOf(
	ctx context.Context, namespace *corev1.Namespace, secret *corev1.Secret, values []Copy,
) (Copy, api.NotKept, error) {
	if len(values) > 0 && values[0].UID == secret.UID && values[0].ResourceVersion == secret.ResourceVersion &&
		values[0].ReplacedAt.IsZero() {
		return values[0], "", nil
	}
	encoded, err := encode(secret)
	if err != nil || len(encoded) > api.MostBytesOfACopy {
		return Copy{}, api.TooLarge, err
	}
	asLast := func(c *api.SecretCopy) {
		if c.Since.IsZero() || !c.ReplacedAt.IsZero() {
			c.SecretValue, c.ExpiresAt = api.SecretValue{ID: c.ID, Since: v.Now().UTC()}, time.Time{}
		}
		c.UID, c.ResourceVersion, c.Bytes = secret.UID, secret.ResourceVersion, len(encoded)
	}
	copies, size := v.Index.Usage(namespace)
	for _, value := range values {
		kept, err := v.read(ctx, value)
		if err != nil {
			return Copy{}, "", err
		} else if kept == nil || !hasSameValue(kept, secret) {
			continue
		}
		if isUnfinished(kept, secret) {
			// Only the copy still knows its managers.
			if encoded, err = encode(kept); err != nil {
				return Copy{}, "", err
			}
		}
		if size+len(encoded)-value.Bytes > api.MostBytesOfANamespace {
			return Copy{}, api.NamespaceFull, nil
		}
		value, err = v.edit(ctx, value, encoded, asLast)
		return value, "", err
	}
	if copies >= api.MostCopiesOfANamespace || size+len(encoded) > api.MostBytesOfANamespace {
		return Copy{}, api.NamespaceFull, nil
	}
	fresh := api.SecretCopy{
		Namespace:    namespace.Name,
		NamespaceUID: namespace.UID,
		Secret:       secret.Name,
		FirstUID:     secret.UID,
		FirstVersion: secret.ResourceVersion,
		SecretValue:  api.SecretValue{ID: api.CopyID(&secret.ObjectMeta)},
	}
	asLast(&fresh)
	created, err := v.create(ctx, fresh, encoded)
	return created, "", err
}

func hasSameValue(a, b *corev1.Secret) bool {
	return a.Type == b.Type && maps.EqualFunc(a.Data, b.Data, bytes.Equal)
}

// lastWriteOf returns the entry of whoever last wrote any key of a Secret's data, or an empty one.
func lastWriteOf(secret *corev1.Secret) (latest metav1.ManagedFieldsEntry) {
	for _, entry := range secret.ManagedFields {
		if managesData(entry) && !entry.Time.Before(latest.Time) {
			latest = entry
		}
	}
	return latest
}

// toolThatWrote names the tool that last wrote any key of a Secret's data, or returns "".
func toolThatWrote(secret *corev1.Secret) string {
	latest := lastWriteOf(secret)
	deployer, manager := neighbours.DeployerWritingAs(latest.Manager), neighbours.ManagerOf(&secret.ObjectMeta)
	isServerSideApply := latest.Manager == "kubectl" && latest.Operation == metav1.ManagedFieldsOperationApply
	switch {
	case deployer != nil:
		return deployer.Name
	case latest.Manager == "kubectl-client-side-apply", isServerSideApply:
		return "kubectl apply"
	case manager.IsOperator() && !strings.HasPrefix(latest.Manager, "kubectl") && latest.Manager != api.ByHandManager:
		return manager.Name
	}
	return ""
}

func managesData(entry metav1.ManagedFieldsEntry) bool {
	return api.ManagesAKeyOf(entry, "data") || api.ManagesAKeyOf(entry, "stringData")
}
