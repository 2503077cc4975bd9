PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench wine

demo: $(READY)
	$(BIN)/grader grade projections samples/projections
	$(BIN)/grader grade pseudoinverse samples/pseudoinverse
	@echo
	@echo "Open these in a browser; each links to every student's feedback:"
	@echo "  $(CURDIR)/results/projections/report.html"
	@echo "  $(CURDIR)/results/pseudoinverse/report.html"

test: $(READY) $(if $(shell command -v npm),.venv/pyodide/.ready)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The main commands on Windows's Python. It needs wine, binutils and micromamba.
wine: $(READY)
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/pytest tests/wine/commands.py

# The peers get an environment of their own, so that neither side's libraries slow the other.
bench: $(READY) .venv/peers/.ready
	$(BIN)/python benchmarks/speed.py --peers .venv/peers/bin $(ARGS)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

# Python in WebAssembly, and JupyterLite's kernel for it. Without npm, their test is skipped.
.venv/pyodide/.ready: $(READY)
	rm -rf .venv/pyodide
	npm install --silent --prefix .venv/pyodide pyodide@314.0.8
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --target .venv/pyodide/libraries \
		--only-binary :all: --platform pyemscripten_2026_0_wasm32 --python-version 3.14 \
		--ignore-requires-python \
		numpy==2.6.0 msgspec==0.23.0 jupyterlite-pyodide-kernel==0.9.0
	touch $@

.venv/peers/.ready: constraints.txt
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet -c constraints.txt \
		nbgrader otter-grader numpy pandas matplotlib ipykernel
	touch $@
