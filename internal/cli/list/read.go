package list

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/attention"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/cluster/snapshot"
	"github.com/holdfast-k8s/holdfast/internal/installation"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/rollout"
	"github.com/holdfast-k8s/holdfast/internal/overview"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// reading is one pass over a cluster.
type reading struct {
	cmd  *cobra.Command
	live *cmdutil.Connection
	now  time.Time

	policy *policy.Policy
	// policyIsHidden says that the user may not read the installed policy, if there is one. The namespaces' marks then
	// stand in for it.
	policyIsHidden bool
	byName         map[string]*overview.Row
}

// readInstallation takes the policy from a file, or else from the installation, and says if that is not at work.
func (r *reading) readInstallation(policyFile string) error {
	state, err := installation.Inspect(r.cmd.Context(), r.live.Client)
	if err != nil {
		return err
	}
	switch {
	case state.IsAbsent():
		r.cmd.PrintErrln("warning: Holdfast is not installed, so the levels are only labels. " +
			"No deletion is refused, and no new PVC is protected")
	case state.IsUnregistered():
		r.cmd.PrintErrln("warning: Holdfast's webhooks are not registered, so no lock holds. See holdfast status")
	case state.RunsOutside() && state.PolicyMap == nil && policyFile == "":
		r.cmd.PrintErrln("note: Holdfast runs outside the cluster. If it has a policy, name that with --policy")
	}
	if policyFile != "" {
		r.policy, err = policy.Load(policyFile)
		return err
	}
	r.policyIsHidden = state.Refused["configmaps"] != nil
	r.policy, err = state.Policy()
	return err
}

// survey reads the whole cluster, or else the context's namespace for someone who may not.
func (r *reading) survey(oneNamespace bool) (survey *snapshot.Survey, namespace string, err error) {
	if oneNamespace {
		namespace = r.live.Namespace
	}
	only := []string{
		"nodes", "storageclasses", "persistentvolumes", "namespaces", "persistentvolumeclaims", "statefulsets",
	}
	survey, err = r.live.Survey(r.cmd, snapshot.SurveyOptions{Namespaces: []string{namespace}, Only: only})
	if err != nil {
		return nil, "", err
	}
	refusal := survey.Refused()["persistentvolumeclaims"]
	switch {
	case refusal != nil && !oneNamespace:
		return r.survey(true)
	case refusal != nil:
		return nil, "", fmt.Errorf("%w\nIf your role is for another namespace, name that with -n", refusal)
	}
	return survey, namespace, nil
}

func (r *reading) rows(oneNamespace bool) ([]*overview.Row, error) {
	survey, only, err := r.survey(oneNamespace)
	if err != nil {
		return nil, err
	}
	names, unbound, view := sets.New(only), map[string][]*corev1.PersistentVolume{}, survey.View()
	var suspects []*appsv1.StatefulSet
	for _, object := range survey.Objects {
		switch o := object.(type) {
		case *corev1.PersistentVolumeClaim:
			names.Insert(o.Namespace)
		case *corev1.PersistentVolume:
			found := record.Of(o)
			namespace := found.Claim().Namespace
			if (found.InTrash() || found.IsMoving()) && cmp.Or(only, namespace) == namespace {
				names, unbound[namespace] = names.Insert(namespace), append(unbound[namespace], o)
			}
		case *appsv1.StatefulSet:
			if rollout.MayBeStuck(o) {
				names, suspects = names.Insert(o.Namespace), append(suspects, o)
			}
		}
	}
	if _, answer := view.Namespace(only); only != "" && answer == lookup.Absent && len(unbound) == 0 {
		return nil, fmt.Errorf("there is no namespace %s", only)
	}
	r.byName = map[string]*overview.Row{}
	for name := range names.Delete("") {
		r.byName[name] = r.row(name, unbound[name], view)
	}
	if survey.Refused()["persistentvolumes"] != nil {
		r.cmd.PrintErrln("note: you may not read PVs, so a PVC counts as protected by its labels and its " +
			"namespace's mark, and as exposed even if its PV is on Retain")
		err = r.addListings()
	}
	if err := errors.Join(err, r.addStuckRollouts(suspects), r.addIncidents(only, view)); err != nil {
		return nil, err
	}
	rows := []*overview.Row{}
	for _, name := range slices.Sorted(maps.Keys(r.byName)) {
		if !r.byName[name].IsEmpty() {
			rows = append(rows, r.byName[name])
		}
	}
	return rows, nil
}

