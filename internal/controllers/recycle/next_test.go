package recycle

import (
	"log/slog"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/controllers"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func released() state {
	return state{now: noon, newAttempt: api.Attempt{Namespace: "holdfast", Name: "scrub"},
		volume: &corev1.PersistentVolume{
			ObjectMeta: metav1.ObjectMeta{
				Name:        "volume",
				UID:         "volume",
				Annotations: map[string]string{api.ReclaimKey: api.ReclaimRecycle},
			},
			Spec: corev1.PersistentVolumeSpec{
				AccessModes:                   []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
				PersistentVolumeReclaimPolicy: api.Retain,
				ClaimRef:                      &corev1.ObjectReference{Namespace: "shop", Name: "data", UID: "old"},
			},
			Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeReleased},
		}}
}

func (s *state) edit(change func(*api.Attempt)) {
	r := api.RecyclingOf(s.volume)
	change(r.Attempt)
	s.volume = r.On(s.volume)
}

// scrubbing returns the state of a scrub whose pod is recorded and running.
func scrubbing() state {
	s := released()
	s.volume = next(s).volume
	s.claim = scrubClaim(s.volume, attemptOf(s.volume))
	s.claim.UID, s.claim.Status.Phase = "claim", corev1.ClaimBound
	s.volume = next(s).volume
	s.volume.Status.Phase = corev1.VolumeBound
	s.pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "pod"}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	s.edit(func(a *api.Attempt) { a.PodUID = "pod" })
	return s
}

func scrubbed() state {
	s := scrubbing()
	s.edit(func(a *api.Attempt) { a.Scrubbed = true })
	s.pod, s.claim, s.volume.Status.Phase = nil, nil, corev1.VolumeReleased
	return s
}

func TestNext(t *testing.T) {
	for name, c := range map[string]struct {
		from   func() state
		change func(*state)
		want   action
		// failure is the error that the step records.
		failure string
	}{
		"released":         {released, func(*state) {}, beginScrub, ""},
		"no opt-in":        {released, func(s *state) { s.volume.Annotations = nil }, "", ""},
		"class never seen": {released, func(s *state) { s.volume.Annotations, s.classOptsIn = nil, true }, "", ""},
		"in the trash":     {released, func(s *state) { s.heldByUndo = true }, "", ""},
		"PVC lives":        {released, func(s *state) { s.oldClaimExists = true }, "", ""},
		"being deleted":    {released, func(s *state) { s.volume.DeletionTimestamp = &metav1.Time{} }, "", ""},
		"policy Delete": {released,
			func(s *state) { s.volume.Spec.PersistentVolumeReclaimPolicy = "Delete" }, "", ""},
		"policy Recycle": {released,
			func(s *state) { s.volume.Spec.PersistentVolumeReclaimPolicy = "Recycle" }, "", ""},
		"used":      {released, func(s *state) { s.blockingPods = []string{"shop/app"} }, awaitPods, ""},
		"busy":      {released, func(s *state) { s.atConcurrencyLimit = true }, awaitSlot, ""},
		"refused":   {released, func(s *state) { s.refusal = noRecycler }, setFailed, ""},
		"running":   {scrubbing, func(*state) {}, "", ""},
		"succeeded": {scrubbing, func(s *state) { s.pod.Status.Phase = corev1.PodSucceeded }, recordResult, ""},
		"failed in silence": {scrubbing, func(s *state) { s.pod.Status.Phase = corev1.PodFailed }, recordResult,
			"pod failed, pod.Status.Message unknown"},
		"another's success": {scrubbing,
			func(s *state) { s.pod.UID, s.pod.Status.Phase = "other", corev1.PodSucceeded }, recordResult,
			"recycler pod was deleted"},
		"PVC gone": {scrubbing, func(s *state) { s.claim = nil }, recordResult, "recycler PVC was deleted"},
		"opt-in withdrawn": {scrubbing, func(s *state) { delete(s.volume.Annotations, api.ReclaimKey) }, recordResult,
			"the volume is no longer up for recycling"},
		"rebound": {scrubbing, func(s *state) { s.volume.Spec.ClaimRef.UID = "other" }, recordResult,
			"the volume's claimRef was changed"},
		"NODE-07 slow":      {scrubbing, func(s *state) { s.now = noon.Add(1000 * time.Hour) }, "", ""},
		"NODE-04 asked for": {scrubbed, func(s *state) { s.claimWithSource = "shop/clone" }, awaitSource, ""},
		"never started": {scrubbing,
			func(s *state) { s.now, s.pod.Status.Phase = noon.Add(startTimeout), corev1.PodPending }, recordResult,
			"the scrub did not finish in time"},
		"scrubbed":          {scrubbed, func(*state) {}, makeAvailable, ""},
		"not released yet":  {scrubbed, func(s *state) { s.volume.Status.Phase = corev1.VolumeBound }, "", ""},
		"rebound when done": {scrubbed, func(s *state) { s.volume.Spec.ClaimRef.Name = "other" }, restoreClaimRef, ""},
	} {
		s := c.from()
		c.change(&s)
		st := next(s)
		if st.action != c.want {
			t.Errorf("%s: the step is %q, want %q", name, st.action, c.want)
		} else if st.action == recordResult {
			if a := attemptOf(st.volume); a.Error != c.failure || a.Scrubbed != (c.failure == "") {
				t.Errorf("%s: the attempt is %+v", name, a)
			}
		}
	}
}

