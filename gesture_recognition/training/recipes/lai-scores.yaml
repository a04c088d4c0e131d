# Lai and Yanushkevich's score-level averaging.
extends: gvar-fusion-14
options:
  {activation: relu, batch_norm: false, dropout: 0, gvar: false, bidirectional: false, hidden_layers: [256, 512, 256], fusion: scores}
