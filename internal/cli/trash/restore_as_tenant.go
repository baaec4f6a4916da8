package trash

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/engine"
	"github.com/holdfast-k8s/holdfast/internal/neighbours"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

// request is a tenant's restore: one write of a claim with the restore label, and a wait. A dry run of
// that write is its plan, as the webhook then says which volume the claim would get, or why none.
type request struct {
	client kubernetes.Interface
	name   types.NamespacedName
	// existing is the claim that has the name, or nil.
	existing   *corev1.PersistentVolumeClaim
	volume     string
	sent       bool
	waitsSince time.Time
	// secrets returns the claim's request for its Secrets, and is nil if it makes none. asked is set once that request
	// is sent.
	secrets func() api.SecretsRequest
	asked   *question
}

// unanswered is the value of RestoringAnnotation until the webhook replaces it. Writing it makes a claim that already
// has the label ask again.
const unanswered = "asked"

var errNoWebhook = errors.New(
	"no webhook of Holdfast's answered, and without that only an administrator can restore. See holdfast status")

func (c *restoreCommand) prepareRequest(ctx context.Context, from, to types.NamespacedName) (advanceFunc, error) {
	r := &request{client: c.live.Client, name: to}
	var err error
	if r.existing, err = r.read(ctx); err != nil {
		return nil, err
	}
	outcome, err := c.planRequest(ctx, r, from)
	if err != nil {
		return nil, err
	}
	awaitsAnswer := r.secrets != nil && !c.withoutSecrets && slices.ContainsFunc(c.listed(r.volume).Secrets,
		func(e api.SecretEntry) bool { return e.Copy != "" || e.IsAtRisk() })
	if outcome == "restored" {
		c.batch.advise(c.listed(r.volume))
	}
	if c.dryRun && outcome == "restored" {
		c.secrets.describe(c.listed(r.volume).Secrets)
		if hasCopies(c.listed(r.volume).Secrets) {
			c.batch.noteOnce("a Secret that exists is replaced only by a swap, and only if no other PVC depends on it")
		}
		outcome = "would be restored"
	}
	return func(ctx context.Context, progress func(string)) (string, error) {
		if !c.dryRun {
			bound, err := r.advance(ctx, progress)
			if err != nil {
				return "", fmt.Errorf("%s: %w", to, err)
			} else if bound == nil {
				return "", nil
			}
			if r.asked != nil && (awaitsAnswer || len(r.asked.answers(ctx)) > 0) {
				c.secrets.relay(ctx, r.asked)
			}
			if operator := neighbours.OperatorOf(&bound.ObjectMeta); outcome == "restored" && operator.IsOperator() {
				// The listing may have lagged.
				c.batch.advise(api.TrashItem{Operator: operator.Name})
			}
		}
		return fmt.Sprintf("%s %s on %s", to, outcome, r.volume), nil
	}, nil
}

func (c *restoreCommand) planRequest(
	ctx context.Context, r *request, from types.NamespacedName,
) (outcome string, err error) {
	if r.existing != nil {
		promised := api.PromiseOf(r.existing).Volume
		if promised != "" && cmp.Or(c.wanted(from), promised) == promised {
			r.volume, r.sent = promised, true
			return "restored", nil
		}
		if r.existing.DeletionTimestamp != nil {
			if promised != "" {
				return "", restore.StillOnItsWay(promised, r.name)
			}
			return "", stillBeingDeleted(r.name)
		}
		// Asked for no other volume by name, the webhook leaves a restored claim the one that it has.
		r.volume = c.wanted(from)
		answer, err := r.send(ctx, true)
		isRestored := err == nil && api.PromiseOf(answer).Replaces == ""
		cameFromThere := from == r.name || r.existing.Annotations[api.RenamedFromAnnotation] == from.String()
		if isRestored && (cameFromThere || c.wanted(from) != "") {
			r.volume, r.sent = answer.Spec.VolumeName, true
			c.noteOtherGenerations(from, r.volume)
			return "is already restored", nil
		} else if isRestored {
			return "", fmt.Errorf("%s has other restored data, so name the volume that is to take its place, "+
				"with --volume. See holdfast trash", r.name)
		}
	}
	if r.volume, err = c.volumeToAskFor(from, r.name); err != nil {
		return "", err
	}
	answer, err := r.send(ctx, true)
	if err != nil {
		return "", c.explainRefusal(err, from.Name)
	}
	r.volume = api.PromiseOf(answer).Volume
	if r.existing != nil {
		if err := c.checkSwapRequest(ctx, r); err != nil {
			return "", err
		}
	}
	if err := c.addSecrets(r, from); err != nil {
		return "", err
	}
	return "restored", c.confirmRestore(from, r.name, r.existing != nil)
}

