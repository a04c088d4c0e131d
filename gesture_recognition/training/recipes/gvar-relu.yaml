# Table IV: ReLU in place of SiLU.
extends: gvar-fusion-14
options: {activation: relu}
