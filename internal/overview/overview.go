// Package overview sums up each namespace, for holdfast list and for the controller's metrics alike.
package overview

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	k8ssets "k8s.io/apimachinery/pkg/util/sets"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/model/growth"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/operations/move"
	"github.com/holdfast-k8s/holdfast/internal/operations/rebuild"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// Row is one namespace. Its JSON is part of the public contract.
type Row struct {
	Namespace string `json:"namespace"`
	Level     Level  `json:"level"`
	// WindowSeconds is absent for someone who may not read the policy.
	WindowSeconds *int64 `json:"windowSeconds,omitempty"`
	Reattach      bool   `json:"reattach"`
	Amounts
	// Classes splits the amounts by StorageClass, and is sorted by name.
	Classes []Class `json:"classes"`
	// Attention counts what waits for a person.
	Attention map[Concern]int `json:"attention"`

	// startedEmpty names the claims that are counted as such. One may lack the data of several namesakes.
	startedEmpty k8ssets.Set[string]
}

// Level is how a namespace is protected as a whole.
type Level string

// The levels.
const (
	None Level = "none"
	// Partly means that the namespace is not protected itself, but holds a PVC that is.
	Partly    Level = "partly"
	Protected Level = "protected"
	Locked    Level = "locked"
	// Exempt means that the webhook refuses nothing in the namespace.
	Exempt Level = "exempt"
)

// Class is the part of a row that has one StorageClass. The name is empty for none.
type Class struct {
	Name string `json:"name"`
	Amounts
}

// Amounts says what would become of the data if its claims were deleted.
type Amounts struct {
	// Protected would go to the trash, and Exposed would be destroyed. Retained would stay on a released volume.
	Protected Amount `json:"protected"`
	Exposed   Amount `json:"exposed"`
	Retained  Amount `json:"retained"`
	Trash     Amount `json:"trash"`
}

// Amount is a number of claims and their total size.
type Amount struct {
	Claims int   `json:"claims"`
	Bytes  int64 `json:"bytes"`
}

// Concern is a kind of thing that waits for a person.
type Concern string

// The concerns, the most pressing first.
const (
	Lost         Concern = "lost"
	StartedEmpty Concern = "started-empty"
	Expiring     Concern = "trash-expiring"
	Secret       Concern = "secret"
	Stranded     Concern = "stranded"
	StuckRollout Concern = "rollout-stuck"
	StuckMove    Concern = "move-stuck"
	FailedMove   Concern = "move-failed"
	StuckGrowth  Concern = "growth-stuck"
	Refused      Concern = "refused"
	HeldBack     Concern = "held-back"
)

// Concerns lists every concern, the most pressing first.
var Concerns = []Concern{
	Lost, StartedEmpty, Expiring, Secret, Stranded, StuckRollout, StuckMove, FailedMove, StuckGrowth, Refused, HeldBack,
}

// expiryNotice is how long before its destruction an item in the trash needs attention. The alert uses the same time.
const expiryNotice = 24 * time.Hour

// Facts are what a row is worked out from.
type Facts struct {
	Now       time.Time
	Policy    *policy.Policy
	View      lookup.View
	Namespace string
	// Unbound has the whole volumes of the namespace that may be in its trash or in a move.
	Unbound []*corev1.PersistentVolume
}

// Of returns the row of a namespace. The caller adds the concerns that only pods and events show.
func Of(f Facts) *Row {
	scope := protection.ScopeOf(f.Policy, f.View, f.Namespace)
	row := &Row{
		Namespace: f.Namespace, Level: levelOf(scope),
		WindowSeconds: new(int64(scope.UndoWindow / time.Second)), Reattach: scope.Reattach,
		Classes: []Class{}, Attention: map[Concern]int{},

		startedEmpty: k8ssets.New[string](),
	}
	claims, _ := f.View.Claims(f.Namespace, "")
	sets, _ := f.View.StatefulSets(f.Namespace)
	namespace, _ := f.View.Namespace(f.Namespace)
	isMarked := namespace == nil || protection.IsMarked(namespace.Labels)
	secrets := k8ssets.New[string]()
	for _, claim := range claims {
		if api.IsStaging(claim) || claim.Spec.VolumeName == "" {
			continue
		}
		isProtected := scope.OfClaim(claim, sets).Protected
		outcome := protection.FateOf(claim, f.View).Outcome
		volume, answer := f.View.Volume(claim.Spec.VolumeName)
		if answer == lookup.Unknowable && isProtected && isMarked {
			// Where the volume may not be read, the labels are all there is to go by. Holdfast marks each namespace
			// in which it protects something, and its cleanup takes that mark off.
			outcome = protection.Restorable
		}
		row.addClaim(claim, outcome)
		row.CountIf(HeldBack, len(growth.DescribeHeldBackOnClaim(claim)) > 0)
		if volume != nil {
			secrets.Insert(api.SecretNames(record.Of(volume).Secrets().Secrets, NeedsAttention)...)
			row.CountIf(Stranded, volumes.IsLocal(volume) && rebuild.IsLost(volume, f.View))
		}
		if isProtected && row.Level == None {
			row.Level = Partly
		}
	}
	row.Count(Secret, len(secrets))
	for _, volume := range f.Unbound {
		row.addUnbound(volume, scope, f)
	}
	for _, set := range sets {
		row.CountIf(HeldBack, len(growth.DescribeHeldBack(set)) > 0)
		row.CountIf(StuckGrowth, growth.HasGrown(set) && growth.PlanFor(set, f.View, f.Now).Obstacle != nil)
	}
	for _, status := range move.StatusesIn(namespace, claims) {
		row.CountIf(StuckMove, status.IsStuck(f.Now))
		row.CountIf(FailedMove, status.Phase == api.MoveFailed && status.Failure != move.CalledOff)
	}
	return row
}

