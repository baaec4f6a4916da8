package trash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/operations"
	"github.com/holdfast-k8s/holdfast/internal/operations/restore"
	"github.com/holdfast-k8s/holdfast/internal/text"
)

type restoreCommand struct {
	restoreFlags
	name string
	// secret is the value of --secret, and copy is the ID of one of that Secret's kept values.
	secret, copy string
	all, cancel  bool

	live    *cmdutil.Connection
	batch   *batch
	items   []Item
	secrets *secretsStep
	// chosen has, by a claim's name, the generation that --all or --volume has chosen.
	chosen map[string]string
	// cluster is nil for a tenant, whose requests the webhook and the controller carry out.
	cluster *operations.Cluster
}

// NewRestoreCommand returns holdfast restore.
func NewRestoreCommand() *cobra.Command {
	c := &restoreCommand{}
	cmd := &cobra.Command{
		Use:   "restore NAMESPACE/PVC...",
		Short: "Bring a deleted PVC back, with its data",
		Long: `Create a deleted PVC again as it was, on the same PV, and wait until it is
Bound. Any missing Secrets that its data depends on come back first. The
restored PVC is protected. To see what can be restored, run holdfast trash.

If a new PVC has taken the name, --swap moves that one to the trash, and gives
the Secrets their old values. Swap PVCs that share a Secret in one command. To
swap back, name the newer PVC's PV with --volume. To call off a restore that has
not finished, use --cancel.

You need only the built-in role "edit" in the namespace that lost the PVC. It is
safe to interrupt the command, and to run it again.`,
		Example: `  holdfast restore databases/data-db-2

  # Restore every deleted PVC of a namespace
  holdfast restore -n databases --all

  # Restore an operator's PVCs that were deleted together with this PV's
  holdfast restore -n databases --all --volume pvc-787da41e

  # The StatefulSet has come back with an empty PVC of that name
  holdfast restore databases/data-db-2 --swap

  # Several PVs have had each name
  holdfast restore data-db-0 data-db-1 --swap --volume pvc-1a,pvc-2b

  # The swap cannot finish, so go back to the newer PVC
  holdfast restore databases/data-db-2 --cancel

  # A sync has overwritten the password
  holdfast restore --secret databases/db --swap`,
		Args: cobra.ArbitraryArgs,
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.addTo(cmd)
	cmd.ValidArgsFunction = completeSeveralClaims(c.ConnectionFlags)
	flags.StringVar(&c.name, "name", "", "restore under another `name`")
	flags.BoolVar(&c.all, "all", false, "restore every PVC of the namespace")
	flags.BoolVar(&c.cancel, "cancel", false, "call off an unfinished restore, swap or rename")
	flags.StringVar(&c.secret, "secret", "", "restore only this Secret, as `NAMESPACE/NAME`")
	flags.StringVar(&c.copy, "copy", "", "with --secret, the `ID` of the kept value to restore")
	return cmd
}

const oneVolumeEach = "--volume takes one PV for each PVC, in their order and with commas between: --volume PV,PV"

func (c *restoreCommand) checkFlags(args []string) error {
	switch volumes := strings.Split(c.volume, ","); {
	case c.secret != "" && (len(args) > 0 || c.all || c.cancel || c.withoutSecrets || c.name+c.volume != ""):
		return errors.New("--secret restores one Secret and no PVC; it goes only with --swap and --copy")
	case c.secret != "":
	case c.copy != "":
		return errors.New("--copy chooses among the values of one Secret: name that with --secret NAMESPACE/NAME")
	case c.cancel && c.swap:
		return errors.New("--cancel calls a swap off by itself; leave out --swap")
	case c.all == (len(args) > 0):
		return errors.New("name a PVC as NAMESPACE/PVC, or use -n NAMESPACE --all")
	case len(args) > 1 && (c.name != "" || c.cancel && c.volume != ""):
		return errors.New("--name, and --volume with --cancel, are for one PVC, so name only that one")
	case !c.all && c.volume != "" && (len(volumes) != len(args) || slices.Contains(volumes, "")):
		return errors.New(oneVolumeEach)
	case c.all && (c.name != "" || c.cancel && c.volume != ""):
		return errors.New("--name and --volume are for one PVC: name it as NAMESPACE/PVC, in place of --all")
	case c.name != "" && len(validation.IsDNS1123Subdomain(c.name)) > 0:
		return fmt.Errorf("--name: %q cannot be a PVC's name", c.name)
	}
	return nil
}

func (c *restoreCommand) run(cmd *cobra.Command, args []string) (err error) {
	if err := c.checkFlags(args); err != nil {
		return err
	}
	if c.live, err = connect(c.ConnectionFlags); err != nil {
		return err
	}
	c.batch = &batch{cmd: cmd, timeout: c.timeout}
	if c.secret != "" {
		return c.restoreSecret(cmd)
	}
	namespace, claims := c.live.Namespace, []string(nil)
	if c.all {
		cmd.PrintErrf("Reading the trash of namespace %s\n", namespace)
	} else if namespace, claims, err = c.splitClaims(args); err != nil {
		return err
	}
	if err := c.readTrash(cmd, namespace); err != nil {
		return err
	}
	var failures []error
	if c.all {
		defer noteTerminating(cmd, c.live.Client, namespace)
		verb, aim := "restored", "restore"
		if c.cancel {
			verb, aim = "called off", "call off"
		}
		if failures, err = c.chooseWhatWentTogether(cmd.Context(), namespace); err != nil {
			return err
		}
		claims, c.batch.verb = c.claimsToRestore(), cmdutil.Did(verb, c.dryRun)
		if len(claims)+len(failures) == 0 {
			return cmdutil.Printf(cmd, "Found nothing to %s in namespace %s.", aim, namespace)
		}
	}
	c.secrets = newSecretsStep(&c.restoreFlags, c.batch, c.live, c.cluster, namespace, c.items)
	tasks, unprepared := c.tasksFor(cmd, namespace, claims)
	err = c.batch.run(tasks, append(failures, unprepared...))
	if c.cluster == nil {
		return withRoleHint(err, "edit", namespace)
	}
	return withAdminRoleHint(err)
}

// splitClaims returns the one namespace of some arguments, and the name of each claim once. It pairs each claim with
// its part of --volume.
func (c *restoreCommand) splitClaims(args []string) (namespace string, claims []string, err error) {
	c.chosen = map[string]string{}
	volumes := strings.Split(c.volume, ",")
	for i, argument := range args {
		own, claim, err := splitClaim(argument, c.live)
		if err != nil {
			return "", nil, err
		}
		if namespace = cmp.Or(namespace, own); own != namespace {
			return "", nil, fmt.Errorf(
				"%q is not in namespace %s, as the first PVC is; restore one namespace at a time", argument, namespace)
		}
		if !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		} else if c.volume != "" {
			return "", nil, fmt.Errorf("%q is named twice, but a PVC gets only one volume", argument)
		}
		if c.volume != "" {
			c.chosen[claim] = volumes[i]
		}
	}
	return namespace, claims, nil
}

