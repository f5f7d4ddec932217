# Control: the most frequent of the samples, with no ranker.
vote: {}
