# Every target first installs what it needs into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint airflow

demo: .venv/base
	"$(BIN)/moodvane" run examples/comments.csv --timezone Asia/Shanghai --home demo-home
	"$(BIN)/moodvane" report --home demo-home

test: .venv/test
	"$(BIN)/pytest" $(ARGS)

lint: .venv/test
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

airflow: .venv/airflow
	PATH="$(BIN):$$PATH" docker/airflow-local.sh

docker/.env:
	umask 077 && $(PYTHON) -c "import secrets; [print(f'{name}={secrets.token_hex(32)}') \
	  for name in ('POSTGRES_PASSWORD', 'REDIS_PASSWORD', 'API_SECRET', 'JWT_SECRET')]; \
	  print(f'FERNET_KEY={secrets.token_urlsafe(32)}=')" > $@

.venv/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

.venv/test: .venv/base
	$(INSTALL) ".[test,airflow,transformers,postgres,mysql,s3]"
	touch $@

.venv/airflow: .venv/base
	$(INSTALL) ".[airflow]"
	touch $@
