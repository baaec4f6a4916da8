// Package attention finds, for status and audit alike, what other tools' dashboards do not show.
package attention

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/holdfast-k8s/holdfast/internal/cli/report"
	"github.com/holdfast-k8s/holdfast/internal/model"
	"github.com/holdfast-k8s/holdfast/internal/model/growth"
	"github.com/holdfast-k8s/holdfast/internal/model/lookup"
	"github.com/holdfast-k8s/holdfast/internal/policy"
)

// Among returns what needs attention among the objects of a survey. The objects must be whole, not trimmed.
func Among(objects []runtime.Object, p *policy.Policy, view lookup.View) (found report.Attention) {
	for _, object := range objects {
		switch o := object.(type) {
		case *corev1.PersistentVolume:
			found.StartedEmpty = append(found.StartedEmpty, startedEmptyBeside(o, p, view)...)
			found.FromBackups = append(found.FromBackups, backupConcerns(o, view)...)
			found.Secrets = append(found.Secrets, secretsOn(o)...)
		case *appsv1.StatefulSet:
			found.HeldBack = append(found.HeldBack, HeldBackOf(o)...)
		case *corev1.PersistentVolumeClaim:
			found.HeldBack = append(found.HeldBack, HeldBackOfClaim(o)...)
		}
	}
	found.Secrets, found.Moves = OncePerSecret(found.Secrets), movesAmong(objects, view, time.Now())
	return found
}

// HeldBackOf returns a concern for each change that a set's manifest asks for and that is held back.
func HeldBackOf(set *appsv1.StatefulSet) (found []report.Concern) {
	for _, clause := range growth.DescribeHeldBack(set) {
		found = append(found, report.Concern{Subject: report.SubjectOf(model.ObjectOf(set)), Message: clause})
	}
	return found
}

// HeldBackOfClaim is HeldBackOf for a claim that was moved.
func HeldBackOfClaim(claim *corev1.PersistentVolumeClaim) (found []report.Concern) {
	for _, clause := range growth.DescribeHeldBackOnClaim(claim) {
		found = append(found, report.Concern{Subject: report.SubjectOf(model.ObjectOf(claim)), Message: clause})
	}
	return found
}
