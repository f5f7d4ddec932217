# As bo5_state, with predictions from WebWorld. Point models.world_model at a server that runs it.
webworld_state:
  world_model: {_target_: world_model.webworld.WebWorld}
  ranker: {_target_: rankers.BestOfN}
