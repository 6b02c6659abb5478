PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
READY := $(VENV)/.installed
HARNESSES := outputs/harnesses
BARE := outputs/slim
LAYERS := cli api web publish pipelines exchange stages evaluator agent_tools worlds models prompts schemas core

.PHONY: demo build audit publish slim test test-slow test-slim lint bench gpu harnesses constraints

demo: $(READY)
	$(BIN)/benchloom build demo
	rm -rf outputs/demo-scores
	$(BIN)/benchloom eval outputs/demo --out outputs/demo-scores \
		--model baseline:stop --model baseline:random --model baseline:solver

build: $(READY)
	$(if $(RECIPE),,$(error name a recipe: make build RECIPE=recipe.yaml))
	$(BIN)/benchloom build "$(RECIPE)" $(ARGS)

audit: $(READY)
	$(if $(DATA),,$(error name a release, file or Hub id: make audit DATA=questions.jsonl))
	$(BIN)/benchloom audit "$(DATA)" $(ARGS)

publish: $(READY)
	$(if $(and $(RELEASE),$(REPO)),,$(error name both: make publish RELEASE=outputs/suite REPO=owner/name))
	$(BIN)/benchloom publish "$(RELEASE)" --repo "$(REPO)" $(ARGS)

slim:
	rm -f dist/benchloom_slim-*.whl
	$(PYTHON) slim.py

# Each process has one core, and idle threads of the numerical libraries would spin on the other.
test test-slow: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
		--no-loadscope-reorder -m "$(if $(filter test,$@),not slow,slow)" $(ARGS)

test-slim: $(READY) $(BARE)/.installed slim
	$(BARE)/bin/pip install --quiet --no-deps --force-reinstall dist/benchloom_slim-*.whl
	BENCHLOOM_SLIM=$(BARE) OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
	$(BIN)/pytest --numprocesses 2 tests/test_slim.py $(ARGS)

$(BARE)/.installed: pyproject.toml constraints.txt | slim
	$(PYTHON) -m venv --clear $(BARE)
	$(BARE)/bin/pip install --quiet --constraint constraints.txt dist/benchloom_slim-*.whl
	touch $@

# mypy needs the folders under their import names, so it runs on a tree of links.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && mkdir "$$tree/benchloom" && \
	for layer in $(LAYERS); do ln -s "$(CURDIR)/$$layer" "$$tree/benchloom/$$layer"; done && \
	cd "$$tree" && $(BIN)/mypy --strict --config-file "$(CURDIR)/pyproject.toml" -p benchloom

bench: $(READY)
	$(BIN)/python benchmarks/run.py $(ARGS)

# Both packages install the module `faiss`, so the one has to go first.
gpu: $(READY)
	$(BIN)/pip uninstall --yes faiss-cpu faiss-gpu
	$(BIN)/pip install faiss-gpu || { $(BIN)/pip install --constraint constraints.txt faiss-cpu; exit 1; }
	$(BIN)/python -c 'import faiss, torch; print("GPUs: FAISS", faiss.get_num_gpus(), "torch", torch.cuda.device_count())'

harnesses: $(READY) $(HARNESSES)/lmms-eval/.installed $(HARNESSES)/inspect/.installed
	BENCHLOOM_LMMS_EVAL=$(HARNESSES)/lmms-eval BENCHLOOM_INSPECT=$(HARNESSES)/inspect \
	$(BIN)/pytest -s tests/exchange/test_export_harnesses.py $(ARGS)

$(HARNESSES)/lmms-eval/.installed: PACKAGES = lmms-eval==0.7.3 'filelock<4' 'math-verify==0.9.*'
$(HARNESSES)/inspect/.installed: PACKAGES = inspect-ai==0.3.298 openai pillow 'math-verify==0.9.*'
$(HARNESSES)/%/.installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install $(PACKAGES)
	touch $@

# Pins the newest versions that resolve together. pyproject.toml pins MuJoCo for each Python.
constraints:
	fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && $(PYTHON) -m venv "$$fresh" && \
	"$$fresh/bin/pip" install --quiet -e '.[dev,dask,s3,diffusers,robots]' && \
	"$$fresh/bin/pip" list --format=freeze --exclude benchloom --exclude pip --exclude mujoco \
		> constraints.txt

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "Benchloom needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev,dask,s3,diffusers,robots]'
	touch $@