// readTrash reads the trash, and finds out whether to restore as an administrator or as a tenant. It rehearses a write,
// because someone who may read volumes may still be unable to write them.
func (c *restoreCommand) readTrash(cmd *cobra.Command, namespace string) (err error) {
	var asTenant bool
	if c.items, asTenant, err = readTrash(cmd, c.live.Client, namespace); err != nil || asTenant {
		return err
	}
	if len(c.items) > 0 {
		options := metav1.PatchOptions{DryRun: []string{metav1.DryRunAll}, FieldManager: client.FieldManager}
		_, err := c.live.Client.CoreV1().PersistentVolumes().
			Patch(cmd.Context(), c.items[0].Volume, types.MergePatchType, []byte("{}"), options)
		if client.LacksRights(err) {
			return nil
		}
	}
	installed, err := c.live.InstalledPolicy(cmd)
	c.cluster = new(operations.On(c.live.Client, installed, time.Now))
	return err
}

// claimsToRestore returns the name of each claim once, however many generations it has. It removes from c.items those
// that --all never restores.
func (c *restoreCommand) claimsToRestore() (claims []string) {
	var ephemeral, displaced []string
	c.items = slices.DeleteFunc(c.items, func(item Item) bool {
		switch {
		case c.cancel && !item.Restoring:
			return false
		case item.Ephemeral:
			ephemeral = append(ephemeral, item.Claim)
		case item.wasDisplaced():
			displaced = append(displaced, item.Claim)
		default:
			claims = append(claims, item.Claim)
			return false
		}
		return true
	})
	if len(ephemeral) > 0 {
		c.batch.noteOnce("left in the trash, as each was made for one pod and would block the next: " +
			text.Some(slices.Compact(ephemeral)))
	}
	if len(displaced) > 0 {
		c.batch.noteOnce("left in the trash, as a swap or a rebuild gave them up: earlier generations of " +
			text.Some(slices.Compact(displaced)))
	}
	return slices.Compact(claims)
}

// tasksFor returns a task for each claim that can be restored, and a failure for each other. Of claims that were named,
// none is restored unless all can be, as they may share a Secret.
func (c *restoreCommand) tasksFor(cmd *cobra.Command, namespace string, claims []string) ([]task, []error) {
	var tasks []task
	var failures []error
	c.secrets.together = api.Together{}
	for _, claim := range claims {
		c.secrets.together[claim] = c.chosen[claim]
	}
	for _, claim := range claims {
		from := types.NamespacedName{Namespace: namespace, Name: claim}
		to := types.NamespacedName{Namespace: namespace, Name: cmp.Or(c.name, claim)}
		switch t, err := c.taskFor(cmd, from, to); {
		case err == nil:
			tasks = append(tasks, t)
		case !c.all && len(claims) > 1 && c.volume == "" && len(itemsNamed(c.items, claim)) > 1:
			return nil, []error{err, errors.New("none of the PVCs was restored; " + oneVolumeEach)}
		case !c.all && len(claims) > 1:
			return nil, []error{err, errors.New("none of the PVCs was restored")}
		default:
			failures = append(failures, err)
			delete(c.secrets.together, claim)
		}
	}
	return tasks, failures
}

