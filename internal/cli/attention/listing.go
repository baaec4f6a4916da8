package attention

import (
	"github.com/spf13/cobra"
	"k8s.io/client-go/kubernetes"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/text/printable"
)

// ReadListing returns a namespace's listing. If that cannot be read, it prints a note instead of failing.
func ReadListing(cmd *cobra.Command, clientset kubernetes.Interface, namespace string) api.Listing {
	listing, err := client.ReadListing(cmd.Context(), clientset, namespace)
	if err != nil {
		cmd.PrintErrln("note: Secrets and the trash are not checked:", printable.Line(err.Error()))
	}
	return listing
}

// Listed returns what a namespace's listing shows to need attention. It is for a user who may not read volumes.
func Listed(namespace string, listing api.Listing, view lookup.View) (startedEmpty, secrets []report.Concern) {
	claims, _ := view.Claims(namespace, "")
	for _, claim := range claims {
		startedEmpty = append(startedEmpty, ListedAsStartedEmpty(claim, listing)...)
		secrets = append(secrets, SecretsOf(protection.NameOf(claim), listing.SecretsOf(claim.Name))...)
	}
	return startedEmpty, OncePerSecret(secrets)
}
