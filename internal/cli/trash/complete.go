package trash

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/cli/cmdutil"
	"github.com/holdfast-k8s/holdfast/internal/cluster/client"
)

// completeClaims offers the claims in the trash: with their namespace, unless -n names it.
func completeClaims(flags *cmdutil.ConnectionFlags) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		qualified := !cmd.Flags().Changed("namespace") || strings.Contains(typed, "/")
		trashed := func(ctx context.Context, live *cmdutil.Connection) (words []string) {
			items, err := listItems(ctx, live.Client, metav1.NamespaceAll)
			if client.LacksRights(err) {
				listing, _ := client.ReadListing(ctx, live.Client, live.Namespace)
				for _, item := range listing.Trash {
					items = append(items, Item{TrashItem: item})
				}
			}
			for _, item := range items {
				if qualified {
					words = append(words, item.Namespace+"/"+item.Claim)
				} else if item.Namespace == live.Namespace {
					words = append(words, item.Claim)
				}
			}
			return words
		}
		return flags.CompleteFromCluster(cmd, typed, trashed), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeSeveralClaims is completeClaims for each of several arguments. It offers no claim twice.
func completeSeveralClaims(flags *cmdutil.ConnectionFlags) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		words, directive := completeClaims(flags)(cmd, nil, typed)
		return slices.DeleteFunc(words, func(word string) bool { return slices.Contains(args, word) }), directive
	}
}

// completeLivingToo completes the claims in the trash, and also the living claims of the namespace that is typed or
// that -n names.
func completeLivingToo(flags *cmdutil.ConnectionFlags) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		words, directive := completeClaims(flags)(cmd, args, typed)
		namespace, _, qualified := strings.Cut(typed, "/")
		if len(args) > 0 || !qualified && !cmd.Flags().Changed("namespace") {
			return words, directive
		}
		living := func(ctx context.Context, live *cmdutil.Connection) []string {
			if qualified {
				return live.ListNames(ctx, cmdutil.Claims, namespace, namespace+"/")
			}
			return live.ListNames(ctx, cmdutil.Claims, live.Namespace, "")
		}
		words = append(words, flags.CompleteFromCluster(cmd, typed, living)...)
		slices.Sort(words)
		return slices.Compact(words), directive
	}
}
