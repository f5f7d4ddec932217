# A recipe is one file from the group of its command: mine, train or evaluate.
defaults: [_self_]
