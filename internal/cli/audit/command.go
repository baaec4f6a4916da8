package audit

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/holdfast-k8s/holdfast/internal/cli/attention"
	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cluster/snapshot"
	"github.com/holdfast-k8s/holdfast/internal/installation"
	"github.com/holdfast-k8s/holdfast/internal/installation/registration"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
)

// heapGrowthPercent is how far the heap may grow between collections. It is far below Go's default of 100, as the heap
// holds the whole cluster and must not double.
const heapGrowthPercent = 20

type command struct {
	*cmdutil.ConnectionFlags
	*cmdutil.VerdictFlags
}

// NewCommand returns holdfast audit.
func NewCommand() *cobra.Command {
	c := &command{}
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Find the PVCs in a cluster that one command would destroy",
		Long: `Check a live cluster with every rule, and count the PVCs whose data a
scale-down or a delete would destroy for good. It only reads, and needs nothing
installed. Without -n it covers every namespace.

The exit code is 0 if nothing is denied, 1 if something is, and 2 on a fault.`,
		Example: `  holdfast audit

  # What would the protect label refuse and change here?
  holdfast audit -n databases --as-protected`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.ConnectionFlags = cmdutil.AddConnectionFlags(cmd, cmdutil.OneOrAllNamespaces)
	c.VerdictFlags = cmdutil.AddVerdictFlags(cmd)
	cmd.Flag("namespace").Usage = "`name` of the one namespace to audit"
	return cmd
}

func (c *command) run(cmd *cobra.Command) error {
	c.AllNamespaces = c.AllNamespaces || !cmd.Flags().Changed("namespace")
	live, err := c.Connect()
	if err != nil {
		return err
	}
	opts := options{Namespace: live.Namespace, AsProtected: c.AsProtected}
	if opts.Installation, err = installation.Inspect(cmd.Context(), live.Client); err != nil {
		return err
	}
	if opts.Policy, err = cmdutil.ChoosePolicy(cmd, c.PolicyFile, opts.Installation); err != nil {
		return err
	}
	if opts.Installation.WebhookIsGone() {
		registered, err := registration.ReadPolicies(cmd.Context(), live.Client)
		opts.AdmissionPolicies = registered.PoliciesInForce()
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
	}
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(heapGrowthPercent))
	}
	survey, err := live.Survey(cmd, snapshot.SurveyOptions{Namespaces: []string{live.Namespace}, ShareRepeats: true})
	if err != nil {
		return err
	}
	if _, answer := survey.View().Namespace(live.Namespace); answer == lookup.Absent && live.Namespace != "" {
		return fmt.Errorf("there is no namespace %s", live.Namespace)
	}
	if refusal := survey.Refused()["pods"]; refusal != nil && len(survey.Objects) == 0 {
		return fmt.Errorf("nothing could be read; if your role is for one namespace, name it with -n: %w", refusal)
	}
	result := judgeCluster(survey, opts)
	if survey.Refused()["persistentvolumes"] != nil && live.Namespace != "" {
		listing := attention.ReadListing(cmd, live.Client, live.Namespace)
		result.StartedEmpty, result.Secrets = attention.Listed(live.Namespace, listing, survey.View())
	}
	if !opts.Installation.IsAbsent() {
		err := attention.AddIncidents(cmd, live.Client, live.Namespace, attention.Anything, &result.Attention)
		if err != nil {
			return err
		}
	}
	return c.PrintReport(cmd, result)
}
