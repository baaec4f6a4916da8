// Package rebuild watches for replicas that have lost their node, and rebuilds those whose sets have opted in.
package rebuild

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/holdfast-k8s/holdfast/internal/operations/rebuild"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-k8s/holdfast/internal/cluster/cache"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/controllers"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/model/statefulset"
	"github.com/holdfast-k8s/holdfast/internal/model/volumes"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

// recheck is how soon a set that has opted in is looked at again, as pods, locks and permissions are not watched.
const recheck = 30 * time.Second

// Verb is what RBAC must allow the controller on a set. No API has it: it stands for the administrator's consent.
const Verb = "rebuild"

// Controller reports each replica that has lost its node, and rebuilds those that it may.
type Controller struct {
	*controllers.Env
	queue controllers.Queue
	waits *waits
	// departedZones has the zones of the nodes that went lately, by each of their names.
	departedZones *lru.Cache
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, env *controllers.Env) error {
	return env.AddController(mgr, "rebuild", 4,
		&Controller{Env: env, waits: newWaits(env), departedZones: lru.New(10_000)})
}

// Watch queues only the sets that have local volumes on a node that came or went, have opted in, or wait.
func (c *Controller) Watch(ctx context.Context, queue controllers.Queue) {
	c.queue = queue
	informers := c.Cache.Informers
	informers.Nodes.Follow(ctx, c.nodeChanged)
	informers.Volumes.Follow(ctx, func(old, now *cache.Packed) {
		if volume := cmp.Or(now, old); len(volume.Nodes()) > 0 {
			mayBeLost := informers.Nodes.Get(toolscache.ObjectName{Name: volume.Nodes()[0]}) == nil
			c.enqueueSetsOf(volume.Holder, mayBeLost)
		}
	})
	informers.Claims.Follow(ctx, func(old, now *cache.Packed) { c.enqueueSetsOf(cmp.Or(now, old).Key(), false) })
	informers.StatefulSets.Follow(ctx, func(old, now *cache.Packed) { c.enqueue(cmp.Or(now, old), false) })
}

// EnqueueAll queues the sets that wait, as the delay may have changed.
func (c *Controller) EnqueueAll() {
	for _, set := range c.waits.sets() {
		c.queue.Add(set)
	}
}

func (c *Controller) nodeChanged(old, now *corev1.Node) {
	node := cmp.Or(now, old)
	names := volumes.NamesOf(&node.ObjectMeta)
	if old != nil && now != nil && rebuild.ZoneOf(old) == rebuild.ZoneOf(now) &&
		slices.Equal(volumes.NamesOf(&old.ObjectMeta), names) {
		return
	}
	for _, name := range names {
		if now == nil {
			c.departedZones.Add(name, rebuild.ZoneOf(old))
		} else {
			// This is noted here because Reconcile would miss a node that comes back and goes again at once.
			c.waits.nodeIsBack(name)
		}
	}
	for _, volume := range c.Cache.LocalTo(node) {
		c.enqueueSetsOf(volume.Holder, now == nil)
	}
}

func (c *Controller) enqueueSetsOf(claim toolscache.ObjectName, mayBeLost bool) {
	for _, set := range c.Cache.SetsOf(claim) {
		c.enqueue(set, mayBeLost)
	}
}

func (c *Controller) enqueue(set *cache.Packed, mayBeLost bool) {
	if mayBeLost || set.Rebuilds || c.waits.has(set.Key()) {
		c.queue.Add(set.Key())
	}
}

// Reconcile takes at most one replica of a set a step further, and reports the others.
func (c *Controller) Reconcile(ctx context.Context, request controllers.Request) (reconcile.Result, error) {
	now, view := c.Clock.Now(), c.Cache.Session(ctx)
	set, _ := view.StatefulSet(request.Namespace, request.Name)
	if set != nil && rebuild.OptsIn(&set.ObjectMeta) {
		if err := c.recordZones(ctx, set, view); err != nil {
			return reconcile.Result{}, err
		}
	}
	if set == nil || !c.hasLostAnything(set, view) {
		c.waits.forget(request)
		return reconcile.Result{}, nil
	}
	s, again := rebuild.Survey(set, view), now.Add(eventInterval)
	if rebuild.OptsIn(&set.ObjectMeta) {
		again = now.Add(recheck)
	}
	var waiting []wait
	for _, r := range s.Replicas {
		if !r.IsStranded() && !r.IsUnfinished() {
			continue
		}
		w := wait{replica: r, due: c.waits.since(request, r, now).Add(c.Policy().RebuildDelay)}
		hold, err := c.advance(ctx, view, s, w, now)
		if err != nil {
			return reconcile.Result{}, err
		}
		if hold == nil {
			// What it wrote changes the others' limits, so they are judged afresh.
			return reconcile.Result{RequeueAfter: time.Nanosecond}, nil
		}
		w.Hold = *hold
		if now.Before(w.due) && w.due.Before(again) {
			again = w.due
		}
		waiting = append(waiting, w)
	}
	if err := view.Err(); err != nil {
		return reconcile.Result{}, err
	}
	c.waits.update(request, set, waiting, now)
	if len(waiting) == 0 {
		return reconcile.Result{}, nil
	}
	return controllers.RequeueAt(again, now), nil
}

