# The example projects' own tests are part of the examples, not of this suite.
collect_ignore = ["projects"]
