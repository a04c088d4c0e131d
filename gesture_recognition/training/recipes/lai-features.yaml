# Lai and Yanushkevich's feature-level fusion. Their crops are preprocessing.crop_side=227.
extends: gvar-fusion-14
options:
  {activation: relu, batch_norm: false, dropout: 0, gvar: false, bidirectional: false, hidden_layers: [256, 512, 256]}
