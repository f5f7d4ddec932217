"""`python -m harness.evaluate`: score models offline."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
matching: how often a judge tells the real next page from another, by a world model's prediction alone
  data=DIR (results/branches)     out=FILE     only=[ROW,ROW]     points=N
  rows.ROW.model.name=MODEL, and .provider, .base_url, .adapter
  matcher.provider=openai matcher.name=MODEL     an LLM judge instead of the programmatic one

examples:
  python -m harness.evaluate recipe=matching only=[action_words,memory]
"""

if __name__ == "__main__":
    run_recipe("evaluate", "Score models offline.", _SETTINGS)
