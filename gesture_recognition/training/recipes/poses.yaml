# The network for held poses. The output is a copy of --base that has it.
network: poses
schedule: {epochs: 16, batch_size: 512, learning_rate: 0.004, weight_decay: 0.05, warmup_epochs: 0.5}
label_smoothing: 0.01
