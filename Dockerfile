ARG BASE_IMAGE=python:3.15-slim

FROM ${BASE_IMAGE} AS base
# Machine code is cached for each kind of CPU. "generic" runs on any, so no host compiles again at start.
ARG NUMBA_CPU_NAME=generic
ENV NUMBA_CPU_NAME=${NUMBA_CPU_NAME} PATH=/opt/deciban/bin:$PATH

FROM base AS build
WORKDIR /source
COPY requirements/runtime.txt ./
RUN python3 -m venv /opt/deciban && pip install --no-cache-dir --requirement runtime.txt
COPY pyproject.toml README.md ./
COPY service service
RUN pip install --no-cache-dir --constraint runtime.txt .
# Faster code too, if this CPU can run it. Its mark lets any such CPU choose it: see core/jit/cpu.py.
RUN set -e; deciban compile & \
    if python -c "from deciban.core.jit.cpu import has_fast_level; exit(not has_fast_level())"; then \
        NUMBA_CPU_NAME=x86-64-v3 NUMBA_CPU_FEATURES= deciban compile; wait $!; touch /opt/deciban/x86-64-v3; \
    else wait $!; fi

FROM base
COPY --from=build /opt/deciban /opt/deciban
# The only thing written at run time is matplotlib's list of fonts.
ENV DECIBAN_HOST=0.0.0.0 DECIBAN_PORT=8000 MPLCONFIGDIR=/tmp/matplotlib
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s CMD ["python", "-c", "\
import http.client, os, sys; \
probe = http.client.HTTPConnection('127.0.0.1', int(os.environ['DECIBAN_PORT'])); \
probe.request('GET', '/healthz'); \
sys.exit(probe.getresponse().status != 200)"]
ENTRYPOINT ["deciban"]
CMD ["serve"]
