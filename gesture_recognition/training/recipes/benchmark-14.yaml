# Our most accurate network, on SHREC'17's training split alone.
network: guided_fusion
schedule: {epochs: 80, batch_size: 64, learning_rate: 0.003, weight_decay: 0.1, warmup_epochs: 3}
augmentation: strong
label_smoothing: 0.1
mixup: 0.2
