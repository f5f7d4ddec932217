# Every setting and its default is in harness/config/schema.py. `env` is absent so that `+env=` works.
defaults:
  - _self_
  - models: openai
  - arms: [react, bo5, bo5_state]
