package restore

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// SecretsStep restores the Secrets before a claim can get its volume, so that no pod starts on the data without its
// password. It must be safe to take again. It is not done while it waits for the controller, or for a claim to ask
// through.
type SecretsStep func(context.Context, Occasion) (done bool, err error)

// Occasion is the restore that a SecretsStep serves.
type Occasion struct {
	Namespace *corev1.Namespace
	Volume    *corev1.PersistentVolume
	From, To  types.NamespacedName
	// Claim has the name, or is nil. The step updates it, if it changes it.
	Claim *corev1.PersistentVolumeClaim
	// IsSwap says that Claim makes way for the volume. Reverts says that a swap is called off, and that this is the
	// volume which it displaced.
	IsSwap, Reverts bool
	// DryRun asks only for proof that the step can work.
	DryRun bool
}

// errAwaitsSecrets has Advance return, as for any wait.
var errAwaitsSecrets = errors.New("the controller has yet to restore the Secrets")

func (p *Plan) occasion(claim *corev1.PersistentVolumeClaim) Occasion {
	return Occasion{
		Namespace: p.namespace,
		Volume:    p.found,
		From:      p.From,
		To:        p.To,
		Claim:     claim,
		IsSwap:    claim != nil && claim.UID == p.replaces,
		Reverts:   p.reverts,
	}
}

// bringsSecretsBefore reports a step that gives the volume to a new claim. A swap that has reserved its volume has
// dealt with the Secrets already, but the new claim may carry a request of its own.
func (p *Plan) bringsSecretsBefore(step Step, s state) bool {
	switch step {
	case handOver, bind:
		wasReserved := volumes.IsReservedFor(s.volume, p.To.Namespace, p.To.Name) ||
			volumes.IsBoundTo(s.volume, s.claim)
		return p.replaces == "" || p.reverts || !wasReserved
	case Wake:
		return p.replaces != "" && api.AsksForSecrets(s.claim)
	}
	return step == create
}

// bringSecrets takes the plan's SecretsStep, unless that is done. The claim is the one that has the name, or nil.
func (p *Plan) bringSecrets(ctx context.Context, claim *corev1.PersistentVolumeClaim) (err error) {
	if p.Secrets == nil || p.hasSecrets {
		return nil
	}
	if p.hasSecrets, err = p.Secrets(ctx, p.occasion(claim)); err == nil && !p.hasSecrets && claim != nil {
		return errAwaitsSecrets
	}
	return err
}

func (p *Plan) checkSecrets(ctx context.Context) error {
	if p.Secrets == nil {
		return nil
	}
	occasion := p.occasion(p.Conflict)
	occasion.DryRun = true
	_, err := p.Secrets(ctx, occasion)
	return err
}

// revertSecrets gives a claim that a swap has spared the values which the swap took from it. The step may be nil.
func revertSecrets(
	ctx context.Context, c operations.Cluster, step SecretsStep, claim *corev1.PersistentVolumeClaim,
) error {
	volume, err := c.ReadVolume(ctx, claim.Spec.VolumeName)
	if step == nil || len(record.Of(volume).Secrets().Secrets) == 0 {
		return err
	}
	name := protection.NameOf(claim)
	namespace, err := Request{Cluster: c, To: name}.readDestination(ctx)
	if err == nil {
		_, err = step(ctx, Occasion{
			Namespace: namespace,
			Volume:    volume,
			From:      name,
			To:        name,
			Reverts:   true,
		})
	}
	return err
}
