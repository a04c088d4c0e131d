# Table IV: raw depth in place of gVar.
extends: gvar-fusion-14
options: {gvar: false}
