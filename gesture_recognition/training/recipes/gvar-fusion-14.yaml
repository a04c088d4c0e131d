# The gVar paper's network and recipe, on 14 gestures.
network: gvar_fusion
schedule: {epochs: 50, batch_size: 16, learning_rate: 0.0003, weight_decay: 0.1, warmup_epochs: 10}
augmentation: paper
label_smoothing: 0.1
