# Every layer of w2v-BERT 2.0, pooled over the clip. Needs the extra `encoders`.
nodes:
  w2v_bert: {kind: encoder, model: facebook/w2v-bert-2.0}
