"""`python -m harness.evaluate`: score models offline."""

from harness.config.arguments import run_recipe

_SETTINGS = """\
matching: how often a judge tells the real next page from another, by a world model's prediction alone
  data=DIR (results/branches)     out=FILE     only=[ROW,ROW]     points=N
  rows.ROW.model.name=MODEL, and .provider, .base_url, .adapter
  matcher.provider=openai matcher.name=MODEL     an LLM judge instead of the programmatic one

ranking: a ranker's Pairwise and BoN accuracy on a preference set, WebPRMBench or WebRewardBench
  data=DIR (results/sampled) or FILE     out=FILE     only=[ROW,ROW]     states=N     split=validation
  views=[thoughts,actions,thoughts_swapped,actions_swapped]     concurrency=N
  rows.ROW.model.name=MODEL, and .provider, .base_url, .adapter
  rows.ROW.predictions=true     show the data's stored predictions, or give rows.ROW.world_model

published: the same, with the rows webarbiter, surfprm, gpt4o_which and gpt4o_first

negatives: carries out a sample of a preference set's negatives, to see that they run and are worse
  data=DIR (results/preferences)     sample=N (200)

study: success on seen and unseen templates, how often a right action was offered, and failures by cause
  runs=[DIR,DIR]     out=DIR (results/study)

learning: the shaped return's AUC, and how much of search's gain an improved policy has without search
  runs.SITE.before=DIR     runs.SITE.after=DIR     out=FILE (results/learning.json)

examples:
  python -m harness.evaluate recipe=matching 'only=[action_words,memory]'
  python -m harness.evaluate recipe=ranking 'only=[untrained,graph]'
  python -m harness.evaluate recipe=published data=webprmbench.jsonl only=webarbiter
"""

if __name__ == "__main__":
    run_recipe("evaluate", "Score models offline.", _SETTINGS)
