# From the top of the repository: docker build --file deploy/Dockerfile --tag tagstream:0.1.0 .
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --constraint constraints.txt .
RUN NUMBA_CACHE_DIR=/opt/kernels /opt/venv/bin/python deploy/image/compile_kernels.py \
 && chmod -R a+rX /opt/kernels

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /tmp tagstream \
 && install --directory --owner tagstream --group tagstream \
    /data /secrets/console /secrets/prometheus /secrets/grafana
COPY --from=build /opt /opt
COPY deploy/image/*.sh /opt/image/
ENV PATH=/opt/venv/bin:$PATH NUMBA_CACHE_DIR=/tmp/kernels TAGSTREAM_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["sh", "/opt/image/start.sh"]
CMD ["--help"]
