# The network that teaching rests on. The output is a copy of --base that has it. A batch is one lesson's gestures.
network: embedder
schedule: {epochs: 14, batch_size: 50, optimizer: muon, learning_rate: 0.004, weight_decay: 0.05, warmup_epochs: 0.3}
