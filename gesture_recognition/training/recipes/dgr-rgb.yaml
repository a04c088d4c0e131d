# 3D-DGR's colour branch alone.
extends: dgr-rgbd
options: {depth: false}
