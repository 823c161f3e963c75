# docs/cluster.md walks through these. After changing a default here, run `make chart`.

# One image per stage, named REPOSITORY/STAGE:TAG, from `make images push`.
image:
  repository: trialvec
  tag: 0.2.0.dev0
  pullPolicy: Always
  pullSecrets: []

# Where all work is kept. It holds patient-level data. The chart never creates or deletes it.
store:
  bucket: ""
  prefix: ""
  endpoint: "" # empty for AWS
  region: ""
  # A Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; empty for a workload identity.
  existingSecret: ""

serviceAccount:
  annotations: {} # for a workload identity, such as eks.amazonaws.com/role-arn

data:
  existingClaim: "" # ReadOnlyMany; mounted at /data in the pods that read sources
  # For experiments that name no path or source: trials, documents, records and vocabulary, on s3:// or under /data.
  paths: {}

modelCache:
  existingClaim: "" # ReadWriteMany; without it, each BERT pod downloads its model

pubmed:
  existingSecret: "" # holds NCBI_API_KEY, which only the download pods get; optional

# More variables for every pod, such as HF_TOKEN from a Secret, or a proxy.
env: []

# For every pod, such as a cost centre, or a service mesh's opt-out.
podLabels: {}
podAnnotations: {}

# A pod asks for what its own tasks need, judged by the size of their data. `cpu`, `memoryGi` and `diskGi` are
# the most that it asks for at first, and `leastMemoryGi` the least. These bounds suit all of MIMIC-IV.
# A stage takes from `default` what it does not set. A pod runs one task on each of its cores, and they
# share its memory. `parallelism` is the most pods of the stage, in one run, at a time.
stages:
  default: {cpu: 1, leastMemoryGi: 1, memoryGi: 4, diskGi: 2, parallelism: 20, nodeSelector: {}, tolerations: []}
  plan: {cpu: 1, memoryGi: 1, diskGi: 1} # it asks for just this
  download: {diskGi: 10}
  trials: {memoryGi: 8, diskGi: 10}
  literature: {memoryGi: 8, diskGi: 10}
  records: {memoryGi: 16, diskGi: 10}
  cohort: {memoryGi: 16}
  prevalence: {memoryGi: 16}
  wordvec-train: {memoryGi: 8}
  bert-mlm: {cpu: 2, memoryGi: 10, diskGi: 10, parallelism: 4}
  bert-extract: {cpu: 2, memoryGi: 10, diskGi: 10, parallelism: 4}
  fit: {memoryGi: 36, diskGi: 10, parallelism: 100} # for one core, with BERT
  report: {memoryGi: 16, diskGi: 10}

# No pod asks for more, not even on a retry. Set it to what a node can give, or large data wait for ever.
largestPod: {cpu: 16, memoryGi: 56, diskGi: 100}

# For the BERT stages, in addition to their own settings. With `enabled: false` they run on CPUs.
gpu:
  enabled: true
  resource: nvidia.com/gpu
  runtimeClassName: "" # `nvidia` on k3s and RKE2
  mostMemoryGi: 12 # on a retry; this still fits the smallest usual GPU nodes, of 16 GB
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

# After an eviction, an outage or an out-of-memory kill. After a kill, the memory doubles with each retry so far.
retries: 4

# A run is stopped after this long, so that a pod that never starts cannot hold up a schedule for ever.
mostDays: 14

# How long an ended run's Workflow and its failed pods are kept. Its results stay in the store.
keepDays: 14

argo:
  instanceId: "" # if the controller has one
  # Restricts Argo's `init` and `wait` containers. Turn it off if the controller uses `initlessPod`.
  patchExecutor: true
  # Theirs, which a namespace with a quota insists on. They reserve no CPU, so that a node's last core can be used.
  executorResources:
    requests: {cpu: "0", memory: 64Mi}
    limits: {cpu: 500m, memory: 256Mi}

# One CronWorkflow for each entry, such as:
#   monthly: {experiment: race-bert, cron: "0 2 1 * *", timezone: Europe/London, set: [seeds.embedding=10]}
schedules: {}
