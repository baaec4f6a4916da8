package api

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// VaultNamespace holds the copies of Secrets. Its name is fixed, so that any later install finds it.
const VaultNamespace = "holdfast-system-vault"

// CopyKey is the one key of a copy's data. It holds the whole Secret, as JSON.
const CopyKey = "secret.json"

// SecretCopy describes one kept value of a Secret.
type SecretCopy struct {
	Namespace    string    `json:"namespace"`
	NamespaceUID types.UID `json:"namespaceUID"`
	Secret       string    `json:"secret"`
	// UID and ResourceVersion are the Secret's, when it was last seen with this value.
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`
	// FirstUID and FirstVersion are the same from when it was first seen with this value. No restore changes them.
	FirstUID     types.UID `json:"firstUID,omitempty"`
	FirstVersion string    `json:"firstVersion,omitempty"`
	Bytes        int       `json:"bytes"`
	// ExpiresAt is when the copy goes, unless a volume then refers to it.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// ForASwap says that the restore which last displaced the value was a PVC's swap.
	ForASwap bool `json:"forASwap,omitempty"`
	SecretValue
}

// SecretValue is what a person needs to choose among copies.
type SecretValue struct {
	// ID ends the copy's name.
	ID string `json:"id"`
	// Since is when the Secret was first seen with this value, or seen with it again. ReplacedAt is
	// zero for its last value.
	Since      time.Time `json:"since"`
	ReplacedAt time.Time `json:"replacedAt,omitzero"`
	// Restored says that the Secret has this value from a restore, and Displaced that a restore has taken it away.
	Restored  bool `json:"restored,omitempty"`
	Displaced bool `json:"displaced,omitempty"`
}

// CopyPrefix starts the name of each copy of one Secret.
func CopyPrefix(namespace types.UID, secret string) string {
	return shortDigest(string(namespace)+"/"+secret, 12) + "-"
}

// CopyID derives a copy's ID from the Secret's UID and resource version, so two writers that race make the same copy.
func CopyID(secret *metav1.ObjectMeta) string {
	return shortDigest(string(secret.UID)+"/"+secret.ResourceVersion, 4)
}

func shortDigest(text string, bytes int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:bytes])
}

// SplitCopyName returns the CopyPrefix and the CopyID.
func SplitCopyName(name string) (prefix, id string) {
	end := strings.IndexByte(name, '-') + 1
	return name[:end], name[end:]
}

// Name returns the name of the copy in the vault.
func (c SecretCopy) Name() string { return CopyPrefix(c.NamespaceUID, c.Secret) + c.ID }

// Text is the value of CopyAnnotation.
func (c SecretCopy) Text() string {
	// Only a year past 9999 fails.
	text, _ := json.Marshal(c)
	return string(text)
}

// CopyOf reads the description of a copy. It reports false for a Secret of the vault that is damaged or is not a copy.
// Such a Secret is never used, and never deleted.
func CopyOf(object metav1.Object) (c SecretCopy, isSound bool) {
	err := json.Unmarshal([]byte(object.GetAnnotations()[CopyAnnotation]), &c)
	return c, err == nil && c.Name() == object.GetName()
}
