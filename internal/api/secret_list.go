package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// SecretList names the Secrets that a volume's data depends on. It holds no value, and no digest of one.
type SecretList struct {
	// Namespace ties the list to its claim's, so that it does not follow the volume into another.
	Namespace string `json:"namespace"`
	// Secrets are sorted by name.
	Secrets []SecretEntry `json:"secrets"`
	// Omitted counts those past MostSecretsOfAClaim.
	Omitted int `json:"omitted,omitempty"`
}

// The limits on what is kept.
const (
	MostSecretsOfAClaim = 32
	// MostValuesOfASecret does not count those that a volume refers to, or that a restore has displaced.
	MostValuesOfASecret = 8
	// MostBytesOfACopy is of the whole Secret, with its metadata.
	MostBytesOfACopy       = 512 << 10
	MostCopiesOfANamespace = 1000
	MostBytesOfANamespace  = 16 << 20
)

// SecretEntry is one Secret of a list.
type SecretEntry struct {
	Name string    `json:"name"`
	Use  SecretUse `json:"use,omitempty"`
	// Copy names the value that the data goes with, in the vault. It stands still once the claim is deleted.
	Copy string `json:"copy,omitempty"`
	// NotKept says why the Secret would not come back as it is. With a Copy, an earlier value still would.
	NotKept NotKept `json:"notKept,omitempty"`
	// Change is what has happened to the Secret under the living claim, at ChangedAt.
	Change    SecretChange `json:"change,omitempty"`
	ChangedAt time.Time    `json:"changedAt,omitzero"`
	// Earlier names the copy from before the first of those changes.
	Earlier string `json:"earlier,omitempty"`
	// Tool has made the change, or fills the Secret from elsewhere.
	Tool string `json:"tool,omitempty"`
	// Returning says that the volume is being restored, or has been, and that Copy has yet to be compared with the
	// Secret. Whatever has happened to that meanwhile was done with no regard to this data.
	Returning bool `json:"returning,omitempty"`
	// SiblingsCopy names the value that a sibling's swap has given the Secret, while this claim awaits its own swap.
	SiblingsCopy string `json:"siblingsCopy,omitempty"`
}

// LastSeen names the value that the Secret had when the entry was last compared with it.
func (e SecretEntry) LastSeen() string { return cmp.Or(e.SiblingsCopy, e.Copy) }

// SecretUse says how the data comes to depend on a Secret. It is empty for one that its pods use.
type SecretUse string

// The uses.
const (
	// UseByDriver is for one that the volume names. The driver may need it to delete the disk.
	UseByDriver SecretUse = "driver"
	// UseByAnnotation is for one that only SecretsAnnotation names.
	UseByAnnotation SecretUse = "annotation"
	// UseByOwner is for one that only shares its controlling owner with the claim or its set.
	UseByOwner SecretUse = "owner"
	// FormerUse is for one that earlier pods used, and the present ones do not.
	FormerUse SecretUse = "former"
)

// IsIndirect reports a use that does not come from a reference in a pod or a volume.
func (u SecretUse) IsIndirect() bool { return u == UseByAnnotation || u == UseByOwner }

// SecretChange is a loss that someone should look at.
type SecretChange string

// The changes.
const (
	SecretDeleted SecretChange = "deleted"
	// SecretChanged is for a new value from the tool that installed the Secret, or in a Secret that was made again.
	SecretChanged SecretChange = "changed"
)

// NotKept is a reason why a Secret would not come back as it is.
type NotKept string

// The reasons.
const (
	NoRight       NotKept = "no-right"
	TooLarge      NotKept = "too-large"
	NamespaceFull NotKept = "namespace-full"
	CopyFailed    NotKept = "failed"
	CopyGone      NotKept = "purged"
	// OfAnEarlierNamespace is for a copy that only an administrator can bring back.
	OfAnEarlierNamespace NotKept = "earlier-namespace"

	// Nothing is lost for these.
	SecretAbsent    NotKept = "absent"
	FilledElsewhere NotKept = "filled-elsewhere"
	NeverKept       NotKept = "never-kept"
)

// ComesBack reports a Secret that a restore would bring back as it was.
func (e SecretEntry) ComesBack() bool { return e.Copy != "" && e.NotKept == "" }

// IsLost reports a Secret that was deleted or overwritten while the data may need it.
func (e SecretEntry) IsLost() bool { return e.Change != "" && e.Use != FormerUse }

// IsAtRisk reports a Secret that would be lost, wholly or in its latest value.
func (e SecretEntry) IsAtRisk() bool { return e.WhyAtRisk() != "" }

// WhyAtRisk returns a clause that says why the Secret is at risk, or "" if it is not.
func (e SecretEntry) WhyAtRisk() string {
	if e.NotKept == NoRight && e.Copy != "" {
		return "the controller has no right to keep Secrets, so only an administrator can restore its last copy"
	}
	return map[NotKept]string{
		NoRight:  "the controller has no right to keep Secrets",
		TooLarge: fmt.Sprintf("it is larger than %d KiB", MostBytesOfACopy>>10),
		NamespaceFull: fmt.Sprintf("the namespace has reached its limit of %d copies or %d MiB",
			MostCopiesOfANamespace, MostBytesOfANamespace>>20),
		CopyFailed: "the copy could not be made, and is being tried again",
		CopyGone:   "its copy was destroyed",
		OfAnEarlierNamespace: "its copy is from an earlier namespace of this name, " +
			"so only an administrator can restore it",
	}[e.NotKept]
}

// ParseSecretList reads the annotation. A damaged one counts as an empty list.
func ParseSecretList(text string) (list SecretList) {
	if text == "" || json.Unmarshal([]byte(text), &list) != nil {
		return SecretList{}
	}
	return list
}

// Text returns the annotation's value, which is empty for an empty list.
func (l SecretList) Text() string {
	if len(l.Secrets) == 0 {
		return ""
	}
	// Only a year past 9999 fails.
	text, _ := json.Marshal(l)
	return string(text)
}

// AsReturning returns the list with Returning set in each entry that has a copy.
func (l SecretList) AsReturning() SecretList {
	l.Secrets = slices.Clone(l.Secrets)
	for i := range l.Secrets {
		l.Secrets[i].Returning, l.Secrets[i].SiblingsCopy = l.Secrets[i].Copy != "", ""
	}
	return l
}

// Entry returns the entry of a name, or the zero value.
func (l SecretList) Entry(name string) SecretEntry {
	if i := slices.IndexFunc(l.Secrets, func(e SecretEntry) bool { return e.Name == name }); i >= 0 {
		return l.Secrets[i]
	}
	return SecretEntry{}
}

// SecretNames returns, once each, the names of the entries for which something holds.
func SecretNames(entries []SecretEntry, holds func(SecretEntry) bool) (names []string) {
	for _, entry := range entries {
		if holds(entry) {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ListedSecret is a Secret as its namespace's Listing shows it.
type ListedSecret struct {
	// SecretEntry is that of the living claims, if there are any.
	SecretEntry
	// Claims are the living ones.
	Claims []string `json:"claims,omitempty"`
	// Values are the copies, with the last value first.
	Values []SecretValue `json:"values,omitempty"`
}

// The reasons of the events about Secrets, on the claim that depends on them.
const (
	SecretDeletedReason = "SecretDeleted"
	SecretChangedReason = "SecretChanged"
	SecretNotKeptReason = "SecretNotKept"
	// One of these two answers each SecretsRequest.
	SecretsRestoredReason    = "SecretsRestored"
	SecretsNotRestoredReason = "SecretsNotRestored"
)
