package trash

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/secrets"
	"github.com/holdfast-k8s/holdfast/internal/text"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

// restoreSecret brings back one Secret, and no claim.
func (c *restoreCommand) restoreSecret(cmd *cobra.Command) error {
	ctx := cmd.Context()
	namespace, name, err := splitName(c.secret, "SECRET", c.live)
	if err != nil {
		return err
	}
	installed, err := c.live.InstalledPolicy(cmd)
	if err != nil {
		return err
	}
	cluster := operations.On(c.live.Client, installed, time.Now)
	access, err := accessToSecrets(ctx, c.live.Client, &cluster, namespace)
	switch secret := (types.NamespacedName{Namespace: namespace, Name: name}); {
	case err != nil:
		return err
	case access.vault != nil:
		return c.restoreSecretFrom(cmd, *access.vault, secret)
	case access.mayAsk:
		return c.askForSecret(cmd, secret)
	}
	return fmt.Errorf(
		"this takes the right to get, create and update Secrets in namespace %s, as the built-in role edit has",
		namespace)
}

func (c *restoreCommand) restoreSecretFrom(cmd *cobra.Command, v secrets.Vault, secret types.NamespacedName) error {
	namespace, err := c.live.Client.CoreV1().Namespaces().Get(cmd.Context(), secret.Namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return fmt.Errorf(
			"namespace %s no longer exists; create it, then restore again:\n  kubectl create namespace %[1]s",
			secret.Namespace)
	} else if err != nil {
		return err
	}
	values := secrets.ValuesOf(v.CopiesFor(namespace, secret.Name, false))
	foreign := slices.DeleteFunc(secrets.ValuesOf(v.CopiesFor(namespace, secret.Name, true)),
		func(value api.SecretValue) bool { return slices.Contains(values, value) })
	const whose = "from an earlier namespace of this name, which may have been another tenant's"
	isForeign := slices.ContainsFunc(foreign, func(value api.SecretValue) bool { return value.ID == c.copy })
	switch {
	case isForeign:
		c.batch.noteOnce("that copy is " + whose)
		values = foreign
	case len(foreign) > 0 && len(values) == 0:
		return fmt.Errorf("the copies of Secret %s are %s. To bring one back, name it:\n%s",
			secret, whose, describeValues(foreign))
	case len(foreign) > 0:
		c.batch.noteOnce("these copies are " + whose + ", and come back only by name:\n" + describeValues(foreign))
	}
	asked, err := c.chooseValue(cmd, secret, values)
	if err != nil {
		return err
	}
	v.DryRun = c.dryRun
	outcome, err := v.RestoreAlone(cmd.Context(), namespace, asked, isForeign)
	if err != nil {
		return err
	}
	return printOrFail(cmd, outcome.Words(c.dryRun), !outcome.IsWanting())
}

func printOrFail(cmd *cobra.Command, words string, isGood bool) error {
	if !isGood {
		return errors.New(words)
	}
	return cmdutil.Printf(cmd, "%s", words)
}

// askForSecret asks the controller to bring back a Secret. It chooses the value from the listing, and puts the request
// on a claim of the namespace.
func (c *restoreCommand) askForSecret(cmd *cobra.Command, secret types.NamespacedName) error {
	listing, err := client.ReadListing(cmd.Context(), c.live.Client, secret.Namespace)
	if err != nil {
		return err
	}
	listed := listing.Secret(secret.Name)
	asked, err := c.chooseValue(cmd, secret, listed.Values)
	if err != nil {
		return err
	} else if c.dryRun {
		return cmdutil.Printf(cmd, "Holdfast's controller would be asked for Secret %s.", secret)
	}
	var carrier *corev1.PersistentVolumeClaim
	var q *question
	request := api.SecretsRequest{Named: []api.NamedSecret{asked}}
	advance := func(ctx context.Context, progress func(string)) (string, error) {
		if q == nil {
			if carrier, err = c.findCarrier(ctx, secret.Namespace, listed.Claims); err == nil {
				progress("asking Holdfast's controller")
				q, err = ask(ctx, c.live.Client, carrier, request)
			}
			return "", err
		}
		now, err := c.live.Client.CoreV1().PersistentVolumeClaims(carrier.Namespace).
			Get(ctx, carrier.Name, metav1.GetOptions{})
		if err != nil || api.AsksForSecrets(now) {
			return "", err
		}
		answer, isGood := q.awaitAnswer(ctx)
		if !isGood {
			return "", errors.New(printable.Line(answer))
		}
		return answer, nil
	}
	err = c.batch.run([]task{{"Secret " + secret.String(), advance}}, nil)
	if q == nil || !errors.Is(err, errUnfinished) {
		return err
	}
	// Served days later, the request could replace a value that nobody has agreed to give up.
	limited, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), eventDelay)
	defer cancel()
	now, err := c.live.Client.CoreV1().PersistentVolumeClaims(carrier.Namespace).
		Get(limited, carrier.Name, metav1.GetOptions{})
	if err == nil && now.Annotations[api.RestoreSecretsAnnotation] == request.Text() {
		err = client.EditClaim(limited, c.live.Client, now, func(claim *corev1.PersistentVolumeClaim) {
			delete(claim.Annotations, api.RestoreSecretsAnnotation)
		})
	}
	if err != nil {
		return fmt.Errorf("no answer came from Holdfast's controller, and PVC %s still carries the request: %w",
			carrier.Name, err)
	}
	return errors.New("no answer came from Holdfast's controller, so the request is withdrawn. See holdfast status")
}

