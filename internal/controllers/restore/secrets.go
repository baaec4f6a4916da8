package restore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/controllers/vault"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/operations/secrets"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// bringSecrets restores a volume's Secrets, as a step of a tenant's restore. It needs the claim's annotation, or else a
// scope that reattaches.
func (r *request) bringSecrets(ctx context.Context, o restore.Occasion) (done bool, err error) {
	asked := api.SecretsRequestOf(o.Claim)
	job := secrets.Restore{Namespace: o.Namespace, Volume: o.Volume, Claim: o.To.Name, Together: asked.Together}
	entries := record.Of(o.Volume).Secrets().Secrets
	names := api.SecretNames(entries, func(e api.SecretEntry) bool { return e.Copy != "" || e.IsAtRisk() })
	switch reattaches := protection.TenantOf(r.Policy(), o.Namespace).Reattach; {
	case len(names) == 0, asked.Own == api.NoSecrets:
		return true, nil
	case o.Reverts && asked.Own == "":
		job.Mode = secrets.Revert
	case o.Claim == nil, r.isByAdministrator() && !reattaches:
		// The claim that asked has had its answer, or the command has seen to them.
		return true, nil
	case asked.Own != "":
		job.Mode = modeFor(asked, o)
	case !reattaches:
		if !o.DryRun {
			r.answer(o.Claim, api.SecretsNotRestoredReason,
				fmt.Sprintf("The data depends on %s, which this restore did not ask for: %s. "+
					"For each that is missing: %s",
					text.Count(len(names), "Secret"), text.Some(names), secrets.Command(o.To.Namespace, names[0], "")))
		}
		return true, nil
	case !o.IsSwap && o.From == o.To:
		job.Mode = secrets.Reattach
	}
	return true, r.run(ctx, o.Claim, o.DryRun, func(v secrets.Vault) ([]secrets.Outcome, error) {
		job.Vault, job.Volumes = v, r.listedVolumes
		return job.Run(ctx)
	})
}

// modeFor returns how Secrets are restored. A restore under another name replaces none.
func modeFor(asked api.SecretsRequest, o restore.Occasion) secrets.Mode {
	if o.From == o.To && (o.IsSwap || asked.Own == api.SwapSecrets) {
		return secrets.Swap
	}
	return secrets.ReplaceNone
}

// asksForSecretsAlone reports a request that is no part of a tenant's restore.
func (r *request) asksForSecretsAlone() bool {
	declines := api.SecretsRequestOf(r.claim).Own == api.NoSecrets
	return api.AsksForSecrets(r.claim) && r.incoming == nil && r.returning == nil &&
		(r.promise.Volume == "" || r.isByAdministrator() && !declines)
}

// serveSecrets answers such a request, and takes it off the claim.
func (r *request) serveSecrets(ctx context.Context, view lookup.Session) error {
	asked, job := api.SecretsRequestOf(r.claim), r.restoreOfOwnSecrets(view)
	if view.Err() != nil {
		return view.Err()
	}
	err := r.run(ctx, r.claim, false, func(v secrets.Vault) (outcomes []secrets.Outcome, err error) {
		job.Vault = v
		if job.Volume != nil && asked.Own != "" && asked.Own != api.NoSecrets {
			outcomes, err = job.Run(ctx)
		}
		for _, named := range asked.Named[:min(len(asked.Named), api.MostSecretsOfAClaim)] {
			if err != nil {
				break
			}
			var outcome secrets.Outcome
			outcome, err = v.RestoreAlone(ctx, r.namespace, named, false)
			outcomes = append(outcomes, outcome)
		}
		return outcomes, err
	})
	if err != nil && (operations.IsTemporary(err) || ctx.Err() != nil) {
		return err
	} else if err != nil {
		r.answer(r.claim, api.SecretsNotRestoredReason, err.Error())
		if job.ByAdministrator {
			// The command binds the volume once the annotation has gone.
			return err
		}
	}
	return client.EditClaim(ctx, r.Client, r.claim, func(claim *corev1.PersistentVolumeClaim) {
		delete(claim.Annotations, api.RestoreSecretsAnnotation)
	})
}

