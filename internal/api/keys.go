// Package api holds every label and annotation under holdfast.sh/, and the formats of all but
// a volume's undo record. Users store them on their objects, so a name or format never changes.
// A record names the UID of its object where it can, so a copy of it has no effect.
package api

import "strings"

// Keys that users write.
const (
	// ProtectLabel is a label: "true" protects, "false" overrides the namespace.
	ProtectLabel = "holdfast.sh/protect"
	// LockLabel is a label: "true" refuses deletion, "false" lifts a lock that was set on the same object.
	LockLabel = "holdfast.sh/lock"
	// ExemptLabel is a namespace label: "true" keeps the namespace from the webhook.
	ExemptLabel = "holdfast.sh/exempt"
	// AllowAnnotation lists the ids of rules whose findings are accepted knowingly.
	AllowAnnotation = "holdfast.sh/allow"
	// AllowClaimLossAnnotation lists, as NAME:UID, the claims a StatefulSet may delete.
	AllowClaimLossAnnotation = "holdfast.sh/allow-claim-loss"
	// UnlockClaimsAnnotation lists, as NAME:UID, the claims that may go in spite of the object's lock.
	UnlockClaimsAnnotation = "holdfast.sh/unlock-claims"
	// RestoreLabel is a claim's label: "true" asks for a volume from the namespace's trash.
	RestoreLabel = "holdfast.sh/restore"
	// RestoreVolumeAnnotation names that volume, where it is not the one of the last claim of the same name.
	// After LastOfClaim, it names another claim, whose last volume is meant.
	RestoreVolumeAnnotation = "holdfast.sh/restore-volume"
	LastOfClaim             = "pvc/"
	// SecretsAnnotation lists, on a claim or its StatefulSet, further Secrets that the data depends on.
	SecretsAnnotation = "holdfast.sh/secrets"
	// RestoreSecretsAnnotation holds a SecretsRequest, on a claim. The controller takes it off once that is answered.
	RestoreSecretsAnnotation = "holdfast.sh/restore-secrets"
	// ClaimSizesAnnotation holds a StatefulSet's ClaimSizes. Holdfast writes it too.
	ClaimSizesAnnotation = "holdfast.sh/claim-sizes"
	// ClaimClassesAnnotation holds a StatefulSet's ClaimClasses. Holdfast writes it too.
	ClaimClassesAnnotation = "holdfast.sh/claim-classes"
	// OnNodeLossAnnotation lets the controller rebuild a StatefulSet's replica whose local volumes
	// have lost their node.
	OnNodeLossAnnotation = "holdfast.sh/on-node-loss"
	// OnStuckRolloutAnnotation lets the controller evict a StatefulSet's pod that is stuck on a superseded revision.
	OnStuckRolloutAnnotation = "holdfast.sh/on-stuck-rollout"
	// ProbeAnnotation, on a dry run, has the webhook say which policy it has in force.
	ProbeAnnotation = "holdfast.sh/probe"
	// PinAnnotation names a pod's node; for a StatefulSet, one node for each ordinal.
	PinAnnotation = "holdfast.sh/pin"
	// ReclaimKey opts a volume or StorageClass in to recycling.
	ReclaimKey = "holdfast.sh/reclaim"
)

// ReclaimRecycle is the value of ReclaimKey that opts in.
const ReclaimRecycle = "recycle"

// OnNodeLossRebuild is the value of OnNodeLossAnnotation that opts in.
const OnNodeLossRebuild = "rebuild"

// OnStuckRolloutRepair is the value of OnStuckRolloutAnnotation that opts in. Any other opts out of a scope's repair.
const OnStuckRolloutRepair = "repair"

