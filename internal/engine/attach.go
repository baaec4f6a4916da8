package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/engine/patch"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/quota"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// attacher promises a volume in the trash to a claim. A new claim gets the volume's name before it is stored, so that
// no provisioner ever sees it without one. The controller checks again, and binds the volume.
type attacher struct {
	Mutation
	protection.Tenant
	claim *corev1.PersistentVolumeClaim
	view  lookup.View
	// creator is the set that created a new claim, or nil. template is the claim template that it used.
	creator  *appsv1.StatefulSet
	template *corev1.PersistentVolumeClaim
}

func attach(p *policy.Policy, r *model.Request) Mutation {
	claim, isNew := r.Object.Claim, r.Old == nil
	asks := api.AsksForRestore(claim) && (isNew || isNewRestoreRequest(r.Old.Claim, claim))
	isOwnRestore := isNew && r.FieldManager == api.FieldManager && claim.Spec.VolumeName != ""
	isOfASet := isNew && r.Sender != model.User
	wasReviewed := isOfASet && claim.Annotations[api.ReviewedAnnotation] == claim.Name
	if !asks && !isNew || isOwnRestore || wasReviewed || claim.DeletionTimestamp != nil {
		return Mutation{}
	}
	namespace, answer := r.Cluster.Live().Namespace(claim.Namespace)
	if answer != lookup.Found {
		if asks {
			return Mutation{
				Speaker: VolumeRestore,
				Refusal: "the namespace could not be looked up, so nothing can be restored",
			}
		}
		return Mutation{}
	}
	a := &attacher{
		Mutation: Mutation{Speaker: VolumeRestore},
		Tenant:   protection.TenantOf(p, namespace),
		claim:    claim,
		view:     r.Cluster,
	}
	if isOfASet {
		a.findCreator()
	}
	var err error
	switch {
	case asks && isNew:
		err = a.restore()
	case asks:
		err = a.swap()
	case a.Reattach && !a.Exempt:
		a.Speaker = VolumeReattach
		a.reattach()
	}
	if err != nil {
		return Mutation{Speaker: VolumeRestore, Refusal: err.Error()}
	}
	if len(a.Patch) > 0 {
		a.Applied = []api.RuleID{a.Speaker}
	}
	if isOfASet {
		a.finishReplica()
	}
	return a.Mutation
}

// isNewRestoreRequest reports whether an update adds or changes a request for a restore. So the label counts once,
// however often its manifest is applied.
func isNewRestoreRequest(old, claim *corev1.PersistentVolumeClaim) bool {
	changed := func(key string) bool {
		return claim.Annotations[key] != "" && claim.Annotations[key] != old.Annotations[key]
	}
	return !api.AsksForRestore(old) || changed(api.RestoreVolumeAnnotation) || changed(api.RestoringAnnotation)
}

// find returns the volume to restore, if this claim may take it. The name is a volume's, or refers to the last volume
// of another claim. If it is empty, find takes the last volume of this claim's name.
func (a *attacher) find(name string) (volume *corev1.PersistentVolume, err error) {
	namesake := a.claim
	if other, given := strings.CutPrefix(name, api.LastOfClaim); given {
		existing, _ := a.view.Live().Claim(a.claim.Namespace, other)
		byName := &corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Namespace: a.claim.Namespace, Name: other},
		}
		name, namesake = "", cmp.Or(existing, byName)
	}
	if name != "" {
		volume, _ = a.view.WholeVolume(name)
	} else if volume = a.Last(namesake, a.view); volume != nil {
		name = volume.Name
	} else {
		return nil, fmt.Errorf("PVC %s %w. Run holdfast trash to see what is there. "+
			"A volume that was swapped out must be named. "+
			"If the namespace was made again, an administrator must restore its old PVCs",
			text.ShellWord(namesake.Name), protection.ErrNotInTrash)
	}
	if err := cmp.Or(a.MayTake(a.claim, volume, a.view), a.checkNoRival(name)); err != nil {
		return nil, fmt.Errorf("volume %s %w", text.ShellWord(name), err)
	}
	return volume, nil
}

// checkNoRival returns an error if the volume is promised to another claim. It finds the rivals in the cache, so two
// claims may both pass. The controller then binds only one.
func (a *attacher) checkNoRival(volume string) error {
	claims, _ := a.view.Claims(a.claim.Namespace, "")
	for _, rival := range claims {
		if rival.Name == a.claim.Name || api.PromiseOf(rival).Volume != volume {
			continue
		}
		now, answer := a.view.Live().Claim(rival.Namespace, rival.Name)
		if answer == lookup.Found && api.PromiseOf(now).Volume == volume {
			return errors.New("is promised to PVC " + text.ShellWord(rival.Name))
		}
	}
	return nil
}

