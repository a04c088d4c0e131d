# 3D-DGR on colour and depth. The paper gives no epochs, step size or frame count, so those are ours.
network: dgr
# The paper's threshold is 0.5 m, nearer than some RealSense models can see.
preprocessing: {frames: 8, max_depth_m: 1.2}
schedule:
  {epochs: 60, batch_size: 16, optimizer: adam, learning_rate: 0.0005, weight_decay: 0, decay: step, step_epochs: 25}
