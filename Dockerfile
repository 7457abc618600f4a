FROM python:3.11-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /source
COPY . .
RUN python -m pip wheel --no-deps --wheel-dir dist .
RUN python -m venv --without-pip /opt/garrison \
    && python -m pip --python /opt/garrison/bin/python install -c constraints.txt dist/*.whl

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home garrison && install -d -o garrison -g garrison /data
COPY --from=build /opt/garrison /opt/garrison
ENV PATH=/opt/garrison/bin:$PATH GARRISON_HTTP_PORT=7701
USER 10001
EXPOSE 7700 7701
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['GARRISON_HTTP_PORT'])); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["garrison"]
CMD ["serve", "--host=0.0.0.0", "--data=/data"]
