package trash

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// Some operators take over every PVC that has their resource's name, and may make a stale one the primary.
// So of such PVCs, restore --all brings back one cohort: those that were deleted together.

// origin is the custom resource that some claims were made for.
type origin struct{ operator, name string }

func (r origin) String() string {
	return neighbours.OperatorNamed(r.operator).Kind + " " + text.ShellWord(r.name)
}

// cohort is the claims of one resource that were deleted together, the newest first.
type cohort []Item

// longestPause is the longest gap between two deletions of one cohort, when only their times link them.
const longestPause = time.Minute

// chooseWhatWentTogether chooses one cohort for each resource, and removes the others from c.items. If the choice is
// unclear, it removes all of that resource's items and returns a failure for it.
func (c *restoreCommand) chooseWhatWentTogether(ctx context.Context, namespace string) (failures []error, err error) {
	byResource := map[origin][]Item{}
	for _, item := range c.items {
		if neighbours.OperatorNamed(item.Operator).AdoptsAtCreation && !item.wasDisplaced() {
			key := origin{item.Operator, item.OperatorResource}
			byResource[key] = append(byResource[key], item)
		}
	}
	if c.cancel || len(byResource) == 0 && c.volume == "" {
		return nil, nil
	}
	living, err := client.All[*corev1.PersistentVolumeClaim](ctx,
		c.live.Client.CoreV1().PersistentVolumeClaims(namespace).List)
	if err != nil {
		return nil, err
	}
	isRestored := slices.ContainsFunc(living, func(claim *corev1.PersistentVolumeClaim) bool {
		return claim.Spec.VolumeName == c.volume
	})
	adoptable := cohort(slices.Concat(slices.Collect(maps.Values(byResource))...))
	if c.volume != "" && !isRestored && !adoptable.has(c.volume) {
		return nil, fmt.Errorf("with --all, --volume chooses among the PVCs of an operator that adopts them all, "+
			"and %s is not one in this trash. "+
			"Name each PVC as NAMESPACE/PVC, in place of --all", text.ShellWord(c.volume))
	}
	c.chosen = map[string]string{}
	byName := func(a, b origin) int { return cmp.Compare(a.name, b.name) }
	for _, key := range slices.SortedFunc(maps.Keys(byResource), byName) {
		cohorts := cohortsOf(byResource[key])
		chosen, isClear := chooseCohort(cohorts, c.volume, key.hasRestoredClaims(living))
		if chosen >= 0 {
			for _, item := range cohorts[chosen] {
				c.chosen[item.Claim] = item.Volume
			}
			cohorts = slices.Delete(cohorts, chosen, chosen+1)
		}
		c.items = slices.DeleteFunc(c.items, func(item Item) bool { return slices.Concat(cohorts...).has(item.Volume) })
		if !isClear {
			failures = append(failures,
				fmt.Errorf("the trash has the PVCs of more than one %s, and the newest may have started empty. "+
					"Choose:\n%s", key, describeCohorts(cohorts)))
		} else if len(cohorts) > 0 {
			c.batch.noteOnce(fmt.Sprintf("left in the trash, as they were deleted at another time, "+
				"and %s could take a stale one for its primary:\n%s", key, describeCohorts(cohorts)))
		}
	}
	return failures, nil
}

// chooseCohort returns the index of the cohort to restore, or -1 for none. The choice is unclear if the resource has
// been deleted more than once.
func chooseCohort(cohorts []cohort, volume string, isRestored bool) (index int, isClear bool) {
	named := slices.IndexFunc(cohorts, func(c cohort) bool { return c.has(volume) })
	begun := slices.IndexFunc(cohorts, func(c cohort) bool {
		return slices.ContainsFunc(c, func(item Item) bool { return item.Restoring })
	})
	isARival := func(older cohort) bool {
		return older[0].wentWithItsOwner() ||
			!slices.ContainsFunc(cohorts[0], func(item Item) bool { return len(itemsNamed(older, item.Claim)) == 0 })
	}
	switch {
	case named >= 0:
		return named, true
	case begun >= 0, isRestored:
		return begun, true
	case slices.ContainsFunc(cohorts[1:], isARival):
		return -1, false
	}
	return 0, true
}

// hasRestoredClaims reports whether an earlier run has restored a claim of the resource. The operator has yet to adopt
// such a claim, or it was created with its volume's name.
func (r origin) hasRestoredClaims(living []*corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(living, func(claim *corev1.PersistentVolumeClaim) bool {
		operator := neighbours.OperatorOf(&claim.ObjectMeta)
		cameWithItsVolume := claim.Spec.VolumeName != "" &&
			!metav1.HasAnnotation(claim.ObjectMeta, storagehelpers.AnnBoundByController)
		return operator.IsOperator() && r == origin{operator.Name, operator.Instance} &&
			(len(claim.OwnerReferences) == 0 || cameWithItsVolume) && claim.DeletionTimestamp == nil
	})
}

// cohortsOf groups items into cohorts, the newest first.
func cohortsOf(items []Item) (cohorts []cohort) {
	now := time.Now()
	for i := range items {
		// The controller has yet to see such a deletion.
		items[i].DeletedAt = cmp.Or(items[i].DeletedAt, now)
	}
	// Times are in whole seconds, and what goes with its owner goes last.
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(b.DeletedAt.Compare(a.DeletedAt), b.rank()-a.rank(), b.UsedSince.Compare(a.UsedSince))
	})
	for _, item := range items {
		if last := len(cohorts) - 1; last < 0 || cohorts[last].wentAfter(item) {
			cohorts = append(cohorts, nil)
		}
		cohorts[len(cohorts)-1] = append(cohorts[len(cohorts)-1], item)
	}
	return cohorts
}

// wentAfter reports whether the cohort was deleted only after an item had gone. The item must be no newer than the
// cohort's members.
func (c cohort) wentAfter(item Item) bool {
	last := c[len(c)-1]
	switch {
	case item.OwnerUID != "" && slices.ContainsFunc(c, func(member Item) bool {
		return member.OwnerUID != "" && member.OwnerUID != item.OwnerUID
	}):
		// The times cannot show this, as a resource may be made again before its last claim has gone.
		return true
	case slices.ContainsFunc(c, func(member Item) bool {
		return member.Claim == item.Claim || member.UsedSince.After(item.DeletedAt)
	}):
		return true
	case last.wentWithItsOwner() && item.Route != "":
		// Each pod takes its own time to stop, so here the pause says nothing.
		return !item.wentWithItsOwner()
	}
	return last.DeletedAt.Sub(item.DeletedAt) > longestPause
}

func (c cohort) has(volume string) bool {
	return slices.ContainsFunc(c, func(item Item) bool { return item.Volume == volume })
}

func (i Item) wentWithItsOwner() bool { return i.Route == api.ByOwner || i.Route == api.ByNamespace }

func (i Item) rank() int {
	if i.wentWithItsOwner() {
		return 1
	}
	return 0
}

func describeCohorts(cohorts []cohort) string {
	var lines []string
	for _, c := range cohorts {
		var names []string
		for _, item := range c {
			names = append(names, text.ShellWord(item.Claim))
		}
		slices.Sort(names)
		lines = append(lines, "  "+text.Some(names)+": --all"+describeChoices(c[:1])[1:])
	}
	return strings.Join(lines, "\n")
}
