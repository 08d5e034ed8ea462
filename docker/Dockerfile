# Moodvane with Airflow. From the repository's root:
#   docker build -f docker/Dockerfile -t moodvane .
#   docker build -f docker/Dockerfile -t moodvane:cuda --build-arg TORCH=cuda .
FROM python:3.11-slim-bookworm

ARG TORCH=cpu
COPY constraints.txt /opt/moodvane/
# torch's default Linux wheel brings its own CUDA libraries; the CPU wheel is gigabytes smaller.
RUN case "$TORCH" in \
      cpu) pip install --no-cache-dir --no-deps -c /opt/moodvane/constraints.txt --index-url https://download.pytorch.org/whl/cpu torch ;; \
      cuda) pip install --no-cache-dir -c /opt/moodvane/constraints.txt torch ;; \
      *) echo "TORCH must be cpu or cuda" && exit 1 ;; \
    esac
COPY . /opt/moodvane
RUN pip install --no-cache-dir -c /opt/moodvane/constraints.txt "/opt/moodvane[airflow,celery,postgres,mysql,s3]" \
    && ln -s "$(moodvane dags)" /opt/dags \
    && rm -r /opt/moodvane \
    && useradd --create-home --uid 50000 moodvane \
    && install -d -o moodvane /data /home/moodvane/airflow/logs

USER moodvane
WORKDIR /data
ENV MOODVANE_HOME=/data \
    NUMBA_CACHE_DIR=/data/cache/kernels \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=False
CMD ["moodvane", "--help"]