// Keys that Holdfast writes.
const (
	// OriginalAnnotation records what the user wrote before a mutation changed it.
	OriginalAnnotation = "holdfast.sh/original"
	// TolerationsAnnotation records which of a pod's tolerations were lengthened, and from what.
	TolerationsAnnotation = "holdfast.sh/tolerations"
	// EvictionAnnotation records a pod's deadline on a tainted node.
	EvictionAnnotation = "holdfast.sh/eviction"
	// UndoAnnotation records a protected volume's claim, its own reclaim policy and its time in the trash.
	UndoAnnotation = "holdfast.sh/undo"
	// GuardAnnotation records the rest of a protected volume's state: its locks, its ending and its claim's history.
	GuardAnnotation = "holdfast.sh/guard"
	// ShapeAnnotation records, on a protected volume, the rest of its claim: the whole spec, and
	// who manages which field.
	ShapeAnnotation = "holdfast.sh/claim"
	// KeptSecretsAnnotation holds a SecretList, on a protected volume.
	KeptSecretsAnnotation = "holdfast.sh/kept-secrets"
	// CopyAnnotation holds a SecretCopy, on a Secret of the vault. CopyFromLabel repeats its namespace.
	CopyAnnotation = "holdfast.sh/copy"
	CopyFromLabel  = "holdfast.sh/copy-from"
	// GuardedLabel repeats for the API server whether a volume's record holds it on Retain. Its
	// value is then the volume's UID, so that a copy of the volume does not count, and else "false".
	GuardedLabel = "holdfast.sh/guarded"
	// OwnPolicyLabel repeats the reclaim policy that the volume gets back.
	OwnPolicyLabel = "holdfast.sh/own-policy"
	// ApprovedVersionAnnotation is set by the webhook when it allows a change to a volume's guard. The admission
	// policy accepts that change only on this resource version, so the approval cannot be reused.
	ApprovedVersionAnnotation = "holdfast.sh/approved-version"
	// RestoringAnnotation is on a claim from when it is promised a volume of the trash until it has that.
	// Its value is a Promise.
	RestoringAnnotation = "holdfast.sh/restoring"
	// RenamedFromAnnotation names, on a claim, the one whose volume it was given.
	RenamedFromAnnotation = "holdfast.sh/renamed-from"
	// DeletionAnnotation holds a Deletion, on an event in Holdfast's own namespace.
	DeletionAnnotation = "holdfast.sh/deletion"
	// MarkLabel singles out, for the API server, what another object's label covers. Its value is a Mark.
	MarkLabel = "holdfast.sh/covered"
	// LevelMarkLabel says, beside a namespace's MarkLabel, how its label or a scope protects it as a
	// whole. Its value is a Mark.
	LevelMarkLabel = "holdfast.sh/marked-level"
	// ReattachMarkLabel says, beside a namespace's MarkLabel, whether the policy sets undo.reattach for it.
	ReattachMarkLabel = "holdfast.sh/marked-reattach"
	// AffinityMarkLabel is "true" on a namespace that a scope gives an affinity.
	AffinityMarkLabel = "holdfast.sh/marked-affinity"
	// ScopesAnnotation holds, on the admission policy UnmarkedPolicy, the part of the policy file that the
	// chart has written into it.
	ScopesAnnotation = "holdfast.sh/scopes"
	// LockedOwnersAnnotation lists, on a namespace, the UIDs of the objects that own something locked in it.
	LockedOwnersAnnotation = "holdfast.sh/locked-owners"
	// TemplatesKeptAnnotation says that a StatefulSet has kept its claim templates through an update that changed
	// them, and grew nothing.
	TemplatesKeptAnnotation = "holdfast.sh/templates-kept"
	// HeldBackAnnotation holds a HeldBack: what the manifest of a StatefulSet, or of a moved claim, last asked
	// for, and did not get.
	HeldBackAnnotation = "holdfast.sh/held-back"
	// MovedFromAnnotation holds a claim's ClaimMoves, or a StatefulSet's SetMoves.
	MovedFromAnnotation = "holdfast.sh/moved-from"
	// OutdatedTemplatesAnnotation lists, on a namespace and as TEMPLATE-SET, the claim templates that the
	// webhook must correct.
	OutdatedTemplatesAnnotation = "holdfast.sh/outdated-templates"
	// ReviewedAnnotation says that the webhook has seen a claim that a set has made. It holds the claim's name, so that
	// a copy does not count.
	ReviewedAnnotation = "holdfast.sh/reviewed"
	// NodeZoneAnnotation records, on a local volume, its node's zone, which could not be told once the node is
	// gone. It may be empty.
	NodeZoneAnnotation = "holdfast.sh/node-zone"
	// ReasonAnnotation says, on the event about a stranded replica, in one word what that waits for.
	ReasonAnnotation = "holdfast.sh/reason"
	// AddedToNodeAnnotation lists the autoscalers' annotations that Holdfast has put on a node.
	AddedToNodeAnnotation = "holdfast.sh/node-marks"
	// RepairedAnnotation lists, on a ControllerRevision, the pods that were evicted for being stuck on it, as
	// ORDINAL/REVISION=UID.
	RepairedAnnotation = "holdfast.sh/repaired"
	// NudgeAnnotation is written so that one of Kubernetes' controllers looks at an object again. It is removed at
	// once, or goes with a claim that is being deleted.
	NudgeAnnotation = "holdfast.sh/nudge"
	// RecyclingAnnotation records how far a volume's recycling has got.
	RecyclingAnnotation = "holdfast.sh/recycling"
)