// NeedsAttention reports whether a Secret was lost, or would be. It leaves out one that Holdfast has no right to read,
// because the administrator chose that.
func NeedsAttention(entry api.SecretEntry) bool {
	return entry.IsLost() || entry.IsAtRisk() && entry.NotKept != api.NoRight
}

func levelOf(scope protection.Scope) Level {
	switch {
	case scope.Exempt:
		return Exempt
	case len(scope.LockedBy) > 0:
		return Locked
	case scope.Protected:
		return Protected
	}
	return None
}

// addClaim adds a claim's size to the row. Data counts as exposed unless it is known to outlive its claim.
func (r *Row) addClaim(claim *corev1.PersistentVolumeClaim, outcome protection.Outcome) {
	size := volumes.SizeOf(claim)
	r.add(storagehelpers.GetPersistentVolumeClaimClass(claim), size.Value(), func(a *Amounts) *Amount {
		switch outcome {
		case protection.Restorable:
			return &a.Protected
		case protection.Retained:
			return &a.Retained
		default:
			return &a.Exposed
		}
	})
}

func (r *Row) addUnbound(volume *corev1.PersistentVolume, scope protection.Scope, f Facts) {
	switch found := record.Of(volume); {
	case found.InTrash():
		item := found.Item(nil)
		item.StartedEmpty = scope.StartedEmptyBeside(volume, f.View) != nil
		r.AddTrash(item, f.Now)
	case found.IsMoving() && found.Deletion().Route == api.ByMove:
		// Its claim is gone for the length of the copy.
		if claim, _ := f.View.Claim(f.Namespace, found.Claim().Name); claim == nil {
			r.add(storagehelpers.GetPersistentVolumeClass(volume), volume.Spec.Capacity.Storage().Value(),
				func(a *Amounts) *Amount { return &a.Protected })
		}
	}
}

// AddTrash adds one item of the trash to the row, with its concerns.
func (r *Row) AddTrash(item api.TrashItem, now time.Time) {
	r.add(item.Class, item.Bytes, func(a *Amounts) *Amount { return &a.Trash })
	willBeDestroyed := item.State == api.Trash && item.Then != api.Retain &&
		item.SharedWith == "" && !item.ExpiresAt.IsZero()
	r.CountIf(Expiring, willBeDestroyed && item.ExpiresAt.Sub(now) <= expiryNotice)
	if item.StartedEmpty && !r.startedEmpty.Has(item.Claim) {
		r.startedEmpty.Insert(item.Claim)
		r.Count(StartedEmpty, 1)
	}
}

func (r *Row) add(class string, bytes int64, of func(*Amounts) *Amount) {
	i, exists := slices.BinarySearchFunc(r.Classes, class, func(c Class, name string) int {
		return cmp.Compare(c.Name, name)
	})
	if !exists {
		r.Classes = slices.Insert(r.Classes, i, Class{Name: class})
	}
	for _, amount := range []*Amount{of(&r.Amounts), of(&r.Classes[i].Amounts)} {
		amount.Claims, amount.Bytes = amount.Claims+1, amount.Bytes+bytes
	}
}

// Count adds to the count of a concern.
func (r *Row) Count(concern Concern, count int) {
	if count > 0 {
		r.Attention[concern] += count
	}
}

// CountIf adds one to the count of a concern if the condition holds.
func (r *Row) CountIf(concern Concern, holds bool) {
	if holds {
		r.Count(concern, 1)
	}
}

// IsEmpty reports a namespace with no data, and nothing to attend to.
func (r *Row) IsEmpty() bool { return len(r.Classes)+len(r.Attention) == 0 }
