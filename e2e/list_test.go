//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/holdfast-k8s/holdfast/internal/cli/list"
	"github.com/holdfast-k8s/holdfast/internal/overview"
)

var listRows = []scenario{
	{"an administrator, a tenant and the metrics see one row", namespaceIsListed},
	{"labels that outlast Holdfast protect nothing", labelsAloneAreNoProtection},
}

func namespaceIsListed(r *row) {
	namespace := r.namespace(protect)
	r.create(namespace, claim{name: "data"}.String())
	old := r.guarded(namespace, "data")
	r.kubectl("delete", "pvc/data", "-n", namespace)
	r.inTrash(old)
	r.create(namespace, claim{name: "data"}.String())
	r.guarded(namespace, "data")
	r.create(namespace, claim{name: "cache"}.String())
	r.awaitGuard(r.fill(namespace, "cache"))

	const gibibyte = 1 << 30
	want := overview.Amounts{
		Protected: overview.Amount{Claims: 2, Bytes: 2 * gibibyte},
		Trash:     overview.Amount{Claims: 1, Bytes: gibibyte},
	}
	tenant := tenantWithEdit(r, namespace)
	for _, args := range [][]string{nil, {tenant}} {
		r.await("the row", func() error {
			var listing list.Listing
			output := r.holdfast(append([]string{"list", "-o=json", "-n", namespace}, args...)...)
			r.must(json.NewDecoder(strings.NewReader(output)).Decode(&listing))
			got := listing.Namespaces[0]
			isRight := got.Level == overview.Protected && got.Amounts == want &&
				maps.Equal(got.Attention, map[overview.Concern]int{overview.StartedEmpty: 1})
			return unless(isRight && len(listing.Namespaces) == 1, "it is %s", output)
		})
	}
	for _, command := range [][]string{{"status", "pvc/data"}, {"audit"}} {
		r.says(r.holdfast(append(command, "-n", namespace, tenant)...), "--swap --volume "+old.volume)
	}
	r.says(r.holdfast("list", "-o=wide"), namespace, "standard", "2.0 GiB", "1 started-empty")
	r.awaitMetric("controller", `holdfast_namespace_attention{concern="started-empty",tenant="`+namespace+`"}`)
	r.awaitMetric("controller", `holdfast_namespace_bytes{class="standard",state="trash",tenant="`+namespace+`"}`)
}

func labelsAloneAreNoProtection(r *row) {
	namespace := r.namespace(protect)
	r.create(namespace, claim{name: "data"}.String())
	r.guarded(namespace, "data")
	tenant := tenantWithEdit(r, namespace)
	r.reach(cleanedUp)
	r.says(r.holdfast("list", "-A"), "webhooks are not registered")
	var listing list.Listing
	output := r.holdfast("list", "-o=json", "-n", namespace, tenant)
	r.must(json.NewDecoder(strings.NewReader(output)).Decode(&listing))
	r.expect(unless(listing.Namespaces[0].Exposed.Claims == 1, "a tenant sees %s", output))
	r.fails([]string{"list", "-n", namespace + "-typo"}, "there is no namespace")
}