// taskFor returns the task for one claim. It prepares the task at once, because questions must come one by one. Only
// --cancel, and --all without --swap, ask nothing and so prepare inside the task.
func (c *restoreCommand) taskFor(cmd *cobra.Command, from, to types.NamespacedName) (t task, err error) {
	prepare := c.prepare
	switch {
	case c.cancel:
		prepare = c.prepareCancel
	case c.cluster == nil:
		prepare = c.prepareRequest
	}
	var advance advanceFunc
	if !c.cancel && (c.swap || !c.all) {
		err = c.batch.retry(cmd.Context(), func() (err error) {
			advance, err = prepare(cmd.Context(), from, to)
			return err
		})
	}
	return task{to.String(), func(ctx context.Context, progress func(string)) (result string, err error) {
		if advance == nil {
			if advance, err = prepare(ctx, from, to); err != nil {
				return "", err
			}
		}
		return advance(ctx, progress)
	}}, err
}

func (c *restoreCommand) prepare(ctx context.Context, from, to types.NamespacedName) (advanceFunc, error) {
	plan, err := c.plan(ctx, restore.Request{Cluster: *c.cluster, From: from, To: to, Secrets: c.secrets.forPlan()})
	if err != nil {
		return nil, err
	}
	if plan.Conflict != nil && !c.swap {
		return nil, cmp.Or(plan.CheckNeighbours(ctx), nameIsTaken(to.String(), plan.Volume))
	}
	if err := plan.Check(ctx); err != nil {
		return nil, nothingChanged(err, "use --name NAME to have both PVCs, or ")
	}
	if plan.Done {
		c.noteOtherGenerations(from, plan.Volume)
	} else if err := c.confirmRestore(from, to, plan.Conflict != nil); err != nil {
		return nil, err
	} else {
		c.batch.advise(c.listed(plan.Volume))
	}
	return func(ctx context.Context, progress func(string)) (string, error) {
		return c.carryOut(ctx, c.batch, plan, "restored", progress)
	}, nil
}

// confirmRestore asks the user if the restore would move a claim to the trash, or may replace a Secret.
func (c *restoreCommand) confirmRestore(from, to types.NamespacedName, nameIsTaken bool) error {
	consequence := c.secrets.consequence(from, to)
	if nameIsTaken {
		return c.confirmSwap(c.batch.cmd, c.live.Client, to, consequence, "Swap?")
	} else if consequence != "" {
		return c.ask(c.batch.cmd, strings.TrimSpace(consequence), "Restore "+to.String()+"?")
	}
	return nil
}

// plan returns the plan of one restore. It prefers the volume of an earlier run, so that a second run finishes the
// first or changes nothing.
func (c *restoreCommand) plan(ctx context.Context, request restore.Request) (*restore.Plan, error) {
	generations := itemsNamed(c.items, request.From.Name)
	restoring := slices.DeleteFunc(slices.Clone(c.items), func(item Item) bool { return !item.Restoring })
	volume, err := request.Resume(ctx, volumesOf(restoring), c.wanted(request.From))
	if err != nil {
		return nil, err
	}
	if volume != nil {
		return request.Plan(ctx, volume)
	}
	item, err := chooseToRestore(c.items, request.From, c.wanted(request.From))
	if err == nil {
		return request.Plan(ctx, item.volume)
	}
	claim, _ := request.ReadClaim(ctx, request.From)
	if claim != nil && claim.DeletionTimestamp != nil && len(generations) == 0 {
		return nil, stillBeingDeleted(request.From)
	}
	return nil, err
}

// wanted names the volume that a claim is to get, or is empty for its last one.
func (c *restoreCommand) wanted(claim types.NamespacedName) string { return c.chosen[claim.Name] }

func (c *restoreCommand) listed(volume string) api.TrashItem {
	if i := slices.IndexFunc(c.items, func(item Item) bool { return item.Volume == volume }); i >= 0 {
		return c.items[i].TrashItem
	}
	return api.TrashItem{}
}

// noteOtherGenerations lists the other generations of a claim that is already restored. With --swap, the user may have
// meant to swap back.
func (c *restoreCommand) noteOtherGenerations(claim types.NamespacedName, present string) {
	others := slices.DeleteFunc(itemsNamed(c.items, claim.Name), func(item Item) bool { return item.Volume == present })
	if c.swap && !c.all && len(others) > 0 {
		c.batch.noteOnce("the PVC has restored data, so it stays as it is. To swap in another generation, name it:\n" +
			describeChoices(others))
	}
}
