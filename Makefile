PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint gensim

demo: .venv/installed
	$(BIN)/flair-clinical tag recipes/samples/referrals.jsonl

# The tests' models are tiny, so a process for each core is faster than threads are.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# PyPI has no gensim for Python 3.14, so conda-forge's build goes on the path, after the environment's own packages.
gensim: .venv/installed
	@$(BIN)/python -c 'import sys; sys.version_info < (3, 15) or sys.exit("gensim needs Python 3.14: delete .venv, and run make gensim PYTHON=python3.14")'
	micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/conda" --channel conda-forge python=3.14 gensim
	echo "$(CURDIR)/.venv/conda/lib/python3.14/site-packages" >.venv/lib/python3.14/site-packages/gensim.pth

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --no-compile --editable '.[dev]'
	touch $@