func (r *reading) row(name string, unbound []*corev1.PersistentVolume, view lookup.View) *overview.Row {
	facts := overview.Facts{Now: r.now, Policy: r.policy, View: withLimits{view, r}, Namespace: name, Unbound: unbound}
	namespace, _ := view.Namespace(name)
	if !r.policyIsHidden || namespace == nil {
		return overview.Of(facts)
	}
	marks := protection.NamespaceMarksOf(namespace.Labels)
	if marks.Level != "" {
		facts.Policy = r.policy.Protecting()
	}
	row := overview.Of(facts)
	row.WindowSeconds, row.Reattach = nil, marks.Reattach
	if marks.Level == api.MarkLocked && row.Level != overview.Exempt {
		row.Level = overview.Locked
	}
	return row
}

// withLimits is a view that reads quotas live. Only a set whose PVCs have yet to grow needs them.
type withLimits struct {
	lookup.View
	*reading
}

func (v withLimits) Limits(namespace string) lookup.Limits {
	// If the read fails, the only harm is that a growth which a quota holds up is not shown.
	limits, _ := client.Limits(v.cmd.Context(), v.live.Client, namespace)
	return limits
}

// addListings adds the trash and the Secrets from each namespace's listing, for a user who may not read volumes.
func (r *reading) addListings() error {
	return errors.Join(client.InParallel(r.cmd.Context(), slices.Collect(maps.Values(r.byName)),
		func(row *overview.Row) error {
			listing, err := client.ReadListing(r.cmd.Context(), r.live.Client, row.Namespace)
			if err != nil && !apierrors.IsForbidden(err) {
				return err
			}
			for _, item := range listing.Trash {
				row.AddTrash(item, r.now)
			}
			for _, secret := range listing.Secrets {
				row.CountIf(overview.Secret, overview.NeedsAttention(secret.SecretEntry))
			}
			return nil
		})...)
}

// addStuckRollouts counts the sets whose rollout is stuck. It reads the pods of the suspects only, which are the sets
// whose status shows that they may be.
func (r *reading) addStuckRollouts(suspects []*appsv1.StatefulSet) error {
	var counting sync.Mutex
	return errors.Join(client.InParallel(r.cmd.Context(), suspects, func(set *appsv1.StatefulSet) error {
		isStuck, own := false, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)}
		err := client.Each(r.cmd.Context(), r.live.Client.CoreV1().Pods(set.Namespace).List, own,
			func(pod *corev1.Pod) { isStuck = isStuck || rollout.IsStuck(set, pod) })
		counting.Lock()
		defer counting.Unlock()
		r.byName[set.Namespace].CountIf(overview.StuckRollout, isStuck)
		if apierrors.IsForbidden(err) {
			return nil
		}
		return err
	})...)
}

// addIncidents counts the objects whose deletion or change was refused, and those whose data a driver has destroyed.
func (r *reading) addIncidents(namespace string, view lookup.View) error {
	var found report.Attention
	err := attention.AddIncidents(r.cmd, r.live.Client, namespace, attention.Anything, &found)
	count := func(concern overview.Concern, incidents []report.Incident) {
		for _, incident := range incidents {
			name := incident.Namespace
			if incident.Kind == model.Namespace {
				name = incident.Name
			}
			if name == "" {
				continue
			}
			if r.byName[name] == nil {
				// What was lost may have been the namespace's only data.
				r.byName[name] = r.row(name, nil, view)
			}
			r.byName[name].Count(concern, 1)
		}
	}
	count(overview.Refused, slices.Concat(found.Refusals, found.RefusedChanges))
	count(overview.Lost, found.Lost)
	return err
}
