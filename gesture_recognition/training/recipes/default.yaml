# Our spotter and classifier, trained on streams stitched from every source.
network: guided_fusion
schedule: {epochs: 5, batch_size: 64, optimizer: muon, learning_rate: 0.003, weight_decay: 0.1, warmup_epochs: 0.1}
label_smoothing: 0.03
decision: {spotter_weight: 0.7, classifier_weight: 0.3, bias: 0, threshold: 0.5, proposal_floor: 0.1}
streams:
  steps_per_epoch: 500
  schedule:
    epochs: 28
    batch_size: 16
    optimizer: muon
    learning_rate: 0.004
    weight_decay: 0.05
    warmup_epochs: 0.3
    max_gradient_norm: 6
  mix:
    shrec: 0.19
    shrec_strokes: 0.04
    cued: 0.04
    cued_pairs: 0.02
    cued_strokes: 0.015
    cued_opening_strokes: 0.01
    sweeps: 0.02
    sweeps_strokes: 0.015
    sfinge: 0.04
    invented_gestures: 0.12
    invented_sweeps: 0.07
    from_the_lap: 0.03
    up_or_down: 0.03
    opposites: 0.015
    tracked_gestures: 0.04
    # No gesture
    sfinge_held: 0.012
    idle: 0.04
    talks: 0.02
    washing: 0.02
    signs: 0.05
    german: 0.06
    german_dictionary: 0.12
    held: 0.004
    wandering: 0.035
    cursors: 0.015
    loops: 0.025
    reaches: 0.014
    fidgets: 0.012
    pose_changes: 0.012
