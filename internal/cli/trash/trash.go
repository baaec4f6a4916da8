// Package trash lists the deleted claims that can be brought back, and brings them back. For an
// administrator it writes to volumes itself, and so needs no controller. For a tenant it only asks.
package trash

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/cluster/live"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// Item is a deleted claim. Its JSON is part of the public contract.
type Item struct {
	api.TrashItem
	// volume is nil for an item of a tenant's listing.
	volume *corev1.PersistentVolume
}

// trashCluster returns a cluster for the transitions of a volume that has lost its claim. Those ignore the policy, so
// the default one will do.
func trashCluster(connection *cmdutil.Connection) operations.Cluster {
	return operations.On(connection.Client, policy.Default(), time.Now)
}

// listGuarded returns the guarded volumes of a namespace, or of all for "", for which something holds.
func listGuarded(
	ctx context.Context, clientset kubernetes.Interface, namespace string, holds func(record.Record) bool,
) (guarded []*corev1.PersistentVolume, err error) {
	collect := func(volume *corev1.PersistentVolume) {
		r := record.Of(volume)
		if r.IsGuarded() && (namespace == "" || r.Claim().Namespace == namespace) && holds(r) {
			guarded = append(guarded, volume)
		}
	}
	err = client.Each(ctx, clientset.CoreV1().PersistentVolumes().List, metav1.ListOptions{}, collect)
	if err != nil {
		return nil, fmt.Errorf("listing volumes: %w", err)
	}
	return guarded, nil
}

// listItems returns a namespace's trash, or all for "", by name and then newest first.
func listItems(ctx context.Context, clientset kubernetes.Interface, namespace string) ([]Item, error) {
	items := []Item{}
	trash, err := listGuarded(ctx, clientset, namespace, record.Record.InTrash)
	if err != nil || len(trash) == 0 {
		return items, err
	}
	// Without the right to list PVCs, a volume that one waits for shows as idle. Purging it would still be refused.
	claims, err := client.All[*corev1.PersistentVolumeClaim](ctx,
		clientset.CoreV1().PersistentVolumeClaims(namespace).List)
	if err != nil && !client.LacksRights(err) {
		return nil, fmt.Errorf("listing PVCs: %w", err)
	}
	waiting, view := record.WaitingAmong(claims), live.New(clientset).Session(ctx)
	for _, volume := range trash {
		item := Item{record.Of(volume).Item(waiting), volume}
		item.Doubt = protection.DoubtAbout(volume, view.Nodes)
		items = append(items, item)
	}
	slices.SortFunc(items, func(a, b Item) int { return api.CompareTrashItems(a.TrashItem, b.TrashItem) })
	return items, nil
}

// itemsNamed returns the generations of a claim, from one namespace's items.
func itemsNamed(items []Item, claim string) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Claim != claim })
}

// didYouMean returns a sentence to add to an error, or "" if no name is near.
func didYouMean(items []Item, claim string) string {
	if len(items) == 0 {
		return ""
	}
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Claim
	}
	nearest, slips := text.Nearest(claim, names)
	if nearest == claim || slips > len(nearest)/2 && !strings.Contains(nearest, claim) {
		return ""
	}
	return "\nDid you mean " + text.ShellWord(nearest) + "?"
}

// chooseItem picks a claim's item. A volume's name is needed only among several generations.
func chooseItem(items []Item, namespace, claim, volume string) (Item, error) {
	var matches []Item
	for _, item := range items {
		if item.Namespace == namespace && item.Claim == claim && (volume == "" || item.Volume == volume) {
			matches = append(matches, item)
		}
	}
	name := text.ShellWord(namespace + "/" + claim)
	switch {
	case len(matches) == 0 && volume != "":
		return Item{}, fmt.Errorf("the trash has no volume %s of PVC %s; see holdfast trash -A",
			text.ShellWord(volume), name)
	case len(matches) == 0:
		return Item{}, fmt.Errorf("PVC %s is not in the trash: it was not protected, its window has ended, "+
			"or it is not gone yet; see holdfast trash -A%s", name, didYouMean(items, claim))
	case len(matches) > 1:
		return Item{}, fmt.Errorf("the trash has %d generations of PVC %s; choose one:\n%s",
			len(matches), name, describeChoices(matches))
	}
	return matches[0], nil
}

// chooseToRestore picks a claim's item as chooseItem does, but ignores a generation that was swapped out unless volume
// names it.
func chooseToRestore(items []Item, claim types.NamespacedName, volume string) (Item, error) {
	if err := checkVolumeIsOf(items, claim, volume); err != nil {
		return Item{}, err
	} else if volume != "" {
		return chooseItem(items, claim.Namespace, claim.Name, volume)
	}
	wanted := slices.DeleteFunc(slices.Clone(items), Item.isSwappedOut)
	if generations := itemsNamed(items, claim.Name); len(generations) > 0 && len(itemsNamed(wanted, claim.Name)) == 0 {
		return Item{}, fmt.Errorf("all that the trash has of PVC %s was swapped out, and comes back only by name:\n%s",
			claim, describeChoices(generations))
	}
	return chooseItem(wanted, claim.Namespace, claim.Name, "")
}

// checkVolumeIsOf refuses a volume that a namespace's trash lists under another claim.
func checkVolumeIsOf(items []Item, claim types.NamespacedName, volume string) error {
	for _, item := range items {
		if item.Volume == volume && item.Claim != claim.Name {
			return fmt.Errorf("volume %s has the data of PVC %s, not of %s; see holdfast trash",
				text.ShellWord(volume), text.ShellWord(item.Claim), text.ShellWord(claim.Name))
		}
	}
	return nil
}

func (i Item) isSwappedOut() bool { return i.Route.IsReplacement() && !i.Restoring }

func describeChoices(generations []Item) string {
	var lines []string
	for _, item := range generations {
		facts := []string{item.Size, "deleted at an unknown time"}
		if !item.DeletedAt.IsZero() {
			facts[1] = "deleted " + item.DeletedAt.Format(time.RFC3339)
		}
		if !item.UsedSince.IsZero() {
			facts = append(facts, "in use since "+item.UsedSince.Format(time.RFC3339))
		}
		if how := item.How(); how != "" {
			facts = append(facts, how)
		}
		lines = append(lines, fmt.Sprintf("  --volume %s  (%s)",
			text.ShellWord(item.Volume), strings.Join(facts, ", ")))
	}
	return strings.Join(lines, "\n")
}

func (i Item) wasDisplaced() bool {
	return i.isSwappedOut() || i.Route == api.ByRebuild && !i.Restoring
}
