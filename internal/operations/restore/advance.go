package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/lifecycle"
)

// maxConflicts is more than the writes with which Kubernetes binds a claim.
const maxConflicts = 8

// Advance takes steps until the claim is Bound, or there is something to wait for.
// Each rests on what was just read, so it may be interrupted and run again.
func (p *Plan) Advance(ctx context.Context, progress func(Step)) (finished bool, err error) {
	for taken, conflicts := Step(""), 0; ; {
		s, err := p.read(ctx)
		if err != nil {
			return false, err
		}
		next, err := p.next(s)
		if err != nil || next == Finished || next == taken {
			return next == Finished, err
		}
		if next != p.last {
			progress(next)
		}
		taken, p.last = next, next
		if next == awaitRelease && s.source != nil {
			p.NudgeIfOverlooked(ctx, s.source)
		}
		if next == awaitBinding || next == awaitRelease || next == awaitReservation {
			return false, nil
		}
		switch err := p.take(ctx, next, s); {
		case errors.Is(err, errAwaitsSecrets):
			if !p.awaitsSecrets {
				progress(awaitSecrets)
			}
			p.awaitsSecrets = true
			return false, nil
		case apierrors.IsConflict(err):
			// Only this plan may still know the claim's old managers, so it tries again itself.
			if conflicts++; conflicts < maxConflicts {
				taken = ""
			}
		case err != nil && !apierrors.IsAlreadyExists(err):
			return false, fmt.Errorf("%s: %w", next, err)
		}
	}
}

func (p *Plan) read(ctx context.Context) (s state, err error) {
	if s.claim, err = p.ReadClaim(ctx, p.To); err != nil {
		return s, err
	}
	if s.volume, err = p.ReadVolume(ctx, p.Volume); err != nil || s.volume == nil {
		return s, err
	}
	if p.source != nil {
		if s.source, err = p.readSource(ctx, s.volume); err != nil {
			return s, err
		}
	}
	if s.claim != nil && p.isTarget(s.claim) {
		p.Target = cmp.Or(p.Target, s.claim.UID)
		s.protected, err = p.needsNoLabel(ctx, s.claim)
	}
	return s, err
}

// needsNoLabel reports a claim that is protected, or whose own manifest declines that.
func (p *Plan) needsNoLabel(ctx context.Context, claim *corev1.PersistentVolumeClaim) (bool, error) {
	if claim.UID == p.protected {
		return true, nil
	}
	view := p.Source.Session(ctx)
	sets := statefulset.ProducersIn(view, claim.Namespace, claim.Name)
	decision := protection.TenantOf(p.Policy, p.namespace).OfClaim(claim, sets)
	if view.Err() == nil && (decision.Protected || p.ByLabel && decision.IsOptOut()) {
		p.protected = claim.UID
	}
	return claim.UID == p.protected, view.Err()
}

func (p *Plan) take(ctx context.Context, step Step, s state) error {
	if p.bringsSecretsBefore(step, s) {
		if err := p.bringSecrets(ctx, s.claim); err != nil {
			return err
		}
	}
	switch step {
	case discardSource:
		return p.discardSource(ctx, s.source)
	case begin:
		return p.apply(ctx, lifecycle.BeginRestore(p.restore()))
	case remake:
		return p.remake(ctx, s.volume)
	case reserve:
		return p.reserve(ctx, s.claim)
	case swapOut:
		return p.swapOut(ctx, s.claim)
	case create:
		return p.create(ctx, s.volume)
	case protect:
		return client.EditClaim(ctx, p.Client, s.claim, func(claim *corev1.PersistentVolumeClaim) {
			metav1.SetMetaDataLabel(&claim.ObjectMeta, api.ProtectLabel, "true")
		})
	case handOver:
		return p.handOver(ctx, s)
	case bind:
		return p.apply(ctx, lifecycle.Rebind(p.restore(), s.claim.UID))
	case Wake:
		return client.EditClaim(ctx, p.Client, s.claim, func(claim *corev1.PersistentVolumeClaim) {
			if !p.isFollowedByASwap(claim) {
				delete(claim.Annotations, api.RestoringAnnotation)
				delete(claim.Annotations, api.RestoreSecretsAnnotation)
			}
			if p.From != p.To {
				metav1.SetMetaDataAnnotation(&claim.ObjectMeta, api.RenamedFromAnnotation, p.From.String())
			}
		})
	}
	return nil
}

func (p *Plan) apply(ctx context.Context, t lifecycle.Transition) error {
	_, err := p.Apply(ctx, p.Volume, t)
	return err
}

// Close makes the last write of a finished swap or rename.
func (p *Plan) Close(ctx context.Context) error {
	if p.replaces == "" && !p.Rename {
		return nil
	}
	return p.apply(ctx, lifecycle.CloseRestore)
}
