# Our spotter and classifier, trained on streams stitched from every source.
network: motion_fusion
schedule: {epochs: 18, batch_size: 48, learning_rate: 0.002, weight_decay: 0.05, warmup_epochs: 0.5}
label_smoothing: 0.03
# Calibrated on the two folds by benchmarks/accuracy.py.
decision:
  {spotter_weight: 0.5, classifier_weight: 0.5, restlessness_weight: 4, bias: 0.65, threshold: 0.6, proposal_floor: 0.1}
streams:
  schedule:
    {epochs: 56, batch_size: 16, learning_rate: 0.003, weight_decay: 0.05, warmup_epochs: 0.5, max_gradient_norm: 10}
  mix:
    shrec: 0.24
    cued: 0.07
    cued_pairs: 0.04
    swipes: 0.04
    sfinge: 0.05
    sfinge_held: 0.015
    idle: 0.09
    signs: 0.14
    held: 0.005
    invented_gestures: 0.14
    passing_swipes: 0.025
    tracked_gestures: 0.08
    edges: 0.03
    drifts: 0.015
    fidgets: 0.02
    pose_changes: 0.015
