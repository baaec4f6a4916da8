package status

import (
	"slices"

	"github.com/holdfast-k8s/holdfast/internal/api"
	"github.com/holdfast-k8s/holdfast/internal/cli/attention"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/protection"
	"github.com/holdfast-k8s/holdfast/internal/protection/record"
)

// addSecrets adds the Secrets that the claims depend on. It reads them from the claims' volumes, or from the
// namespace's listing if the user may not read volumes.
func (l *lookUp) addSecrets(to *Safeguards, claims ...string) {
	for _, name := range claims {
		claim, _ := l.view.Claim(l.live.Namespace, name)
		if claim == nil || claim.Spec.VolumeName == "" {
			continue
		}
		var list api.SecretList
		if volume, answer := l.view.Volume(claim.Spec.VolumeName); answer == lookup.Unknowable {
			list = l.listing().SecretsOf(name)
		} else if r := record.Of(volume); r.IsGuarded() && r.ClaimUID() == claim.UID {
			list = r.Secrets()
		}
		for _, entry := range list.Secrets {
			isListed := slices.ContainsFunc(to.KeptSecrets, func(known api.SecretEntry) bool {
				return known.Name == entry.Name && known.NotKept == entry.NotKept
			})
			if !isListed {
				to.KeptSecrets = append(to.KeptSecrets, entry)
			}
		}
		to.Secrets = append(to.Secrets, attention.SecretsOf(protection.NameOf(claim), list)...)
	}
	to.Secrets = attention.OncePerSecret(to.Secrets)
}
