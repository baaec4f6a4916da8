package review

import (
	"errors"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

type volume struct {
	Name                  string                                    `json:"name"`
	PersistentVolumeClaim *corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
	Ephemeral             *struct {
		Template *claim `json:"volumeClaimTemplate"`
	} `json:"ephemeral"`
}

func (v *volume) convert() corev1.Volume {
	converted := corev1.Volume{Name: v.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: v.PersistentVolumeClaim}}
	if v.Ephemeral != nil && v.Ephemeral.Template != nil {
		template := v.Ephemeral.Template.convert()
		converted.Ephemeral = &corev1.EphemeralVolumeSource{
			VolumeClaimTemplate: &corev1.PersistentVolumeClaimTemplate{ObjectMeta: template.ObjectMeta, Spec: template.Spec},
		}
	}
	return converted
}

type claim struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		AccessModes      []corev1.PersistentVolumeAccessMode `json:"accessModes"`
		StorageClassName *string                             `json:"storageClassName"`
		VolumeMode       *corev1.PersistentVolumeMode        `json:"volumeMode"`
		VolumeName       string                              `json:"volumeName"`
		Resources        struct {
			Requests map[corev1.ResourceName]size `json:"requests"`
		} `json:"resources"`
	} `json:"spec"`
}

func (c *claim) convert() corev1.PersistentVolumeClaim {
	spec := corev1.PersistentVolumeClaimSpec{
		AccessModes: c.Spec.AccessModes, StorageClassName: c.Spec.StorageClassName, VolumeMode: c.Spec.VolumeMode, VolumeName: c.Spec.VolumeName,
	}
	if storage, asked := c.Spec.Resources.Requests[corev1.ResourceStorage]; asked {
		spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: storage.quantity}
	}
	return corev1.PersistentVolumeClaim{ObjectMeta: c.Metadata.convert(), Spec: spec}
}

// size refuses a quantity such as 1e-30000000, which takes minutes to parse.
type size struct{ quantity resource.Quantity }

const longestSize = 64

var (
	hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)
	errLongSize  = errors.New("a claim's size is past the limit of 64 characters or three digits of exponent")
)

func (s *size) UnmarshalJSON(text []byte) error {
	if len(text) > longestSize || hugeExponent.Match(text) {
		return errLongSize
	}
	return s.quantity.UnmarshalJSON(text)
}
