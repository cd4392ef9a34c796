# The image that the built-in templates and the model server run in. From the top of the checkout:
#   docker build -f docker/runtime.Dockerfile -t cubeyard/runtime:0.1 .
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY requirements.txt docker/runtime-requirements.txt ./
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --only-binary :all: -c requirements.txt -r runtime-requirements.txt
COPY cubeyard cubeyard
COPY docker/cubeyard-job /opt/venv/bin/
# Copied, because installing the package would bring the server and its libraries.
RUN packages="$(/opt/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" \
    && cp -r cubeyard "$packages" \
    && python -m compileall -q "$packages/cubeyard" \
    && chmod 755 /opt/venv/bin/cubeyard-job

FROM ${BASE}
COPY --from=build /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
CMD ["cubeyard-job", "--help"]
