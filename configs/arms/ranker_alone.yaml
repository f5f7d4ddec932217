# Control: no policy. The ranker picks among all that the policy could do in the part of the page that it sees.
ranker_alone:
  every_action: true
  ranker: {_target_: rankers.BestOfN}
