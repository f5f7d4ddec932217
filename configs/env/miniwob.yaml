# @package _global_
defaults:
  - override /models: local
env:
  _target_: harness.envs.miniwob.MiniWoB
max_steps: 20
# A task takes up 160 by 210 pixels, and the rest would only be drawn and photographed.
browser: {width: 500, height: 320}
