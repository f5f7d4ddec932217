"""`python -m harness.mine`: turn records into data sets."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
branches: decision points, from the folders of runs and explorations, or Go-Browse's and WebArena's files
  sources=[A,B]     out=DIR (results/branches)

memory: a world model that recalls what each element did
  data=DIR (results/branches)     out=FILE (results/memory.jsonl)     splits=[train]

examples:
  python -m harness.mine recipe=branches sources=[results/explore-gitea,go_browse.jsonl.gz]
  python -m harness.mine recipe=memory
"""

if __name__ == "__main__":
    run_recipe("mine", "Turn records into data sets.", _SETTINGS)
