package recycle

import (
	"cmp"
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/holdfast-k8s/holdfast/internal/cluster"
	"github.com/holdfast-k8s/holdfast/internal/keys"
	"github.com/holdfast-k8s/holdfast/internal/volumes"
)

// ErrUnfinished says that Abandon must be called again, with the volume read anew.
var ErrUnfinished = errors.New("its scrub is still being wound up")

// Abandon takes one step toward leaving a volume with no scrub under way and no recycling record.
func Abandon(ctx context.Context, client kubernetes.Interface, volume *corev1.PersistentVolume) error {
	record := volumes.RecyclingOf(volume)
	switch {
	case record == nil:
		return nil
	case record.Attempt == nil:
		bare := volume.DeepCopy()
		delete(bare.Annotations, keys.Recycling)
		return cluster.SaveVolume(ctx, client, volume, bare)
	}
	s := seen{volume: volume}
	var err error
	if s.claim, s.pod, err = readAttempt(ctx, client, record.Attempt); err != nil {
		return err
	}
	if st := s.windUp(*record); st.action != "" {
		err = write(ctx, client, s, st)
	}
	return cmp.Or(err, ErrUnfinished)
}
