package secrets

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/secretrefs"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/protection"
)

// ValuesOf describes the copies of a Secret that may return to a namespace, with the last value first.
func ValuesOf(copies []Copy) (values []api.SecretValue) {
	for _, c := range copies {
		values = append(values, c.SecretValue)
	}
	return values
}

// CopiesFor returns the copies of a Secret that may return to a namespace, with the last value first.
func (v Vault) CopiesFor(namespace *corev1.Namespace, secret string, byAdministrator bool) []Copy {
	tenant := protection.TenantOf(v.Policy, namespace)
	return v.Index.Where(namespace.Name, func(c *Copy) bool {
		return c.Secret == secret && (byAdministrator || Belongs(*c, tenant))
	})
}

// RestoreAlone brings back one Secret, whatever depends on it. It replaces a living one only if a copy is named.
func (v Vault) RestoreAlone(
	ctx context.Context, namespace *corev1.Namespace, asked api.NamedSecret, byAdministrator bool,
) (o Outcome, err error) {
	o = Outcome{Namespace: namespace.Name, Name: asked.Name, Result: Lost, Why: "there is no such copy of it"}
	copies := v.CopiesFor(namespace, asked.Name, byAdministrator)
	i := slices.IndexFunc(copies, func(c Copy) bool { return cmp.Or(asked.ID, c.ID) == c.ID })
	if i < 0 {
		return o, nil
	}
	wanted, err := v.read(ctx, copies[i])
	if wanted == nil {
		return o, err
	}
	o.ID, o.Tool = copies[i].ID, deployerOf(wanted)
	err = o.settle(func() (Result, error) {
		live, err := client.IfFound(v.Client.CoreV1().Secrets(namespace.Name).Get(ctx, asked.Name, metav1.GetOptions{}))
		switch wanted := withKeysOf(live, wanted); {
		case err != nil:
			return 0, err
		case live != nil && (neighbours.FillerOf(&live.ObjectMeta) != nil || secretrefs.IsNeverKept(live)):
			o.Why = "it is now a token, or filled from elsewhere"
			return Lost, nil
		case live != nil && asked.ID == "" && !hasSameValue(wanted, live):
			return 0, obstacle("only a swap replaces a Secret")
		default:
			return v.give(ctx, namespace, wanted, live, false)
		}
	})
	return o, err
}