// addSecrets makes the request ask for the claim's Secrets. It does so even if the listing shows none, because the
// listing may lag.
func (c *restoreCommand) addSecrets(r *request, from types.NamespacedName) error {
	if c.withoutSecrets {
		r.secrets = func() api.SecretsRequest { return api.SecretsRequest{Own: api.NoSecrets} }
		return nil
	}
	access, err := c.secrets.access()
	switch entries := c.listed(r.volume).Secrets; {
	case err != nil:
		return err
	case access.mayAsk:
		// Which claims are restored together is known only once all have been asked about.
		r.secrets = func() api.SecretsRequest { return c.secrets.requestFor(from.Name, from == r.name) }
	case hasCopies(entries):
		return mayNotWriteSecrets(r.name, entries)
	}
	return nil
}

// volumeToAskFor returns the volume that a request names. Where it can, it leaves the choice to the webhook, because
// the listing may lag. The listing serves only to find an unfinished restore, rival generations or a mistaken volume.
func (c *restoreCommand) volumeToAskFor(from, to types.NamespacedName) (volume string, err error) {
	if err := checkVolumeIsOf(c.items, from, c.wanted(from)); err != nil {
		return "", err
	}
	generations := itemsNamed(c.items, from.Name)
	switch restoring := slices.IndexFunc(generations, func(item Item) bool { return item.Restoring }); {
	case c.wanted(from) != "":
		return c.wanted(from), nil
	case restoring >= 0:
		return generations[restoring].Volume, nil
	case len(generations) > 1:
		_, err = chooseToRestore(c.items, from, "")
	}
	if from != to {
		volume = api.LastOfClaim + from.Name
	}
	return volume, err
}

// explainRefusal returns the reason for the webhook's refusal. It drops the words about the restore label, which the
// user did not type.
func (c *restoreCommand) explainRefusal(err error, claim string) error {
	if cause, refused := client.RefusedBy(err, engine.VolumeRestore); refused {
		return errors.New(cause.Message + didYouMean(c.items, claim))
	}
	return err
}

// checkSwapRequest rehearses what the controller will do, so that a refusal comes before the question.
func (c *restoreCommand) checkSwapRequest(ctx context.Context, r *request) error {
	if !c.swap {
		return nameIsTaken(r.name.String(), r.volume)
	}
	// The controller guards the volume before it deletes the claim, whatever its state is now.
	for _, err := range []error{
		operations.RehearseDeletion(ctx, r.client, r.existing, false),
		restore.RehearsePodDeletions(ctx, r.client, r.name),
	} {
		if err != nil && !client.LacksRights(err) {
			return fmt.Errorf("%s cannot be swapped: %w", r.name, err)
		}
	}
	return nil
}

func (r *request) read(ctx context.Context) (*corev1.PersistentVolumeClaim, error) {
	return client.IfFound(r.client.CoreV1().PersistentVolumeClaims(r.name.Namespace).
		Get(ctx, r.name.Name, metav1.GetOptions{}))
}

