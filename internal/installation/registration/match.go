package registration

import (
	"reflect"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
)

// matchOf gathers a webhook's rows into its rules, and one condition with a branch for each row. The condition is empty
// if every request that the rules match is sent.
func matchOf(w *Webhook) (rules []admissionv1.RuleWithOperations, condition string) {
	rows := slices.DeleteFunc(slices.Clone(Table), func(row Row) bool { return !slices.Contains(row.To, w) })
	for _, row := range rows {
		for _, request := range row.requests {
			rules = addRule(rules, request)
		}
	}
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.when != "" }) {
		return rules, ""
	}
	condition = conditionOf(rows, rules)
	if w.unless != "" {
		condition = "// Another webhook is not sent it already.\n" + layOut(not(w.unless)) + " && (" +
			indent("\n"+condition) + ")"
	}
	return rules, condition
}

// conditionOf joins the branches of some rows. A pod's creation is the commonest request, so it is answered by its own
// branch alone, and the API server does not go on to try the others.
func conditionOf(rows []Row, rules []admissionv1.RuleWithOperations) string {
	first, others := rows[0], rows[1:]
	if len(others) > 0 && first.when != "" && reflect.DeepEqual(first.requests, on(pods, create)) &&
		!slices.ContainsFunc(others, Row.matchesNewPods) {
		isNewPod, answer := allOf(first.testsAmong(rules)...), indent("\n"+layOut(first.when))
		return first.comment() + isNewPod + " ? (" + answer + ") :\n" + conditionOf(others, rules)
	}
	branches := make([]string, len(rows))
	for i, row := range rows {
		tests := row.testsAmong(rules)
		if row.when != "" {
			tests = append(tests, row.when)
		}
		branches[i] = row.comment() + layOut(allOf(tests...))
	}
	return strings.Join(branches, " ||\n")
}

func (row Row) comment() string { return "// " + strings.ReplaceAll(row.What, "`", "") + ".\n" }

func (row Row) matchesNewPods() bool {
	return slices.Contains(operationsOf(row.requests, []string{"pods"}), create)
}

func addRule(
	rules []admissionv1.RuleWithOperations, rule admissionv1.RuleWithOperations,
) []admissionv1.RuleWithOperations {
	i := slices.IndexFunc(rules, func(known admissionv1.RuleWithOperations) bool {
		return reflect.DeepEqual(known.Rule, rule.Rule)
	})
	if i < 0 {
		return append(rules, rule)
	}
	operations := slices.Concat(rules[i].Operations, rule.Operations)
	rules[i].Operations = slices.Compact(slices.Sorted(slices.Values(operations)))
	return rules
}

// testsAmong returns the tests that tell a row's requests from the others that the webhook's rules match.
func (row Row) testsAmong(rules []admissionv1.RuleWithOperations) (tests []string) {
	own, operations := resourcesOf(row.requests), operationsOf(row.requests, nil)
	others := slices.DeleteFunc(resourcesOf(rules), func(name string) bool { return slices.Contains(own, name) })
	switch {
	case len(others) == 0:
	case len(own) <= len(others):
		tests = append(tests, isFor(own...))
	default:
		tests = append(tests, not(isFor(others...)))
	}
	if len(operations) < len(operationsOf(rules, own)) {
		tests = append(tests, isOneOf("request.operation", operations...))
	}
	return tests
}

// resourcesOf returns the resources that the rules match. It names a subresource by its resource, as a request does.
func resourcesOf(rules []admissionv1.RuleWithOperations) (names []string) {
	for _, rule := range rules {
		for _, name := range rule.Resources {
			resource, _, _ := strings.Cut(name, "/")
			names = append(names, resource)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// operationsOf returns the operations that the rules match on some resources, or on any if resources is nil.
func operationsOf(rules []admissionv1.RuleWithOperations, resources []string) (operations []admissionv1.OperationType) {
	for i, rule := range rules {
		if resources == nil || slices.Contains(resources, resourcesOf(rules[i : i+1])[0]) {
			operations = append(operations, rule.Operations...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(operations)))
}
