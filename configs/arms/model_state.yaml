# bo5_state with the language model alone, also where a trained stack would put its memory in front.
model_state:
  world_model: {_target_: world_model.LLMWorldModel}
  ranker: {_target_: rankers.BestOfN}
