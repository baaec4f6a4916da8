package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// mount is the place in the sandbox's folder that stands for a path in a container.
type mount struct {
	path  string
	block bool
	// projection is nil for a claim.
	projection *projection
}

// mountsOf maps the container's paths to its volumes. It fails until every claim is bound, and every ConfigMap and Secret exists.
func (p *programs) mountsOf(ctx context.Context, pod *corev1.Pod) (map[string]mount, error) {
	container, mounts := pod.Spec.Containers[0], map[string]mount{}
	for _, v := range pod.Spec.Volumes {
		if projected := p.projectionOf(pod, v); projected != nil {
			if err := projected.refresh(ctx); err != nil {
				return nil, waitingFor("volume "+v.Name, err)
			}
			for _, m := range container.VolumeMounts {
				if m.Name == v.Name && m.SubPath == "" && m.SubPathExpr == "" {
					mounts[m.MountPath] = mount{path: projected.dir, projection: projected}
				}
			}
		}
		source := v.PersistentVolumeClaim
		if source == nil {
			continue
		}
		volume, err := p.boundVolume(ctx, pod.Namespace, source.ClaimName)
		if err != nil {
			return nil, waitingFor("claim "+source.ClaimName, err)
		}
		// What cannot be imitated is left unmapped, rather than shown whole and writable.
		for _, m := range container.VolumeMounts {
			if m.Name == v.Name && m.SubPath == "" && m.SubPathExpr == "" && !m.ReadOnly && !source.ReadOnly {
				mounts[m.MountPath] = mount{path: p.sandbox.VolumeDir(volume)}
			}
		}
		for _, d := range container.VolumeDevices {
			if d.Name == v.Name && !source.ReadOnly {
				mounts[d.DevicePath] = mount{path: p.sandbox.VolumeDir(volume), block: true}
			}
		}
	}
	return mounts, nil
}

func (p *programs) boundVolume(ctx context.Context, namespace, name string) (*corev1.PersistentVolume, error) {
	core := p.sandbox.Client.CoreV1()
	claim, err := core.PersistentVolumeClaims(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	if claim.Status.Phase != corev1.ClaimBound {
		return nil, errors.New("it is not bound")
	}
	volume, err := core.PersistentVolumes().Get(ctx, claim.Spec.VolumeName, metav1.GetOptions{})
	if err == nil && (volume.Spec.ClaimRef == nil || volume.Spec.ClaimRef.UID != claim.UID) {
		return nil, errors.New("its volume belongs to another claim")
	}
	return volume, err
}

// create makes the directory or file if it is absent. It fails if a symbolic link leads out of the folder.
func (m mount) create(folder string) error {
	name, err := filepath.Rel(folder, m.path)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if !m.block {
		return root.MkdirAll(name, 0o700)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
