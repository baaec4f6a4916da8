//go:build e2e

package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	vault       = "holdfast-system-vault"
	keptSecrets = "holdfast.sh/kept-secrets"

	// passwordPrefix starts every password. Its length is a multiple of three, so their base64 starts alike too.
	passwordPrefix = "marked-value"

	// usesThePassword is the field by which a pod depends on the Secret db.
	usesThePassword = "initContainers: [{" + setUp + ", envFrom: [{secretRef: {name: db}}]}]"
	setUp           = "name: set-up, image: set-up"
)

// secretOf returns a Secret whose password starts with passwordPrefix, with more of its metadata and more of its
// fields.
func secretOf(name, password, metadata, fields string) string {
	return fmt.Sprintf(
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: %s, %s}, stringData: {password: %s%s}, %s}\n",
		name, metadata, passwordPrefix, password, fields)
}

// withPassword is a database that depends on the Secret db.
func withPassword(replicas int) database {
	return database{replicas: replicas, podField: usesThePassword}
}

func dependingOn(secrets string) claim {
	return claim{metadata: fmt.Sprintf("annotations: {holdfast.sh/secrets: %q}", secrets)}
}

// secret returns the named Secret, or nil if there is none.
func (r *row) secret(namespace, name string) *corev1.Secret {
	r.Helper()
	secret, err := r.core().Secrets(namespace).Get(r.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	r.must(err)
	return secret
}

// password returns the password in the Secret db, less its prefix. It is empty if there is no such Secret.
func (r *row) password(namespace string) string {
	r.Helper()
	secret := cmp.Or(r.secret(namespace, "db"), &corev1.Secret{})
	return strings.TrimPrefix(string(secret.Data["password"]), passwordPrefix)
}

func (r *row) hasPassword(namespace, wanted string) {
	r.Helper()
	got := r.password(namespace)
	r.expect(unless(got == wanted, "the password is %q, not %q", got, wanted))
}

// rotate changes the password as a person does.
func (r *row) rotate(namespace, password string) {
	r.Helper()
	r.kubectl("patch", "-n", namespace, "secret/db",
		fmt.Sprintf(`--patch={"stringData":{"password":%q}}`, passwordPrefix+password))
}

// copiesFrom returns the password in each copy from a namespace, less its prefix, by the copy's name.
func (r *row) copiesFrom(namespace string) map[string]string {
	r.Helper()
	copies, err := r.core().Secrets(vault).
		List(r.Context(), metav1.ListOptions{LabelSelector: "holdfast.sh/copy-from=" + namespace})
	r.must(err)
	passwords := map[string]string{}
	for _, kept := range copies.Items {
		var secret corev1.Secret
		r.must(json.Unmarshal(kept.Data["secret.json"], &secret))
		passwords[kept.Name] = strings.TrimPrefix(string(secret.Data["password"]), passwordPrefix)
	}
	return passwords
}

// awaitKept waits until each disk's list refers to a copy of the password that its namespace has now, and returns that
// password.
func (r *row) awaitKept(disks ...*disk) (password string) {
	r.Helper()
	for _, d := range disks {
		password = r.password(d.namespace)
		r.await("the password of "+d.claim+" to be kept", func() error {
			list := r.volume(d).Annotations[keptSecrets]
			for name, kept := range r.copiesFrom(d.namespace) {
				if kept == password && strings.Contains(list, `"copy":"`+name) {
					return nil
				}
			}
			return fmt.Errorf("the list is %s", list)
		})
	}
	return password
}

func (r *row) awaitCopies(namespace string, passwords ...string) {
	r.Helper()
	r.await(fmt.Sprint("the vault to have just ", passwords), func() error {
		kept := slices.Sorted(maps.Values(r.copiesFrom(namespace)))
		return unless(slices.Equal(kept, slices.Sorted(slices.Values(passwords))), "it has %q", kept)
	})
}

// newDatabaseWithAPassword makes a database and its Secret, and returns the disks once the password is kept.
func (r *row) newDatabaseWithAPassword(namespace, password string, replicas int) (disks []*disk) {
	r.Helper()
	r.create(namespace, secretOf("db", password, "", "")+"---"+withPassword(replicas).String())
	return r.awaitDatabase(namespace, replicas)
}

func (r *row) awaitDatabase(namespace string, replicas int) (disks []*disk) {
	r.Helper()
	for ordinal := range replicas {
		r.stage.awaitReady(r.T, namespace, fmt.Sprint("db-", ordinal))
		disks = append(disks, r.guarded(namespace, fmt.Sprint("data-db-", ordinal)))
	}
	r.awaitKept(disks...)
	return disks
}

// newTrashedDatabase makes a database with a password, and removes it again.
func (r *row) newTrashedDatabase(namespace, password string, replicas int) []*disk {
	r.Helper()
	disks := r.newDatabaseWithAPassword(namespace, password, replicas)
	r.removeDatabase(disks...)
	return disks
}

// removeDatabase deletes the set, the Secret and the claims.
func (r *row) removeDatabase(disks ...*disk) {
	r.Helper()
	r.kubectl("delete", "-n", disks[0].namespace, "statefulset/db", "secret/db", "--ignore-not-found")
	for _, d := range disks {
		r.discard(d)
	}
}

func hasNoValue(where, content string) error {
	encoded := base64.StdEncoding.EncodeToString([]byte(passwordPrefix))
	return unless(!strings.Contains(content, passwordPrefix) && !strings.Contains(content, encoded),
		"%s has a Secret's value", where)
}
