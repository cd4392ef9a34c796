# The image that notebooks and TensorBoards run in, unless they name another. From the top of the checkout:
#   docker build -f docker/notebook.Dockerfile -t cubeyard/notebook:0.1 .
ARG BASE=python:3.11-slim-bookworm
ARG CODE_SERVER=codercom/code-server:4.114.0

FROM ${CODE_SERVER} AS code-server

FROM ${BASE} AS build
WORKDIR /source
COPY . .
# The whole package, so that a terminal has the command `cubeyard`.
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir -c requirements.txt ".[jupyterlab,tensorboard]"

FROM ${BASE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl git less openssh-client procps \
    && rm -rf /var/lib/apt/lists/*
COPY --from=code-server /usr/lib/code-server /usr/lib/code-server
RUN ln -s /usr/lib/code-server/bin/code-server /usr/local/bin/
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
CMD ["bash"]
