# What Argo's controller needs, with no more rights than its own installation gives it.
apiVersion: v1
kind: Namespace
metadata: {name: argo}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: workflow-controller-configmap, namespace: argo}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: argo}
rules:
  - {apiGroups: [""], resources: [pods, pods/exec], verbs: &all [create, get, list, watch, update, patch, delete]}
  - {apiGroups: [""], resources: [configmaps, namespaces, serviceaccounts], verbs: &read [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - apiGroups: [argoproj.io]
    resources: [workflows, workflowtasksets, workflowartifactgctasks, cronworkflows]
    verbs: *all
  - {apiGroups: [argoproj.io], resources: [workflowtemplates, clusterworkflowtemplates], verbs: *read}
  - {apiGroups: [argoproj.io], resources: [workflowtaskresults], verbs: [list, watch, deletecollection]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: argo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: argo}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: argo}]
