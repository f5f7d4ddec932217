# One greedy reply, taken as it is.
react:
  policy: {samples: 1, temperature: 0}
