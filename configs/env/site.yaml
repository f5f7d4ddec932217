# @package _global_
# One goal on any site: +env=site env.url=URL env.goal="..."
defaults:
  - override /models: openai
  - override /arms: [bo5_state]

env:
  _target_: harness.envs.site.Site

browser:
  screenshots: false

max_steps: 30
