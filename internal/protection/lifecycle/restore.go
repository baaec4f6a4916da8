package lifecycle

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/internal/stored"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// preResizeCapacity makes the binder give a claim less than its volume has, so that the kubelet goes on to
// grow the file system.
const preResizeCapacity = "volume.alpha.kubernetes.io/pre-resize-capacity"

// BeginRestore keeps the window open until the restore is done or called off.
func BeginRestore(restore record.Restore) Transition {
	return transition(func(s *subject) (Step, error) {
		if err := s.mayGoTo(restore); err != nil {
			return Step{}, err
		}
		s.recordRestore(restore)
		return s.save(Updated), nil
	})
}

// Reserve gives the volume to whichever claim next has the name, and begins the restore if that is still to do.
func Reserve(restore record.Restore) Transition {
	return transition(func(s *subject) (Step, error) {
		if err := cmp.Or(s.mayGoTo(restore), require(s.isNotTerminating)); err != nil {
			return Step{}, err
		}
		if s.claim != nil && s.claim.DeletionTimestamp == nil {
			// Kubernetes has been quicker, and the reservation has served.
			return Step{}, nil
		}
		s.recordRestore(restore)
		volume := s.withDraft()
		s.letGrowthGoOn(volume)
		volume.Spec.ClaimRef = &corev1.ObjectReference{
			APIVersion: "v1",
			Kind:       string(model.Claim),
			Namespace:  restore.To.Namespace,
			Name:       restore.To.Name,
		}
		// With this annotation, Kubernetes could drop the reservation.
		delete(volume.Annotations, storagehelpers.AnnBoundByController)
		return Step{Action: Updated, Volume: volume}, nil
	})
}

// Rebind takes the volume out of the trash, and gives it to a claim that names it.
func Rebind(restore record.Restore, claimUID types.UID) Transition {
	return transition(func(s *subject) (Step, error) {
		if err := s.mayGoTo(restore); err != nil {
			return Step{}, err
		}
		claim, _ := s.View.Claim(restore.To.Namespace, restore.To.Name)
		claimWaits := func() error {
			if claim == nil || claim.UID != claimUID || claim.DeletionTimestamp != nil ||
				claim.Spec.VolumeName != s.Volume.Name {
				return refuse(WrongState, "PVC %s no longer waits for volume %s", restore.To, s.Volume.Name)
			}
			return nil
		}
		if err := require(claimWaits, s.isNotTerminating); err != nil {
			return Step{}, err
		}
		s.recordRestore(restore)
		s.Volume = s.Volume.DeepCopy()
		if s.found.ClaimUID() != claim.UID {
			s.letGrowthGoOn(s.Volume)
		}
		namespace, _ := s.View.Namespace(claim.Namespace)
		s.remember(claim, namespace, statefulset.ProducersIn(s.View, claim.Namespace, claim.Name))
		d := s.draft
		d.DeletedAt, d.ExpiresAt, d.Period, d.Restore.Done = time.Time{}, time.Time{}, stored.Period{}, true
		if needsNoClosing := restore.Replaces == "" && !d.Destination.Unprotected; needsNoClosing {
			d.Destination = stored.Destination{}
		}
		s.Volume.Spec.ClaimRef = volumes.ClaimRef(claim)
		return Step{Action: Updated, Volume: s.withDraft()}, nil
	})
}

// CloseRestore is the last write of a swap or a rename that is done. The volume of an unprotected claim
// gets its own policy back.
func CloseRestore(facts Facts) (Step, error) {
	return transition(func(s *subject) (Step, error) {
		if !s.found.RestoreIsOpen() || s.found.IsRestoring() || s.claim == nil {
			return Step{}, nil
		}
		if s.found.IsOnlyForARename() {
			if step, err := s.release(); err == nil {
				return step, nil
			}
		}
		if s.draft.Destination.Reverts {
			// The claim has the volume that it had before, so nothing counts as restored.
			s.draft.Restore = nil
		}
		s.draft.Destination = stored.Destination{}
		return s.save(Updated), nil
	})(facts)
}

// recordRestore writes a restore into the draft. The same restore stays as it is, whoever carries it on.
func (s *subject) recordRestore(restore record.Restore) {
	d := s.draft
	if s.found.IsRestoringTo(restore.To, restore.NamespaceUID) && d.Restore.From == restore.From &&
		d.Restore.Replaces == restore.Replaces {
		return
	}
	d.Restore = &stored.Restore{From: restore.From, As: restore.To.Name, Replaces: restore.Replaces}
	d.Secrets = api.ParseSecretList(d.Secrets).AsReturning().Text()
	d.Destination = stored.Destination{
		Namespace: restore.To.Namespace, NamespaceUID: restore.NamespaceUID,
		Requested: restore.Requested, Reverts: restore.Reverts,
		Unprotected: d.Destination.Unprotected,
	}
}

// letGrowthGoOn changes a volume in place, so that its next claim goes on growing where the record's stopped.
func (s *subject) letGrowthGoOn(volume *corev1.PersistentVolume) {
	switch {
	case s.draft.WasGrowing():
		metav1.SetMetaDataAnnotation(&volume.ObjectMeta, preResizeCapacity, s.draft.History.Capacity)
	case s.draft.Shape != "":
		// One from an earlier restore would make the claim look smaller than it is.
		delete(volume.Annotations, preResizeCapacity)
	}
}

// mayGoTo checks the preconditions that every step of a restore has.
func (s *subject) mayGoTo(restore record.Restore) error {
	return require(s.isGuarded, s.isFreeFor(restore), s.tenantMayTake(restore))
}

func (s *subject) isFreeFor(restore record.Restore) precondition {
	return func() error {
		switch {
		case s.claim != nil && protection.NameOf(s.claim) == restore.To:
			return nil
		case s.claim != nil:
			return refuse(WrongState, "volume %s belongs to PVC %s, which still exists",
				s.Volume.Name, protection.NameOf(s.claim))
		case s.found.IsRestoring(), !s.isFreed() && s.Volume.Spec.ClaimRef.UID == s.found.ClaimUID():
			return nil
		}
		return refuse(WrongState, "volume %s now belongs to another PVC", s.Volume.Name)
	}
}

// tenantMayTake refuses a tenant's request for a volume that is not theirs, going by the volume's record alone. Once
// the restore has begun, that record is its proof.
func (s *subject) tenantMayTake(restore record.Restore) precondition {
	return func() error {
		begun, _ := s.found.Restore()
		hasBegun := begun.To == restore.To && begun.NamespaceUID == restore.NamespaceUID
		revertsItsOwnSwap := restore.Reverts && restore.Replaces == s.found.ClaimUID()
		if !restore.Requested || hasBegun || revertsItsOwnSwap {
			return nil
		}
		namespace, _ := s.View.Namespace(restore.To.Namespace)
		claim, _ := s.View.Claim(restore.To.Namespace, restore.To.Name)
		if namespace == nil || namespace.UID != restore.NamespaceUID || claim == nil {
			return refuse(NotYours, "the PVC that asked for volume %s is gone", s.Volume.Name)
		}
		if err := protection.TenantOf(s.Policy, namespace).MayTake(claim, s.Volume, s.View); err != nil {
			return refuse(NotYours, "volume %s %w", s.Volume.Name, err)
		}
		return nil
	}
}