// hasLostAnything reports whether a set has a volume that is lost or given up. It asks only the cache, so a healthy set
// costs no call.
func (c *Controller) hasLostAnything(set *appsv1.StatefulSet, view lookup.View) bool {
	local := c.Cache.LocalVolumesOf(toolscache.MetaObjectToName(set))
	return slices.ContainsFunc(local, func(packed *cache.Packed) bool {
		if template, _ := statefulset.Produces(set, packed.Holder.Name); template == nil {
			return false
		}
		volume := packed.AsVolume()
		return rebuild.IsGivenUp(volume) ||
			volume.Status.Phase == corev1.VolumeBound && rebuild.IsLost(volume, view)
	})
}

// advance takes a replica's next step, if it may. It returns what the replica waits for, or nil if its rebuild has just
// begun.
func (c *Controller) advance(
	ctx context.Context, view lookup.Session, s rebuild.Set, w wait, now time.Time,
) (*rebuild.Hold, error) {
	r, scope := w.replica, protection.ScopeOf(c.Policy(), view, s.Namespace)
	hold := s.HoldOn(r, r.Lost, scope, view)
	if r.IsUnfinished() {
		hold = &rebuild.Hold{
			Reason:  rebuild.Rebuilding,
			Message: "a rebuild has begun, and holdfast rebuild finishes it",
		}
	}
	if !rebuild.OptsIn(&s.ObjectMeta) || hold != nil && !r.IsUnfinished() || view.Err() != nil {
		return hold, view.Err()
	}
	switch allowed, err := c.mayRebuild(ctx, s); {
	case err != nil:
		return nil, err
	case !allowed:
		return &rebuild.Hold{
			Reason:  rebuild.NoPermission,
			Message: "the chart's value controller.rebuild is not true",
		}, nil
	case r.IsStranded() && now.Before(w.due):
		return &rebuild.Hold{
			Reason:  rebuild.Delay,
			Message: "its node may come back. It is rebuilt at " + w.due.UTC().Format(time.RFC3339),
		}, nil
	case c.SkipForDryRun("rebuild a replica", slog.String("pod", s.Namespace+"/"+r.Name)):
		return &rebuild.Hold{Reason: rebuild.Delay, Message: "this is a dry run"}, nil
	case r.IsStranded():
		return nil, c.begin(ctx, s.Namespace, s.Name, r)
	}
	job := rebuild.Job{Cluster: c.Operations(), Set: s, Replica: r, Disks: r.Doomed()}
	waitsFor, err := job.Advance(ctx)
	return &rebuild.Hold{
		Reason:  rebuild.Rebuilding,
		Message: "it waits for " + cmp.Or(waitsFor, "its pod to start"),
	}, err
}

// errStale is a conflict, so that it is retried without a warning. The cache often lags behind a rebuild's own writes.
var errStale error = &apierrors.StatusError{
	ErrStatus: metav1.Status{Reason: metav1.StatusReasonConflict, Message: "the cache is behind"},
}

// begin starts a rebuild. It judges the replica once more, on live reads, before it gives anything up.
func (c *Controller) begin(ctx context.Context, namespace, name string, cached *rebuild.Replica) error {
	session := c.Cache.Session(ctx)
	view := &liveNodes{View: session.Live(), ctx: ctx, controller: c}
	set, _ := view.StatefulSet(namespace, name)
	if set == nil {
		return errStale
	}
	s, scope := rebuild.Survey(set, view), protection.ScopeOf(c.Policy(), view, namespace)
	r := s.Replica(cached.Name)
	sameDisk := func(a, b rebuild.Disk) bool { return a.Claim.UID == b.Claim.UID }
	isStillDue := r != nil && r.IsStranded() && slices.EqualFunc(r.Lost, cached.Lost, sameDisk) &&
		s.HoldOn(r, r.Lost, scope, view) == nil
	if err := cmp.Or(session.Err(), view.err); err != nil || !isStillDue {
		return cmp.Or(err, errStale)
	}
	job := rebuild.Job{Cluster: c.Operations(), Set: s, Replica: r, Disks: r.Lost}
	if err := job.Begin(ctx); err != nil {
		return err
	}
	c.waits.reportRebuild(set, r, "Node "+text.Quote(r.Lost[0].Node())+" is gone, so "+r.Name+
		" starts again, empty. Its old volumes are in the trash")
	_, err := job.Advance(ctx)
	return err
}

func (c *Controller) mayRebuild(ctx context.Context, s rebuild.Set) (bool, error) {
	asked := &authorizationv1.ResourceAttributes{
		Verb:      Verb,
		Group:     appsv1.GroupName,
		Resource:  "statefulsets",
		Namespace: s.Namespace,
		Name:      s.Name,
	}
	review := &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: asked},
	}
	review, err := c.Client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, review, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

// liveNodes is a view that also asks the API server whether a node exists.
type liveNodes struct {
	lookup.View
	ctx        context.Context
	controller *Controller
	err        error
}

func (v *liveNodes) Node(name string) (*corev1.Node, lookup.Answer) {
	node, err := client.IfFound(v.controller.Client.CoreV1().Nodes().Get(v.ctx, name, metav1.GetOptions{}))
	v.err = cmp.Or(v.err, err)
	switch {
	case err != nil:
		return nil, lookup.Unknowable
	case node == nil:
		return nil, lookup.Absent
	}
	return node, lookup.Found
}
