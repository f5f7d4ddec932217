# @package _global_
defaults:
  - override /models: local
env:
  _target_: harness.envs.tasks.environment.TaskFile
max_steps: 30