// send creates a claim with no spec, which the webhook fills in, or else labels the existing one.
func (r *request) send(ctx context.Context, dryRun bool) (answer *corev1.PersistentVolumeClaim, err error) {
	var stages []string
	if dryRun {
		stages = []string{metav1.DryRunAll}
	}
	claims := r.client.CoreV1().PersistentVolumeClaims(r.name.Namespace)
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{
		Name: r.name.Name, Labels: map[string]string{api.RestoreLabel: "true"},
		Annotations: map[string]string{api.RestoreVolumeAnnotation: r.volume, api.RestoringAnnotation: unanswered},
	}}
	if r.secrets != nil {
		claim.Annotations[api.RestoreSecretsAnnotation] = r.secrets().Text()
	}
	if r.existing == nil {
		answer, err = claims.Create(ctx, claim, metav1.CreateOptions{DryRun: stages, FieldManager: client.FieldManager})
	} else {
		claim.UID = r.existing.UID
		body, _ := json.Marshal(&metav1.PartialObjectMetadata{ObjectMeta: claim.ObjectMeta}) // Strings always encode.
		answer, err = claims.Patch(ctx, claim.Name, types.MergePatchType, body,
			metav1.PatchOptions{DryRun: stages, FieldManager: client.FieldManager})
	}
	if err == nil && answer.DeletionTimestamp != nil {
		// The webhook leaves such a claim alone.
		return nil, stillBeingDeleted(r.name)
	}
	if r.existing == nil && apierrors.IsInvalid(err) ||
		err == nil && answer.Annotations[api.RestoringAnnotation] == unanswered {
		return nil, errors.Join(errNoWebhook, err)
	}
	return answer, err
}

// advance sends the request if it has not yet, and returns the claim once that is Bound to the volume.
func (r *request) advance(ctx context.Context, progress func(string)) (bound *corev1.PersistentVolumeClaim, err error) {
	if !r.sent {
		progress("asking for volume " + r.volume)
		asked := questionOn(ctx, r.client, r.name.Namespace, cmp.Or(r.existing, &corev1.PersistentVolumeClaim{}).UID)
		// A claim that has just appeared may be another run's.
		if answer, err := r.send(ctx, false); ctrlclient.IgnoreAlreadyExists(err) != nil {
			return nil, err
		} else if err == nil && r.secrets != nil {
			asked.claim, r.asked = answer.UID, asked
		}
		progress("waiting for Holdfast's controller and Kubernetes to bind the PVC")
		r.sent = true
	}
	claim, err := r.read(ctx)
	switch {
	case err != nil || claim == nil || claim.DeletionTimestamp != nil:
		return nil, err
	case api.PromiseOf(claim).Volume != "":
		return nil, r.delay(ctx, claim)
	case claim.Spec.VolumeName == r.volume && claim.Status.Phase == corev1.ClaimBound:
		return claim, nil
	case claim.Spec.VolumeName != "" && claim.Spec.VolumeName != r.volume &&
		(r.existing == nil || claim.UID != r.existing.UID):
		return nil, fmt.Errorf("another PVC, on volume %s, took the name first. The data is safe, and this brings it "+
			"back: holdfast restore %s --swap --volume %s", claim.Spec.VolumeName, r.name, r.volume)
	}
	return nil, r.failure(ctx, claim)
}

// failure returns the controller's reason for giving up, or nil if it has not given up.
func (r *request) failure(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	message, err := r.lastEvent(ctx, claim, api.RestoreFailedReason)
	if message == "" {
		return err
	}
	return errors.New(message)
}

// delay returns the controller's reason for a long wait, as a passing error, or nil if there is none.
func (r *request) delay(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if r.waitsSince = cmp.Or(r.waitsSince, time.Now()); time.Since(r.waitsSince) < eventDelay {
		return nil
	}
	if message, _ := r.lastEvent(ctx, claim, api.RestoreDelayedReason); message != "" {
		return fmt.Errorf("%w: %s", operations.ErrNotYet, printable.Line(message))
	}
	return nil
}

func (r *request) lastEvent(
	ctx context.Context, claim *corev1.PersistentVolumeClaim, reason string,
) (message string, err error) {
	selector := fields.Set{"involvedObject.uid": string(claim.UID), "reason": reason}
	events, err := r.client.CoreV1().Events(claim.Namespace).
		List(ctx, metav1.ListOptions{FieldSelector: selector.String()})
	if err != nil || len(events.Items) == 0 {
		return "", err
	}
	return events.Items[len(events.Items)-1].Message, nil
}
