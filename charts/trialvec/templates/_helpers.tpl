{{- define "trialvec.labels" -}}
app.kubernetes.io/name: trialvec
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- with .Values.argo.instanceId }}
workflows.argoproj.io/controller-instanceid: {{ quote . }}
{{- end }}
{{- end }}

{{- define "trialvec.store" -}}
{{- $bucket := required "set store.bucket to the S3 bucket that keeps the work" .Values.store.bucket -}}
{{- printf "s3://%s/%s" $bucket (trimAll "/" .Values.store.prefix) | trimSuffix "/" -}}
{{- end }}

{{/* A stage's settings over the default ones. Takes (list VALUES STAGE). */}}
{{- define "trialvec.settings" -}}
{{- $stages := (first .).stages }}
{{- $settings := deepCopy $stages.default }}
{{- range $key, $value := get $stages (last .) | default dict }}
{{- $_ := set $settings $key $value }}
{{- end }}
{{- toYaml $settings }}
{{- end }}

{{/* The least and the most that a stage's pod asks for at first. Takes (list VALUES STAGE). */}}
{{- define "trialvec.bounds" -}}
{{- $own := include "trialvec.settings" . | fromYaml }}
{{- $largest := (first .).largestPod }}
cpu: {{ min $own.cpu $largest.cpu }}
leastMemoryGi: {{ int $own.leastMemoryGi }}
memoryGi: {{ min (max $own.memoryGi $own.leastMemoryGi) $largest.memoryGi }}
diskGi: {{ min $own.diskGi $largest.diskGi }}
{{- end }}

{{/* Lays the values over one stage's pod, in place. Takes (list VALUES POD). */}}
{{- define "trialvec.pod" -}}
{{- $values := first . }}
{{- $pod := last . }}
{{- $main := $pod.container }}
{{- $own := include "trialvec.settings" (list $values $pod.name) | fromYaml }}
{{- $forGpu := hasKey $main "resources" }}
{{- $_ := set $main "image" (printf "%s/%s:%s" $values.image.repository $pod.name $values.image.tag) }}
{{- $_ = set $main "imagePullPolicy" $values.image.pullPolicy }}
{{- $_ = set $pod.retryStrategy "limit" (int $values.retries | toString) }}

{{- /* Size and place */}}
{{- $bounds := include "trialvec.bounds" (list $values $pod.name) | fromYaml }}
{{- $most := $values.largestPod.memoryGi }}
{{- $selector := $own.nodeSelector }}
{{- $tolerations := $own.tolerations }}
{{- $env := $main.env }}
{{- if and $forGpu $values.gpu.enabled }}
{{- $_ = set $main "resources" (dict "limits" (dict $values.gpu.resource "1")) }}
{{- $most = min $most (max $bounds.memoryGi $values.gpu.mostMemoryGi) }}
{{- with $values.gpu.runtimeClassName }}
{{- $_ = set $pod "podSpecPatch" (set (fromJson $pod.podSpecPatch) "runtimeClassName" . | toJson) }}
{{- end }}
{{- /* The default selector is for CPU nodes. */}}
{{- $selector = merge (dict) $values.gpu.nodeSelector (dig $pod.name "nodeSelector" dict $values.stages) }}
{{- $tolerations = concat $tolerations $values.gpu.tolerations }}
{{- else }}
{{- $_ = unset $main "resources" }}
{{- $env = without $env (dict "name" "TRIALVEC_GPU" "value" "1") }}
{{- end }}
{{- $size := dict "cpu" $bounds.cpu "memory" $bounds.memoryGi "disk" $bounds.diskGi "most" $most }}
{{- range $pod.inputs.parameters }}
{{- if hasKey $size .name }}{{ $_ = set . "default" (get $size .name | int | toString) }}{{ end }}
{{- end }}
{{- range $key, $value := dict "nodeSelector" $selector "tolerations" $tolerations }}
{{- $_ = unset $pod $key }}
{{- if $value }}{{ $_ = set $pod $key $value }}{{ end }}
{{- end }}

{{- /* The store, the data and the model cache */}}
{{- range $name, $value := dict "AWS_ENDPOINT_URL" $values.store.endpoint "AWS_DEFAULT_REGION" $values.store.region }}
{{- if $value }}{{ $env = append $env (dict "name" $name "value" $value) }}{{ end }}
{{- end }}
{{- with $values.store.existingSecret }}
{{- $_ = set $main "envFrom" (list (dict "secretRef" (dict "name" .))) }}
{{- end }}
{{- range $env }}
{{- if eq .name "TRIALVEC_DATA" }}{{ $_ = set . "value" (toJson $values.data.paths) }}{{ end }}
{{- if eq .name "TRIALVEC_BOUNDS" }}
{{- $all := fromJson .value }}
{{- range keys $all }}{{ $_ = set $all . (include "trialvec.bounds" (list $values .) | fromYaml) }}{{ end }}
{{- $_ = set . "value" (toJson $all) }}
{{- end }}
{{- end }}
{{- if and $values.pubmed.existingSecret (eq $pod.name "download") }}
{{- $key := dict "secretKeyRef" (dict "name" $values.pubmed.existingSecret "key" "NCBI_API_KEY") }}
{{- $env = append $env (dict "name" "NCBI_API_KEY" "valueFrom" $key) }}
{{- end }}
{{- $mounts := $main.volumeMounts }}
{{- $readNoSource := list "simulate" "download" "corpus" "cohort" "wordvec-train" "wordvec-extract" "report" }}
{{- if and $values.data.existingClaim (not (has $pod.name $readNoSource)) }}
{{- $mounts = append $mounts (dict "name" "data" "mountPath" "/data" "readOnly" true) }}
{{- end }}
{{- if and $values.modelCache.existingClaim (or $forGpu (eq $pod.name "plan")) }}
{{- $mounts = append $mounts (dict "name" "models" "mountPath" "/models") }}
{{- $env = append $env (dict "name" "HF_HOME" "value" "/models") }}
{{- end }}
{{- $_ = set $main "volumeMounts" $mounts }}
{{- $_ = set $main "env" (concat $env $values.env) }}
{{- end }}
