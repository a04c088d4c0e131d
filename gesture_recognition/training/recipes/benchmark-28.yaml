# The same on 28 classes.
extends: benchmark-14
classes: 28
options: {finger_modes: true}
