PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
KERNELS := setup.py lda_cli/_gibbs.pyx $(wildcard $(addprefix lda_cli/kernels/*.,pyx pxd h))

.PHONY: demo test lint test-slow test-checked test-mpi bench docs pins clean
.DELETE_ON_ERROR:

demo: .venv/demo build/demo/sotu
	$(BIN)/lda fit build/demo/sotu -c examples/sotu/config.yaml -o build/demo/sotu.model
	$(BIN)/lda topics build/demo/sotu.model --format table
	$(BIN)/lda report build/demo/sotu.model build/demo/sotu -c examples/sotu/config.yaml \
		--title "The State of the Union" -o build/demo/sotu.html
	@echo "Open build/demo/sotu.html in a browser."

build/demo/sotu: examples/sotu/write_passages.py | .venv/demo
	rm -rf $@
	$(BIN)/python $< $@

test: lint
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint lda_cli
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test-slow: .venv/dev
	$(BIN)/pytest -q -m slow

# Cython's bounds checks, and the address and undefined-behaviour sanitizers for raw pointers.
test-checked: .venv/dev
	LDA_KERNELS=checked $(BIN)/python setup.py -q build_ext --inplace
	LDA_KERNELS=checked ASAN_OPTIONS=detect_leaks=0 \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		$(BIN)/pytest -q -n auto --capture=sys -W error::pytest.PytestUnraisableExceptionWarning \
		-m "kernel and not slow and not mpi"

test-mpi: .venv/dev .venv/mpi
	$(BIN)/pytest -q -m mpi

bench: .venv/bench
	$(BIN)/python -m benchmarks $(SUITES)

docs: .venv/dev
	$(BIN)/python docs/generate_reference.py

pins:
	uv pip compile -q --universal --python-version 3.11 --extra dev --extra mpi --no-annotate \
		--custom-compile-command "make pins" pyproject.toml -o constraints.txt

clean:
	rm -rf .venv build dist *.egg-info lda_cli/kernels/builds lda_cli/kernels/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each stamp is the package, built in place, with one extra.
.venv/%: pyproject.toml constraints.txt $(KERNELS) | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e ".[$*]" $(ALSO)
	$(BIN)/python -m compileall -q lda_cli
	touch $@

.venv/mpi: ALSO = mpich
