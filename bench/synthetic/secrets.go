package synthetic

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/holdfast-k8s/holdfast/internal/api"
)

// Keeping is what the controller of a cluster does about Secrets, and so what it has left there.
type Keeping int

// The values of Keeping.
const (
	// Unaware is a release from before Secrets were kept.
	Unaware Keeping = iota
	// ListsOnly is --keep-secrets=false, which still names the Secrets that would not come back.
	ListsOnly
	// KeepsCopies is the default, which copies each Secret that protected data depends on.
	KeepsCopies
)

// Others describes the Secrets that no data depends on.
type Others struct {
	Count int
	// Owned puts them in the claims' namespaces, and gives each of them and each set a controlling owner of its own.
	// Otherwise they have no owner, and lie in as many other namespaces.
	Owned bool
}

// WithSecrets returns a settled cluster in which every namespace of a set is protected, and each pod
// uses a Secret of its own.
func WithSecrets(shape Shape, others Others, keeping Keeping) []Object {
	objects := Generate(shape)
	for _, object := range objects {
		switch o := object.(type) {
		case *appsv1.StatefulSet:
			if others.Owned {
				o.OwnerReferences = controlledBy("Database", o.Name)
			}
		case *corev1.Pod:
			source := &corev1.SecretEnvSource{
				LocalObjectReference: corev1.LocalObjectReference{Name: passwordOf(o.Name)},
			}
			o.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: source}}
		}
	}
	g := settle(objects, shape, 0, 1)
	namespaces, listed := map[string]*corev1.Namespace{}, map[string][]api.ListedSecret{}
	for _, object := range slices.Clone(g.objects) {
		switch o := object.(type) {
		case *corev1.Namespace:
			namespaces[o.Name] = o
		case *corev1.PersistentVolume:
			in := o.Spec.ClaimRef.Namespace
			listed[in] = append(listed[in], g.addPassword(namespaces[in], o, keeping))
		}
	}
	for i := range shape.Namespaces {
		if keeping != Unaware {
			g.addListing(Namespace(i), listed[Namespace(i)])
		}
		if !others.Owned {
			g.add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: Namespace(shape.Namespaces + i)}})
		}
	}
	for i := range others.Count {
		other := secret(Namespace(shape.Namespaces+i%shape.Namespaces), fmt.Sprint("web-", i, "-tls"))
		if others.Owned {
			other.Namespace, other.OwnerReferences = Namespace(i%shape.Namespaces), controlledBy("Site", other.Name)
		}
		g.add(other)
	}
	return g.objects
}

const passwordSuffix = "-password"

func passwordOf(pod string) string { return pod + passwordSuffix }

func controlledBy(kind, name string) []metav1.OwnerReference {
	owner := &metav1.ObjectMeta{Name: name, UID: uidOf(kind + name)}
	return []metav1.OwnerReference{
		*metav1.NewControllerRef(owner, schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: kind}),
	}
}

var secretValue = make([]byte, 1024)

func secret(namespace, name string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, ManagedFields: managedFields},
		Type:       corev1.SecretTypeOpaque,
		Data:       map[string][]byte{"value": secretValue},
	}
}

// addPassword adds the Secret of a volume's pod, with what the controller would have written for it.
func (g *generator) addPassword(
	namespace *corev1.Namespace, volume *corev1.PersistentVolume, keeping Keeping,
) api.ListedSecret {
	claim := volume.Spec.ClaimRef.Name
	password := secret(namespace.Name, passwordOf(strings.TrimPrefix(claim, "data-")))
	g.add(password)
	listed := api.ListedSecret{
		SecretEntry: api.SecretEntry{Name: password.Name, NotKept: api.NoRight},
		Claims:      []string{claim},
	}
	if keeping == KeepsCopies {
		description := api.SecretCopy{
			Namespace:       namespace.Name,
			NamespaceUID:    namespace.UID,
			Secret:          password.Name,
			UID:             password.UID,
			ResourceVersion: password.ResourceVersion,
			FirstUID:        password.UID,
			FirstVersion:    password.ResourceVersion,
			Bytes:           len(secretValue),
			SecretValue: api.SecretValue{
				ID:    api.CopyID(&password.ObjectMeta),
				Since: password.CreationTimestamp.UTC(),
			},
		}
		// Only a restore or a new value reads a copy's data.
		kept := secret(api.VaultNamespace, description.Name())
		kept.Labels = map[string]string{api.CopyFromLabel: namespace.Name}
		kept.Annotations = map[string]string{api.CopyAnnotation: description.Text()}
		g.add(kept)
		listed.Copy, listed.NotKept, listed.Values = kept.Name, "", []api.SecretValue{description.SecretValue}
	}
	if keeping != Unaware {
		volume.Annotations[api.KeptSecretsAnnotation] = api.SecretList{
			Namespace: namespace.Name,
			Secrets:   []api.SecretEntry{listed.SecretEntry},
		}.Text()
	}
	return listed
}

func (g *generator) addListing(namespace string, secrets []api.ListedSecret) {
	slices.SortFunc(secrets, func(a, b api.ListedSecret) int { return cmp.Compare(a.Name, b.Name) })
	text, err := json.MarshalIndent(api.Listing{Trash: []api.TrashItem{}, Secrets: secrets}, "", " ")
	if err != nil {
		panic(err)
	}
	g.add(&corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: api.ListingName},
		Data:       map[string]string{api.ListingKey: string(text) + "\n"},
	})
}
