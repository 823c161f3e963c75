PYTHON ?= python3
EXP ?= demo
BIN := .venv/bin
# torch is large, so it is installed only for an experiment that names BERT or has the LSTM.
EXTRA ?= $(if $(findstring bert,$(EXP) $(ARGS))$(filter race-published full,$(EXP)),bert,$\
	$(if $(filter gender gender-published,$(EXP)),sequence,local))

# Images are named $(REPOSITORY)/STAGE:$(TAG), as the chart's image.repository and image.tag expect.
REPOSITORY ?= trialvec
TAG ?= $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
BUILDER ?= $(if $(shell command -v docker),docker,buildah)
STAGES ?= plan $(shell PYTHONPATH=shared $(PYTHON) -c 'from trialvec.runtime.stages import STAGES; print(*STAGES)')
# buildah keeps no layers unless asked to, and stages share most of theirs.
export BUILDAH_LAYERS := true

.PHONY: demo run submit images push chart keys store test test-fast test-cluster bench check-gpu lint lock

demo: .venv/local
	@$(BIN)/trialvec run demo $(ARGS)

run: .venv/local .venv/$(EXTRA)
	@$(BIN)/trialvec run $(EXP) $(ARGS)

submit: .venv/cluster
	@$(BIN)/trialvec submit $(EXP) $(ARGS)

images:
	set -e; for stage in $(STAGES); do \
		$(BUILDER) build --file images/Dockerfile --tag $(REPOSITORY)/$$stage:$(TAG) \
			--build-arg STAGE=$$stage $(if $(BASE),--build-arg BASE=$(BASE)) $(BUILD_FLAGS) .; \
	done

push:
	set -e; for stage in $(STAGES); do $(BUILDER) push $(PUSH_FLAGS) $(REPOSITORY)/$$stage:$(TAG); done

# After a change to the stages, the workflow or the chart's defaults.
chart: .venv/cluster
	$(BIN)/python -m trialvec_workflows.cluster.template > charts/trialvec/files/workflow-template.yaml

# For a release: a small store that every later release's tests must open.
store: .venv/dev
	$(BIN)/python -m tests.support.freeze

# After a change to the experiment's schema.
keys: .venv/local
	$(BIN)/python -m trialvec_workflows.reference > docs/keys.md

# As root. STAGES chooses the images to build, and TESTS the tests.
TESTS ?= tests/cluster
test-cluster: .venv/dev
	tests/cluster/rig/build $(STAGES)
	$(if $(filter bert-mlm,$(STAGES)),$(BIN)/python -m tests.cluster.model)
	tests/cluster/rig/up $(BIN)/pytest $(TESTS) $(ARGS)

# Files are handed out in the order of their paths: the long ones of tests/e2e first, and short ones to end.
ON_ALL_CORES := -n auto --dist loadfile --no-loadscope-reorder

test: .venv/dev
	$(BIN)/pytest $(ON_ALL_CORES) $(ARGS)

test-fast: .venv/dev
	$(BIN)/pytest $(ON_ALL_CORES) --ignore=tests/e2e --ignore=tests/jobs/bert -m 'not slow' $(ARGS)

# On idle cores. BENCH_ARGS="study --fraction 0.1" chooses the parts and the size.
bench: .venv/dev
	$(BIN)/python -m benchmarks.study $(BENCH_ARGS) $(ARGS)

# BERT's tests and benchmark, on one GPU. Without one it fails.
check-gpu: export TRIALVEC_GPU = 1
check-gpu: export CUDA_VISIBLE_DEVICES ?= 0
check-gpu: .venv/dev .venv/benchmarks
	$(BIN)/pytest --exitfirst tests/jobs/bert
	$(BIN)/python benchmarks/bert.py $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Keeps the versions that still fit; ARGS=--upgrade moves them on.
lock: $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock $(ARGS)

# Checked first, since a .venv of an older Python would stay, and fail every later install.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit(sys.argv[1])' \
		'trialvec needs Python 3.11 or later; name one, as in `make demo PYTHON=python3.12`'
	$(PYTHON) -m venv .venv

# One marker file per installed extra.
.venv/%: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	@touch $@
