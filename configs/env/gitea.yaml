# @package _global_
defaults:
  - override /models: local
env:
  _target_: harness.envs.gitea.environment.Gitea
max_steps: 15
