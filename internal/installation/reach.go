package installation

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
)

// IsSeen reports whether any part of Holdfast can be seen.
func (s *State) IsSeen() bool {
	return s.Validating != nil || s.Mutating != nil || s.Webhook != nil || s.Controller != nil || s.Leader() != ""
}

// IsAbsent reports whether Holdfast is known not to be installed, and is not merely out of sight.
func (s *State) IsAbsent() bool { return !s.IsSeen() && s.IsUnregistered() }

// IsUnregistered reports whether the validating webhooks are known to be missing.
func (s *State) IsUnregistered() bool {
	return s.Validating == nil && s.Refused["validatingwebhookconfigurations"] == nil
}

// WhyUnreviewed says why the webhook is sent nothing from a namespace. It is empty if requests are sent.
func (s *State) WhyUnreviewed(namespace string, labels map[string]string) string {
	const unreviewed = " is not reviewed by the webhook, as "
	switch {
	case namespace == metav1.NamespaceSystem:
		return "namespace " + namespace + unreviewed + "the cluster must be able to start without it"
	case namespace == s.Namespace:
		return "namespace " + namespace + unreviewed + "it is Holdfast's own"
	case labels[api.ExemptLabel] == "true":
		return "namespace " + namespace + unreviewed + "it has the label " + api.ExemptLabel
	}
	return ""
}
