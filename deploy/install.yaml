# Generated from deploy/chart by: make manifests
apiVersion: v1
kind: Namespace
metadata:
  name: holdfast-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: holdfast
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
value: 1000000000
description: Holdfast's own pods, which protected StatefulSets depend on.
---
apiVersion: v1
kind: Namespace
metadata:
  name: holdfast-system-scrub
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
    holdfast.sh/exempt: "true"
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-webhook
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: webhook
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: holdfast-controller
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: controller
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: holdfast-webhook
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: holdfast-controller
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: holdfast-policy
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
data:
  policy.yaml: |
    apiVersion: holdfast.sh/v1alpha1
    kind: Policy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-controller
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes]
    verbs: [get, list, watch]
  - {apiGroups: [apps], resources: [statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch]}
  # Eviction.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
  # It notes there which stuck pods it has evicted. A revision's template cannot be changed.
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, patch]}
  # For eviction.keepLocalNodes. The policy holdfast-marks allows no other change.
  - {apiGroups: [""], resources: [nodes], verbs: [patch]}
  # For controller.keepSecrets. The policy holdfast-vault lets it write no token.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [""], resources: [namespaces], resourceNames: [holdfast-system-vault], verbs: [create]}
  # It serves a request for Secrets only while this policy says who may make one.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [holdfast-secrets]
    verbs: [get]
  # For controller.move. It writes a workload's annotations through the status, and so cannot change what the pods run.
  - {apiGroups: [apps], resources: [statefulsets/status, replicasets/status, daemonsets/status], verbs: [patch]}
  # Undo and recycling. It deletes no volume.
  - {apiGroups: [""], resources: [persistentvolumes, persistentvolumes/status], verbs: [patch]}
  # No claim grows or is swapped unless it fits the namespace's limits.
  - {apiGroups: [""], resources: [resourcequotas, limitranges], verbs: [list]}
  # A swap that a claim's label asks for.
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [create, delete]}
  # Each namespace's listing of its trash.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [holdfast-trash]
    verbs: [list, watch, create, patch, delete]
  # Marks, and growth. On a namespace or a CRD, the policy holdfast-marks allows no other change.
  - {apiGroups: [""], resources: [namespaces, persistentvolumeclaims], verbs: [patch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, patch]}
  # It marks the namespaces of the scopes that the chart has written there.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies]
    resourceNames: [holdfast-unmarked]
    verbs: [list, watch]
  # In replace mode, events show whether the built-in controller is evicting too.
  - {apiGroups: [""], resources: [events], verbs: [create, patch, list, watch]}
---
# For trash -A, trash extend, keep and purge, rename, rebuild, and a restore into a namespace that was made again.
# It is bound to nobody. Whoever has it can read or destroy the data of any volume.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-trash-admin
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, create, patch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, create, patch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, delete]}
  - {apiGroups: [""], resources: [namespaces, nodes], verbs: [get, list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list]}
  # A swap or a rename is refused beforehand if its PVC would not fit.
  - {apiGroups: [""], resources: [resourcequotas, limitranges], verbs: [list]}
  # To find the installed policy.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [holdfast]
    verbs: [get]
  - {apiGroups: [""], resources: [configmaps], resourceNames: [holdfast-policy], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-webhook
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes]
    verbs: [get, list, watch]
  - {apiGroups: [apps], resources: [statefulsets, daemonsets], verbs: [get, list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch]}
  # A set's pods decide which claims a shrink deletes.
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  # Growth, a swap and the trash must fit the namespace's limits.
  - {apiGroups: [""], resources: [resourcequotas, limitranges], verbs: [list]}
  # A refused deletion leaves an event, and one that passes leaves a note.
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  # It marks the namespace of a newly labelled set. The policy holdfast-marks allows no other change.
  - {apiGroups: [""], resources: [namespaces], verbs: [patch]}
  # A subpath or a data directory may depend on a key.
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  # A pod inherits its owner's allow annotation.
  - {apiGroups: [apps], resources: [replicasets, deployments], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get]}
  # It injects its CA.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [holdfast]
    verbs: [get, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-controller
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: holdfast-controller}
subjects:
  - kind: ServiceAccount
    name: holdfast-controller
    namespace: "holdfast-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-webhook
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: holdfast-webhook}
subjects:
  - kind: ServiceAccount
    name: holdfast-webhook
    namespace: "holdfast-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: holdfast-controller
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [holdfast-controller], verbs: [get, update]}
  # The webhook's notes of who deleted what.
  - {apiGroups: [""], resources: [events], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: holdfast-controller-scrub
  namespace: "holdfast-system-scrub"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims], verbs: [create, delete]}
  # The key of a copy between two nodes.
  - {apiGroups: [""], resources: [secrets], verbs: [create, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: holdfast-webhook
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
rules:
  # Its own notes of who deleted what.
  - {apiGroups: [""], resources: [events], verbs: [get]}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [holdfast-ca], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: holdfast-controller
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: holdfast-controller}
subjects:
  - kind: ServiceAccount
    name: holdfast-controller
    namespace: "holdfast-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: holdfast-controller-scrub
  namespace: "holdfast-system-scrub"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: holdfast-controller-scrub}
subjects:
  - kind: ServiceAccount
    name: holdfast-controller
    namespace: "holdfast-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: holdfast-webhook
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: holdfast-webhook}
subjects:
  - kind: ServiceAccount
    name: holdfast-webhook
    namespace: "holdfast-system"
---
apiVersion: v1
kind: Service
metadata:
  name: holdfast
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/component: webhook
  ports:
    - {name: webhook, port: 9443, targetPort: webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-webhook
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: webhook
  template:
    metadata:
      labels:
        app.kubernetes.io/component: webhook
        app.kubernetes.io/name: holdfast
    spec:
      serviceAccountName: holdfast-webhook
      priorityClassName: holdfast
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: holdfast
              app.kubernetes.io/component: webhook
        - topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: holdfast
              app.kubernetes.io/component: webhook
      containers:
        - name: holdfast
          image: "holdfast:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args:
            - serve
            - --webhook-bind-address=:9443
            - --namespace=holdfast-system
            - --policy=/etc/holdfast/policy/policy.yaml
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
          ports:
            - {name: webhook, containerPort: 9443}
            - {name: probes, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /livez, port: probes}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 64Mi
          volumeMounts:
            - {name: policy, mountPath: /etc/holdfast/policy, readOnly: true}
      volumes:
        - name: policy
          configMap: {name: holdfast-policy}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-controller
  namespace: "holdfast-system"
  labels:
    app.kubernetes.io/name: holdfast
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: holdfast
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: holdfast
    spec:
      serviceAccountName: holdfast-controller
      priorityClassName: holdfast
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: holdfast
              app.kubernetes.io/component: controller
        - topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          maxSkew: 1
          nodeTaintsPolicy: Honor
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: holdfast
              app.kubernetes.io/component: controller
      containers:
        - name: holdfast
          image: "holdfast:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          args:
            - controller
            - --keep-secrets=true
            - --move=true
            - --scrub-namespace=holdfast-system-scrub
            - --namespace=holdfast-system
            - --policy=/etc/holdfast/policy/policy.yaml
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
          env:
            - name: GOMEMLIMIT
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: "1"}
            # Scrub pods get the image of this pod, whatever has rewritten it.
            - name: POD_NAME
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.name}
          ports:
            - {name: probes, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /livez, port: probes}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 50m
              memory: 64Mi
          volumeMounts:
            - {name: policy, mountPath: /etc/holdfast/policy, readOnly: true}
      volumes:
        - name: policy
          configMap: {name: holdfast-policy}
