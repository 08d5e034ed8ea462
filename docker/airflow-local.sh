#!/usr/bin/env bash
# Airflow with Moodvane's DAGs on this machine, listening on loopback only. `make airflow` runs this.
# `airflow standalone` is not used, because its log servers listen on every interface.
set -euo pipefail

export MOODVANE_HOME=${MOODVANE_HOME:-$PWD/moodvane-home}
mkdir -p "$MOODVANE_HOME/inbox"
MOODVANE_HOME=$(cd "$MOODVANE_HOME" && pwd)
export AIRFLOW_HOME=${AIRFLOW_HOME:-$MOODVANE_HOME/airflow}
(umask 077 && mkdir -p "$AIRFLOW_HOME")
port=${PORT:-8080}

AIRFLOW__CORE__DAGS_FOLDER=$(moodvane dags)
AIRFLOW__API_AUTH__JWT_SECRET=$(python -c 'import secrets; print(secrets.token_hex(64))')
export AIRFLOW__CORE__DAGS_FOLDER AIRFLOW__API_AUTH__JWT_SECRET
export AIRFLOW__CORE__LOAD_EXAMPLES=False AIRFLOW__CORE__PARALLELISM=2 AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION=False
export AIRFLOW__API__HOST=127.0.0.1 AIRFLOW__API__PORT=$port AIRFLOW__API__BASE_URL=http://127.0.0.1:$port

airflow db migrate >"$AIRFLOW_HOME/migrate.log" 2>&1 || { cat "$AIRFLOW_HOME/migrate.log"; exit 1; }
set -m # each service in a process group of its own, so that its children stop with it
trap 'for job in $(jobs -p); do kill -- "-$job" 2>/dev/null; done; wait' EXIT
airflow api-server >"$AIRFLOW_HOME/api-server.log" 2>&1 </dev/null &
airflow dag-processor >"$AIRFLOW_HOME/dag-processor.log" 2>&1 </dev/null &
airflow scheduler --skip-serve-logs >"$AIRFLOW_HOME/scheduler.log" 2>&1 </dev/null &
set +m

echo "Airflow is starting at http://127.0.0.1:$port. Stop it with Ctrl-C."
echo "The user is admin; its password is in $AIRFLOW_HOME/simple_auth_manager_passwords.json.generated"
echo "Put dumps in $MOODVANE_HOME/inbox"
wait
