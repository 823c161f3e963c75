{{- /* The workflow is defined once, in Hera. This only lays the site's values over it. */}}
{{- $spec := (.Files.Get "files/workflow-template.yaml" | fromYaml).spec }}
{{- $stages := list "default" }}
{{- range $spec.templates }}
{{- if .container }}
{{- $_ := include "trialvec.pod" (list $.Values .) }}
{{- $stages = append $stages .name }}
{{- else if .parallelism }}
{{- $own := include "trialvec.settings" (list $.Values (trimSuffix "-shards" .name)) | fromYaml }}
{{- $_ := set . "parallelism" (int $own.parallelism) }}
{{- end }}
{{- end }}

{{- range $name, $_ := .Values.stages }}
{{- if not (has $name $stages) }}
{{- fail (printf "stages.%s is no stage; choose from %s" $name (join ", " $stages)) }}
{{- end }}
{{- end }}
{{- range $name, $path := .Values.data.paths }}
{{- if and (hasPrefix "/" $path) (not $.Values.data.existingClaim) }}
{{- fail (printf "data.paths.%s is under /data, so set data.existingClaim" $name) }}
{{- end }}
{{- end }}

{{- range $spec.arguments.parameters }}
{{- if eq .name "store" }}{{ $_ := set . "value" (include "trialvec.store" $) }}{{ end }}
{{- end }}
{{- $_ := set $spec "serviceAccountName" .Release.Name }}
{{- $_ = set $spec.ttlStrategy "secondsAfterCompletion" (mul .Values.keepDays 86400) }}
{{- $_ = set $spec "activeDeadlineSeconds" (mul .Values.mostDays 86400) }}
{{- $executor := fromJson $spec.podSpecPatch }}
{{- range concat $executor.initContainers $executor.containers }}
{{- $_ = set . "resources" ($.Values.argo.executorResources | default dict) }}
{{- end }}
{{- $_ = set $spec "podSpecPatch" (toJson $executor) }}
{{- if not .Values.argo.patchExecutor }}{{ $_ = unset $spec "podSpecPatch" }}{{ end }}
{{- $_ = merge $spec.podMetadata.labels (.Values.podLabels | default dict) }}
{{- with .Values.podAnnotations }}{{ $_ = set $spec.podMetadata "annotations" . }}{{ end }}
{{- range .Values.image.pullSecrets }}
{{- $_ = set $spec "imagePullSecrets" (append ($spec.imagePullSecrets | default list) (dict "name" .)) }}
{{- end }}
{{- with .Values.data.existingClaim }}
{{- $claim := dict "claimName" . "readOnly" true }}
{{- $_ = set $spec "volumes" (append $spec.volumes (dict "name" "data" "persistentVolumeClaim" $claim)) }}
{{- end }}
{{- with .Values.modelCache.existingClaim }}
{{- $claim := dict "claimName" . }}
{{- $_ = set $spec "volumes" (append $spec.volumes (dict "name" "models" "persistentVolumeClaim" $claim)) }}
{{- end }}
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: {{ quote .Release.Name }}
  labels: {{- include "trialvec.labels" . | nindent 4 }}
spec: {{- toYaml $spec | nindent 2 }}
