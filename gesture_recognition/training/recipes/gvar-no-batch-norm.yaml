# Table IV: no BatchNorm.
extends: gvar-fusion-14
options: {batch_norm: false}