// NamespaceMarkLabels are the keys of all of a namespace's marks.
var NamespaceMarkLabels = []string{MarkLabel, LevelMarkLabel, ReattachMarkLabel, AffinityMarkLabel}

// UnmarkedPolicy names the admission policy that protects a namespace until it has its marks.
const UnmarkedPolicy = "holdfast-unmarked"

// SecretsPolicy names the admission policy, and its binding, that says who may ask for Secrets.
const SecretsPolicy = "holdfast-secrets"

// MarksPolicy is the admission policy that lets Holdfast change only its own labels and annotations.
const MarksPolicy = "holdfast-marks"

// MarkRefusedReason is the reason of the event on a namespace whose marks may not be written.
const MarkRefusedReason = "MarkRefused"

// Mark is a value of MarkLabel. The empty one stands for no label.
type Mark string

// The marks.
const (
	MarkProtected Mark = "protected"
	MarkLocked    Mark = "locked"
	// MarkDefault is the level of a namespace that is not protected itself, but holds something that is.
	MarkDefault Mark = "default"
	// MarkNothing is for a namespace that reattaches, and has nothing protected in it.
	MarkNothing Mark = "nothing"
	// MarkOptedOut carries a set's protect: "false" over to its claim, which may outlive it.
	MarkOptedOut Mark = "opted-out"
	// MarkScratch is for a claim that the policy's scratch selects.
	MarkScratch Mark = "scratch"
)

// MarkOf reads the mark among an object's labels.
func MarkOf(labels map[string]string) Mark { return Mark(labels[MarkLabel]) }

// FieldManager names Holdfast in the managed fields of what it writes. The webhook and the admission policies
// recognise its writes by that.
const FieldManager = "holdfast"

// LastingFlag has kubectl write as ByHandManager. A GitOps tool may remove what it writes under its own name.
const (
	LastingFlag   = "--field-manager=" + ByHandManager
	ByHandManager = "by-hand"
)

// The reasons of the events that status and audit show.
const (
	// RefusalReason is for a refused deletion, and ChangeRefusedReason for any other refusal of a GitOps tool.
	RefusalReason       = "DeletionRefused"
	ChangeRefusedReason = "ChangeRefused"
	// VolumeLostReason is for protected data that its own driver has destroyed.
	VolumeLostReason = "VolumeLost"
)

// The reasons of the events on a claim whose promise cannot be kept, or not yet.
const (
	RestoreFailedReason  = "RestoreFailed"
	RestoreDelayedReason = "RestoreDelayed"
)

// SplitList splits a comma-separated value. Empty entries keep their position.
func SplitList(value string) []string {
	if value == "" {
		return nil
	}
	entries := strings.Split(value, ",")
	for i := range entries {
		entries[i] = strings.TrimSpace(entries[i])
	}
	return entries
}