func TestWhatDoesNotGoIsReportedAndNeverGivenUpOn(t *testing.T) {
	deleted := func(ago time.Duration, finalizers ...string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace:         "holdfast",
			Name:              "scrub",
			DeletionTimestamp: &metav1.Time{Time: noon.Add(-ago)},
			Finalizers:        finalizers,
		}
	}
	pod := func(meta metav1.ObjectMeta) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: meta, Spec: corev1.PodSpec{NodeName: "a"}}
	}
	const stuck = " holdfast/scrub was deleted but has not gone, so this volume stays unavailable. "
	for name, c := range map[string]struct {
		pod   *corev1.Pod
		claim *corev1.PersistentVolumeClaim
		want  string
	}{
		"a pod on its way": {pod: pod(deleted(deletionTimeout - time.Second))},
		"a pod on a dead node": {pod: pod(deleted(deletionTimeout)),
			want: "Scrub pod" + stuck + "Bring node a back, or delete the Node once the machine is off"},
		"a pod with a finalizer": {pod: pod(deleted(1000*time.Hour, "example.com/x")),
			want: "Scrub pod" + stuck + "It has the finalizers example.com/x"},
		"a PVC": {
			claim: &corev1.PersistentVolumeClaim{
				ObjectMeta: deleted(deletionTimeout, "example.com/x"),
				Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: "volume"},
			},
			want: "Scrub PVC" + stuck + "It has the finalizers example.com/x",
		},
	} {
		s := scrubbed()
		s.pod, s.claim = c.pod, c.claim
		if st := next(s); st != (step{requeueAt: noon.Add(recheckInterval), stuck: c.want}) {
			t.Errorf("%s: the step is %+v, want a wait with %q", name, st, c.want)
		}
	}
}

func TestAnAttemptGoesOnThoughNoEventComes(t *testing.T) {
	unrecorded := func(s *state) { s.edit(func(a *api.Attempt) { a.PodUID = "" }) }
	for name, change := range map[string]func(*state){
		"a pod that is not on record is deleted": unrecorded,
		"that pod has yet to go": func(s *state) {
			unrecorded(s)
			s.pod.DeletionTimestamp = &metav1.Time{}
		},
		"the pod has yet to start":           func(s *state) { s.pod.Status.Phase = corev1.PodPending },
		"the pod is deleted after its scrub": func(s *state) { s.edit(func(a *api.Attempt) { a.Scrubbed = true }) },
	} {
		s := scrubbing()
		change(&s)
		if st := next(s); !st.requeueAt.Equal(noon.Add(recheckInterval)) {
			t.Errorf("%s: the next look is at %s", name, st.requeueAt)
		}
	}
}

func TestRetriesBackOff(t *testing.T) {
	for failures, want := range map[int]time.Duration{0: 10 * time.Second, 3: 80 * time.Second, 1000: time.Hour} {
		s := scrubbed()
		r := api.RecyclingOf(s.volume)
		r.Failures, r.Attempt.Scrubbed, r.Attempt.Error = failures, false, "no"
		s.volume = r.On(s.volume)
		s.volume = next(s).volume
		s.volume = next(s).volume
		if st := next(s); st.action != "" || st.requeueAt.Sub(noon) != want {
			t.Errorf("after %d failures: %q, again at %s", failures, st.action, st.requeueAt)
		}
	}
}

// An API server refuses this policy, so the case cannot run on one.
func TestRCY10UnknownPolicy(t *testing.T) {
	s := released()
	s.volume.Spec.PersistentVolumeReclaimPolicy = "Unknown"
	const message = "Volume has unrecognized PersistentVolumeReclaimPolicy"
	st := next(s)
	if st.action != setFailed || st.volume.Status.Phase != corev1.VolumeFailed ||
		st.volume.Status.Message != message || *st.volume.Spec.ClaimRef != *s.volume.Spec.ClaimRef {
		t.Fatalf("step = %+v", st)
	}
	events := record.NewFakeRecorder(1)
	(&Controller{Env: &controllers.Env{Events: events, Log: slog.New(slog.DiscardHandler)}}).reportStep(s, st)
	if event := <-events.Events; event != "Warning VolumeUnknownReclaimPolicy "+message {
		t.Errorf("event = %q", event)
	}
}
