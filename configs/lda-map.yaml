# LDA at its posterior mode:  lda fit texts/ -c configs/lda-map.yaml -o map.model
model:
  name: lda-map
  topics: 20
  topic_pseudocount: 0.01  # alpha - 1
  word_pseudocount: 0.02  # beta - 1