// findCarrier returns a claim to carry the request. It prefers one that depends on the Secret, because the answer is an
// event on that claim.
func (c *restoreCommand) findCarrier(
	ctx context.Context, namespace string, preferred []string,
) (*corev1.PersistentVolumeClaim, error) {
	claims, err := client.All[*corev1.PersistentVolumeClaim](ctx,
		c.live.Client.CoreV1().PersistentVolumeClaims(namespace).List)
	if err != nil {
		return nil, err
	}
	claims = slices.DeleteFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.DeletionTimestamp != nil || api.PromiseOf(claim).Volume != "" || volumes.IsEphemeral(claim)
	})
	if len(claims) == 0 {
		return nil, fmt.Errorf("namespace %s has no PVC to carry the request. "+
			"Restore the PVC that depends on the Secret, which brings both back", namespace)
	}
	carrier := claims[max(0, slices.IndexFunc(claims, func(claim *corev1.PersistentVolumeClaim) bool {
		return slices.Contains(preferred, claim.Name)
	}))]
	if api.AsksForSecrets(carrier) {
		return nil, fmt.Errorf("%w: the controller has yet to serve the request that PVC %s carries",
			operations.ErrNotYet, carrier.Name)
	}
	return carrier, nil
}

// chooseValue chooses which kept value of a Secret to restore, and asks before a living Secret is replaced. A value
// that a restore brought back is replaced only if --copy names another.
func (c *restoreCommand) chooseValue(
	cmd *cobra.Command, secret types.NamespacedName, values []api.SecretValue,
) (asked api.NamedSecret, err error) {
	asked = api.NamedSecret{Name: secret.Name, ID: c.copy}
	if len(values) == 0 {
		return asked, fmt.Errorf("there is no copy of Secret %s: no protected PVC depends on it, "+
			"its time has run out, or it is from an earlier namespace of this name, which takes an administrator. "+
			"See holdfast status pvc/NAME", secret)
	}
	candidates := slices.DeleteFunc(slices.Clone(values[1:]), func(value api.SecretValue) bool {
		return value.Displaced || values[0].Restored
	})
	if c.copy != "" {
		candidates = slices.DeleteFunc(slices.Clone(values), func(value api.SecretValue) bool {
			return value.ID != c.copy
		})
		if len(candidates) == 0 {
			return asked, fmt.Errorf("there is no copy %s of Secret %s. These are kept:\n%s",
				text.ShellWord(c.copy), secret, describeValues(values))
		}
	}
	live, err := client.IfFound(c.live.Client.CoreV1().Secrets(secret.Namespace).
		Get(cmd.Context(), secret.Name, metav1.GetOptions{}))
	switch {
	case err != nil:
		return asked, err
	case live == nil && c.copy != "":
		return asked, nil
	case live == nil, len(candidates) == 0:
		if len(values) > 1 {
			c.batch.noteOnce("another value comes back only by name, with --swap and one of:\n" +
				describeValues(values[1:]))
		}
		return asked, nil
	case !c.swap:
		return asked, fmt.Errorf("the Secret %s exists. Nothing was changed; --swap puts one of these in place of "+
			"its value, which is kept:\n%s", secret, describeValues(candidates))
	case len(candidates) > 1:
		return asked, fmt.Errorf("%d earlier values of Secret %s are kept; choose one. "+
			"After syncs that each made a new one, the data's is the oldest:\n%s",
			len(candidates), secret, describeValues(candidates))
	}
	asked.ID = candidates[0].ID
	return asked, c.ask(cmd,
		fmt.Sprintf("Secret %s gets the value that it had %s. The present one is kept for an undo window.",
			secret, describeSpan(candidates[0])), "Replace it?")
}

func describeValues(values []api.SecretValue) string {
	var lines []string
	for _, value := range values {
		lines = append(lines, "  --copy "+text.ShellWord(value.ID)+"  ("+describeSpan(value)+")")
	}
	return strings.Join(lines, "\n")
}

func describeSpan(value api.SecretValue) string {
	span := "from " + value.Since.Format(time.RFC3339)
	switch {
	case value.Displaced:
		return span + ", until a restore replaced it"
	case value.ReplacedAt.IsZero():
		return span
	}
	return span + " to " + value.ReplacedAt.Format(time.RFC3339)
}
