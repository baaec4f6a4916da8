//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// judge asks the oracle about each file that has gone since the last time.
func (s *search) judge(t *testing.T) {
	var gone []*tenantData
	s.mu.Lock()
	s.onDisk = slices.DeleteFunc(s.onDisk, func(d *tenantData) bool {
		if d.isGone() {
			gone = append(gone, d)
			return true
		}
		return false
	})
	s.mu.Unlock()
	at, revision := time.Now(), s.journal.now(t)
	// This also catches up with the journal.
	s.judgeHolders(t, gone)
	for _, d := range gone {
		loss := fmt.Sprintf("LOSS at %.1f s of the data of PVC %s/%s, on volume %s",
			at.Sub(s.start).Seconds(), d.tenant.namespace, d.claim, d.volume)
		switch owed := s.debtTo(d, revision, at); {
		case owed.retainedByHand:
			s.report(t, d.tenant, loss+".\nIt would have lived without Holdfast, as its user had set Retain")
		case owed.excuse == "" && owed.displaced:
			s.report(t, d.tenant, fmt.Sprintf(
				"%s.\nIt would have lived without Holdfast, which deleted its PVC at %.1f s, with a window of %s",
				loss, owed.since.Sub(s.start).Seconds(), owed.window))
		case owed.excuse == "":
			s.report(t, d.tenant, fmt.Sprintf("%s.\nIt was protected from %.1f s, last by %s, with a window of %s",
				loss, owed.since.Sub(s.start).Seconds(), owed.reason, owed.window))
		default:
			s.tally("data went: " + owed.excuse)
			d.tenant.excuses = append(d.tenant.excuses, owed.excuse)
		}
	}
}

func (s *search) debtTo(d *tenantData, revision int64, at time.Time) debt {
	return debtAfter(s.journal.about(revision, d.tenant.namespace, d.volumeUID), d.tenant.namespace, at)
}

// judgePlacement asks the oracle whether each claim of a finished history got the data and the
// Secrets that were asked for.
func (s *search) judgePlacement(t *testing.T, n *tenant) (checks []string) {
	revision := s.journal.now(t)
	s.journal.catchUp(t)
	volumes := s.journal.volumesOf(n.namespace)
	verdict := placementAfter(s.journal.about(revision, n.namespace, volumes...), n.namespace, volumes)
	for _, check := range verdict.checks {
		s.tally("checked " + check)
	}
	for _, fault := range verdict.faults {
		s.report(t, n, fmt.Sprintf("%s at %.1f s in namespace %s.\n%s",
			fault.kind, fault.at.Sub(s.start).Seconds(), n.namespace, fault.text))
	}
	return verdict.checks
}

// judgeHolders asks the oracle whether a stranger's claim has ever had the data.
func (s *search) judgeHolders(t *testing.T, data []*tenantData) {
	if len(data) == 0 {
		return
	}
	revision := s.journal.now(t)
	s.journal.catchUp(t)
	for _, d := range data {
		if owed := s.debtTo(d, revision, time.Now()); owed.custody.stranger != "" {
			s.report(t, d.tenant, fmt.Sprintf("LEAK of the data of PVC %s/%s, on volume %s, to %s",
				d.tenant.namespace, d.claim, d.volume, owed.custody.stranger))
		}
	}
}

func (s *search) report(t *testing.T, n *tenant, breach string) {
	report := t.Errorf
	if s.losses.Add(1); s.expectsLoss {
		report = t.Logf
	}
	report("%s: %s. The moves:\n%s\nWhat Holdfast logged, where the search began at %s:\n%s",
		s.name, breach, interleave(s.start, n.list(), s.admin.list()),
		s.start.UTC().Format(time.RFC3339Nano), s.loggedAbout(n.namespace))
	if !*historiesGoOn {
		s.end()
	}
}

// loggedAbout returns the lines of all pods' logs that name a namespace. Each begins with its time.
func (s *search) loggedAbout(namespace string) string {
	namesIt := regexp.MustCompile(`[ ="]` + regexp.QuoteMeta(namespace) + `[ /"\n]`)
	var lines []string
	for _, log := range s.sandbox.PodLogs() {
		for line := range strings.Lines(log) {
			if namesIt.MatchString(line) {
				lines = append(lines, "  "+line)
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// countSaved counts the data that is owed, and has no claim.
func (s *search) countSaved(t *testing.T) (saved int) {
	revision := s.journal.now(t)
	for _, d := range s.onDisk {
		if owed := s.debtTo(d, revision, time.Now()); owed.excuse == "" && !owed.claimed {
			saved++
		}
	}
	return saved
}
