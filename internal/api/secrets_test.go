package api_test

import (
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/holdfast-k8s/holdfast/internal/api"
)

func FuzzSecretsRequest(f *testing.F) {
	for _, seed := range []string{
		"", "true", "swap, pvc/data-1,pvc/data-2:pv", "db,other:1a2b3c4d", "true:", " ,,false", ":x", "pvc/",
	} {
		f.Add(seed)
	}
	parse := func(text string) api.SecretsRequest {
		return api.SecretsRequestOf(&corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{api.RestoreSecretsAnnotation: text}},
		})
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first := parse(text); !reflect.DeepEqual(parse(first.Text()), first) {
			t.Errorf("%q is %+v, and written again, %+v", text, first, parse(first.Text()))
		}
	})
}