func (a *attacher) restore() error {
	named := a.claim.Annotations[api.RestoreVolumeAnnotation]
	if own := a.claim.Spec.VolumeName; named != "" && own != "" && named != own {
		return errors.New("spec.volumeName and " + api.RestoreVolumeAnnotation + " name different volumes")
	}
	volume, err := a.find(cmp.Or(named, a.claim.Spec.VolumeName))
	if err != nil {
		return err
	}
	err = cmp.Or(a.CheckNoSwapInTheWay(a.claim, volume, a.view),
		protection.CheckNoOperatorInTheWay(a.claim, volume, a.view.Live()))
	if err != nil {
		return err
	}
	was := record.Of(volume).ClaimAs(protection.NameOf(a.claim))
	if fitted := a.fittedTo(volume); len(a.claim.Spec.Resources.Requests) == 0 {
		a.fillInFromRecord(was)
	} else if misfit := protection.Misfit(fitted, volume); misfit != "" {
		return fmt.Errorf("the PVC does not fit volume %s: %s. With an empty spec it comes back as it was",
			volume.Name, misfit)
	} else {
		setClaim(&a.Patch, a.claim, fitted)
		a.copyImmutableFields(was)
		a.keepSizeAndProtection(was)
	}
	if protection.HasLostItsNode(volume, a.view) {
		a.Warnings = append(a.Warnings,
			"volume "+volume.Name+" is local to a node that no longer exists, so no pod can run on it")
	}
	a.promise(api.Promise{Volume: volume.Name})
	return nil
}

// fillInFromRecord fills in a claim that has no spec. Any pod can send a review, so the answer has only the recorded
// spec and Holdfast's own labels. The controller adds the rest before it binds the volume.
func (a *attacher) fillInFromRecord(was *corev1.PersistentVolumeClaim) {
	claim := a.claim
	claim.Spec = was.Spec
	delete(claim.Labels, api.RestoreLabel)
	delete(claim.Annotations, api.RestoreVolumeAnnotation)
	for _, key := range []string{api.ProtectLabel, api.LockLabel} {
		if value := was.Labels[key]; value == "true" || value == "false" {
			claim.Labels[key] = value
		}
	}
	if !a.decision().Protected {
		claim.Labels[api.ProtectLabel] = "true"
	}
	// The beta annotation names the class as the spec does, and it cannot be added later either.
	if class, named := was.Annotations[corev1.BetaStorageClassAnnotation]; named {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, corev1.BetaStorageClassAnnotation, class)
	}
	patch.Set(&a.Patch, "/spec", claim.Spec)
	patch.Set(&a.Patch, "/metadata/labels", claim.Labels)
	if claim.Annotations != nil {
		patch.Set(&a.Patch, patch.Annotations, maps.Clone(claim.Annotations))
	}
	patch.Set(&a.Patch, "/metadata/managedFields", api.ManagersOfAFilledInClaim())
}

func (a *attacher) decision() protection.Decision {
	return a.OfClaim(a.claim, statefulset.ProducersIn(a.view, a.claim.Namespace, a.claim.Name))
}

// keepSizeAndProtection adjusts a claim that comes from a manifest. The claim asks for at least its old size, which is
// what a quota counts, and stays protected unless the manifest opts out.
func (a *attacher) keepSizeAndProtection(was *corev1.PersistentVolumeClaim) {
	claim := a.claim
	asked, old := claim.Spec.Resources.Requests.Storage(), was.Spec.Resources.Requests.Storage()
	if asked.Cmp(*old) < 0 && len(claim.Spec.Resources.Requests) > 0 {
		a.Warnings = append(a.Warnings,
			fmt.Sprintf("this PVC asks for %s in place of %s, as it did before it was deleted", old, asked))
		claim.Spec.Resources.Requests[corev1.ResourceStorage] = *old
		patch.Set(&a.Patch, "/spec/resources/requests", claim.Spec.Resources.Requests)
	}
	decision, hadTheLabel := a.decision(), was.Labels[api.ProtectLabel] == "true"
	_, hasItsOwn := claim.Labels[api.ProtectLabel]
	if !hasItsOwn && !decision.IsOptOut() && (hadTheLabel || !decision.Protected) {
		metav1.SetMetaDataLabel(&claim.ObjectMeta, api.ProtectLabel, "true")
		patch.Set(&a.Patch, "/metadata/labels", claim.Labels)
	}
}

// copyImmutableFields gives the claim the old claim's selector and data source. These cannot be added later, so without
// them the old claim's manifest could not be applied.
func (a *attacher) copyImmutableFields(was *corev1.PersistentVolumeClaim) {
	spec := &a.claim.Spec
	if spec.Selector == nil && was.Spec.Selector != nil {
		patch.Set(&a.Patch, "/spec/selector", was.Spec.Selector)
	}
	if volumes.SourceOf(spec) != "" {
		return
	}
	if was.Spec.DataSource != nil {
		patch.Set(&a.Patch, "/spec/dataSource", was.Spec.DataSource)
	}
	if was.Spec.DataSourceRef != nil {
		patch.Set(&a.Patch, "/spec/dataSourceRef", was.Spec.DataSourceRef)
	}
}

