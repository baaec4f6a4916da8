package attention

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// StartedEmpty returns a concern for each volume in the trash whose data the claim of the same name lacks.
func StartedEmpty(namespace, claim string, p *policy.Policy, view lookup.View) (found []report.Concern) {
	for _, volume := range view.VolumesOf(namespace, claim) {
		found = append(found, startedEmptyBeside(volume, p, view)...)
	}
	return found
}

// ListedAsStartedEmpty is StartedEmpty for a user who may not read volumes.
func ListedAsStartedEmpty(claim *corev1.PersistentVolumeClaim, listing api.Listing) (found []report.Concern) {
	for _, item := range listing.Trash {
		if item.StartedEmpty && item.Claim == claim.Name && item.Volume != claim.Spec.VolumeName {
			found = append(found, lacking(claim, item))
		}
	}
	return found
}

func startedEmptyBeside(volume *corev1.PersistentVolume, p *policy.Policy, view lookup.View) []report.Concern {
	r := record.Of(volume)
	if r.State() != api.Trash {
		return nil
	}
	claim := protection.ScopeOf(p, view, r.Claim().Namespace).StartedEmptyBeside(volume, view)
	if claim == nil {
		return nil
	}
	return []report.Concern{lacking(claim, r.Item(nil))}
}

// lacking returns the concern of a claim that lacks an item's data. The time in use tells the real data from an earlier
// empty start.
func lacking(claim *corev1.PersistentVolumeClaim, item api.TrashItem) report.Concern {
	message := "the data of an earlier PVC of its name is in the trash"
	if !item.ExpiresAt.IsZero() {
		message += " until " + item.ExpiresAt.UTC().Format(time.RFC3339)
	}
	if !item.UsedSince.IsZero() && !item.DeletedAt.IsZero() {
		message += ", after " + duration.HumanDuration(max(item.DeletedAt.Sub(item.UsedSince), 0)) + " in use"
	}
	return report.Concern{
		Subject: report.SubjectOf(model.ObjectOf(claim)),
		Volume:  item.Volume,
		Message: message,
		Fix:     protection.WayBack(claim, item.Volume, item.Route),
	}
}
