"""The parts of a name model, and how each part is learned.

`examples` has the binary list the pairs of a set. `trees` learns to score their names, `patterns` counts
the pairs by their levels under those scores, and `priors` learns where EM should start, by running `em`
on those counts. `mentions` learns the separate trees of `onefold match`, and `file` writes the result.
"""
