package eviction

import (
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/randfill"
)

func TestUnreadFieldsMakeNoDifferenceToACachedPod(t *testing.T) {
	for seed := range int64(20) {
		var full corev1.Pod
		randfill.NewWithSeed(seed).NilChance(0.1).NumElements(1, 2).Fill(&full)
		want := compact(&full)
		for _, path := range podKind.Unread {
			field := reflect.ValueOf(&full).Elem()
			for name := range strings.SplitSeq(path, ".") {
				field = field.FieldByNameFunc(func(goName string) bool { return strings.EqualFold(goName, name) })
			}
			if field.SetZero(); !reflect.DeepEqual(compact(&full), want) {
				t.Fatalf("seed %d: %s is read", seed, path)
			}
		}
	}
}
