package trash

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/operations/secrets"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

// secretsStep brings back the Secrets of a command's restores in one namespace: with the user's own rights, or else by
// asking the controller.
type secretsStep struct {
	flags *restoreFlags
	batch *batch
	live  *cmdutil.Connection
	// items is the namespace's trash, and together has the claims that are restored at once.
	items    []Item
	together api.Together

	access  func() (secretsAccess, error)
	volumes func() ([]*corev1.PersistentVolume, error)
}

// newSecretsStep returns the step for one namespace. It calls the API server only once a volume is found to have
// Secrets. The cluster is nil for a tenant.
func newSecretsStep(
	f *restoreFlags, b *batch, live *cmdutil.Connection, cluster *operations.Cluster, namespace string, items []Item,
) *secretsStep {
	ctx := b.cmd.Context()
	return &secretsStep{
		flags: f, batch: b, live: live, items: items,
		access: onceOnSuccess(func() (secretsAccess, error) {
			return accessToSecrets(ctx, live.Client, cluster, namespace)
		}),
		volumes: onceOnSuccess(func() ([]*corev1.PersistentVolume, error) {
			return listGuarded(ctx, live.Client, namespace, func(r record.Record) bool {
				return len(r.Secrets().Secrets) > 0
			})
		}),
	}
}

// onceOnSuccess is sync.OnceValues, but tries again after a failure.
func onceOnSuccess[T any](read func() (T, error)) func() (T, error) {
	var mu sync.Mutex
	var value T
	var isRead bool
	return func() (_ T, err error) {
		mu.Lock()
		defer mu.Unlock()
		if !isRead {
			value, err = read()
			isRead = err == nil
		}
		return value, err
	}
}

func hasCopies(entries []api.SecretEntry) bool {
	return slices.ContainsFunc(entries, func(e api.SecretEntry) bool { return e.Copy != "" })
}

// forPlan returns the step of one administrator's plan.
func (s *secretsStep) forPlan() restore.SecretsStep {
	var asked *question
	return func(ctx context.Context, o restore.Occasion) (done bool, err error) {
		list := record.Of(o.Volume).Secrets()
		if s.flags.withoutSecrets || list.Namespace != o.To.Namespace {
			return true, nil
		} else if !hasCopies(list.Secrets) {
			s.describe(list.Secrets)
			return true, nil
		}
		switch access, err := s.access(); {
		case err != nil:
			return false, err
		case access.vault != nil:
			return true, s.restore(ctx, *access.vault, o)
		case o.Reverts:
			s.batch.noteOnce("if the swap has replaced a Secret, it stays replaced. See holdfast restore --secret")
			return true, nil
		case !access.mayAsk:
			return false, mayNotWriteSecrets(o.To, list.Secrets)
		case o.DryRun, o.Claim == nil:
			return o.DryRun, nil
		case asked == nil:
			asked, err = ask(ctx, s.live.Client, o.Claim, s.requestFor(o.From.Name, o.From == o.To))
			return false, err
		case api.AsksForSecrets(o.Claim):
			return false, nil
		}
		s.relay(ctx, asked)
		return true, nil
	}
}

func (s *secretsStep) describe(entries []api.SecretEntry) {
	if description := protection.DescribeSecrets(entries, 0); description != "" {
		s.batch.noteOnce(printable.Line(description))
	}
}

func (s *secretsStep) restore(ctx context.Context, v secrets.Vault, o restore.Occasion) error {
	v.DryRun = o.DryRun
	job := secrets.Restore{
		Vault:           v,
		Namespace:       o.Namespace,
		Volume:          o.Volume,
		Claim:           o.To.Name,
		Together:        s.together,
		ByAdministrator: true,
		Volumes:         s.volumes,
	}
	if o.Reverts {
		job.Mode = secrets.Revert
	} else if s.flags.swap && o.From == o.To {
		job.Mode = secrets.Swap
	}
	outcomes, err := job.Run(ctx)
	for _, outcome := range outcomes {
		switch words := printable.Line(outcome.Words(o.DryRun)); {
		case outcome.Result == secrets.InPlace, o.DryRun != s.flags.dryRun:
		case outcome.IsWanting():
			s.batch.noteOnce(words)
		default:
			s.batch.sayOnce(words)
		}
	}
	return err
}

// requestFor returns a claim's request for its Secrets. Of the claims that are restored with it, the request names only
// those that share a Secret with it.
func (s *secretsStep) requestFor(claim string, keepsItsName bool) api.SecretsRequest {
	request, own := api.SecretsRequest{Own: api.MissingSecrets, Together: api.Together{}}, s.secretsOf(claim)
	if s.flags.swap && keepsItsName {
		request.Own = api.SwapSecrets
	}
	for _, item := range s.items {
		isShared := slices.ContainsFunc(item.Secrets, func(e api.SecretEntry) bool {
			return e.Copy != "" && slices.Contains(own, e.Name)
		})
		if volume, isTogether := s.together[item.Claim]; isShared && isTogether && item.Claim != claim {
			request.Together[item.Claim] = volume
		}
	}
	return request
}

// secretsOf returns the names of the Secrets of which any generation of a claim has a copy.
func (s *secretsStep) secretsOf(claim string) []string {
	var entries []api.SecretEntry
	for _, item := range itemsNamed(s.items, claim) {
		entries = append(entries, item.Secrets...)
	}
	return api.SecretNames(entries, func(e api.SecretEntry) bool { return e.Copy != "" })
}

// consequence returns a sentence about the Secrets for a swap's question, or "" if none would change.
func (s *secretsStep) consequence(from, to types.NamespacedName) string {
	names := s.secretsOf(from.Name)
	if len(names) == 0 || from != to || !s.flags.swap || s.flags.withoutSecrets {
		return ""
	}
	return "These Secrets get back the values that the old data had, unless another PVC depends on them: " +
		printable.Line(text.Some(names)) + ".\n"
}

// relay prints the controller's answer.
func (s *secretsStep) relay(ctx context.Context, asked *question) {
	answer, isGood := asked.awaitAnswer(ctx)
	for line := range strings.Lines(answer) {
		if line = printable.Line(strings.TrimSpace(line)); !isGood {
			s.batch.noteOnce(line)
		} else if line != secrets.AllInPlace {
			s.batch.sayOnce(line)
		}
	}
}

func mayNotWriteSecrets(claim types.NamespacedName, entries []api.SecretEntry) error {
	names := api.SecretNames(entries, func(e api.SecretEntry) bool { return e.Copy != "" })
	return fmt.Errorf("the data of %s depends on %s: %s. To bring those back takes the right to get, "+
		"create and update Secrets in the namespace, as the role edit has.\n"+
		"Nothing was changed. For the PVC alone, add --without-secrets", claim,
		text.Count(len(names), "Secret"), text.Some(names))
}
