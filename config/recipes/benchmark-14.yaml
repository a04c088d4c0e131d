# Our fusion network on SHREC'17's training split alone.
network: motion_fusion
schedule: {epochs: 140, batch_size: 32, learning_rate: 0.002, weight_decay: 0.1, warmup_epochs: 3}
augmentation: strong
label_smoothing: 0.1
mixup: 0.2
