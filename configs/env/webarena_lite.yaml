# @package _global_
defaults:
  - override /models: openai
env:
  _target_: harness.envs.webarena.environment.WebArenaLite
max_steps: 30