// restoreOfOwnSecrets returns the restore of a volume's Secrets. The volume is the one that an administrator is
// restoring to the claim's name, or else the claim's own. It may be nil.
func (r *request) restoreOfOwnSecrets(view lookup.Session) secrets.Restore {
	asked := api.SecretsRequestOf(r.claim)
	job := secrets.Restore{
		Namespace: r.namespace,
		Claim:     r.name.Name,
		Together:  asked.Together,
		Volumes:   r.listedVolumes,
	}
	candidates := view.VolumesOf(r.name.Namespace, r.name.Name)
	for _, volume := range append(candidates, r.promised) {
		found := record.Of(volume)
		if begun, _ := found.Restore(); found.IsRestoringTo(r.name, r.namespace.UID) && !begun.Requested {
			from := types.NamespacedName{Namespace: found.Claim().Namespace, Name: begun.From}
			job.Volume = volume
			job.ByAdministrator = true
			job.Mode = modeFor(asked, restore.Occasion{From: from, To: r.name, IsSwap: begun.Replaces != ""})
			return job
		}
		if found.IsGuarded() && volumes.IsBoundTo(volume, r.claim) {
			job.Volume = volume
		}
	}
	return job
}

func (r *request) listedVolumes() (listed []*corev1.PersistentVolume, _ error) {
	for _, packed := range r.Cache.HeldIn(r.name.Namespace) {
		if packed.Secrets != "" {
			listed = append(listed, packed.AsVolume())
		}
	}
	return listed, nil
}

// run does some work on the vault, and tells the claim what came of it. The claim is nil where a swap is called off.
func (r *request) run(
	ctx context.Context,
	claim *corev1.PersistentVolumeClaim,
	dryRun bool,
	work func(secrets.Vault) ([]secrets.Outcome, error),
) error {
	v, err := r.vault.Open()
	if err == nil && api.AsksForSecrets(claim) {
		err = r.checkSecretsPolicyIsInForce(ctx)
	}
	var outcomes []secrets.Outcome
	v.DryRun = dryRun
	if err == nil {
		outcomes, err = work(v)
	}
	switch isRefused := errors.Is(err, vault.ErrNoRight) || errors.Is(err, errNoSecretsPolicy); {
	case err != nil && !isRefused:
		return err
	case dryRun:
	case isRefused:
		r.answer(claim, api.SecretsNotRestoredReason, "No Secret is restored, as "+err.Error()+".")
	default:
		r.answerWith(claim, outcomes)
	}
	return nil
}

var errNoSecretsPolicy = errors.New("the admission policy " + api.SecretsPolicy +
	" is not in force, so anyone could have asked")

func (r *request) checkSecretsPolicyIsInForce(ctx context.Context) error {
	admission := r.Client.AdmissionregistrationV1()
	_, err := admission.ValidatingAdmissionPolicyBindings().Get(ctx, api.SecretsPolicy, metav1.GetOptions{})
	if err == nil {
		_, err = admission.ValidatingAdmissionPolicies().Get(ctx, api.SecretsPolicy, metav1.GetOptions{})
	}
	if apierrors.IsNotFound(err) {
		return errNoSecretsPolicy
	}
	return err
}

// answerWith tells the claim what became of its Secrets. It says nothing if a reattachment found them all in place.
func (r *request) answerWith(claim *corev1.PersistentVolumeClaim, outcomes []secrets.Outcome) {
	reason := api.SecretsRestoredReason
	var lines []string
	for _, outcome := range outcomes {
		if outcome.IsWanting() {
			reason = api.SecretsNotRestoredReason
		}
		if outcome.Result != secrets.InPlace {
			lines = append(lines, outcome.Words(false))
		}
	}
	if len(lines) == 0 && len(outcomes) > 0 && api.AsksForSecrets(claim) {
		lines = []string{secrets.AllInPlace}
	}
	if len(lines) > 0 {
		r.answer(claim, reason, strings.Join(lines, "\n"))
	}
}

func (r *request) answer(claim *corev1.PersistentVolumeClaim, reason, message string) {
	kind := corev1.EventTypeWarning
	if reason == api.SecretsRestoredReason {
		kind = corev1.EventTypeNormal
	}
	r.Log.Info(message, "claim", r.name.String(), "step", reason)
	if claim != nil {
		r.Events.Event(claim, kind, reason, message)
	}
}
