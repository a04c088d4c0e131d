# Table IV: no dropout.
extends: gvar-fusion-14
options: {dropout: 0}