---
kind: MutatingWebhookConfiguration
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast
  labels:
    app.kubernetes.io/name: holdfast
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: workloads.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: NotIn, values: [protected, locked]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Creating a pod with a pin. Also one with a PVC or a subPathExpr, if it is labelled or is a DaemonSet's.\n\
          request.resource.resource == 'pods' && request.operation == 'CREATE' ? (\n\
         \  object.metadata.?annotations[?'holdfast.sh/pin'].hasValue() ||\n\
         \  (\n\
         \      ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, object.metadata.?labels[?key].orValue('')
                    == 'true') ||\n\
         \      object.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'DaemonSet')) &&\n\
         \    (\n\
         \      (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
                    c.?volumeMounts.orValue([]).exists(m, has(m.subPathExpr))) ||\n\
         \      object.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)))) :\n\
          // Updating a pod that Holdfast has changed.\n\
          request.resource.resource == 'pods' &&\n\
          request.operation == 'UPDATE' &&\n\
          (\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/original'].hasValue() ||\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/tolerations'].hasValue()) ||\n\
          // Writing a DaemonSet.\n\
          request.resource.resource == 'daemonsets' ||\n\
          // Writing a StatefulSet, for its mutations.\n\
          request.resource.resource == 'statefulsets' ||\n\
          // Applying the manifest of a moved PVC that was held back.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'UPDATE' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/held-back'].hasValue() &&\n\
          !(request.?options.?fieldManager.orValue('')
              in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand']) &&\n\
          !(\n\
         \  request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler'] ||\n\
         \  request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||\n\
         \  request.userInfo.username.startsWith('system:node:')) &&\n\
          !(\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \  (\n\
         \    object.spec.?storageClassName != oldObject.spec.?storageClassName ||\n\
         \    object.spec.?resources.?requests != oldObject.spec.?resources.?requests ||\n\
         \    has(oldObject.spec.volumeName) && object.spec.?volumeName != oldObject.spec.?volumeName ||\n\
         \    object.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue(\n\
         \      '') != oldObject.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue('') ||\n\
         \    object.metadata.?annotations[?'holdfast.sh/moved-from'].orValue(\n\
         \        '') != oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') &&\n\
         \      !(request.?options.?fieldManager.orValue('')
                    in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand']))) ||\n\
          // Creating the PVC of a StatefulSet's replica.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'CREATE' &&\n\
          request.userInfo.username
              in ['system:serviceaccount:kube-system:statefulset-controller', 'system:kube-controller-manager'] &&\n\
          object.metadata.?name.orValue('').matches('-[0-9]+$') &&\n\
          object.metadata.?labels[?'holdfast.sh/restore'].orValue('') != 'true' ||\n\
          // Creating a namespace or changing its labels, to mark it.\n\
          request.resource.resource == 'namespaces' &&\n\
          (request.operation == 'CREATE' || object.metadata.?labels != oldObject.metadata.?labels) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast'"
  - name: protected-workloads.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [protected, locked]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Creating a pod with a pin, a PVC or a subPathExpr.\n\
          request.resource.resource == 'pods' && request.operation == 'CREATE' ? (\n\
         \  object.metadata.?annotations[?'holdfast.sh/pin'].hasValue() ||\n\
         \  (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
                c.?volumeMounts.orValue([]).exists(m, has(m.subPathExpr))) ||\n\
         \  object.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral))) :\n\
          // Updating a pod that Holdfast has changed.\n\
          request.resource.resource == 'pods' &&\n\
          request.operation == 'UPDATE' &&\n\
          (\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/original'].hasValue() ||\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/tolerations'].hasValue()) ||\n\
          // Writing a DaemonSet.\n\
          request.resource.resource == 'daemonsets' ||\n\
          // Writing a StatefulSet, for its mutations.\n\
          request.resource.resource == 'statefulsets' ||\n\
          // Applying the manifest of a moved PVC that was held back.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'UPDATE' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/held-back'].hasValue() &&\n\
          !(request.?options.?fieldManager.orValue('')
              in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand']) &&\n\
          !(\n\
         \  request.userInfo.username in ['system:kube-controller-manager', 'system:kube-scheduler'] ||\n\
         \  request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||\n\
         \  request.userInfo.username.startsWith('system:node:')) &&\n\
          !(\n\
         \  oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \  (\n\
         \    object.spec.?storageClassName != oldObject.spec.?storageClassName ||\n\
         \    object.spec.?resources.?requests != oldObject.spec.?resources.?requests ||\n\
         \    has(oldObject.spec.volumeName) && object.spec.?volumeName != oldObject.spec.?volumeName ||\n\
         \    object.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue(\n\
         \      '') != oldObject.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue('') ||\n\
         \    object.metadata.?annotations[?'holdfast.sh/moved-from'].orValue(\n\
         \        '') != oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') &&\n\
         \      !(request.?options.?fieldManager.orValue('')
                    in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand']))) ||\n\
          // Creating the PVC of a StatefulSet's replica.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'CREATE' &&\n\
          request.userInfo.username
              in ['system:serviceaccount:kube-system:statefulset-controller', 'system:kube-controller-manager'] &&\n\
          object.metadata.?name.orValue('').matches('-[0-9]+$') &&\n\
          object.metadata.?labels[?'holdfast.sh/restore'].orValue('') != 'true' ||\n\
          // Creating a namespace or changing its labels, to mark it.\n\
          request.resource.resource == 'namespaces' &&\n\
          (request.operation == 'CREATE' || object.metadata.?labels != oldObject.metadata.?labels) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast'"
  - name: placed-pods.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/marked-affinity, operator: In, values: ["true"]}
    objectSelector: {}
    sideEffects: None
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
  - name: grown-statefulsets.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector: {}
    sideEffects: None
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Applying the manifest of a StatefulSet that has grown or was moved.\n\
          request.resource.resource == 'statefulsets' &&\n\
          ['holdfast.sh/claim-sizes', 'holdfast.sh/templates-kept', 'holdfast.sh/claim-classes',
              'holdfast.sh/moved-from'].exists(key,\n\
         \  oldObject.metadata.?annotations[?key].orValue('') != '') &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          has(oldObject.spec.volumeClaimTemplates) &&\n\
          (\n\
         \  has(object.spec.volumeClaimTemplates)
                && object.spec.volumeClaimTemplates != oldObject.spec.volumeClaimTemplates ||\n\
         \  (\n\
         \      !['holdfast.sh/claim-sizes', 'holdfast.sh/templates-kept', 'holdfast.sh/claim-classes',
                    'holdfast.sh/moved-from'].exists(key,\n\
         \        object.metadata.?annotations[?key].orValue('') != '') ||\n\
         \      oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
         \        (\n\
         \          object.metadata.?annotations[?'holdfast.sh/moved-from'].orValue(\n\
         \            '') != oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') ||\n\
         \          object.metadata.?annotations[?'holdfast.sh/claim-sizes'].orValue(\n\
         \            '') != oldObject.metadata.?annotations[?'holdfast.sh/claim-sizes'].orValue('')) ||\n\
         \      (\n\
         \          oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' ||\n\
         \          oldObject.metadata.?annotations[?'holdfast.sh/claim-classes'].hasValue()) &&\n\
         \        object.metadata.?annotations[?'holdfast.sh/claim-classes'].orValue(\n\
         \          '') != oldObject.metadata.?annotations[?'holdfast.sh/claim-classes'].orValue('')) &&\n\
         \    !(request.?options.?fieldManager.orValue('')
                  in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand'])) ||\n\
          // Changing the class, the size or the PV of a PVC that was moved.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') != '' &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
          (\n\
         \  object.spec.?storageClassName != oldObject.spec.?storageClassName ||\n\
         \  object.spec.?resources.?requests != oldObject.spec.?resources.?requests ||\n\
         \  has(oldObject.spec.volumeName) && object.spec.?volumeName != oldObject.spec.?volumeName ||\n\
         \  object.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue(\n\
         \    '') != oldObject.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class'].orValue('') ||\n\
         \  object.metadata.?annotations[?'holdfast.sh/moved-from'].orValue(\n\
         \      '') != oldObject.metadata.?annotations[?'holdfast.sh/moved-from'].orValue('') &&\n\
         \    !(request.?options.?fieldManager.orValue('')
                  in ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', 'by-hand']))"
  - name: volumes.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumes], scope: Cluster}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector: {}
    sideEffects: None
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    reinvocationPolicy: Never
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Changing a guarded PV's reclaim policy, record or claimRef, or setting Retain by hand.\n\
          oldObject.spec.persistentVolumeReclaimPolicy == 'Retain' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/undo'].hasValue() &&\n\
          oldObject.metadata.?labels[?'holdfast.sh/guarded'].orValue(oldObject.metadata.uid)
              == oldObject.metadata.uid &&\n\
          !(request.userInfo.username
              in ['system:serviceaccount:kube-system:persistent-volume-binder', 'system:kube-controller-manager']) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
          (\n\
         \  object.spec.persistentVolumeReclaimPolicy != 'Retain' ||\n\
         \  object.spec.?claimRef != oldObject.spec.?claimRef ||\n\
         \  ['holdfast.sh/undo', 'holdfast.sh/guard', 'holdfast.sh/claim', 'holdfast.sh/kept-secrets'].exists(key,\n\
         \    object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||\n\
         \  ['holdfast.sh/guarded', 'holdfast.sh/own-policy'].exists(key, object.metadata.?labels[?key]
                != oldObject.metadata.?labels[?key]) ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/own-policy'].orValue('') != 'Retain' &&\n\
         \    (\n\
         \      request.?options.?fieldManager.orValue('') in ['kubectl-patch', 'kubectl-replace']
                    && object == oldObject ||\n\
         \      dyn(object.metadata).?managedFields.orValue([]).exists(e,\n\
         \        e.?manager.orValue('') == request.?options.?fieldManager.orValue('') &&\n\
         \        e.operation == 'Apply' &&\n\
         \        e.?fieldsV1[?'f:spec'][?'f:persistentVolumeReclaimPolicy'].hasValue()) ||\n\
         \      object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')\
                    .contains(\n\
         \          '\"persistentVolumeReclaimPolicy\":\"Retain\"') &&\n\
         \        !oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')\
                      .contains(\n\
         \          '\"persistentVolumeReclaimPolicy\":\"Retain\"')))"
  - name: deletions.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumes], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [configmaps, services], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [argoproj.io], apiVersions: [v1alpha1],
         resources: [applications, applicationsets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [helm.toolkit.fluxcd.io], apiVersions: [v2],
         resources: [helmreleases], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kustomize.toolkit.fluxcd.io], apiVersions: [v1],
         resources: [kustomizations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgresql.cnpg.io], apiVersions: [v1], resources: [clusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [acid.zalan.do], apiVersions: [v1], resources: [postgresqls],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pgv2.percona.com], apiVersions: [v2], resources: [perconapgclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgres-operator.crunchydata.com], apiVersions: [v1, v1beta1],
         resources: [postgresclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pxc.percona.com], apiVersions: [v1],
         resources: [perconaxtradbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [psmdb.percona.com], apiVersions: [v1],
         resources: [perconaservermongodbs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kafka.strimzi.io], apiVersions: [v1, v1beta2],
         resources: [kafkas, kafkanodepools], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [elasticsearch.k8s.elastic.co], apiVersions: [v1],
         resources: [elasticsearches], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [rabbitmq.com], apiVersions: [v1beta1], resources: [rabbitmqclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [monitoring.coreos.com], apiVersions: [v1],
         resources: [alertmanagers, prometheuses, thanosrulers], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cdi.kubevirt.io], apiVersions: [v1beta1], resources: [datavolumes],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [clickhouse.altinity.com], apiVersions: [v1],
         resources: [clickhouseinstallations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [crdb.cockroachlabs.com], apiVersions: [v1alpha1, v1beta1],
         resources: [crdbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cassandra.datastax.com], apiVersions: [v1beta1],
         resources: [cassandradatacenters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [k8s.mariadb.com], apiVersions: [v1alpha1], resources: [mariadbs],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [minio.min.io], apiVersions: [v2], resources: [tenants], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mongodbcommunity.mongodb.com], apiVersions: [v1],
         resources: [mongodbcommunity], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mysql.oracle.com], apiVersions: [v2], resources: [innodbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps.kruise.io], apiVersions: [v1beta1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.opster.io], apiVersions: [v1],
         resources: [opensearchclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.org], apiVersions: [v1], resources: [opensearchclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [scylla.scylladb.com], apiVersions: [v1], resources: [scyllaclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pingcap.com], apiVersions: [v1alpha1], resources: [tidbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [core.pingcap.com], apiVersions: [v1alpha1],
         resources: [clusters, pdgroups, tiflashgroups, tikvgroups], scope: Namespaced}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [protected, locked]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    reinvocationPolicy: Never
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Deleting a PVC that has opted out, or is a tool's scratch.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          (\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/staging'].orValue('') != ''
                && oldObject.metadata.name.startsWith('holdfast-move-') ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod' && r.apiVersion == 'v1'
                  && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'cdi.kubevirt.io/OwnedByUID'].orValue('') != ''
                && oldObject.metadata.name.startsWith('tmp-') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'ReplicationSource' && r.apiVersion.startsWith('volsync.backube/')
                    && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.name.startsWith('volsync-') &&\n\
         \    oldObject.metadata.name.endsWith('-src') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/populator-pvc-for'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataUpload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataDownload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'PipelineRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'TaskRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'affinity-assistant' &&\n\
         \    oldObject.metadata.?labels[?'tekton.dev/pipelineRun'].orValue('') != '' ||\n\
         \  oldObject.metadata.?labels[?'workflows.argoproj.io/workflow'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'Workflow' && r.apiVersion.startsWith('argoproj.io/') && r.?controller.orValue(false))) &&\n\
          !(\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) ||\n\
          // Deleting a guarded PV, but by a driver that is [known to](neighbours.md#storage-drivers).\n\
          request.resource.resource == 'persistentvolumes' &&\n\
          oldObject.spec.persistentVolumeReclaimPolicy == 'Retain' &&\n\
          oldObject.metadata.?annotations[?'holdfast.sh/undo'].hasValue() &&\n\
          oldObject.metadata.?labels[?'holdfast.sh/guarded'].orValue(oldObject.metadata.uid)
              == oldObject.metadata.uid &&\n\
          !(\n\
         \  oldObject.spec.?csi.?driver.orValue('') == 'driver.longhorn.io' &&\n\
         \    request.userInfo.username.matches('^system:serviceaccount:[^:]*:[^:]*(longhorn-service-account)') ||\n\
         \  oldObject.spec.?csi.?driver.orValue('') == 'linstor.csi.linbit.com' &&\n\
         \    request.userInfo.username.matches('^system:serviceaccount:[^:]*:[^:]*(linstor-affinity-controller)'))
                  ||\n\
          // Deleting an object of a known kind that can own a PVC.\n\
          !(request.resource.resource in ['persistentvolumeclaims', 'persistentvolumes']) &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '')"
  - name: restores.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/restore, operator: In, values: ["true"]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Asking for a restore by a PVC's label.\n\
          object.metadata.?labels[?'holdfast.sh/restore'].orValue('') == 'true' &&\n\
          !(request.operation == 'CREATE' && request.?options.?fieldManager.orValue('') == 'holdfast'
              && has(object.spec.volumeName)) &&\n\
          (\n\
         \  oldObject == null ||\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \    (\n\
         \      oldObject.metadata.?labels[?'holdfast.sh/restore'].orValue('') != 'true' ||\n\
         \      ['holdfast.sh/restore-volume', 'holdfast.sh/restoring'].exists(key,\n\
         \        object.metadata.?annotations[?key].orValue('') != ''
                      && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])))"
  - name: reattach.mutate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /mutate, port: 9443}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: Exists}
        - {key: holdfast.sh/marked-reattach, operator: NotIn, values: ["false"]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    reinvocationPolicy: IfNeeded
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Creating any PVC, but by holdfast restore.\n\
          object.metadata.?labels[?'holdfast.sh/restore'].orValue('') != 'true' &&\n\
          !(request.operation == 'CREATE' && request.?options.?fieldManager.orValue('') == 'holdfast'
              && has(object.spec.volumeName))"
---
kind: ValidatingWebhookConfiguration
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast
  labels:
    app.kubernetes.io/name: holdfast
  annotations:
    admissions.enforcer/disabled: "true"
webhooks:
  - name: checks.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods/status], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [nodes], scope: Cluster}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Creating a pod with a subPathExpr, an unusual subPath, a pin, required node affinity or a legacy node
              label; with a PVC and a nodeName; or with no owner, and a PVC or a subPath.\n\
          request.resource.resource == 'pods' && request.operation == 'CREATE' ? (\n\
         \  (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,\n\
         \    c.?volumeMounts.orValue([]).exists(m,\n\
         \      has(m.subPathExpr) || has(m.subPath) && (!has(object.metadata.ownerReferences)
                    || !m.subPath.matches('^[[:word:]][[:word:]./-]{0,200}$')))) ||\n\
         \  object.metadata.?annotations[?'holdfast.sh/pin'].hasValue() ||\n\
         \  (!has(object.metadata.ownerReferences) || has(object.spec.nodeName)) &&\n\
         \    object.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||\n\
         \  has(object.spec.affinity) &&\n\
         \    (\n\
         \      object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution\
                    .?nodeSelectorTerms.orValue([]).exists(t,\n\
         \        has(t.matchExpressions) || t.?matchFields.orValue([]).map(f, f.operator) != ['In']
                      || has(object.spec.nodeName)) ||\n\
         \      object.spec.affinity.?nodeAffinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([])\
                    .exists(t,\n\
         \        t.preference.?matchExpressions.orValue([]).exists(e,
                      e.key.matches('beta.kubernetes.io/|/master$'))) ||\n\
         \      ['podAffinity', 'podAntiAffinity'].exists(kind,\n\
         \        object.spec.affinity[?kind].?requiredDuringSchedulingIgnoredDuringExecution.orValue([]).exists(t,\n\
         \          t.topologyKey.matches('beta.kubernetes.io/|/master$')))) ||\n\
         \  object.spec.?topologySpreadConstraints.orValue([]).exists(t,
                t.topologyKey.matches('beta.kubernetes.io/|/master$')) ||\n\
         \  object.spec.?nodeSelector.orValue({}).exists(key, key.matches('beta.kubernetes.io/|/master$'))) :\n\
          // Updating a pod with scheduling gates, or the labels or annotations of one with a subPathExpr or a pin.\n\
          request.resource.resource == 'pods' &&\n\
          request.operation == 'UPDATE' &&\n\
          (\n\
         \  has(oldObject.spec.schedulingGates) ||\n\
         \  (\n\
         \      (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
                    c.?volumeMounts.orValue([]).exists(m, has(m.subPathExpr))) ||\n\
         \      object.metadata.?annotations[?'holdfast.sh/pin'].hasValue()) &&\n\
         \    (object.metadata.?labels != oldObject.metadata.?labels
                  || object.metadata.?annotations != oldObject.metadata.?annotations)) ||\n\
          // Writing a DaemonSet.\n\
          request.resource.resource == 'daemonsets' ||\n\
          // Writing the spec of a Deployment with a PVC.\n\
          request.resource.resource == 'deployments' &&\n\
          (oldObject == null || object.spec != oldObject.spec) &&\n\
          [object, oldObject].exists(o, o != null
              && o.spec.template.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim))) ||\n\
          // Writing or deleting a StatefulSet that has opted out, or orphaning a plain one.\n\
          request.resource.resource == 'statefulsets' &&\n\
          (\n\
         \  ![object, oldObject].exists(o, o != null
                && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') ||\n\
         \  request.operation == 'DELETE'
                && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
                == 'Orphan')) &&\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) ||\n\
          // Giving a PVC either label by a command of Holdfast's, or while it is being deleted.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          (request.?options.?fieldManager.orValue('') == 'holdfast'
              || oldObject != null && has(oldObject.metadata.deletionTimestamp)) &&\n\
          ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \  object.metadata.?labels[?key].orValue('') == 'true' && (oldObject == null
                || oldObject.metadata.?labels[?key].orValue('') != 'true')) ||\n\
          // Creating a PVC with a dataSource.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'CREATE' &&\n\
          (has(object.spec.dataSource) || has(object.spec.dataSourceRef)) &&\n\
          !has(object.spec.volumeName) ||\n\
          // Creating a PVC that names its PV, but by holdfast restore.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'CREATE' &&\n\
          has(object.spec.volumeName) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' ||\n\
          // Any other change of a namespace's labels, but for exempting it.\n\
          request.resource.resource == 'namespaces' &&\n\
          object.metadata.?labels != oldObject.metadata.?labels &&\n\
          (\n\
         \  request.?options.?fieldManager.orValue('') != 'holdfast' ||\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \    object.metadata.?labels[?key].orValue('') == 'true' && (oldObject == null
                  || oldObject.metadata.?labels[?key].orValue('') != 'true'))) &&\n\
          !(\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \    oldObject.metadata.?labels[?key].orValue('') == 'true'
                  && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \  request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \    ['holdfast.sh/covered', 'holdfast.sh/marked-level'].exists(key,\n\
         \      oldObject.metadata.?labels[?key].orValue('') in ['protected', 'locked'] &&\n\
         \      !(object.metadata.?labels[?key].orValue('')
                    in ['locked', string(oldObject.metadata.labels[key])]))) ||\n\
          // Deleting a CRD whose resources own something protected.\n\
          request.resource.resource == 'customresourcedefinitions'
              && oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'protected' ||\n\
          // Deleting a node.\n\
          request.resource.resource == 'nodes'"
  - name: placed-pods.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/marked-affinity, operator: In, values: ["true"]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 3
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Creating a pod that still requires nothing of its node's labels.\n\
          !object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms\
              .orValue([]).exists(t,\n\
         \  has(t.matchExpressions))"
  - name: statefulsets.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/scale], scope: Namespaced}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: NotIn, values: [protected, locked]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Scaling any StatefulSet; or writing or deleting a plain one, but for orphaning it.\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) &&\n\
          !(\n\
         \  ![object, oldObject].exists(o, o != null
                && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') ||\n\
         \  request.operation == 'DELETE'
                && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
                == 'Orphan'))"
  - name: beside-protected-data.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/scale], scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Ignore
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [protected, locked]}
        - {key: holdfast.sh/marked-level, operator: In, values: [default]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Scaling any StatefulSet; or writing or deleting a plain one, but for orphaning it.\n\
          request.resource.resource == 'statefulsets' &&\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) &&\n\
          !(\n\
         \  ![object, oldObject].exists(o, o != null
                && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') ||\n\
         \  request.operation == 'DELETE'
                && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
                == 'Orphan')) ||\n\
          // Deleting a plain PVC that is not scratch, or opting it out.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          !(\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out') &&\n\
          (\n\
         \  request.operation == 'DELETE' ||\n\
         \  object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          !(\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') &&\n\
          !oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \  r.kind == 'Pod' &&\n\
         \  r.?controller.orValue(false) &&\n\
         \  oldObject.metadata.name.startsWith(r.name + '-') &&\n\
         \  !oldObject.metadata.name.endsWith('-' + r.name)) &&\n\
          !(\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/staging'].orValue('') != ''
                && oldObject.metadata.name.startsWith('holdfast-move-') ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod' && r.apiVersion == 'v1'
                  && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'cdi.kubevirt.io/OwnedByUID'].orValue('') != ''
                && oldObject.metadata.name.startsWith('tmp-') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'ReplicationSource' && r.apiVersion.startsWith('volsync.backube/')
                    && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.name.startsWith('volsync-') &&\n\
         \    oldObject.metadata.name.endsWith('-src') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/populator-pvc-for'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataUpload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataDownload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'PipelineRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'TaskRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'affinity-assistant' &&\n\
         \    oldObject.metadata.?labels[?'tekton.dev/pipelineRun'].orValue('') != '' ||\n\
         \  oldObject.metadata.?labels[?'workflows.argoproj.io/workflow'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'Workflow' && r.apiVersion.startsWith('argoproj.io/') && r.?controller.orValue(false)))"
  - name: scale-downs-beside-a-lock.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/scale], scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [locked]}
        - {key: holdfast.sh/marked-level, operator: In, values: [default]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: |-
          // Scaling any StatefulSet down.
          object.spec.?replicas.orValue(0) < oldObject.spec.?replicas.orValue(0)
  - name: protected-namespaces.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/scale], scope: Namespaced}
      - {operations: [DELETE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [protected, locked]}
        - {key: holdfast.sh/marked-level, operator: NotIn, values: [default]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Scaling any StatefulSet; or writing or deleting a plain one, but for orphaning it.\n\
          request.resource.resource == 'statefulsets' &&\n\
          [object, oldObject].exists(o, o != null
              && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) &&\n\
          !(request.operation == 'DELETE'
              && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
              == 'Orphan')) &&\n\
          (\n\
         \  request.operation == 'CREATE' ||\n\
         \  request.operation == 'DELETE' &&\n\
         \    request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \    (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \  request.operation != 'DELETE' &&\n\
         \    !has(oldObject.metadata.deletionTimestamp) &&\n\
         \    (\n\
         \      object.spec != oldObject.spec ||\n\
         \      object.metadata.?labels != oldObject.metadata.?labels ||\n\
         \      object.metadata.?annotations != oldObject.metadata.?annotations ||\n\
         \      object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences ||\n\
         \      object.metadata.?finalizers != oldObject.metadata.?finalizers) &&\n\
         \    !(\n\
         \      size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&\n\
         \      object.spec == oldObject.spec &&\n\
         \      object.metadata.?labels == oldObject.metadata.?labels)) ||\n\
          // Deleting a plain PVC that is not scratch, or opting it out.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          !(\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out') &&\n\
          (\n\
         \  request.operation == 'DELETE' ||\n\
         \  object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          !(\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') &&\n\
          !oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \  r.kind == 'Pod' &&\n\
         \  r.?controller.orValue(false) &&\n\
         \  oldObject.metadata.name.startsWith(r.name + '-') &&\n\
         \  !oldObject.metadata.name.endsWith('-' + r.name)) &&\n\
          !(\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/staging'].orValue('') != ''
                && oldObject.metadata.name.startsWith('holdfast-move-') ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod' && r.apiVersion == 'v1'
                  && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'cdi.kubevirt.io/OwnedByUID'].orValue('') != ''
                && oldObject.metadata.name.startsWith('tmp-') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'ReplicationSource' && r.apiVersion.startsWith('volsync.backube/')
                    && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.name.startsWith('volsync-') &&\n\
         \    oldObject.metadata.name.endsWith('-src') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/populator-pvc-for'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataUpload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataDownload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'PipelineRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'TaskRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'affinity-assistant' &&\n\
         \    oldObject.metadata.?labels[?'tekton.dev/pipelineRun'].orValue('') != '' ||\n\
         \  oldObject.metadata.?labels[?'workflows.argoproj.io/workflow'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'Workflow' && r.apiVersion.startsWith('argoproj.io/') && r.?controller.orValue(false))) ||\n\
          // Taking a label off a PVC that is marked as scratch.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          request.operation == 'UPDATE' &&\n\
          request.operation != 'DELETE' &&\n\
          oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
          oldObject.metadata.labels.exists(key, object.metadata.?labels[?key] != oldObject.metadata.labels[?key])"
  - name: locked-namespaces.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [locked]}
        - {key: holdfast.sh/marked-level, operator: NotIn, values: [default, protected]}
    objectSelector: {}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Writing or deleting a StatefulSet that has opted out, but for orphaning it.\n\
          request.resource.resource == 'statefulsets' &&\n\
          ![object, oldObject].exists(o, o != null
              && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) &&\n\
          !(request.operation == 'DELETE'
              && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
              == 'Orphan')) &&\n\
          (\n\
         \  request.operation == 'CREATE' ||\n\
         \  request.operation == 'DELETE' &&\n\
         \    request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \    (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \  request.operation != 'DELETE' &&\n\
         \    !has(oldObject.metadata.deletionTimestamp) &&\n\
         \    (\n\
         \      object.spec != oldObject.spec ||\n\
         \      object.metadata.?labels != oldObject.metadata.?labels ||\n\
         \      object.metadata.?annotations != oldObject.metadata.?annotations ||\n\
         \      object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences ||\n\
         \      object.metadata.?finalizers != oldObject.metadata.?finalizers) &&\n\
         \    !(\n\
         \      size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&\n\
         \      object.spec == oldObject.spec &&\n\
         \      object.metadata.?labels == oldObject.metadata.?labels)) ||\n\
          // Deleting a PVC that has opted out.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          (\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out') &&\n\
          (\n\
         \  request.operation == 'DELETE' ||\n\
         \  object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          !(\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') &&\n\
          !oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \  r.kind == 'Pod' &&\n\
         \  r.?controller.orValue(false) &&\n\
         \  oldObject.metadata.name.startsWith(r.name + '-') &&\n\
         \  !oldObject.metadata.name.endsWith('-' + r.name)) &&\n\
          !(\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/staging'].orValue('') != ''
                && oldObject.metadata.name.startsWith('holdfast-move-') ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod' && r.apiVersion == 'v1'
                  && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'cdi.kubevirt.io/OwnedByUID'].orValue('') != ''
                && oldObject.metadata.name.startsWith('tmp-') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'ReplicationSource' && r.apiVersion.startsWith('volsync.backube/')
                    && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
         \    oldObject.metadata.name.startsWith('volsync-') &&\n\
         \    oldObject.metadata.name.endsWith('-src') ||\n\
         \  oldObject.metadata.?labels[?'volsync.backube/populator-pvc-for'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataUpload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'DataDownload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'PipelineRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \    r.kind == 'TaskRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
         \  oldObject.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'affinity-assistant' &&\n\
         \    oldObject.metadata.?labels[?'tekton.dev/pipelineRun'].orValue('') != '' ||\n\
         \  oldObject.metadata.?labels[?'workflows.argoproj.io/workflow'].orValue('') != '' &&\n\
         \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
         \      r.kind == 'Workflow' && r.apiVersion.startsWith('argoproj.io/') && r.?controller.orValue(false)))"
  - name: first-protected-claims.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: NotIn, values: [protected, locked]}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/protect, operator: In, values: ["true"]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Giving a PVC protect: \"true\", as it is created or later.\n\
          ['holdfast.sh/protect'].exists(key,\n\
         \  object.metadata.?labels[?key].orValue('') == 'true' && (oldObject == null
                || oldObject.metadata.?labels[?key].orValue('') != 'true')) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast'"
  - name: first-locked-claims.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: NotIn, values: [locked]}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/lock, operator: In, values: ["true"]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Giving a PVC lock, as it is created or later.\n\
          ['holdfast.sh/lock'].exists(key,\n\
         \  object.metadata.?labels[?key].orValue('') == 'true' && (oldObject == null
                || oldObject.metadata.?labels[?key].orValue('') != 'true')) &&\n\
          request.?options.?fieldManager.orValue('') != 'holdfast'"
  - name: locked-objects.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1],
         resources: [limitranges, pods, resourcequotas, secrets, serviceaccounts], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [replicasets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [networking.k8s.io], apiVersions: [v1],
         resources: [ingresses, networkpolicies], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [policy], apiVersions: [v1], resources: [poddisruptionbudgets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1],
         resources: [rolebindings, roles], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [snapshot.storage.k8s.io], apiVersions: [v1],
         resources: [volumesnapshots], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [storage.k8s.io], apiVersions: [v1], resources: [storageclasses],
         scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumes], scope: Cluster}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [configmaps, services], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [argoproj.io], apiVersions: [v1alpha1],
         resources: [applications, applicationsets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [helm.toolkit.fluxcd.io], apiVersions: [v2],
         resources: [helmreleases], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kustomize.toolkit.fluxcd.io], apiVersions: [v1],
         resources: [kustomizations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgresql.cnpg.io], apiVersions: [v1], resources: [clusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [acid.zalan.do], apiVersions: [v1], resources: [postgresqls],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pgv2.percona.com], apiVersions: [v2], resources: [perconapgclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgres-operator.crunchydata.com], apiVersions: [v1, v1beta1],
         resources: [postgresclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pxc.percona.com], apiVersions: [v1],
         resources: [perconaxtradbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [psmdb.percona.com], apiVersions: [v1],
         resources: [perconaservermongodbs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kafka.strimzi.io], apiVersions: [v1, v1beta2],
         resources: [kafkas, kafkanodepools], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [elasticsearch.k8s.elastic.co], apiVersions: [v1],
         resources: [elasticsearches], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [rabbitmq.com], apiVersions: [v1beta1], resources: [rabbitmqclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [monitoring.coreos.com], apiVersions: [v1],
         resources: [alertmanagers, prometheuses, thanosrulers], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cdi.kubevirt.io], apiVersions: [v1beta1], resources: [datavolumes],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [clickhouse.altinity.com], apiVersions: [v1],
         resources: [clickhouseinstallations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [crdb.cockroachlabs.com], apiVersions: [v1alpha1, v1beta1],
         resources: [crdbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cassandra.datastax.com], apiVersions: [v1beta1],
         resources: [cassandradatacenters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [k8s.mariadb.com], apiVersions: [v1alpha1], resources: [mariadbs],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [minio.min.io], apiVersions: [v2], resources: [tenants], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mongodbcommunity.mongodb.com], apiVersions: [v1],
         resources: [mongodbcommunity], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mysql.oracle.com], apiVersions: [v2], resources: [innodbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps.kruise.io], apiVersions: [v1beta1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.opster.io], apiVersions: [v1],
         resources: [opensearchclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.org], apiVersions: [v1], resources: [opensearchclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [scylla.scylladb.com], apiVersions: [v1], resources: [scyllaclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pingcap.com], apiVersions: [v1alpha1], resources: [tidbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [core.pingcap.com], apiVersions: [v1alpha1],
         resources: [clusters, pdgroups, tiflashgroups, tikvgroups], scope: Namespaced}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/lock, operator: In, values: ["true"]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Writing or deleting a labelled StatefulSet.\n\
          request.resource.resource == 'statefulsets' &&\n\
          request.resource.group == 'apps' &&\n\
          (\n\
         \  request.operation == 'CREATE' ||\n\
         \  request.operation == 'DELETE' &&\n\
         \    request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \    (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \  request.operation != 'DELETE' &&\n\
         \    !has(oldObject.metadata.deletionTimestamp) &&\n\
         \    (\n\
         \      object.spec != oldObject.spec ||\n\
         \      object.metadata.?labels != oldObject.metadata.?labels ||\n\
         \      object.metadata.?annotations != oldObject.metadata.?annotations ||\n\
         \      object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences ||\n\
         \      object.metadata.?finalizers != oldObject.metadata.?finalizers) &&\n\
         \    !(\n\
         \      size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&\n\
         \      object.spec == oldObject.spec &&\n\
         \      object.metadata.?labels == oldObject.metadata.?labels)) ||\n\
          // Deleting a PVC that is labelled or marked, or taking its label off.\n\
          request.resource.resource == 'persistentvolumeclaims' &&\n\
          (\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
         \  oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
          (\n\
         \  request.operation == 'DELETE' ||\n\
         \  ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \    oldObject.metadata.?labels[?key].orValue('') == 'true'
                  && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \  object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
          // Deleting a namespace that is protected or holds something protected, or taking its label or that mark
              off.\n\
          request.resource.resource == 'namespaces' &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          (\n\
         \  request.operation == 'DELETE' &&\n\
         \    (\n\
         \      ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                    == 'true') ||\n\
         \      oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) ||\n\
         \  request.operation != 'DELETE' &&\n\
         \    (\n\
         \      ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \        oldObject.metadata.?labels[?key].orValue('') == 'true'
                      && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \      request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \        ['holdfast.sh/covered', 'holdfast.sh/marked-level'].exists(key,\n\
         \          oldObject.metadata.?labels[?key].orValue('') in ['protected', 'locked'] &&\n\
         \          !(object.metadata.?labels[?key].orValue('')
                        in ['locked', string(oldObject.metadata.labels[key])])))) ||\n\
          // Deleting an object of a known kind that has lock itself, unless a controller makes it or Kubernetes
              evicts it.\n\
          !(request.resource.resource in ['namespaces', 'persistentvolumeclaims']) &&\n\
          request.operation == 'DELETE' &&\n\
          !['pod-template-hash', 'controller-revision-hash'].exists(key, key in oldObject.metadata.labels) &&\n\
          !oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.?controller.orValue(false)) &&\n\
          !has(oldObject.metadata.deletionTimestamp) &&\n\
          request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
          (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') &&\n\
          !(\n\
         \  request.resource.resource == 'pods' &&\n\
         \  (\n\
         \    request.userInfo.username
                  in ['system:kube-controller-manager', 'system:kube-scheduler',
                  'system:serviceaccount:holdfast-system:holdfast-controller'] ||\n\
         \    request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||\n\
         \    request.userInfo.username.startsWith('system:node:'))) ||\n\
          // Deleting a CRD whose resources own something locked.\n\
          request.resource.resource == 'customresourcedefinitions'
              && oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'locked'"
  - name: protected-objects.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/protect, operator: In, values: ["true"]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Another webhook is not sent it already.\n\
          ![object, oldObject].exists(o, o != null && o.metadata.?labels[?'holdfast.sh/lock'].orValue('') == 'true')
              && (\n\
         \  // Writing or deleting a labelled StatefulSet.\n\
         \  request.resource.resource == 'statefulsets' &&\n\
         \  request.resource.group == 'apps' &&\n\
         \  (\n\
         \    request.operation == 'CREATE' ||\n\
         \    request.operation == 'DELETE' &&\n\
         \      request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \      (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \    request.operation != 'DELETE' &&\n\
         \      !has(oldObject.metadata.deletionTimestamp) &&\n\
         \      (\n\
         \        object.spec != oldObject.spec ||\n\
         \        object.metadata.?labels != oldObject.metadata.?labels ||\n\
         \        object.metadata.?annotations != oldObject.metadata.?annotations ||\n\
         \        object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences ||\n\
         \        object.metadata.?finalizers != oldObject.metadata.?finalizers) &&\n\
         \      !(\n\
         \        size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&\n\
         \        object.spec == oldObject.spec &&\n\
         \        object.metadata.?labels == oldObject.metadata.?labels)) ||\n\
         \  // Deleting a PVC that is labelled or marked, or taking its label off.\n\
         \  request.resource.resource == 'persistentvolumeclaims' &&\n\
         \  (\n\
         \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                  == 'true') ||\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
         \  (\n\
         \    request.operation == 'DELETE' ||\n\
         \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \      oldObject.metadata.?labels[?key].orValue('') == 'true'
                    && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \    object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \      oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \  (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \  // Deleting a namespace that is protected or holds something protected, or taking its label or that mark
                off.\n\
         \  request.resource.resource == 'namespaces' &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  (\n\
         \    request.operation == 'DELETE' &&\n\
         \      (\n\
         \        ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,
                      oldObject.metadata.?labels[?key].orValue('') == 'true') ||\n\
         \        oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) ||\n\
         \    request.operation != 'DELETE' &&\n\
         \      (\n\
         \        ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \          oldObject.metadata.?labels[?key].orValue('') == 'true'
                        && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \        request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \          ['holdfast.sh/covered', 'holdfast.sh/marked-level'].exists(key,\n\
         \            oldObject.metadata.?labels[?key].orValue('') in ['protected', 'locked'] &&\n\
         \            !(object.metadata.?labels[?key].orValue('')
                          in ['locked', string(oldObject.metadata.labels[key])])))) ||\n\
         \  // Deleting a CRD whose resources own something locked.\n\
         \  request.resource.resource == 'customresourcedefinitions'
                && oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'locked')"
  - name: marked-objects.validate.holdfast.sh
    clientConfig:
      service: {namespace: "holdfast-system", name: holdfast, path: /validate, port: 9443}
    rules:
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
    failurePolicy: Fail
    matchPolicy: Equivalent
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/covered, operator: In, values: [protected, locked]}
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
    admissionReviewVersions: [v1]
    matchConditions:
      - name: concerns-holdfast
        expression: "\
          // Another webhook is not sent it already.\n\
          ![object, oldObject].exists(o,\n\
         \  o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) && (\n\
         \  // Deleting a PVC that is labelled or marked, or taking its label off.\n\
         \  request.resource.resource == 'persistentvolumeclaims' &&\n\
         \  (\n\
         \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                  == 'true') ||\n\
         \    oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
         \  (\n\
         \    request.operation == 'DELETE' ||\n\
         \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \      oldObject.metadata.?labels[?key].orValue('') == 'true'
                    && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \    object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
         \      oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
         \  (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
         \  // Deleting a namespace that is protected or holds something protected, or taking its label or that mark
                off.\n\
         \  request.resource.resource == 'namespaces' &&\n\
         \  !has(oldObject.metadata.deletionTimestamp) &&\n\
         \  (\n\
         \    request.operation == 'DELETE' &&\n\
         \      (\n\
         \        ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,
                      oldObject.metadata.?labels[?key].orValue('') == 'true') ||\n\
         \        oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) ||\n\
         \    request.operation != 'DELETE' &&\n\
         \      (\n\
         \        ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key,\n\
         \          oldObject.metadata.?labels[?key].orValue('') == 'true'
                        && object.metadata.?labels[?key].orValue('') != 'true') ||\n\
         \        request.?options.?fieldManager.orValue('') != 'holdfast' &&\n\
         \          ['holdfast.sh/covered', 'holdfast.sh/marked-level'].exists(key,\n\
         \            oldObject.metadata.?labels[?key].orValue('') in ['protected', 'locked'] &&\n\
         \            !(object.metadata.?labels[?key].orValue('')
                          in ['locked', string(oldObject.metadata.labels[key])])))) ||\n\
         \  // Deleting a CRD whose resources own something locked.\n\
         \  request.resource.resource == 'customresourcedefinitions'
                && oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'locked')"
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-volumes
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [UPDATE, DELETE], apiGroups: [""], apiVersions: [v1],
         resources: [persistentvolumes, persistentvolumes/status], scope: Cluster}
    matchPolicy: Equivalent
  validations:
    - expression: |-
        !(
          request.operation == 'DELETE' &&
          !has(oldObject.metadata.deletionTimestamp) &&
          !(
            oldObject.spec.?csi.?driver.orValue('') == 'driver.longhorn.io' &&
              request.userInfo.username.matches('^system:serviceaccount:[^:]*:[^:]*(longhorn-service-account)') ||
            oldObject.spec.?csi.?driver.orValue('') == 'linstor.csi.linbit.com' &&
              request.userInfo.username.matches('^system:serviceaccount:[^:]*:[^:]*(linstor-affinity-controller)')))
      message: >-
        [deletion-irreversible] this volume holds protected data, and the way back to it. To destroy the data, delete
        its PVC, then run holdfast trash purge
      reason: Forbidden
    - expression: "\
        !(\n\
       \  variables.isUnapproved &&\n\
       \  (\n\
       \    object.spec.persistentVolumeReclaimPolicy != 'Retain' ||\n\
       \    object.spec.?claimRef != oldObject.spec.?claimRef ||\n\
       \    ['holdfast.sh/undo', 'holdfast.sh/guard', 'holdfast.sh/claim', 'holdfast.sh/kept-secrets'].exists(key,\n\
       \      object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||\n\
       \    ['holdfast.sh/guarded', 'holdfast.sh/own-policy'].exists(key, object.metadata.?labels[?key]
                != oldObject.metadata.?labels[?key])))"
      message: >-
        [deletion-irreversible] this write would take Retain, the undo record or the claimRef from a guarded volume, and
        Holdfast's webhook has not reviewed it. Try again once holdfast status is healthy
      reason: Forbidden
    - expression: "\
        !(\n\
       \  variables.isUnapproved &&\n\
       \  request.?subResource.orValue('') == '' &&\n\
       \  oldObject.metadata.?labels[?'holdfast.sh/own-policy'].orValue('') != 'Retain' &&\n\
       \  (\n\
       \    request.?options.?fieldManager.orValue('') in ['kubectl-patch', 'kubectl-replace']
                && object == oldObject ||\n\
       \    dyn(object.metadata).?managedFields.orValue([]).exists(e,\n\
       \      e.?manager.orValue('') == request.?options.?fieldManager.orValue('') &&\n\
       \      e.operation == 'Apply' &&\n\
       \      e.?fieldsV1[?'f:spec'][?'f:persistentVolumeReclaimPolicy'].hasValue()) ||\n\
       \    object.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('').contains(\n\
       \        '\"persistentVolumeReclaimPolicy\":\"Retain\"') &&\n\
       \      !oldObject.metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue('')\
                  .contains(\n\
       \        '\"persistentVolumeReclaimPolicy\":\"Retain\"')) &&\n\
       \  !dyn(oldObject.metadata).?managedFields.orValue([]).exists(e,\n\
       \    e.?manager.orValue('') == request.?options.?fieldManager.orValue('') &&\n\
       \    e.operation == 'Apply' &&\n\
       \    e.?fieldsV1[?'f:spec'][?'f:persistentVolumeReclaimPolicy'].hasValue()))"
      message: >-
        [deletion-irreversible] this volume's Retain is Holdfast's, and only its webhook can make Retain the volume's
        own policy. Try again once holdfast status is healthy, or run holdfast trash keep
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: "\
        oldObject.spec.persistentVolumeReclaimPolicy == 'Retain' &&\n\
        oldObject.metadata.?annotations[?'holdfast.sh/undo'].hasValue() &&\n\
        oldObject.metadata.?labels[?'holdfast.sh/guarded'].orValue(oldObject.metadata.uid)
            == oldObject.metadata.uid &&\n\
        (\n\
       \  request.operation == 'DELETE' ||\n\
       \  !(request.userInfo.username
              in ['system:serviceaccount:kube-system:persistent-volume-binder', 'system:kube-controller-manager']))"
  variables:
    - name: isUnapproved
      expression: |-
        request.operation != 'DELETE' &&
        request.?options.?fieldManager.orValue('') != 'holdfast' &&
        object.metadata.?annotations[?'holdfast.sh/approved-version'].orValue('') != oldObject.metadata.resourceVersion
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-owners
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [DELETE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], scope: Namespaced}
    matchPolicy: Equivalent
  validations:
    - expression: "\
        !(\n\
       \  oldObject.metadata.?uid.orValue('none')
              in namespaceObject.metadata.?annotations[?'holdfast.sh/locked-owners'].orValue('').split(',') &&\n\
       \  !(namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp)) &&\n\
       \  !request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('') == 'Orphan'))"
      message: >-
        [deletion-locked] this object owns a locked StatefulSet or PVC. If a GitOps tool is deleting it, first put it
        back in git, as a retry would get through. Only if its deletion is meant, lift the lock with holdfast unprotect
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: |-
        !has(oldObject.metadata.deletionTimestamp) &&
        request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&
        (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '')
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-locks
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/lock, operator: In, values: ["true"]}
    resourceRules:
      - {operations: [DELETE], apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], scope: '*'}
    excludeResourceRules:
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [endpoints], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1],
         resources: [limitranges, pods, resourcequotas, secrets, serviceaccounts], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [replicasets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [networking.k8s.io], apiVersions: [v1],
         resources: [ingresses, networkpolicies], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [policy], apiVersions: [v1], resources: [poddisruptionbudgets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1],
         resources: [rolebindings, roles], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [snapshot.storage.k8s.io], apiVersions: [v1],
         resources: [volumesnapshots], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [storage.k8s.io], apiVersions: [v1], resources: [storageclasses],
         scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumes], scope: Cluster}
      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [configmaps, services], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [daemonsets, deployments],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [batch], apiVersions: [v1], resources: [cronjobs, jobs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [argoproj.io], apiVersions: [v1alpha1],
         resources: [applications, applicationsets], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [helm.toolkit.fluxcd.io], apiVersions: [v2],
         resources: [helmreleases], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kustomize.toolkit.fluxcd.io], apiVersions: [v1],
         resources: [kustomizations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgresql.cnpg.io], apiVersions: [v1], resources: [clusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [acid.zalan.do], apiVersions: [v1], resources: [postgresqls],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pgv2.percona.com], apiVersions: [v2], resources: [perconapgclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [postgres-operator.crunchydata.com], apiVersions: [v1, v1beta1],
         resources: [postgresclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pxc.percona.com], apiVersions: [v1],
         resources: [perconaxtradbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [psmdb.percona.com], apiVersions: [v1],
         resources: [perconaservermongodbs], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kafka.strimzi.io], apiVersions: [v1, v1beta2],
         resources: [kafkas, kafkanodepools], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [elasticsearch.k8s.elastic.co], apiVersions: [v1],
         resources: [elasticsearches], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [rabbitmq.com], apiVersions: [v1beta1], resources: [rabbitmqclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [monitoring.coreos.com], apiVersions: [v1],
         resources: [alertmanagers, prometheuses, thanosrulers], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [kubevirt.io], apiVersions: [v1], resources: [virtualmachines],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cdi.kubevirt.io], apiVersions: [v1beta1], resources: [datavolumes],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [clickhouse.altinity.com], apiVersions: [v1],
         resources: [clickhouseinstallations], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [crdb.cockroachlabs.com], apiVersions: [v1alpha1, v1beta1],
         resources: [crdbclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [cassandra.datastax.com], apiVersions: [v1beta1],
         resources: [cassandradatacenters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [k8s.mariadb.com], apiVersions: [v1alpha1], resources: [mariadbs],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [minio.min.io], apiVersions: [v2], resources: [tenants], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mongodbcommunity.mongodb.com], apiVersions: [v1],
         resources: [mongodbcommunity], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [mysql.oracle.com], apiVersions: [v2], resources: [innodbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [apps.kruise.io], apiVersions: [v1beta1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.opster.io], apiVersions: [v1],
         resources: [opensearchclusters], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [opensearch.org], apiVersions: [v1], resources: [opensearchclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [scylla.scylladb.com], apiVersions: [v1], resources: [scyllaclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [pingcap.com], apiVersions: [v1alpha1], resources: [tidbclusters],
         scope: Namespaced}
      - {operations: [DELETE], apiGroups: [core.pingcap.com], apiVersions: [v1alpha1],
         resources: [clusters, pdgroups, tiflashgroups, tikvgroups], scope: Namespaced}
    matchPolicy: Equivalent
  validations:
    - expression: |-
        (namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp))
      message: >-
        [deletion-locked] this object is locked by its label. If a GitOps tool is deleting it, first put it back in git,
        as a retry would get through. Only if its deletion is meant, take the label holdfast.sh/lock off it
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: |-
        !['pod-template-hash', 'controller-revision-hash'].exists(key, key in oldObject.metadata.labels) &&
        !oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.?controller.orValue(false)) &&
        !has(oldObject.metadata.deletionTimestamp) &&
        request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&
        (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '')
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-unmarked
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/scale], scope: Namespaced}
      - {operations: [CREATE, UPDATE, DELETE], apiGroups: [""], apiVersions: [v1],
         resources: [persistentvolumeclaims], scope: Namespaced}
      - {operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
    matchPolicy: Equivalent
  validations:
    - expression: "\
        !(\n\
       \  request.resource.resource == 'statefulsets' &&\n\
       \  (\n\
       \    variables.lacksProtection && [object, oldObject].exists(o, o != null
                && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') ||\n\
       \    variables.lacksLock && ![object, oldObject].exists(o, o != null
                && o.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false')) &&\n\
       \  ![object, oldObject].exists(o,\n\
       \    o != null
                && ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, o.metadata.?labels[?key].orValue('')
                == 'true')) &&\n\
       \  !(request.operation == 'DELETE'
              && request.?options.?orphanDependents.orValue(request.?options.?propagationPolicy.orValue('')
              == 'Orphan')) &&\n\
       \  (\n\
       \    request.operation == 'CREATE' ||\n\
       \    request.operation == 'DELETE' &&\n\
       \      request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
       \      (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') ||\n\
       \    request.operation != 'DELETE' &&\n\
       \      !has(oldObject.metadata.deletionTimestamp) &&\n\
       \      (\n\
       \        object.spec != oldObject.spec ||\n\
       \        object.metadata.?labels != oldObject.metadata.?labels ||\n\
       \        object.metadata.?annotations != oldObject.metadata.?annotations ||\n\
       \        object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences ||\n\
       \        object.metadata.?finalizers != oldObject.metadata.?finalizers) &&\n\
       \      !(\n\
       \        size(object.metadata.?finalizers.orValue([])) < size(oldObject.metadata.?finalizers.orValue([])) &&\n\
       \        object.spec == oldObject.spec &&\n\
       \        object.metadata.?labels == oldObject.metadata.?labels)) &&\n\
       \  (request.?subResource.orValue('') == ''
              || object.spec.?replicas.orValue(0) < oldObject.spec.?replicas.orValue(0)))"
      message: >-
        [retention-claim-loss] a change of a protected StatefulSet may delete PVCs, and this namespace is not marked
        yet, so Holdfast's webhook is not sure to be asked. Try again once holdfast status is healthy
      reason: Forbidden
    - expression: "\
        !(\n\
       \  request.resource.resource == 'persistentvolumeclaims' &&\n\
       \  request.operation != 'CREATE' &&\n\
       \  (\n\
       \    variables.lacksProtection &&\n\
       \      !(\n\
       \        oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
       \        oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out') ||\n\
       \    variables.lacksLock &&\n\
       \      (\n\
       \        oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' ||\n\
       \        oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'opted-out')) &&\n\
       \  (\n\
       \    request.operation == 'DELETE' ||\n\
       \    object.metadata.?labels[?'holdfast.sh/protect'].orValue('') == 'false' &&\n\
       \      oldObject.metadata.?labels[?'holdfast.sh/protect'].orValue('') != 'false') &&\n\
       \  !(\n\
       \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
       \    oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) &&\n\
       \  !has(oldObject.metadata.deletionTimestamp) &&\n\
       \  request.userInfo.username != 'system:serviceaccount:kube-system:namespace-controller' &&\n\
       \  (request.userInfo.username != 'system:kube-controller-manager' || request.?name.orValue('') != '') &&\n\
       \  !oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \    r.kind == 'Pod' &&\n\
       \    r.?controller.orValue(false) &&\n\
       \    oldObject.metadata.name.startsWith(r.name + '-') &&\n\
       \    !oldObject.metadata.name.endsWith('-' + r.name)) &&\n\
       \  !(\n\
       \    oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') == 'scratch' ||\n\
       \    oldObject.metadata.?labels[?'holdfast.sh/staging'].orValue('') != ''
                && oldObject.metadata.name.startsWith('holdfast-move-') ||\n\
       \    oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
       \      oldObject.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod' && r.apiVersion == 'v1'
                  && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?labels[?'app'].orValue('') == 'containerized-data-importer' &&\n\
       \      oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \        r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?labels[?'cdi.kubevirt.io/OwnedByUID'].orValue('') != ''
                && oldObject.metadata.name.startsWith('tmp-') ||\n\
       \    oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
       \      oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \        r.kind == 'ReplicationSource' && r.apiVersion.startsWith('volsync.backube/')
                    && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?labels[?'volsync.backube/cleanup'].orValue('') != '' &&\n\
       \      oldObject.metadata.name.startsWith('volsync-') &&\n\
       \      oldObject.metadata.name.endsWith('-src') ||\n\
       \    oldObject.metadata.?labels[?'volsync.backube/populator-pvc-for'].orValue('') != '' &&\n\
       \      oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \        r.kind == 'PersistentVolumeClaim' && r.apiVersion == 'v1' && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \      r.kind == 'DataUpload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \      r.kind == 'DataDownload' && r.apiVersion.startsWith('velero.io/') && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \      r.kind == 'PipelineRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \      r.kind == 'TaskRun' && r.apiVersion.startsWith('tekton.dev/') && r.?controller.orValue(false)) ||\n\
       \    oldObject.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'affinity-assistant' &&\n\
       \      oldObject.metadata.?labels[?'tekton.dev/pipelineRun'].orValue('') != '' ||\n\
       \    oldObject.metadata.?labels[?'workflows.argoproj.io/workflow'].orValue('') != '' &&\n\
       \      oldObject.metadata.?ownerReferences.orValue([]).exists(r,\n\
       \        r.kind == 'Workflow' && r.apiVersion.startsWith('argoproj.io/') && r.?controller.orValue(false))))"
      message: >-
        [deletion-irreversible] this PVC is protected, and this namespace is not marked yet, so Holdfast's webhook is
        not sure to be asked. Try again once holdfast status is healthy
      reason: Forbidden
    - expression: "\
        !(\n\
       \  request.resource.resource == 'namespaces' &&\n\
       \  variables.lacksProtection &&\n\
       \  !(\n\
       \    ['holdfast.sh/protect', 'holdfast.sh/lock'].exists(key, oldObject.metadata.?labels[?key].orValue('')
                == 'true') ||\n\
       \    oldObject.metadata.?labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']))"
      message: >-
        [deletion-irreversible] a scope of the policy protects its PVCs, and this namespace is not marked yet, so
        Holdfast's webhook is not sure to be asked. Try again once holdfast status is healthy
      reason: Forbidden
    - expression: "\
        !(\n\
       \  request.resource.resource == 'persistentvolumeclaims' &&\n\
       \  request.operation == 'CREATE' &&\n\
       \  variables.lacksReattach &&\n\
       \  object.metadata.?labels[?'holdfast.sh/restore'].orValue('') != 'true' &&\n\
       \  !(request.operation == 'CREATE' && request.?options.?fieldManager.orValue('') == 'holdfast'
              && has(object.spec.volumeName)))"
      message: >-
        [volume-reattach] this PVC may be owed its old data, and this namespace is not marked yet, so Holdfast's webhook
        is not sure to be asked. Try again once holdfast status is healthy
      reason: Forbidden
  failurePolicy: Fail
  variables:
    - name: place
      expression: |-
        (request.resource.resource == 'namespaces' ? oldObject : dyn(namespaceObject)).metadata
    - name: labels
      expression: |-
        variables.place.?labels.orValue({})
    - name: scopes
      expression: |-
        'protect=false lock=false reattach=false'
    - name: isLocked
      expression: |-
        variables.labels[?'holdfast.sh/lock'].orValue('') == 'true' ||
        variables.scopes.lastIndexOf('lock=true') > variables.scopes.lastIndexOf('lock=false')
    - name: isProtected
      expression: |-
        variables.labels[?'holdfast.sh/protect'].orValue('') == 'true' ||
        variables.scopes.lastIndexOf('protect=true') > variables.scopes.lastIndexOf('protect=false') ||
        variables.isLocked
    - name: lacksProtection
      expression: |-
        (
          !(variables.labels[?'holdfast.sh/covered'].orValue('') in ['protected', 'locked']) ||
          variables.labels[?'holdfast.sh/marked-level'].orValue('') == 'default') &&
        !has(variables.place.deletionTimestamp) &&
        variables.isProtected
    - name: lacksLock
      expression: |-
        (
          variables.labels[?'holdfast.sh/covered'].orValue('') != 'locked' ||
          variables.labels[?'holdfast.sh/marked-level'].orValue('') in ['default', 'protected']) &&
        !has(variables.place.deletionTimestamp) &&
        variables.isLocked
    - name: lacksReattach
      expression: "\
        (!('holdfast.sh/covered' in variables.labels)
            || variables.labels[?'holdfast.sh/marked-reattach'].orValue('') == 'false') &&\n\
        variables.scopes.lastIndexOf('reattach=true') > variables.scopes.lastIndexOf('reattach=false')"
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-replicas
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    matchPolicy: Equivalent
  validations:
    - expression: "\
        !(\n\
       \  object.metadata.name.substring(0,\n\
       \    object.metadata.name.lastIndexOf('-'))
                in namespaceObject.metadata.?annotations[?'holdfast.sh/outdated-templates'].orValue('').split(',') &&\n\
       \  object.metadata.?annotations[?'holdfast.sh/reviewed'].orValue('') != object.metadata.name)"
      message: >-
        [retention-grow-claims] this PVC's template has a class or a size that is out of date, and Holdfast's webhook
        has not corrected it. It will be made once holdfast status is healthy
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: "\
        request.userInfo.username
            in ['system:serviceaccount:kube-system:statefulset-controller', 'system:kube-controller-manager'] &&\n\
        object.metadata.?name.orValue('').matches('-[0-9]+$')"
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-secrets
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets],
         scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1],
         resources: [persistentvolumeclaims/status], scope: Namespaced}
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets/status],
         scope: Namespaced}
    matchPolicy: Equivalent
  validations:
    - expression: |-
        !(
          (
            !(object.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('') in ['', 'false']) &&
              (
                oldObject == null ||
                object.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue(
                  '') != oldObject.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('')) ||
            oldObject == null &&
              dyn(object).spec.?volumeClaimTemplates.orValue([]).map(t,
                t.?metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('')).exists(value, value != '')) &&
          (variables.isEphemeral || !(variables.isFromATemplate || variables.mayWriteSecrets)))
      message: >-
        [volume-restore] the annotation holdfast.sh/restore-secrets takes the right to get, create and update Secrets in
        this namespace, and is not for a pod's own PVC
      reason: Forbidden
    - expression: "\
        !(\n\
       \  (\n\
       \    !(object.metadata.?annotations[?'holdfast.sh/secrets'].orValue('') in ['', 'false']) &&\n\
       \      (\n\
       \        oldObject == null ||\n\
       \        object.metadata.?annotations[?'holdfast.sh/secrets'].orValue('')
                    != oldObject.metadata.?annotations[?'holdfast.sh/secrets'].orValue('')) ||\n\
       \    oldObject == null &&\n\
       \      dyn(object).spec.?volumeClaimTemplates.orValue([]).map(t,\n\
       \        t.?metadata.?annotations[?'holdfast.sh/secrets'].orValue('')).exists(value, value != '')) &&\n\
       \  !(variables.isFromATemplate || variables.mayWriteSecrets
              || authorizer.group('').resource('persistentvolumes').check('patch').allowed()))"
      message: >-
        [volume-restore] the annotation holdfast.sh/secrets takes the right to get, create and update Secrets in this
        namespace
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: "\
        !(object.metadata.?annotations[?'holdfast.sh/secrets'].orValue('') in ['', 'false']) &&\n\
       \  (\n\
       \    oldObject == null ||\n\
       \    object.metadata.?annotations[?'holdfast.sh/secrets'].orValue('')
                != oldObject.metadata.?annotations[?'holdfast.sh/secrets'].orValue('')) ||\n\
        oldObject == null &&\n\
       \  dyn(object).spec.?volumeClaimTemplates.orValue([]).map(t,\n\
       \    t.?metadata.?annotations[?'holdfast.sh/secrets'].orValue('')).exists(value, value != '') ||\n\
        !(object.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('') in ['', 'false']) &&\n\
       \  (\n\
       \    oldObject == null ||\n\
       \    object.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue(\n\
       \      '') != oldObject.metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('')) ||\n\
        oldObject == null &&\n\
       \  dyn(object).spec.?volumeClaimTemplates.orValue([]).map(t,\n\
       \    t.?metadata.?annotations[?'holdfast.sh/restore-secrets'].orValue('')).exists(value, value != '')"
  variables:
    - name: mayGet
      expression: |-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
    - name: mayCreate
      expression: |-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('create').allowed()
    - name: mayUpdate
      expression: |-
        authorizer.group('').resource('secrets').namespace(request.namespace).check('update').allowed()
    - name: mayWriteSecrets
      expression: |-
        variables.mayGet && variables.mayCreate && variables.mayUpdate
    - name: isFromATemplate
      expression: >-
        request.operation == 'CREATE'
        && request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller'
    - name: isEphemeral
      expression: |-
        object.metadata.?ownerReferences.orValue([]).exists(r, r.kind == 'Pod')
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-vault
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [secrets], scope: Namespaced}
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
    matchPolicy: Equivalent
  validations:
    - expression: |-
        !(
          request.resource.resource == 'secrets' &&
          dyn(object).?type.orValue('') in ['kubernetes.io/service-account-token', 'bootstrap.kubernetes.io/token'])
      message: Holdfast's controller may not write a token
      reason: Forbidden
    - expression: |-
        !(request.resource.resource == 'namespaces' && !authorizer.group('').resource('secrets').check('get').allowed())
      message: this name is reserved for the copies of Secrets that Holdfast keeps
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: "\
        request.resource.resource == 'secrets'
            && request.userInfo.username == 'system:serviceaccount:holdfast-system:holdfast-controller' ||\n\
        request.resource.resource == 'namespaces' && object.metadata.?name.orValue('') == 'holdfast-system-vault'"
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-fence
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast-fence
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods], scope: Namespaced}
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims],
         scope: Namespaced}
    matchPolicy: Equivalent
  validations:
    - expression: >-
        !(request.resource.resource == 'persistentvolumeclaims'
        && object.metadata.?name.orValue('/') in variables.fenced)
      message: '[volume-moving] this PVC is being moved, and Holdfast will make it again. See holdfast status'
      reason: Forbidden
    - expression: "\
        !(\n\
       \  request.resource.resource == 'pods' &&\n\
       \  dyn(object).spec.?volumes.orValue([]).exists(v, v.?persistentVolumeClaim.?claimName.orValue('/')
              in variables.fenced))"
      message: >-
        [volume-moving] a PVC of this pod is being moved, and the pod can start once that is over. See holdfast status
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: >-
        !(request.resource.resource == 'persistentvolumeclaims'
        && request.?options.?fieldManager.orValue('') == 'holdfast')
  variables:
    - name: fenced
      expression: |-
        namespaceObject.metadata.?annotations[?'holdfast.sh/fenced-claims'].orValue('').split(',')
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-fence-keeper
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast-fence
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector:
      matchExpressions:
        - {key: holdfast.sh/fenced, operator: In, values: ["true"]}
    resourceRules:
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
    matchPolicy: Equivalent
  validations:
    - expression: "\
        !(\n\
       \  oldObject.metadata.?labels[?'holdfast.sh/fenced'].orValue('') == 'true' &&\n\
       \  (\n\
       \    ['holdfast.sh/fenced'].exists(key, object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) ||\n\
       \    ['holdfast.sh/fenced-claims'].exists(key, object.metadata.?annotations[?key]
                != oldObject.metadata.?annotations[?key])))"
      message: >-
        [volume-moving] this write would take the fence from PVCs that are being moved. Try again once the move is over,
        or run holdfast move --cancel
      reason: Forbidden
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: |-
        request.?options.?fieldManager.orValue('') != 'holdfast'
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-marks
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  matchConstraints:
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces], scope: Cluster}
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [nodes], scope: Cluster}
      - {operations: [UPDATE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1],
         resources: [customresourcedefinitions], scope: Cluster}
    matchPolicy: Equivalent
  validations:
    - expression: |-
        !(
          size(variables.otherLabels + variables.otherAnnotations) > 0 ||
          object.spec != oldObject.spec ||
          object.metadata.?finalizers != oldObject.metadata.?finalizers ||
          object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)
      message: Holdfast may change only its own labels and annotations on a namespace, a node or a CRD
      reason: Forbidden
      messageExpression: "\
        'Holdfast may change only its own labels and annotations on a namespace, a node or a CRD' +\n\
        (variables.otherLabels + variables.otherAnnotations)[?0].optMap(key, ', and this write would change ' +
            key).orValue('')"
  failurePolicy: Fail
  matchConditions:
    - name: concerns-holdfast
      expression: >-
        request.userInfo.username
        in ['system:serviceaccount:holdfast-system:holdfast-controller',
        'system:serviceaccount:holdfast-system:holdfast-webhook']
  variables:
    - name: otherLabels
      expression: "\
        (object.metadata.?labels.orValue({}).map(key, key) + oldObject.metadata.?labels.orValue({}).map(key,
            key)).filter(key,\n\
       \  object.metadata.?labels[?key] != oldObject.metadata.?labels[?key] &&\n\
       \  !(\n\
       \    key in ['holdfast.sh/fenced', 'holdfast.sh/covered', 'holdfast.sh/marked-level',
                'holdfast.sh/marked-reattach', 'holdfast.sh/marked-affinity']))"
    - name: otherAnnotations
      expression: "\
        (object.metadata.?annotations.orValue({}).map(key, key) +
            oldObject.metadata.?annotations.orValue({}).map(key, key)).filter(key,\n\
       \  object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key] &&\n\
       \  !(\n\
       \    key in ['holdfast.sh/locked-owners', 'holdfast.sh/outdated-templates', 'holdfast.sh/node-marks',
                'holdfast.sh/fenced-claims', 'holdfast.sh/move-status',
                'cluster-autoscaler.kubernetes.io/scale-down-disabled', 'karpenter.sh/do-not-disrupt']))"
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-volumes
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-volumes
  matchResources:
    namespaceSelector: {}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-owners
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-owners
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/covered, operator: In, values: [locked]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-locks
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-locks
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-unmarked-protect
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-unmarked
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/protect, operator: In, values: ["true"]}
        - {key: holdfast.sh/marked-level, operator: NotIn, values: [protected, locked]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-unmarked-lock
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-unmarked
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
        - {key: holdfast.sh/lock, operator: In, values: ["true"]}
        - {key: holdfast.sh/marked-level, operator: NotIn, values: [locked]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-replicas
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-replicas
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, "holdfast-system"]}
        - {key: holdfast.sh/exempt, operator: NotIn, values: ["true"]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-secrets
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-secrets
  matchResources:
    namespaceSelector: {}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-vault
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-vault
  matchResources:
    namespaceSelector: {}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-fence
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast-fence
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-fence
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: holdfast.sh/fenced, operator: In, values: ["true"]}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-fence-keeper
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast-fence
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-fence-keeper
  matchResources:
    namespaceSelector: {}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: holdfast-marks
  labels:
    app.kubernetes.io/component: admission-policy
    app.kubernetes.io/name: holdfast
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  policyName: holdfast-marks
  matchResources:
    namespaceSelector: {}
    objectSelector: {}
    matchPolicy: Equivalent
  validationActions: [Deny]
