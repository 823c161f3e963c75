# Written by `make chart` from trialvec_workflows/cluster/template.py. Do not edit.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  labels:
    app.kubernetes.io/name: trialvec
  name: trialvec
spec:
  activeDeadlineSeconds: 1209600
  arguments:
    parameters:
    - name: store
      value: ''
    - name: request
      value: eyJleHBlcmltZW50IjoiZGVtbyIsInNldCI6W119
    - name: refresh
      value: 'false'
  entrypoint: study
  podGC:
    deleteDelayDuration: 10m
    strategy: OnPodSuccess
  podMetadata:
    labels:
      app.kubernetes.io/name: trialvec
  podSpecPatch: '{"containers":[{"name":"wait","resources":{"limits":{"cpu":"500m","memory":"256Mi"},"requests":{"cpu":"0","memory":"64Mi"}},"securityContext":{"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]}}}],"initContainers":[{"name":"init","resources":{"limits":{"cpu":"500m","memory":"256Mi"},"requests":{"cpu":"0","memory":"64Mi"}},"securityContext":{"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]}}}]}'
  securityContext:
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    runAsGroup: 10001
    runAsNonRoot: true
    runAsUser: 10001
    seccompProfile:
      type: RuntimeDefault
  serviceAccountName: trialvec
  templates:
  - dag:
      failFast: false
      tasks:
      - name: plan
        template: plan
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.simulate}}'
        depends: plan
        name: simulate
        template: simulate-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.download}}'
        depends: plan
        name: download
        template: download-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.trials}}'
        depends: plan && simulate && download
        name: trials
        template: trials-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.literature}}'
        depends: plan && simulate && download && trials
        name: literature
        template: literature-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.concepts}}'
        depends: plan && simulate && download && literature
        name: concepts
        template: concepts-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.corpus}}'
        depends: plan && trials && literature && concepts
        name: corpus
        template: corpus-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.records}}'
        depends: plan && simulate && download
        name: records
        template: records-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.codes}}'
        depends: plan && simulate && download && concepts && records
        name: codes
        template: codes-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.cohort}}'
        depends: plan && records && codes
        name: cohort
        template: cohort-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.prevalence}}'
        depends: plan && concepts && records && codes
        name: prevalence
        template: prevalence-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.prevalence-table}}'
        depends: plan && simulate && download && concepts
        name: prevalence-table
        template: prevalence-table-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.plan.outputs.parameters.audit}}'
        depends: plan && trials && concepts && prevalence && prevalence-table
        name: audit
        template: audit-shards
      - depends: plan && simulate && download && trials && literature && concepts && corpus && records && codes && cohort && prevalence && prevalence-table && audit
        name: rest
        template: later
        when: '{{tasks.plan.outputs.parameters.later}} > 0'
    failFast: false
    name: study
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: later
            value: 'true'
        name: size
        template: plan
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.wordvec-train}}'
        depends: size
        name: wordvec-train
        template: wordvec-train-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.wordvec-extract}}'
        depends: size && wordvec-train
        name: wordvec-extract
        template: wordvec-extract-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.bert-mlm}}'
        depends: size
        name: bert-mlm
        template: bert-mlm-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.bert-extract}}'
        depends: size && bert-mlm
        name: bert-extract
        template: bert-extract-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.random-vectors}}'
        depends: size
        name: random-vectors
        template: random-vectors-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.fit}}'
        depends: size && wordvec-extract && bert-extract && random-vectors
        name: fit
        template: fit-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.fit-sequence}}'
        depends: size && wordvec-extract && bert-extract
        name: fit-sequence
        template: fit-sequence-shards
      - arguments:
          parameters:
          - name: pods
            value: '{{tasks.size.outputs.parameters.report}}'
        depends: size && wordvec-train && wordvec-extract && bert-mlm && bert-extract && random-vectors && fit && fit-sequence
        name: report
        template: report-shards
    failFast: false
    name: later
  - container:
      args:
      - --stage=plan
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --request={{workflow.parameters.request}}
      - --refresh={{workflow.parameters.refresh}}
      - --uid={{workflow.uid}}
      - --layout=a18aefa81f0c
      - --outputs=/tmp/outputs
      - --later={{inputs.parameters.later}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      - name: TRIALVEC_DATA
        value: '{}'
      - name: TRIALVEC_BOUNDS
        value: '{"audit":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"bert-extract":{"cpu":2,"diskGi":10,"leastMemoryGi":1,"memoryGi":10},"bert-mlm":{"cpu":2,"diskGi":10,"leastMemoryGi":1,"memoryGi":10},"codes":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"cohort":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":16},"concepts":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"corpus":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"download":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":4},"fit":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":36},"fit-sequence":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"literature":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":8},"prevalence":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":16},"prevalence-table":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"random-vectors":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"records":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":16},"report":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":16},"simulate":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"trials":{"cpu":1,"diskGi":10,"leastMemoryGi":1,"memoryGi":8},"wordvec-extract":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":4},"wordvec-train":{"cpu":1,"diskGi":2,"leastMemoryGi":1,"memoryGi":8}}'
      image: trialvec/plan:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: 'false'
        name: later
      - default: '1'
        name: cpu
      - default: '1'
        name: memory
      - default: '1'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: plan
    name: plan
    outputs:
      parameters:
      - name: simulate
        valueFrom:
          path: /tmp/outputs/simulate
      - name: download
        valueFrom:
          path: /tmp/outputs/download
      - name: trials
        valueFrom:
          path: /tmp/outputs/trials
      - name: literature
        valueFrom:
          path: /tmp/outputs/literature
      - name: concepts
        valueFrom:
          path: /tmp/outputs/concepts
      - name: corpus
        valueFrom:
          path: /tmp/outputs/corpus
      - name: records
        valueFrom:
          path: /tmp/outputs/records
      - name: codes
        valueFrom:
          path: /tmp/outputs/codes
      - name: cohort
        valueFrom:
          path: /tmp/outputs/cohort
      - name: prevalence
        valueFrom:
          path: /tmp/outputs/prevalence
      - name: prevalence-table
        valueFrom:
          path: /tmp/outputs/prevalence-table
      - name: audit
        valueFrom:
          path: /tmp/outputs/audit
      - name: wordvec-train
        valueFrom:
          path: /tmp/outputs/wordvec-train
      - name: wordvec-extract
        valueFrom:
          path: /tmp/outputs/wordvec-extract
      - name: bert-mlm
        valueFrom:
          path: /tmp/outputs/bert-mlm
      - name: bert-extract
        valueFrom:
          path: /tmp/outputs/bert-extract
      - name: random-vectors
        valueFrom:
          path: /tmp/outputs/random-vectors
      - name: fit
        valueFrom:
          path: /tmp/outputs/fit
      - name: fit-sequence
        valueFrom:
          path: /tmp/outputs/fit-sequence
      - name: report
        valueFrom:
          path: /tmp/outputs/report
      - name: later
        valueFrom:
          path: /tmp/outputs/later
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: simulate
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: simulate-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: download
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: download-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: trials
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: trials-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: literature
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: literature-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: concepts
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: concepts-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: corpus
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: corpus-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: records
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: records-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: codes
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: codes-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: cohort
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: cohort-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: prevalence
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: prevalence-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: prevalence-table
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: prevalence-table-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: audit
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: audit-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: wordvec-train
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: wordvec-train-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: wordvec-extract
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: wordvec-extract-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: bert-mlm
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: bert-mlm-shards
    parallelism: 4
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: bert-extract
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: bert-extract-shards
    parallelism: 4
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: random-vectors
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: random-vectors-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: fit
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: fit-shards
    parallelism: 100
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: fit-sequence
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: fit-sequence-shards
    parallelism: 20
  - dag:
      failFast: false
      tasks:
      - arguments:
          parameters:
          - name: shard
            value: '{{item.shard}}'
          - name: cpu
            value: '{{item.cpu}}'
          - name: memory
            value: '{{item.memory}}'
          - name: disk
            value: '{{item.disk}}'
        name: shard
        template: report
        withParam: '{{inputs.parameters.pods}}'
    failFast: false
    inputs:
      parameters:
      - name: pods
    name: report-shards
    parallelism: 20
  - container:
      args:
      - --stage=simulate
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/simulate:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: simulate
    name: simulate
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=download
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/download:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: download
    name: download
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=trials
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/trials:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '8'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: trials
    name: trials
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=literature
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/literature:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '8'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: literature
    name: literature
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=concepts
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/concepts:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: concepts
    name: concepts
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=corpus
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/corpus:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: corpus
    name: corpus
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=records
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/records:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '16'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: records
    name: records
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=codes
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/codes:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: codes
    name: codes
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=cohort
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/cohort:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '16'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: cohort
    name: cohort
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=prevalence
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/prevalence:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '16'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: prevalence
    name: prevalence
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=prevalence-table
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/prevalence-table:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: prevalence-table
    name: prevalence-table
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=audit
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/audit:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: audit
    name: audit
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=wordvec-train
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/wordvec-train:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '8'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: wordvec-train
    name: wordvec-train
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=wordvec-extract
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/wordvec-extract:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: wordvec-extract
    name: wordvec-extract
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=bert-mlm
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      - name: TRIALVEC_GPU
        value: '1'
      image: trialvec/bert-mlm:0.2.0.dev0
      imagePullPolicy: Always
      resources:
        limits:
          nvidia.com/gpu: '1'
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '2'
        name: cpu
      - default: '10'
        name: memory
      - default: '10'
        name: disk
      - default: '12'
        name: most
    metadata:
      labels:
        trialvec/stage: bert-mlm
    name: bert-mlm
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
  - container:
      args:
      - --stage=bert-extract
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      - name: TRIALVEC_GPU
        value: '1'
      image: trialvec/bert-extract:0.2.0.dev0
      imagePullPolicy: Always
      resources:
        limits:
          nvidia.com/gpu: '1'
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '2'
        name: cpu
      - default: '10'
        name: memory
      - default: '10'
        name: disk
      - default: '12'
        name: most
    metadata:
      labels:
        trialvec/stage: bert-extract
    name: bert-extract
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
    tolerations:
    - effect: NoSchedule
      key: nvidia.com/gpu
      operator: Exists
  - container:
      args:
      - --stage=random-vectors
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/random-vectors:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: random-vectors
    name: random-vectors
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=fit
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/fit:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '36'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: fit
    name: fit
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=fit-sequence
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/fit-sequence:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '4'
        name: memory
      - default: '2'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: fit-sequence
    name: fit-sequence
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  - container:
      args:
      - --stage=report
      - --store={{workflow.parameters.store}}
      - --run={{workflow.name}}
      - --shard={{inputs.parameters.shard}}
      - --cores={{inputs.parameters.cpu}}
      - --retries={{retries}}
      - --message=/dev/termination-log
      command:
      - python
      - -m
      - trialvec_workflows.cluster.pod
      env:
      - name: HOME
        value: /tmp
      image: trialvec/report:0.2.0.dev0
      imagePullPolicy: Always
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /tmp
        name: tmp
      - mountPath: /dev/shm
        name: shm
    inputs:
      parameters:
      - default: '0'
        name: shard
      - default: '1'
        name: cpu
      - default: '16'
        name: memory
      - default: '10'
        name: disk
      - default: '56'
        name: most
    metadata:
      labels:
        trialvec/stage: report
    name: report
    podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"cpu":"{{inputs.parameters.cpu}}","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"},"requests":{"cpu":"{{inputs.parameters.cpu}}","ephemeral-storage":"{{inputs.parameters.disk}}Gi","memory":"{{=min(asInt(inputs.parameters.most), asInt(inputs.parameters.memory) * (asInt(lastRetry.exitCode) == 137 ? int(2 ** asInt(retries)) : 1))}}Gi"}}}]}'
    retryStrategy:
      backoff:
        cap: 10m
        duration: 2s
        factor: '5'
      expression: asInt(lastRetry.exitCode) not in [2, 3]
      limit: '4'
      retryPolicy: Always
  ttlStrategy:
    secondsAfterCompletion: 1209600
  volumes:
  - emptyDir: {}
    name: tmp
  - emptyDir:
      medium: Memory
    name: shm
