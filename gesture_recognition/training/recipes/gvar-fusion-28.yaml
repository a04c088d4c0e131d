# The same on 28 classes: each gesture with one finger, and with the whole hand.
extends: gvar-fusion-14
classes: 28