func (a *attacher) swap() error {
	named, own := a.claim.Annotations[api.RestoreVolumeAnnotation], a.claim.Spec.VolumeName
	namesNoOther := named == own || named == "" || strings.HasPrefix(named, api.LastOfClaim)
	if own != "" && namesNoOther && a.isRestored() {
		a.Warnings = append(a.Warnings, "the PVC is already restored, on volume "+text.ShellWord(own)+
			". To swap in another, name it in "+api.RestoreVolumeAnnotation)
		if volume, _ := a.view.WholeVolume(own); !volumes.IsBoundTo(volume, a.claim) {
			a.promise(api.Promise{Volume: own})
		} else if metav1.HasAnnotation(a.claim.ObjectMeta, api.RestoringAnnotation) {
			patch.Remove(&a.Patch, patch.Annotations.Key(api.RestoringAnnotation))
		}
		return nil
	}
	volume, err := a.find(named)
	if err != nil {
		return err
	}
	if err := protection.CheckNoOperatorInTheWay(a.claim, volume, a.view.Live()); err != nil {
		return err
	}
	was := record.Of(volume).ClaimAs(protection.NameOf(a.claim))
	err = cmp.Or(a.CheckSwap(a.claim, volume, a.view.Live()),
		quota.CheckReplacement(a.view.Limits(a.claim.Namespace), was, a.claim))
	if err != nil {
		return fmt.Errorf("no swap is possible, as %w", err)
	}
	a.Warnings = append(a.Warnings,
		"this PVC goes to the trash, and the pods that use it are deleted. It comes back on volume "+volume.Name)
	a.promise(api.Promise{Volume: volume.Name, Replaces: a.claim.UID})
	return nil
}

// isRestored reports whether the claim got its volume from the trash, or is about to.
func (a *attacher) isRestored() bool {
	volume, answer := a.view.WholeVolume(a.claim.Spec.VolumeName)
	if answer != lookup.Found {
		return false
	}
	if !volumes.IsBoundTo(volume, a.claim) {
		return a.MayTake(a.claim, volume, a.view) == nil
	}
	return protection.HasRestoredData(a.claim, volume)
}

// reattach gives a new claim the volume of the last claim of its name, or warns why it cannot. It never refuses the
// claim. Only the last generation counts, so that old data does not take the place of newer data.
func (a *attacher) reattach() {
	if a.IsScratch(a.claim) {
		return
	}
	volume := a.Last(a.claim, a.view)
	if volume == nil {
		return
	}
	fitted := a.fittedTo(volume)
	if cmp.Or(fitted.Spec.VolumeName, volume.Name) != volume.Name {
		return
	}
	r := record.Of(volume)
	was := r.ClaimAs(protection.NameOf(a.claim))
	begun, _ := r.Restore()
	isAwaited := r.IsRestoring() && begun.To.Name == a.claim.Name
	if !isAwaited &&
		(protection.WantsOtherData(a.claim, r) || r.IsRestoring() || protection.DeletionOf(r, a.view.Live()).GivenUp) {
		return
	}
	obstacle := protection.Misfit(fitted, volume)
	if operator := neighbours.OperatorOf(&a.claim.ObjectMeta); operator.Habits().Initialises {
		obstacle = operator.Name + " clears the disk of a PVC that it makes. " +
			protection.WayBack(a.claim, volume.Name, r.Deletion().Route)
	} else if err := a.MayTake(a.claim, volume, a.view); err != nil {
		obstacle = "the volume " + err.Error()
	} else if doubt := protection.DoubtAbout(volume, a.view.Nodes); doubt != "" {
		obstacle = doubt
	} else if protection.HasLostItsNode(volume, a.view) {
		obstacle = "the volume is local to a node that no longer exists"
	}
	if obstacle != "" {
		a.Warnings = append(a.Warnings,
			"this PVC does not get its old data, which stays in the trash on volume "+volume.Name+": "+obstacle)
		return
	}
	setClaim(&a.Patch, a.claim, fitted)
	a.keepSizeAndProtection(was)
	// Any warning from reattach would be mistaken for one that the PVC has started empty.
	a.Warnings = nil
	a.promise(api.Promise{Volume: volume.Name})
}

func (a *attacher) promise(promise api.Promise) {
	if promise.Replaces == "" && a.claim.Spec.VolumeName == "" {
		a.claim.Spec.VolumeName = promise.Volume
		patch.Set(&a.Patch, "/spec/volumeName", promise.Volume)
	}
	if a.claim.Annotations[api.RestoringAnnotation] != promise.Text() {
		patch.Annotate(&a.Patch, a.claim.Annotations, api.RestoringAnnotation, promise.Text())
		metav1.SetMetaDataAnnotation(&a.claim.ObjectMeta, api.RestoringAnnotation, promise.Text())
	}
}
