# The recipe of every stage's image: `make images` builds it once for each STAGE.
# BASE is any Debian or Ubuntu image with Python 3.11 or later and its venv module.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS common
# LightGBM's wheel leaves OpenMP to the system.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp trialvec \
    && python3 -m venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1

FROM common AS build
WORKDIR /src
COPY . .
RUN pip wheel --no-deps --wheel-dir /dist .
ARG STAGE=plan
RUN PYTHONPATH=shared python images/requirements.py "${STAGE}" /layers

# The libraries come before the wheel, so that a change of code rebuilds and pulls only the last layers.
# Those that many stages need come first, so that their images share them: torch alone is 5 GB.
FROM common
COPY requirements.lock /opt/
COPY --from=build /layers/core.txt /opt/
RUN pip install --constraint /opt/requirements.lock --requirement /opt/core.txt
COPY --from=build /layers/tables.txt /opt/
RUN pip install --constraint /opt/requirements.lock --requirement /opt/tables.txt
COPY --from=build /layers/torch.txt /opt/
RUN pip install --constraint /opt/requirements.lock --requirement /opt/torch.txt
COPY --from=build /layers/job.txt /opt/
RUN pip install --constraint /opt/requirements.lock --requirement /opt/job.txt
COPY --from=build /dist /opt/dist
# Before a RUN, since buildah's cache tells values of an ARG apart only there.
ARG STAGE=plan
RUN pip install --no-deps /opt/dist/*.whl
ENV TRIALVEC_PRECOMPILED=/opt/precompiled
RUN if [ "${STAGE}" = wordvec-train ]; then python -m trialvec_jobs.wordvec.precompiled "${TRIALVEC_PRECOMPILED}"; fi
# GKE mounts the GPU's driver there, and leaves it to the image to look.
ENV TRIALVEC_STAGE=${STAGE} LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["python", "-m", "trialvec_workflows.cluster.pod"]
