FROM python:3.13-slim

RUN --mount=target=/source pip install --no-cache-dir '/source[postgres,s3]' \
    && useradd --uid 1000 facemash \
    && install -d -o facemash -m 700 /data

USER 1000
ENV FACEMASH_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["facemash"]
CMD ["serve", "--host", "0.0.0.0"]
