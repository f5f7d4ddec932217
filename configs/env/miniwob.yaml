# @package _global_
defaults:
  - override /models: local
env:
  _target_: harness.envs.miniwob.MiniWoB
max_steps: 20
