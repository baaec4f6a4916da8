package restore

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/growth"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

func (p *Plan) newClaim(volume *corev1.PersistentVolume) *corev1.PersistentVolumeClaim {
	claim := record.Of(volume).ClaimAs(p.To)
	// Whoever creates an object gets all its fields, so the managers come back in a step of their own.
	claim.ManagedFields = nil
	// The claim that a cancelled swap brings back asks for nothing. With a promise, a second --cancel would take it for
	// a request, and delete it.
	if !p.reverts {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, api.RestoringAnnotation,
			api.Promise{Volume: volume.Name}.Text())
	}
	return claim
}

// create makes the claim. It first reads the namespace once more, as a creation names its namespace only by name.
func (p *Plan) create(ctx context.Context, volume *corev1.PersistentVolume) error {
	namespace, err := p.readDestination(ctx)
	if err != nil {
		return err
	}
	if namespace.UID != p.namespace.UID {
		return fmt.Errorf("namespace %s has been made again since the restore began", p.To.Namespace)
	}
	p.found = volume
	claim := p.newClaim(volume)
	if err := p.noteUndoneMoves(ctx, claim); err != nil {
		return err
	}
	_, err = p.Client.CoreV1().PersistentVolumeClaims(p.To.Namespace).
		Create(ctx, claim, metav1.CreateOptions{FieldManager: client.FieldManager})
	if client.ExceedsQuota(err) && (p.replaces != "" || p.Rename) {
		// The quota counts the deleted claim for a moment longer.
		return fmt.Errorf("%w: %w", operations.ErrNotYet, err)
	}
	return err
}

// noteUndoneMoves records on a swap's new claim the values that the displaced claim was moved to, so that a manifest
// with those values can still be applied.
func (p *Plan) noteUndoneMoves(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if p.replaces == "" || p.reverts {
		return nil
	}
	if p.Conflict != nil {
		growth.NoteUndone(claim, growth.MovesOf(p.Conflict).Values())
		return nil
	}
	// Only its volume's record still has that claim.
	recorded := metav1.ListOptions{LabelSelector: api.GuardedLabel}
	list := p.Client.CoreV1().PersistentVolumes().List
	return client.Each(ctx, list, recorded, func(volume *corev1.PersistentVolume) {
		if ref := volume.Spec.ClaimRef; ref != nil && ref.UID == p.replaces {
			growth.NoteUndone(claim, growth.MovesOf(record.Of(volume).ClaimAs(p.To)).Values())
		}
	})
}

// handOver gives a claim the labels and annotations that the webhook may tell nobody, and then its managers.
// These are two writes, as Holdfast would own whatever it changed along with the managers.
func (p *Plan) handOver(ctx context.Context, s state) error {
	// In a swap the binder may be first, and the volume's record then follows the new claim.
	was := record.Of(p.found)
	if !was.Exists() {
		was = record.Of(s.volume)
	}
	recorded := was.ClaimAs(p.To)
	labels := withMissing(s.claim.Labels, recorded.Labels)
	annotations := withMissing(s.claim.Annotations, recorded.Annotations)
	if len(labels) > len(s.claim.Labels) || len(annotations) > len(s.claim.Annotations) {
		err := client.EditClaim(ctx, p.Client, s.claim, func(claim *corev1.PersistentVolumeClaim) {
			claim.Labels, claim.Annotations = labels, annotations
		})
		if err != nil {
			return err
		}
	}
	return client.EditClaim(ctx, p.Client, s.claim, func(claim *corev1.PersistentVolumeClaim) {
		claim.ManagedFields = api.WithManagers(claim.ManagedFields, recorded.ManagedFields)
		if !p.ByLabel && !p.reverts {
			// The controller may finish a command's restore from here, and must not take it for a reattachment.
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, api.RestoreSecretsAnnotation, string(api.NoSecrets))
		}
	})
}

func withMissing(present, recorded map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, recorded)
	maps.Copy(merged, present)
	return merged
}
