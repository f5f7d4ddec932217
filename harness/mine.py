"""`python -m harness.mine`: turn records into data sets."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
branches: decision points, from the folders of runs and explorations, or Go-Browse's and WebArena's files
  sources=[A,B]     out=DIR (results/branches)

memory: a world model that recalls what each element did
  data=DIR (results/branches)     out=FILE (results/memory.jsonl)     splits=[train]

preferences: for each step of the successful trajectories, worse actions on the same page
  sources=[A,B]     branches=DIR     out=DIR (results/preferences)     negatives=graph|random

From a preference set (data=DIR) to another (out=DIR); each resumes, and steps=N takes only so many:
  verify: a teacher checks each pair and gives its reasons     teacher.name=MODEL, and .provider, .base_url
  predict: a frozen world model's prediction for each action
  sample: a policy's own wrong proposals as the negatives, to test rankers on

From runs on the training split (sources=[A,B]), for docs/learning.md:
  choices: the steps of each task's shortest solution     out=DIR (results/choices)
  segments: labelled pairs of 2 to 8 steps, and a page to label more on     out=DIR (results/segments)
    labels=FILE     judge.provider=openai judge.name=MODEL     ask=N (100)     hints=FILE

examples:
  python -m harness.mine recipe=branches 'sources=[results/explore-gitea,go_browse.jsonl.gz]'
  python -m harness.mine recipe=memory
"""

if __name__ == "__main__":
    run_recipe("mine", "Turn records into data sets.", _SETTINGS)
