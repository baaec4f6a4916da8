package status

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/attention"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/cluster/snapshot"
	"github.com/holdfast-k8s/holdfast/internal/installation"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/operations/rebuild"
	"github.com/holdfast-k8s/holdfast/internal/policy"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

// requiredResource names the resource without which every row about a set would be wrong.
var requiredResource = map[schema.GroupVersionResource]string{
	cmdutil.StatefulSets: "persistentvolumeclaims",
	cmdutil.DaemonSets:   "pods",
}

// lookUp reads from the cluster what the status of one object needs.
type lookUp struct {
	cmd    *cobra.Command
	live   *cmdutil.Connection
	policy *policy.Policy
	// view and unreviewed are about the object's namespace.
	view       lookup.View
	unreviewed string
	// listing stands in for the volumes, if the user may not read them.
	listing          func() api.Listing
	volumesAreHidden bool
}

func (c *command) describeObject(
	cmd *cobra.Command,
	live *cmdutil.Connection,
	state *installation.State,
	resource schema.GroupVersionResource,
	name string,
) (textWriter, error) {
	p, err := cmdutil.ChoosePolicy(cmd, c.policyFile, state)
	if err != nil {
		return nil, err
	}
	l := &lookUp{cmd: cmd, live: live, policy: p}
	l.listing = sync.OnceValue(func() api.Listing { return attention.ReadListing(cmd, live.Client, live.Namespace) })
	if resource == cmdutil.Nodes {
		return l.node(name)
	}
	if err := l.readNamespace(state, requiredResource[resource]); err != nil {
		return nil, err
	}
	switch {
	case resource == cmdutil.Claims:
		return l.claim(name)
	case resource == cmdutil.DaemonSets:
		return l.daemonSet(name)
	case cmd.Flags().Changed("replicas"):
		return l.statefulSet(name, &c.replicas)
	}
	return l.statefulSet(name, nil)
}

func (l *lookUp) node(name string) (*NodeData, error) {
	survey, err := l.live.Survey(l.cmd, snapshot.SurveyOptions{Only: rebuild.Resources})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(slices.Collect(maps.Values(survey.Refused()))...); err != nil {
		return nil, err
	}
	return describeNode(l.policy, survey.View(), name)
}

func (l *lookUp) readNamespace(state *installation.State, required string) error {
	survey, err := l.live.Survey(l.cmd, snapshot.SurveyOptions{Namespaces: []string{l.live.Namespace}, SetsOnly: true})
	if err != nil {
		return err
	}
	refused := survey.Refused()
	if err := refused[required]; err != nil {
		return err
	}
	if len(refused) > 0 {
		l.cmd.PrintErrln("note: not checked, as you may not list them:",
			strings.Join(slices.Sorted(maps.Keys(refused)), ", "))
	}
	l.view, l.volumesAreHidden = survey.View(), refused["persistentvolumes"] != nil
	var labels map[string]string
	if namespace, _ := l.view.Namespace(l.live.Namespace); namespace != nil {
		labels = namespace.Labels
	}
	l.unreviewed = state.WhyUnreviewed(l.live.Namespace, labels)
	return nil
}

// statefulSet returns the status of a set. If scaleTo is not nil, it also previews that scale.
func (l *lookUp) statefulSet(name string, scaleTo *int32) (*StatefulSet, error) {
	ctx, now := l.cmd.Context(), time.Now()
	set, err := l.live.Client.AppsV1().StatefulSets(l.live.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	s := describeStatefulSet(l.policy, l.view, set, scaleTo)
	s.Sizes = sizesOf(set, l.view, now)
	s.Stuck = diagnosis{set: set, view: l.view, now: now, attachments: sync.OnceValue(l.attachments)}.stuckPods()
	s.Stranded = strandedOf(ctx, l.live.Client, l.policy, l.view, set)
	s.Unreviewed = l.unreviewed
	s.Moves = l.moves(func(claim string) bool {
		template, _ := statefulset.Produces(set, claim)
		return template != nil
	})
	s.HeldBack = attention.HeldBackOf(set)
	var claims []string
	for _, row := range s.Rows {
		if row.Claim != "" {
			claims = append(claims, row.Claim)
			s.StartedEmpty = append(s.StartedEmpty, l.startedEmpty(row.Claim)...)
		}
	}
	l.addSecrets(&s.Safeguards, claims...)
	return s, attention.AddIncidents(l.cmd, l.live.Client, l.live.Namespace, s.concerns, &s.Attention)
}

func (l *lookUp) daemonSet(name string) (*DaemonSet, error) {
	ctx, apps := l.cmd.Context(), l.live.Client.AppsV1()
	set, err := apps.DaemonSets(l.live.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	revisions, err := apps.ControllerRevisions(l.live.Namespace).
		List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(set.Spec.Selector)})
	// Without revisions, the template's generation still tells an old pod.
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	s := describeDaemonSet(l.view, set, revisions.Items)
	s.Unreviewed = l.unreviewed
	return s, nil
}

func (l *lookUp) moves(concerns func(claim string) bool) []report.Move {
	return attention.Moves(l.view, l.live.Namespace, concerns, time.Now())
}

func (l *lookUp) claim(name string) (textWriter, error) {
	moves := l.moves(func(claim string) bool { return claim == name })
	claim, err := l.live.Client.CoreV1().PersistentVolumeClaims(l.live.Namespace).
		Get(l.cmd.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && len(moves) > 0 {
		return &MovingClaim{Namespace: l.live.Namespace, Name: name, Attention: report.Attention{Moves: moves}}, nil
	} else if err != nil {
		return nil, err
	}
	s := describeClaim(l.policy, l.view, claim)
	s.Moves = moves
	s.Unreviewed = l.unreviewed
	s.HeldBack = attention.HeldBackOfClaim(claim)
	s.StartedEmpty = l.startedEmpty(claim.Name)
	l.addSecrets(&s.Safeguards, claim.Name)
	isTheClaim := func(object corev1.ObjectReference) bool { return object.UID == claim.UID }
	return s, attention.AddIncidents(l.cmd, l.live.Client, l.live.Namespace, isTheClaim, &s.Attention)
}

func (l *lookUp) startedEmpty(name string) []report.Concern {
	if claim, _ := l.view.Claim(l.live.Namespace, name); claim != nil && l.volumesAreHidden {
		return attention.ListedAsStartedEmpty(claim, l.listing())
	}
	return attention.StartedEmpty(l.live.Namespace, name, l.policy, l.view)
}

func (l *lookUp) attachments() (attachments []storagev1.VolumeAttachment) {
	keep := func(attachment *storagev1.VolumeAttachment) { attachments = append(attachments, *attachment) }
	err := client.Each(l.cmd.Context(), l.live.Client.StorageV1().VolumeAttachments().List, metav1.ListOptions{}, keep)
	if err != nil {
		l.cmd.PrintErrln("note: volume attachments are not checked:", printable.Line(err.Error()))
	}
	return attachments
}
