# demo, test, lint and airflow first install what they need into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint airflow gpu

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

# Uses the Python at hand, which needs only torch, NumPy, Numba, safetensors and pytest.
gpu:
	PYTHONPATH=models $(PYTHON) -m pytest --noconftest tests/models/test_cuda.py
	PYTHONPATH=models $(PYTHON) benchmarks/model_speed.py --device cuda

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
