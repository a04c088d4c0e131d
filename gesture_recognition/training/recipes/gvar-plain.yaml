# Table IV: all four changes together.
extends: gvar-fusion-14
options: {activation: relu, batch_norm: false, dropout: 0, gvar: false}
