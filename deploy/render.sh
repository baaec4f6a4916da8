#!/bin/sh
# Prints install.yaml.
set -eu
# A pipe would hide that helm has failed, and install.yaml would lose all but its header.
chart=$("${HELM:-helm}" template holdfast "$(dirname "$0")/chart" --namespace holdfast-system --no-hooks)
cat <<'HEADER'
# Generated from deploy/chart by: make manifests
apiVersion: v1
kind: Namespace
metadata:
  name: holdfast-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
HEADER
printf '%s\n' "$chart" | sed -e '/^# Source: /d' -e '/app.kubernetes.io\/managed-by: /d' -e '/^$/d'
