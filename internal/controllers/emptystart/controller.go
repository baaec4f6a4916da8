// Package emptystart warns of a claim that has started empty while the data of an earlier claim of its name is in
// the trash. Nothing looks wrong then, but the undo window still runs out.
package emptystart

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/holdfast-k8s/holdfast/internal/cluster/cache"
	"github.com/holdfast-k8s/holdfast/internal/controllers"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

const reason = "StartedEmpty"

// Controller looks at each name that a volume in the trash has had. It writes nothing but events.
type Controller struct {
	*controllers.Env
	queue controllers.Queue

	mu sync.Mutex
	// names has those names, each with the empty starts that have been reported for it.
	names map[controllers.Request][]start
}

// start is a claim that started empty, and the volume in the trash whose data it lacks.
type start struct {
	claim  types.UID
	volume string
}

// Setup adds the controller to a manager.
func Setup(mgr manager.Manager, env *controllers.Env) error {
	c := &Controller{Env: env, names: map[controllers.Request][]start{}}
	promauto.With(env.Metrics).NewGaugeFunc(prometheus.GaugeOpts{
		Name: "holdfast_started_empty_claims",
		Help: "PVCs that started empty while the data of an earlier PVC of their name is in the trash.",
	}, c.count)
	return env.AddController(mgr, "empty-start", 1, c)
}

func (c *Controller) count() (claims float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, starts := range c.names {
		if len(starts) > 0 {
			claims++
		}
	}
	return claims
}

// Watch queues a name when a volume enters or leaves the trash under it, and from then on when its claim or any
// of its volumes changes.
func (c *Controller) Watch(ctx context.Context, queue controllers.Queue) {
	c.queue = queue
	c.Cache.Informers.Volumes.Follow(ctx, func(old, now *cache.Packed) {
		for _, volume := range []*cache.Packed{old, now} {
			if volume != nil && (mayBeInTrash(volume) || c.isWatched(volume.Holder)) {
				queue.Add(volume.Holder)
			}
		}
	})
	c.Cache.Informers.Claims.Follow(ctx, func(old, now *cache.Packed) {
		if name := cmp.Or(now, old).Key(); c.isWatched(name) {
			queue.Add(name)
		}
	})
}

func mayBeInTrash(volume *cache.Packed) bool { return volume.Guarded && !volume.Settled }

func (c *Controller) isWatched(name controllers.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, watched := c.names[name]
	return watched
}

// EnqueueAll queues every name in the trash.
func (c *Controller) EnqueueAll() {
	for _, volume := range c.Cache.Informers.Volumes.All() {
		if mayBeInTrash(volume) {
			c.queue.Add(volume.Holder)
		}
	}
}

// Reconcile leaves one event for each claim and volume.
func (c *Controller) Reconcile(ctx context.Context, name controllers.Request) (reconcile.Result, error) {
	trash := slices.DeleteFunc(c.Cache.HeldIn(name.Namespace), func(volume *cache.Packed) bool {
		return volume.Holder != name || !mayBeInTrash(volume)
	})
	if len(trash) == 0 {
		c.forget(name)
		return reconcile.Result{}, nil
	}
	// The name is watched before its claim is read, so that no later change is missed.
	reported := c.watch(name)
	var starts []start
	view := c.Cache.Session(ctx)
	for _, packed := range trash {
		volume := packed.AsVolume()
		// Whether the data was given up is settled as its window starts.
		if record.Of(volume).DeletedAt().IsZero() {
			continue
		}
		claim := protection.ScopeOf(c.Policy(), view, name.Namespace).StartedEmptyBeside(volume, view)
		if claim != nil {
			starts = append(starts, start{claim.UID, volume.Name})
			if !slices.Contains(reported, start{claim.UID, volume.Name}) {
				c.report(claim, volume)
			}
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.names[name] = starts
	return reconcile.Result{}, nil
}

// watch starts to follow a name, and returns the empty starts that have been reported for it.
func (c *Controller) watch(name controllers.Request) []start {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, watched := c.names[name]; !watched {
		c.names[name] = nil
	}
	return c.names[name]
}

func (c *Controller) forget(name controllers.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.names, name)
}

// report warns of an empty start, in the log and in an event. If the namespace has been made again, the event gives no
// details, because the data may be another tenant's.
func (c *Controller) report(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) {
	r := record.Of(volume)
	message := fmt.Sprintf(
		"This PVC started empty. The data of an earlier PVC of its name is in the trash until %s. %s",
		r.ExpiresAt().Format(time.RFC3339), protection.WayBack(claim, volume.Name, r.Deletion().Route))
	c.Log.Warn(message, "claim", protection.NameOf(claim).String(), "step", reason)
	namespace := c.Cache.Informers.Namespaces.Get(controllers.Request{Name: claim.Namespace})
	if namespace == nil || !protection.TenantOf(c.Policy(), namespace).Owns(volume) {
		message = "This PVC started empty, and the namespace has been made again. If it had data before, " +
			"an administrator's holdfast status says how to get that back"
	}
	c.Events.Event(claim, corev1.EventTypeWarning, reason, message)
}
