"""HPA*: long paths are planned between the entrances of 16 x 16 clusters, and filled in from stored directions."""
