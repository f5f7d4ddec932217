PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test branches matching stack compare study learning ranking

setup: .venv/installed
	@$(BIN)/python -m harness.browser

demo: setup
	$(BIN)/python -m harness.run +env=miniwob max_steps=5

test: setup .venv/installed-dev
	-@$(BIN)/python -m harness.envs.gitea.install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy --num-workers 2
	$(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder

# The published figures for world models, from nothing. Each command resumes.
branches: setup
	$(BIN)/python -m harness.envs.gitea.install
	$(BIN)/python -m harness.explore +env=gitea actions=3400
	$(BIN)/python -m harness.explore +env=miniwob env.instances=12 actions=9000 branches=3
	$(BIN)/python -m harness.mine recipe=branches 'sources=[results/explore-gitea,results/explore-miniwob]'

matching: branches .venv/installed-dev
	$(BIN)/python -m harness.mine recipe=memory
	$(BIN)/python -m harness.train recipe=world_model
	$(BIN)/python -m harness.train recipe=full_page
	$(BIN)/python -m harness.evaluate recipe=matching points=40 out=results/matching.json
	$(BIN)/python -m harness.evaluate recipe=matcher_controls

PREFER := $(BIN)/python -m harness.mine recipe=preferences branches=results/branches \
	'sources=[results/explore-gitea,results/explore-miniwob,results/solve-miniwob]'
ship = mkdir -p results/stack/$(2) && cp results/$(1)/adapter_* results/$(1)/training.json results/stack/$(2)

# A policy, a world model, a memory and two rankers, for trained=results/stack.
stack: branches .venv/installed-dev
	$(BIN)/python -m harness.explore +env=miniwob env.instances=16 seed=1 actions=27000 branches=1 depth=6 \
		until_solved=true out=results/solve-miniwob
	$(BIN)/python -m harness.mine recipe=memory 'splits=[train,validation,held_out,unseen]' out=results/stack/memory.jsonl
	$(PREFER)
	$(BIN)/python -m harness.mine recipe=predict world_model.file=results/stack/memory.jsonl world_model.as_if_new=but_links
	$(BIN)/python -m harness.train recipe=policy
	$(BIN)/python -m harness.train recipe=world_model grpo.steps=0
	$(BIN)/python -m harness.train recipe=cross_encoder
	$(BIN)/python -m harness.train recipe=cross_encoder data=results/preferences-state out=results/ranker-graph-state predictions=true
	$(call ship,policy/policy,policy)
	$(call ship,world-model/supervised,world-model)
	$(call ship,ranker-graph/ranker,ranker)
	$(call ship,ranker-graph-state/ranker,state-ranker)

study: stack
	$(MAKE) compare TRAINED=results/stack RUNS=results/stack-runs

# The study's episodes, by default with the packaged stack.
TRAINED ?= auto
RUNS ?= results/study-runs
PLAY = $(BIN)/python -m harness.run trained=$(TRAINED) env.split=test browser.screenshots=false
GITEA = $(PLAY) +env=gitea
MINIWOB = $(PLAY) +env=miniwob env.tasks=all max_steps=10
SHARING = cache=$(RUNS)/replies
HEADLINE := 'arms=[react,bo5,bo5_state,shuffled_state]'
CONTROLS := 'arms=[react,bo5_state,vote,random,model_state,peek_state,tournament_state,bo2_state,bo10_state,gated_state,ranker_alone]'
# The stack's base model, prompted with worked examples.
UNTRAINED := arms=react models.policy.adapter=null

compare: setup
	$(BIN)/python -m harness.envs.gitea.install
	$(GITEA) $(SHARING) $(HEADLINE) env.count=120 out=$(RUNS)/gitea
	$(GITEA) $(SHARING) $(CONTROLS) env.count=60 out=$(RUNS)/gitea-controls
	$(GITEA) $(UNTRAINED) env.count=60 out=$(RUNS)/gitea-untrained
	$(MINIWOB) $(SHARING) $(HEADLINE) env.instances=4 out=$(RUNS)/miniwob
	$(MINIWOB) $(SHARING) $(CONTROLS) out=$(RUNS)/miniwob-controls
	$(MINIWOB) $(UNTRAINED) out=$(RUNS)/miniwob-untrained
	# Timed one at a time and apart, so that neither arm finds a prompt that the other has read.
	for arm in react bo5_state; do \
		$(GITEA) env.split=validation env.count=20 concurrency=1 arms=$$arm out=$(RUNS)/gitea-timed || exit; \
	done
	$(BIN)/python -m harness.evaluate recipe=study "runs=[$$(echo $(RUNS)/gitea* $(RUNS)/miniwob* | tr ' ' ,)]"

ROUND := $(BIN)/python -m harness.train recipe=rounds rounds=1 seed=10 play.browser.screenshots=false
BEFORE = $(SHARING) 'arms=[react,bo5_state]'
after = arms=react models.policy.adapter=results/rounds-$(1)/round-1/policy/grpo out=results/rounds-$(1)/test

# A round of learning on each site, and the test tasks before and after it. It shares the study's runs.
learning: setup .venv/installed-dev
	$(BIN)/python -m harness.envs.gitea.install
	$(ROUND) env=miniwob play.env.tasks=all play.max_steps=10 collect.env.instances=5 \
		practise.env.instances=16 evaluate.env.instances=4 out=results/rounds-miniwob
	$(MINIWOB) env.instances=4 $(BEFORE) out=$(RUNS)/miniwob
	$(MINIWOB) env.instances=4 $(call after,miniwob)
	$(ROUND) env=gitea collect.env.count=46 practise.env.count=92 evaluate.env.count=10 \
		improve.dpo.steps=40 improve.grpo.steps=4 out=results/rounds-gitea
	$(GITEA) env.count=60 $(BEFORE) out=$(RUNS)/gitea-controls
	$(GITEA) env.count=60 $(call after,gitea)
	$(BIN)/python -m harness.evaluate recipe=learning

ranking: stack
	$(BIN)/python -m harness.mine recipe=memory
	$(PREFER) negatives=random out=results/preferences-random
	$(BIN)/python -m harness.train recipe=cross_encoder data=results/preferences-random out=results/ranker-random
	$(BIN)/python -m harness.mine recipe=sample
	$(BIN)/python -m harness.mine recipe=predict data=results/sampled-actions out=results/sampled
	$(BIN)/python -m harness.evaluate recipe=ranking views=actions

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info[:2] != (3, 14) and "Forelook needs Python 3.14: make PYTHON=python3.14 ...")'
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -q --no-compile -c constraints.txt -e '.[dev]'
	@touch $@
