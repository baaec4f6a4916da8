package api

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SecretsRequest is the value of RestoreSecretsAnnotation. An admission policy lets only those write it
// who may write Secrets.
type SecretsRequest struct {
	// Own is what is asked for the claim's own Secrets. It may be empty.
	Own OwnSecrets
	// Together has the other claims of the same restore.
	Together Together
	// Named are Secrets that are asked for alone.
	Named []NamedSecret
}

// Together has the names of claims that are restored at once, each with the volume that was named for it, or "".
type Together map[string]string

// OwnSecrets is an entry of a request.
type OwnSecrets string

// The entries.
const (
	// MissingSecrets makes those that are missing. In a swap it replaces living ones too, as
	// SwapSecrets does in any restore.
	MissingSecrets OwnSecrets = "true"
	SwapSecrets    OwnSecrets = "swap"
	NoSecrets      OwnSecrets = "false"
)

// NamedSecret asks for the last value of a Secret that is missing. With an ID, it asks for that copy, in place
// of any present value.
type NamedSecret struct{ Name, ID string }

const togetherPrefix = "pvc/"

// SecretsRequestOf reads a claim's request. It is empty if the claim is nil or asks for nothing.
func SecretsRequestOf(claim *corev1.PersistentVolumeClaim) (r SecretsRequest) {
	if claim == nil {
		return r
	}
	r.Together = Together{}
	for _, entry := range SplitList(claim.Annotations[RestoreSecretsAnnotation]) {
		name, id, _ := strings.Cut(entry, ":")
		own := OwnSecrets(strings.ToLower(entry))
		switch other, isAClaim := strings.CutPrefix(name, togetherPrefix); {
		case slices.Contains([]OwnSecrets{MissingSecrets, SwapSecrets, NoSecrets}, own):
			r.Own = own
		case isAClaim:
			r.Together[other] = id
		case entry != "":
			r.Named = append(r.Named, NamedSecret{name, id})
		}
	}
	return r
}

// AsksForSecrets reports a claim that has the annotation.
func AsksForSecrets(claim *corev1.PersistentVolumeClaim) bool {
	return claim != nil && metav1.HasAnnotation(claim.ObjectMeta, RestoreSecretsAnnotation)
}

// Text is the annotation's value.
func (r SecretsRequest) Text() string {
	var entries []string
	if r.Own != "" {
		entries = append(entries, string(r.Own))
	}
	for _, claim := range slices.Sorted(maps.Keys(r.Together)) {
		entries = append(entries, togetherPrefix+claim+":"+r.Together[claim])
	}
	for _, secret := range r.Named {
		// The colon keeps a Secret that is named "true" from reading as that word.
		entries = append(entries, secret.Name+":"+secret.ID)
	}
	return strings.Join(entries, ",")
}
